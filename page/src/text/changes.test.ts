import { ChangeSet } from "@codemirror/state";
import { expect, test } from "vitest";
import { apply, docOf, Random, seeds } from "../../testing/random";
import type { Op } from "../wire";
import { toChanges, toOp } from "./changes";
import { toCodePoints, toUnits } from "./offsets";

function opFor(text: string, from: number, to: number, insert: string): Op {
  const changes = ChangeSet.of({ from, to, insert }, text.length, "\n");
  return toOp(changes, docOf(text), changes.apply(docOf(text)));
}

test("positions convert both ways throughout a long text, also after edits", () => {
  const random = new Random(1);
  let doc = docOf(Array.from({ length: 3000 }, () => random.text(8)).join("\n"));
  for (const round of seeds(4)) {
    const points = [...doc.toString()];
    let units = 0;
    for (const [position, point] of [...points, ""].entries()) {
      if (toUnits(doc, position) !== units || toCodePoints(doc, units) !== position) {
        expect.fail(`round ${round}: position ${position} is not at unit ${units}`);
      }
      units += point.length;
    }
    expect(toUnits(doc, points.length + 5)).toBe(doc.length);
    const at = toUnits(doc, random.below(points.length));
    doc = doc.replace(at, at, docOf(random.text(200)));
  }
});

test("an operation survives the way to the editor and back", () => {
  for (const seed of seeds(3000)) {
    const random = new Random(seed);
    const text = random.text(20);
    const op = random.op(text);
    const changes = toChanges(op, docOf(text));
    const after = changes.apply(docOf(text));
    expect(after.toString(), `seed ${seed}`).toBe(apply(text, op));
    expect(toOp(changes, docOf(text), after), `seed ${seed}`).toEqual(op);
  }
});

test("a change of half a surrogate pair is sent as whole code points", () => {
  expect(opFor("a🔴b", 2, 3, "\udfe2")).toEqual([1, "🟢", -1, 1]);
  // 😎 typed before 🐈 shares its first unit, so a diff finds the change one unit late.
  expect(apply("🐈", opFor("🐈", 1, 1, "\ude0e\ud83d"))).toBe("😎🐈");
});
