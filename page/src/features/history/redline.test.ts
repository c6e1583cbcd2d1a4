import { expect, test } from "vitest";
import { codePointLength } from "../../text/offsets";
import { type Redline, redline, unchangedStretches } from "./redline";

/** Each pair is the words that were removed, and the added ones as they first occur in the text. */
function compared(text: string, ...pairs: [string, string][]): Redline {
  const changes = pairs.map(([removed, added]) => {
    const from = codePointLength(text.slice(0, text.indexOf(added)));
    return { removed, range: [from, from + codePointLength(added)] as [number, number] };
  });
  return redline({ from: "v1", to: "v2", text, changes });
}

const folded = (shown: Redline): string[] =>
  unchangedStretches(shown).map(({ from, to }) => shown.doc.sliceString(from, to));

test("both halves of a change are found again after characters of two units", () => {
  const { doc, marks } = compared("😎 use 🟢 now, and 🐈 later", ["🔴", "🟢"], ["", "later"]);
  const halves = marks.map((mark) =>
    [mark.old, mark.new].map((half) => half && doc.sliceString(half.from, half.to)),
  );
  expect(halves).toEqual([
    ["🔴", "🟢"],
    [null, "later"],
  ]);
});

test("a change keeps its heading and its own list item, and the rest is folded", () => {
  const text = "# T\n\nIntro.\n\n## A\n\n- one\n- two\n- three\n- NEW\n  more\n\n## B\n\nEnd.\n";
  expect(folded(compared(text, ["old", "NEW"]))).toEqual([
    "# T\n\nIntro.",
    "- one\n- two\n- three",
    "## B\n\nEnd.",
  ]);
});

test("a fold never cuts into code, a table or front matter", () => {
  const matter = "---\ntags:\n- a\n- b\n- c\nowner: ME\n---";
  const code = "```sh\na\n\n# b\n\n- c\n\nNEW\n```";
  const table = "| a |\n| - |\n| b |\n| CELL |";
  const text = [matter, code, table, "x\ny\nz"].join("\n\n");
  expect(folded(compared(text, ["", "ME"], ["", "NEW"], ["", "CELL"]))).toEqual(["x\ny\nz"]);
});

test("a text with no changes is shown whole", () => {
  expect(folded(compared("a\n\nb\n\nc\n"))).toEqual([]);
});
