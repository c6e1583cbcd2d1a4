/** Carries ranges over an edit, exactly as `Mapping::range` does in Rust. */

import type { Op, Range } from "../wire";
import type { Change } from "./changes";
import { codePointLength } from "./offsets";
import { splices } from "./op";

/** Text inserted at the very edge of a range joins it only if its edges are open. */
export type Edges = "closed" | "open";

export type RangeMap = (range: Range, edges: Edges) => Range;

/** The change that touches a position, or else where the position moves to. */
function changeAt(changes: Change[], position: number): Change | number {
  let shift = 0;
  for (const change of changes) {
    if (position < change.fromA) break;
    if (position <= change.toA) return change;
    shift = change.toB - change.toA;
  }
  return position + shift;
}

/** Text that replaces something inside the range joins it; text that replaces something across an edge does not. */
export function mapRange(changes: Change[], [from, to]: Range, edges: Edges): Range {
  const joins = ({ fromA, toA }: Change): boolean =>
    from <= fromA && toA <= to && (edges === "open" || (from < toA && fromA < to));
  // A point just before replaced text stays before it.
  const staysBefore = ({ fromA, toA }: Change): boolean => from === to && to === fromA && fromA < toA;
  let [start, end] = [changeAt(changes, from), changeAt(changes, to)];
  if (typeof start !== "number") start = joins(start) || staysBefore(start) ? start.fromB : start.toB;
  if (typeof end !== "number") end = joins(end) ? end.toB : end.fromB;
  return [start, Math.max(start, end)];
}

/** Over one operation after another, in code points. */
export function rangeMap(ops: Op[]): RangeMap {
  const edits = ops.map((op) =>
    splices(op).map(({ from, to, at, text }) => ({
      fromA: from,
      toA: to,
      fromB: at,
      toB: at + codePointLength(text),
    })),
  );
  return (range, edges) => edits.reduce((mapped, changes) => mapRange(changes, mapped, edges), range);
}

export const mapPosition = (map: RangeMap, position: number): number =>
  map([position, position], "closed")[0];
