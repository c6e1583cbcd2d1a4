/** Seeded random texts and operations for the tests, and a plain `apply` to check the real ones against. */

import { Text } from "@codemirror/state";
import { append } from "../src/text/op";
import type { Op } from "../src/wire";

const ALPHABET = [..."ab \n\ré中\u200d😎🐈🔴🟢"];

export const seeds = (count: number): number[] => Array.from({ length: count }, (_, index) => index + 1);

export const docOf = (text: string): Text => Text.of(text.split("\n"));

export class Random {
  constructor(private state: number) {}

  /** From 0 up to but not including `limit`. */
  below(limit: number): number {
    this.state = (Math.imul(this.state, 1_664_525) + 1_013_904_223) >>> 0;
    const mixed = Math.imul(this.state ^ (this.state >>> 15), 0x2c1b3c6d) >>> 0;
    return Math.floor((mixed / 2 ** 32) * limit);
  }

  text(longest: number): string {
    return Array.from({ length: this.below(longest + 1) }, () => ALPHABET[this.below(ALPHABET.length)]).join(
      "",
    );
  }

  op(text: string): Op {
    const op: Op = [];
    for (let left = [...text].length; ; ) {
      append(op, this.below(3) === 0 ? this.text(3) : "");
      if (left === 0) return op;
      const count = 1 + this.below(Math.min(left, 5));
      append(op, this.below(3) === 0 ? -count : count);
      left -= count;
    }
  }
}

export function apply(text: string, op: Op): string {
  const rest = [...text];
  let result = "";
  for (const component of op) {
    if (typeof component === "string") result += component;
    else if (Math.abs(component) > rest.length) throw new RangeError("The operation is longer than the text");
    else if (component > 0) result += rest.splice(0, component).join("");
    else rest.splice(0, -component);
  }
  if (rest.length > 0) throw new RangeError("The operation is shorter than the text");
  return result;
}
