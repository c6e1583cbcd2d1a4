/**
 * The one conversion between the wire's code points and the editor's UTF-16 units.
 *
 * The editor's text is an immutable tree whose versions share nodes. Remembering each node's count
 * of surrogate pairs makes a conversion cost one path through the tree, however long the plan is.
 */

import type { Text } from "@codemirror/state";

const PAIR = /[\ud800-\udbff][\udc00-\udfff]/g;
const pairsByNode = new WeakMap<Text, number>();

export function codePointLength(text: string): number {
  return text.length - (text.match(PAIR)?.length ?? 0);
}

export function splitAfterCodePoints(text: string, count: number): [string, string] {
  let units = count;
  for (const pair of text.matchAll(PAIR)) {
    if (pair.index >= units) break;
    units += 1;
  }
  return [text.slice(0, units), text.slice(units)];
}

function pairsIn(node: Text): number {
  let pairs = pairsByNode.get(node);
  if (pairs === undefined) {
    pairs = node.children
      ? node.children.reduce((sum, child) => sum + pairsIn(child), 0)
      : node.length - codePointLength(node.toString());
    pairsByNode.set(node, pairs);
  }
  return pairs;
}

export function toCodePoints(node: Text, offset: number): number {
  if (offset >= node.length) return node.length - pairsIn(node);
  if (pairsIn(node) === 0) return offset;
  if (!node.children) return codePointLength(node.sliceString(0, offset));
  let [units, points] = [0, 0];
  for (const child of node.children) {
    if (offset <= units + child.length) return points + toCodePoints(child, offset - units);
    // A line break lies between each child and the next.
    units += child.length + 1;
    points += child.length + 1 - pairsIn(child);
  }
  return points;
}

/** A position past the end gives the end. */
export function toUnits(node: Text, position: number): number {
  if (pairsIn(node) === 0) return Math.min(position, node.length);
  if (!node.children) return splitAfterCodePoints(node.toString(), position)[0].length;
  let [units, points] = [0, 0];
  for (const child of node.children) {
    const length = child.length - pairsIn(child);
    if (position <= points + length) return units + toUnits(child, position - points);
    units += child.length + 1;
    points += length + 1;
  }
  return node.length;
}

export function splitsPair(text: Text, offset: number): boolean {
  return (
    offset > 0 && offset < text.length && codePointLength(text.sliceString(offset - 1, offset + 1)) === 1
  );
}
