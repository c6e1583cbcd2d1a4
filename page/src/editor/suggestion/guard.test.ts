import { EditorState, type TransactionSpec } from "@codemirror/state";
import { expect, test } from "vitest";
import { Random, seeds } from "../../../testing/random";
import type { SuggestionRecord } from "../../wire";
import { anchors, recordsArrived } from "../anchors";
import { inputRules } from "../input";
import { markupOf } from "../marks";
import { deletedAcross, suggestionGuard } from "./guard";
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
  range: [6, 41],
  old_range: [9, 14],
  new_range: [16, 21],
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

function edit(changes: TransactionSpec["changes"]): [string, string[]] {
  const { newDoc, effects } = state.update({ changes });
  return [newDoc.toString(), effects.flatMap((effect) => (effect.is(deletedAcross) ? effect.value : []))];
}

test("deleting across a suggestion spares its markup and asks for its rejection", () => {
  expect(edit({ from: at("use"), to: at("now"), insert: "X" })).toEqual([
    "😎 X{~~~>Kafka~~}{>>id:s_1 by:C<<}now",
    ["s_1"],
  ]);
});

test("text typed over a whole suggestion lands outside it", () => {
  expect(edit({ from: at("Redis"), to: at("~~}"), insert: "X" })[0]).toBe(
    "😎 use X{~~~>Kafka~~}{>>id:s_1 by:C<<} now",
  );
});

test("a deletion that ends inside a suggestion takes only what one sees", () => {
  expect(edit({ from: at("use"), to: at("dis") })).toEqual(["😎 {~~dis~>Kafka~~}{>>id:s_1 by:C<<} now", []]);
});

test("no run of edits changes a delimiter or leaves half a surrogate pair", () => {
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
    ).toEqual(MARKUP);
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
