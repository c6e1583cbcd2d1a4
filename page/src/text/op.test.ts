import { expect, test } from "vitest";
import { apply, docOf, Random, seeds } from "../../testing/random";
import { rustCases } from "../../testing/rust-cases";
import { toChanges } from "./changes";
import { compose, transform } from "./op";

test("transform gives exactly what the channel's gives", { timeout: 900_000 }, () => {
  for (const { line, text, incoming, stored, transformed, merged } of rustCases(7, 20_000)) {
    const ours = transform(incoming, stored);
    expect(ours, line).toEqual(transformed);
    const local = toChanges(incoming, docOf(text)).apply(docOf(text));
    expect(toChanges(ours[1], local).apply(local).toString(), line).toBe(merged);
  }
});

test("a composed operation does what its parts do in turn", () => {
  for (const seed of seeds(3000)) {
    const random = new Random(seed);
    const text = random.text(20);
    const first = random.op(text);
    const second = random.op(apply(text, first));
    expect(apply(text, compose(first, second)), `seed ${seed}`).toBe(apply(apply(text, first), second));
  }
});

test("operations on texts of different lengths are refused", () => {
  expect(() => transform([3], [4])).toThrow(RangeError);
  expect(() => compose([3, "a"], [3])).toThrow(RangeError);
});
