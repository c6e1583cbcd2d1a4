import { syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import { Tree } from "@lezer/common";
import { expect, test } from "vitest";
import { decorationsOf, parsed, sample, setMarks, shown, stateOf } from "../../testing/sample";
import { markupOf, overlaps, suggestionMarks } from "../editor/marks";

const TABLE = "| a | b |\n|---|---|\n";

test.each([
  ["a «b→c» d", "md-s", ""],
  ["**a «b→c»** d", "md-strong", "a bc"],
  ["«`a`→`b`»", "md-code", "a / b"],
  ["«→# a\n»# b «c→d»", "md-heading", "a / b cd"],
  ["«## a→### b»", "md-h3", "b"],
  ["- a\n«→- b\n»- c", "md-item", "◦a / ◦b / ◦c"],
  ["«- a\n- b→- c\n- d»", "md-stacked", "◦b / ◦c"],
  ["a «b\n\n*c*→d\n\n*e*» f", "md-em", "c / e"],
  [`${TABLE}| «c→d» | e |`, "md-cell", "a / b / cd / e"],
  [`${TABLE}«| c | d |→| e | f |»`, "md-cell", "a / b / c / d / e / f"],
  [`${TABLE}«| c | d |\n→»| e | f |`, "md-cell", "a / b / c / d / e / f"],
  ["«| a | b |→| c | d |»\n|---|---|", "md-cell", "a / b / c / d"],
  [`«${TABLE}| c | d |→${TABLE}| e | f |»`, "md-cell", "a / b / c / d / a / b / e / f"],
  ["| a | b |\n|---|---|«→\n| c | d |»", "md-cell", "a / b / c / d"],
  ["«→```\na\n```\n»# b", "md-heading", "b"],
  ["«```\na\n```→```\nb\n```»\n# c", "md-heading", "c"],
  ["---\n«a: 1→b: 2»\n---", "md-front-key", "a  / b "],
])("in %j, %s is %j", (text, className, expected) => {
  expect(shown(sample(text), className)).toBe(expected);
});

test.each([
  ["[a](«b→c»)", "[a](bc)"],
  ["«[a](b)→[a](c)»", "[a](b)[a](c)"],
  ["«→**»a«→**»", "**a**"],
  ["«2→3». a", "23. a"],
  ["«→#»# a", "## a"],
])("syntax that %j changes is shown", (text, expected) => {
  expect(shown(sample(text))).toBe(expected);
});

test("a diagram under a suggestion shows its source, and is drawn both ways", () => {
  const state = sample("```mermaid\ngraph TD\nA --> «B→C»\n```");
  expect(shown(state)).toContain("A --> BC");
  expect(decorationsOf(state).flatMap(({ widget }) => widget ?? [])).toMatchObject([
    { source: "graph TD\nA --> B\n" },
    { source: "graph TD\nA --> C\n" },
  ]);
});

test("markup is only markup while the app says so", () => {
  const marked = sample("«→# a»");
  const open = marked.facet(suggestionMarks);
  const unmarked = marked.update({ effects: setMarks.of([]) }).state;
  expect(shown(unmarked)).toBe(marked.doc.toString());
  expect(shown(unmarked.update({ effects: setMarks.of(open) }).state, "md-heading")).toBe("a");
});

test("text that only looks like a suggestion keeps every character", () => {
  const text = "a {~~b~>c~~} {++d++} {~~e~>f~~}{>>id:s_1 by:X<<}";
  expect(shown(sample(text))).toBe(text);
});

const PARTS = [
  ...[
    "\n",
    "\n",
    "\n\n",
    " ",
    "  ",
    "a",
    "word ",
    "😎",
    "# ",
    "- ",
    "1. ",
    "[ ] ",
    "> ",
    "**",
    "_",
    "`",
    "\\",
  ],
  ...[
    "\n```\n",
    "\n```mermaid\n",
    "---\n",
    "k: v\n",
    "|",
    "\n| a | b |",
    `\n\n${TABLE}`,
    "[a](b)",
    "![a](",
    ")",
  ],
  "a line that is long enough to have been wrapped by an editor, it\n",
];

/** The subtrees that are not among the known ones. */
function branches(tree: Tree, known: Set<Tree>, found = new Set<Tree>()): Set<Tree> {
  if (known.has(tree)) return found;
  for (const child of tree.children) if (child instanceof Tree) branches(child, known, found);
  return found.add(tree);
}

function outline(state: EditorState): string[] {
  const nodes: string[] = [];
  syntaxTree(state).iterate({ enter: ({ name, from, to }) => void nodes.push(`${name} ${from}-${to}`) });
  return nodes;
}

test("an edit in a long plan keeps almost all of the parse, and gives the same tree", () => {
  const typed = (state: EditorState): EditorState =>
    parsed(state.update({ changes: { from: state.doc.length, insert: "e" } }).state);
  const before = typed(sample(`## a\n\n- b\n- c\n\n${TABLE}\n\`\`\`\nd\n\`\`\`\n\n`.repeat(5_000)));
  const after = typed(before);
  expect(outline(after)).toEqual(outline(stateOf(after.doc.toString(), [])));

  const kept = branches(syntaxTree(before), new Set());
  expect(branches(syntaxTree(after), kept).size).toBeLessThan(kept.size / 25);
}, 60_000);

test("under random edits the parse equals a fresh one, and no markup is drawn over", () => {
  for (let seed = 1; seed <= 300; seed++) {
    let random = seed * 7919;
    const below = (limit: number): number => {
      random = (random * 48271) % 2147483647;
      return random % limit;
    };
    const some = (most: number): string =>
      Array.from({ length: below(most) + 1 }, () => PARTS[below(PARTS.length)]).join("");
    const suggestion = (): string =>
      [`«${some(4)}→${some(4)}»`, `«→${some(4)}»`, `«${some(4)}→»`][below(3)] ?? "";
    let state = sample(`‸${Array.from({ length: 5 }, () => some(12) + suggestion()).join("")}`);
    for (let step = 0; step < 8; step++) {
      const from = below(state.doc.length + 1);
      const edit = { from, to: Math.min(state.doc.length, from + below(3)) };
      if (
        state
          .facet(suggestionMarks)
          .flatMap(markupOf)
          .some((markup) => overlaps(markup, edit))
      )
        continue;
      state = parsed(
        state.update({ changes: { ...edit, insert: some(2) }, selection: { anchor: from } }).state,
      );

      const marks = state.facet(suggestionMarks);
      expect(outline(state), `seed ${seed}`).toEqual(outline(stateOf(state.doc.toString(), marks)));
      const hidden = decorationsOf(state).filter(({ hides }) => hides);
      const covered = marks
        .flatMap(markupOf)
        .filter((markup) => hidden.some((span) => overlaps(span, markup)));
      expect(covered, `seed ${seed}`).toEqual([]);
    }
  }
}, 60_000);
