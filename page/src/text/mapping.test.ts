import type { Text } from "@codemirror/state";
import { expect, test } from "vitest";
import { docOf } from "../../testing/random";
import { rustCases } from "../../testing/rust-cases";
import type { Range } from "../wire";
import { toChanges, wholeChanges } from "./changes";
import { mapRange, rangeMap } from "./mapping";
import { toUnits } from "./offsets";

const inUnits = (doc: Text, [from, to]: Range): Range => [toUnits(doc, from), toUnits(doc, to)];

test("a range moves exactly as in the channel, in code points and in the editor's units", {
  timeout: 900_000,
}, () => {
  for (const { line, text, incoming, anchors } of rustCases(11, 10_000)) {
    const before = docOf(text);
    const edit = toChanges(incoming, before);
    const after = edit.apply(before);
    const changes = wholeChanges(edit, before, after);
    for (const edges of ["closed", "open"] as const) {
      const expected = anchors.map((anchor) => anchor[edges]);
      const inCodePoints = anchors.map(({ range }) => rangeMap([incoming])(range, edges));
      const inEditor = anchors.map(({ range }) => mapRange(changes, inUnits(before, range), edges));
      expect(inCodePoints, `${edges} ${line}`).toEqual(expected);
      expect(inEditor, `${edges} ${line}`).toEqual(expected.map((range) => inUnits(after, range)));
    }
  }
});

test("text inserted at a range's edges joins it only if they are open", () => {
  const map = rangeMap([[2, "😎", 3, "xy", 1]]);
  expect(map([2, 5], "closed")).toEqual([3, 6]);
  expect(map([2, 5], "open")).toEqual([2, 8]);
});

test("a range follows several operations in turn", () => {
  expect(
    rangeMap([
      ["ab", 6],
      [4, "xyz", -3, 1],
    ])([2, 5], "closed"),
  ).toEqual([4, 7]);
});
