/** PLANSEAT_PLANS names another folder of plans to run this on, and PLANSEAT_TRIES how many places in each. */

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ensureSyntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import type { Tree } from "@lezer/common";
import { expect, test } from "vitest";
import { Random, seeds } from "../../testing/random";
import { sample, stateOf } from "../../testing/sample";
import { FORMATS, Writer } from "../../testing/writer";
import type { Span } from "../editor/marks";
import { delimitersIn } from "../editor/suggestion/markup";
import { ParserInput } from "../preview/parser-input";
import { cellsOf } from "../preview/table";
import { point, Source } from "./source";

const { PLANSEAT_PLANS: folder, PLANSEAT_TRIES: tries = "50" } = process.env;
const PLANS = folder
  ? readdirSync(folder).flatMap((name) => (name.endsWith(".md") ? join(folder, name) : []))
  : ["page/testing/plan.md", "examples/retry-queue.md"];

const STYLES = ["bold", "italic", "code", "strike"];
const DELETING = ["Backspace", "Delete", "Mod-Backspace", "cut"];
const STEPS = [...Object.keys(FORMATS), ...DELETING, "Enter", "Shift-Enter", "Tab", "Shift-Tab"];
const IN_CELLS = ["type:|", "paste:a|b\nc"];

type Block = Span & { look: string };

const wholeTree = (state: EditorState): Tree | null => ensureSyntaxTree(state, state.doc.length, Infinity);

/** Each block that holds no other, as its kind and its text without what only says where it is nested. */
function blocksOf(state: EditorState): Block[] {
  const blocks: Block[] = [];
  // The tree's positions are those of the text without its suggestion markup.
  const input = new ParserInput(state);
  wholeTree(state)?.iterate({
    enter({ type, name, from, to }): boolean {
      const holdsBlocks = type.isTop || type.is("BlockContext");
      if (holdsBlocks || !type.is("Block")) return holdsBlocks;
      const text = input.read(from, to).replace(/ *\n[\s>]*/g, "\n");
      blocks.push({ from, to, look: `${name}: ${text.trimEnd()}` });
      return false;
    },
  });
  return blocks;
}

/** The text without the delimiters of styles, and without backslashes, which freed code may gain. */
function wordsOf(state: EditorState): string {
  const units = state.doc.toString().split("");
  wholeTree(state)?.iterate({
    enter({ name, from, to }): void {
      if (/^(?:Emphasis|Strikethrough|Code)Mark$/.test(name)) units.fill("", from, to);
    },
  });
  return units.join("").replace(/[\s\\]/g, "");
}

function rowWidths(state: EditorState, table: Span): number[] {
  const rows = state.sliceDoc(table.from, table.to).split("\n");
  return [...new Set(rows.map((row) => cellsOf(row.replace(/^[\s>]*/, ""), 0).length))];
}

/** Whether each suggestion's markup is whole or gone. */
function keepsMarkup({ doc }: EditorState): boolean {
  const whole = /\{(?:~~.*?~>.*?~~|\+\+.*?\+\+)\}\{>>id:s_\d+ by:A_b\|\*c<<\}/gs;
  return !/id:s_|by:A_b/.test(doc.toString().replace(whole, ""));
}

/** With suggestions for some words, and a proposed item after some items. */
function suggested(text: string): string {
  const random = new Random(1);
  return text
    .replace(/(?<=\w )[a-z]{4,}(?= \w)/g, (word) => (random.below(6) === 0 ? `«${word}→other»` : word))
    .replace(/^- [^«\n]*\n(?=- )/gm, (item) => (random.below(2) === 0 ? `${item}«→- new item\n»` : item));
}

const CASES = PLANS.flatMap((path) => [false, true].map((suggests) => ({ path, suggests })));

test.each(CASES)("no command changes the blocks around it: %j", ({ path, suggests }) => {
  const text = readFileSync(path, "utf8").replaceAll("\r\n", "\n");
  const start = Writer.on(suggests ? sample(suggested(text)) : stateOf(text, [])).state;
  const [blocks, words, { doc }] = [blocksOf(start), wordsOf(start), start];
  const faults: string[] = [];
  for (const seed of seeds(Number(tries))) {
    const random = new Random(seed);
    const line = doc.line(1 + random.below(doc.lines));
    const anchor =
      [line.from, line.to, new Source(start).wordsAt(line.from)][random.below(6)] ??
      line.from + random.below(line.length + 1);
    const head = random.below(3) > 0 ? anchor : Math.min(doc.length, anchor + random.below(120));
    if ([anchor, head].some((at) => delimitersIn(start, point(at)).length > 0)) continue;
    const touched = { from: doc.lineAt(anchor).from, to: doc.lineAt(head).to };
    // A marker, a fence or a divider shows while the caret is on it, and can then be deleted as any text.
    const isOnSyntax = /^[\s>]*(?:```|[-=|: ]{3,}$|\[\w+\]:)/.test(line.text)
      ? head <= line.to
      : anchor < new Source(start).wordsAt(anchor) && head <= line.to;
    const table = blocks.find(
      ({ look, from, to }) => look.startsWith("Table") && from + 1 < anchor && head < to,
    );
    const isInCell =
      table &&
      /[^|\s>:-]/.test(line.text) &&
      /\|.*‸.*\|/.test(`${doc.sliceString(line.from, anchor)}‸${doc.sliceString(anchor, line.to)}`);

    for (const step of isInCell ? [...STEPS, ...IN_CELLS] : STEPS) {
      const writer = new Writer(start.update({ selection: { anchor, head } }).state);
      const after = writer.does(step).state;
      const deletes = DELETING.includes(step) || (anchor < head && step.endsWith("Enter"));
      if (after.doc.eq(doc) || (deletes && isOnSyntax)) continue;
      // A deletion at the edge of a line may join it with the block on that side.
      const reach = deletes ? 6 : 0;
      const isAround = ({ from, to }: Span): boolean =>
        to < touched.from - reach || from > touched.to + reach;
      const now = blocksOf(after);
      const looks = now.map(({ look }) => look);
      const above = blocks.filter((block) => isAround(block) && block.to < anchor);
      const below = blocks.filter((block) => isAround(block) && block.from > anchor);
      const lost = [
        ...above.filter(({ look }, index) => looks[index] !== look),
        ...below.filter(({ look }, index) => looks.at(index - below.length) !== look).reverse(),
      ];
      const grid = isInCell && now.find(({ look, to }) => look.startsWith("Table") && to > table.from);
      const fault =
        lost[0]?.look.slice(0, 60) ??
        (STYLES.includes(step) && !suggests && wordsOf(after) !== words ? "the words changed" : undefined) ??
        (isInCell && (!grid || rowWidths(after, grid).length > rowWidths(start, table).length)
          ? "the table broke"
          : undefined) ??
        (keepsMarkup(after) ? undefined : "markup is left over") ??
        (writer.does("undo").state.doc.eq(doc) ? undefined : "undo left a change");
      const place = [
        doc.sliceString(anchor - 30, anchor),
        doc.sliceString(anchor, head),
        doc.sliceString(head, head + 30),
      ];
      if (fault)
        faults.push(`seed ${seed}, ${step} at ${JSON.stringify(place.join("‸"))}: ${JSON.stringify(fault)}`);
    }
  }
  expect(faults.join("\n")).toBe("");
});
