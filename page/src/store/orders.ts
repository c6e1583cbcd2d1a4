/** Orders, and their place among the cards. The channel decides whom an order reaches. */

import type { OrderRecord, Part, RequestNumber, Time } from "../wire";
import { isThreadDone, type Thread } from "./threads";

/** A part has a thread once it is sent, and until it is taken back. */
export type PartThread = { part: Part; thread?: Thread };

export type OrderThreads = { key: string; at: Time; order: OrderRecord; parts: PartThread[] };

export type Card = Thread | OrderThreads;

export const isHeld = ({ state }: Part): boolean => state.kind === "held";

export function isCardDone(card: Card): boolean {
  if (!("order" in card)) return isThreadDone(card);
  const open = ({ part, thread }: PartThread): boolean => (thread ? !isThreadDone(thread) : isHeld(part));
  return !card.order.planner && !card.parts.some(open);
}

/** Oldest first, with the threads that an order opened inside its card. */
export function cardsOf(threads: Thread[], orders: Iterable<OrderRecord>): Card[] {
  const byFirstRequest = new Map<RequestNumber | undefined, Thread>(
    threads.map((thread) => [thread.turns[0]?.request?.number, thread]),
  );
  const loose = new Set(threads);
  const cards = [...orders].map((order): Card => {
    const parts = order.parts.map((part): PartThread => {
      const thread = part.state.kind === "sent" ? byFirstRequest.get(part.state.request) : undefined;
      if (thread) loose.delete(thread);
      return { part, thread };
    });
    return { key: `order-${order.number}`, at: order.at, order, parts };
  });
  return [...loose, ...cards].sort((a, b) => a.at - b.at);
}
