import { EditorState, type TransactionSpec } from "@codemirror/state";
import { expect, test } from "vitest";
import { Random, seeds } from "../../../testing/random";
import type { SuggestionRecord } from "../../wire";
import { anchors, recordsArrived } from "../anchors";
import { inputRules } from "../input";
import { markupOf, type SuggestionMark, suggestionMarks } from "../marks";
import { suggestionGuard } from "./guard";
import { cleanText } from "./markup";
import { changedWords } from "./words";

const MARKUP = ["{~~", "~>", "~~}{>>id:s_1 by:C<<}"];
const TEXT = "😎 use {~~Redis~>Kafka~~}{>>id:s_1 by:C<<} now";
const RECORD: SuggestionRecord = {
  id: "s_1",
  author: "C",
  actor: null,
  kind: "replace",
  state: "pending",
  open: true,
  outdated: false,
  linked: false,
  range: [6, 41],
  old_range: [9, 14],
  new_range: [16, 21],
  reason: null,
  from_file: false,
  request: null,
  run: null,
  at: 0,
};

const state = EditorState.create({ doc: TEXT, extensions: [inputRules, anchors, suggestionGuard] }).update({
  effects: recordsArrived.of({
    records: { suggestions: [RECORD] },
    all: true,
    toLocal: (range) => range,
  }),
}).state;

const at = (text: string): number => TEXT.indexOf(text);

const edit = (changes: TransactionSpec["changes"]): string => state.update({ changes }).newDoc.toString();

test("deleting across a suggestion takes all of it, and putting its text back brings it back", () => {
  const deletion = state.update({ changes: { from: at("use"), to: at("~~}"), insert: "X" } });
  expect(deletion.newDoc.toString()).toBe("😎 X now");
  expect(deletion.state.field(anchors).suggestions).toEqual([]);
  const back = deletion.state.update({ changes: deletion.changes.invert(state.doc) }).state;
  expect(back.field(anchors).suggestions).toMatchObject(state.field(anchors).suggestions);
});

test("text typed over a selection lands where the first character that one saw was", () => {
  expect(edit({ from: at("Redis"), to: at("~~}"), insert: "X" })).toBe("😎 use X now");
  expect(edit({ from: at("~>"), to: at("fka"), insert: "X" })).toBe(TEXT.replace("Ka", "X"));
  expect(edit({ from: at("~~}"), to: at("now"), insert: "X" })).toBe(TEXT.replace(" now", "Xnow"));
});

test("a deletion that ends inside a suggestion takes only what one sees", () => {
  expect(edit({ from: at("use"), to: at("dis") })).toBe("😎 {~~dis~>Kafka~~}{>>id:s_1 by:C<<} now");
});

test("someone else's edit that comes without records leaves no mark with missing markup", () => {
  const marksAfter = (from: number, to: number): readonly SuggestionMark[] =>
    state.update({ changes: { from, to }, filter: false }).state.facet(suggestionMarks);
  expect(marksAfter(at("{~~"), at(" now"))).toEqual([]);
  expect(marksAfter(at("{~~"), at("Redis"))).toEqual([]);
  expect(marksAfter(at("Redis"), at("~>"))).toHaveLength(1);
});

test("no run of edits leaves part of the markup or half a surrogate pair", () => {
  for (const seed of seeds(500)) {
    const random = new Random(seed);
    let edited = state;
    for (let step = 0; step < 6; step++) {
      const from = random.below(edited.doc.length + 1);
      const to = Math.min(edited.doc.length, from + random.below(3) * random.below(15));
      edited = edited.update({ changes: { from, to, insert: random.text(2) } }).state;
    }
    const markup = edited.field(anchors).suggestions.flatMap(markupOf);
    expect(
      markup.map(({ from, to }) => edited.sliceDoc(from, to)),
      `seed ${seed}`,
    ).toEqual(edited.doc.toString().match(/[{}~<>]/) ? MARKUP : []);
    expect(edited.doc.toString(), `seed ${seed}`).not.toMatch(/\p{Surrogate}/u);
  }
});

test("clean text has no markup, and proposed text only when nothing else is selected", () => {
  expect(cleanText(state)).toBe("😎 use Redis now");
  expect(cleanText(state, { from: at("dis"), to: at("fka") })).toBe("dis");
  expect(cleanText(state, { from: at("Kafka"), to: at(" now") })).toBe("Kafka");
});

test("only the words that differ are picked out, unless nearly all do", () => {
  expect(changedWords("retry every minute for ever", "retry every hour for a day")).toEqual({
    old: [
      { from: 12, to: 18 },
      { from: 23, to: 27 },
    ],
    new: [
      { from: 12, to: 16 },
      { from: 21, to: 26 },
    ],
  });
  expect(changedWords("每分钟重试", "每小时重试")?.new).toEqual([{ from: 1, to: 3 }]);
  expect(changedWords("a Redis list", "the deliveries table")).toBeNull();
});
