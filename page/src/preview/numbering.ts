/** A list counts on from its first number, whatever its other items are written with. */

import type { SyntaxNode } from "@lezer/common";
import { halfHolding } from "../editor/marks";
import type { DecorationBuilder } from "./builder";

/** The last item that was numbered in each list, by the list's start, so that a drawing counts each list once. */
const counted = new WeakMap<DecorationBuilder, Map<number, { item: SyntaxNode; number: number }>>();

/** Items are numbered as they will be once the suggestions are accepted. */
export function numberOf(builder: DecorationBuilder, item: SyntaxNode): number {
  const { text } = builder;
  const lists = counted.get(builder) ?? new Map();
  counted.set(builder, lists);
  const list = item.parent ?? item;
  const first = list.firstChild ?? item;
  const markOf = (each: SyntaxNode): SyntaxNode => each.getChild("ListMark") ?? each;
  const last = lists.get(list.from) ?? {
    item: first,
    number: Number.parseInt(builder.read(markOf(first)), 10),
  };
  for (let at: SyntaxNode | null = last.item; at && at.from < item.from; at = at.nextSibling) {
    const isGoing = text.marks.length > 0 && halfHolding(text.marks, text.span(markOf(at))) === "old";
    if (at.name === "ListItem" && !isGoing) last.number++;
  }
  lists.set(list.from, { item, number: last.number });
  return last.number;
}
