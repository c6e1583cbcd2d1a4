import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import type { Op } from "../wire";
import { apply, Chance, docOf, seeds } from "./chance";
import { toChanges } from "./changes";
import { compose, mapInward, mapOutward, positionMap, transform } from "./op";

type Case = { text: string; incoming: Op; stored: Op; transformed: [Op, Op]; merged: string };

test("transform gives exactly what the channel's gives", { timeout: 900_000 }, () => {
  const example = [
    "run",
    "--quiet",
    "-p",
    "planseat-text",
    "--example",
    "transform_cases",
    "--",
    "7",
    "20000",
  ];
  const lines = execFileSync("cargo", example, { encoding: "utf8", maxBuffer: 1 << 26 })
    .trim()
    .split("\n");
  expect(lines).toHaveLength(20_000);
  for (const line of lines) {
    const { text, incoming, stored, transformed, merged }: Case = JSON.parse(line);
    const ours = transform(incoming, stored);
    expect(ours, line).toEqual(transformed);
    const local = toChanges(incoming, docOf(text)).apply(docOf(text));
    expect(toChanges(ours[1], local).apply(local).toString(), line).toBe(merged);
  }
});

test("a composed operation does what its parts do in turn", () => {
  for (const seed of seeds(3000)) {
    const chance = new Chance(seed);
    const text = chance.text(20);
    const first = chance.op(text);
    const second = chance.op(apply(text, first));
    expect(apply(text, compose(first, second)), `seed ${seed}`).toBe(apply(apply(text, first), second));
  }
});

test("operations on texts of different lengths are refused", () => {
  expect(() => transform([3], [4])).toThrow(RangeError);
  expect(() => compose([3, "a"], [3])).toThrow(RangeError);
});

test("text inserted at a range's edges stays out or joins, as asked", () => {
  const atBothEdges = positionMap([2, "😎", 3, "xy", 1]);
  expect(mapInward([2, 5], atBothEdges)).toEqual([3, 6]);
  expect(mapOutward([2, 5], atBothEdges)).toEqual([2, 8]);
  expect(mapInward([2, 2], atBothEdges)).toEqual([2, 2]);
  expect(mapInward([2, 5], positionMap([1, -5]))).toEqual([1, 1]);
});
