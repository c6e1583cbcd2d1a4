/** Operations in code points, in the same normal form and with the same tie rule as the channel's. */

import type { Op } from "../wire";
import { codePointLength, splitAfterCodePoints } from "./offsets";

type Component = Op[number];

/** One place that an operation changes: `from` and `to` lie in the text before, `at` in the text after. */
export type Splice = { from: number; to: number; at: number; text: string };

const isDelete = (component: Component | undefined): boolean =>
  typeof component === "number" && component < 0;

const span = (component: Component): number =>
  typeof component === "string" ? codePointLength(component) : Math.abs(component);

/** Appends in normal form: neighbours of one kind are joined, and an insert precedes a delete. */
export function append(op: Op, component: Component): void {
  if (component === 0 || component === "") return;
  const index = op.length - (typeof component === "string" && isDelete(op.at(-1)) ? 1 : 0);
  const last = op[index - 1];
  if (typeof component === "string" && typeof last === "string") {
    op[index - 1] = last + component;
  } else if (typeof component === "number" && typeof last === "number" && last < 0 === component < 0) {
    op[index - 1] = last + component;
  } else {
    op.splice(index, 0, component);
  }
}

/** Hands out an operation's components, whole or in parts. */
class Reader {
  next: Component | undefined;
  private index = 0;

  constructor(private readonly op: Op) {
    this.next = op[0];
  }

  take(limit = Number.POSITIVE_INFINITY): Component {
    const whole = this.next ?? 0;
    if (span(whole) <= limit) {
      this.index += 1;
      this.next = this.op[this.index];
      return whole;
    }
    if (typeof whole === "string") {
      const [head, rest] = splitAfterCodePoints(whole, limit);
      this.next = rest;
      return head;
    }
    const part = Math.sign(whole) * limit;
    this.next = whole - part;
    return part;
  }
}

function takeInStep(left: Reader, right: Reader): [Component, Component] {
  if (left.next === undefined || right.next === undefined) {
    throw new RangeError("The operations span texts of different lengths");
  }
  const length = Math.min(span(left.next), span(right.next));
  return [left.take(length), right.take(length)];
}

/** Each operation carried over the other. Where both insert, `mine` goes first. */
export function transform(mine: Op, theirs: Op): [Op, Op] {
  const [left, right] = [new Reader(mine), new Reader(theirs)];
  const [mineAfter, theirsAfter]: [Op, Op] = [[], []];
  while (left.next !== undefined || right.next !== undefined) {
    if (typeof left.next === "string") {
      append(theirsAfter, span(left.next));
      append(mineAfter, left.take());
    } else if (typeof right.next === "string") {
      append(mineAfter, span(right.next));
      append(theirsAfter, right.take());
    } else {
      const [a, b] = takeInStep(left, right);
      if (!isDelete(b)) append(mineAfter, a);
      if (!isDelete(a)) append(theirsAfter, b);
    }
  }
  return [mineAfter, theirsAfter];
}

/** One operation that does what `first` and then `second` do. */
export function compose(first: Op, second: Op): Op {
  const [left, right] = [new Reader(first), new Reader(second)];
  const both: Op = [];
  while (left.next !== undefined || right.next !== undefined) {
    if (isDelete(left.next)) {
      append(both, left.take());
    } else if (typeof right.next === "string") {
      append(both, right.take());
    } else {
      const [a, b] = takeInStep(left, right);
      if (!isDelete(b)) append(both, a);
      else if (typeof a === "number") append(both, b);
    }
  }
  return both;
}

export function splices(op: Op): Splice[] {
  const found: Splice[] = [];
  let [before, after] = [0, 0];
  for (const component of op) {
    const length = span(component);
    if (typeof component === "number" && component > 0) {
      before += length;
      after += length;
      continue;
    }
    let splice = found.at(-1);
    if (splice?.to !== before) {
      splice = { from: before, to: before, at: after, text: "" };
      found.push(splice);
    }
    if (typeof component === "string") {
      splice.text += component;
      after += length;
    } else {
      before += length;
      splice.to = before;
    }
  }
  return found;
}
