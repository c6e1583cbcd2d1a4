/** Orders, and their place among the cards. The channel decides whom an order reaches. */

import type { MessageNumber, OrderRecord, Part, RunNumber, Time } from "../wire";
import { isThreadDone, type Thread } from "./threads";

/**
 * A part has a thread once it is sent, and until it is taken back. One that `continues` an earlier
 * thread is drawn as a turn of that thread's card instead.
 */
export type PartThread = { part: Part; thread?: Thread; continues: boolean };

export type OrderThreads = { key: string; at: Time; order: OrderRecord; parts: PartThread[] };

export type Card = Thread | OrderThreads;

export const isHeld = ({ state }: Part): boolean => state.kind === "held";

export function isCardDone(card: Card): boolean {
  if (!("order" in card)) return isThreadDone(card);
  const open = ({ part, thread }: PartThread): boolean => (thread ? !isThreadDone(thread) : isHeld(part));
  return !card.order.planner && !card.parts.some(open);
}

/** The numbers of its runs and the ids of its rejected suggestions. */
export function workOn(card: Card): (RunNumber | string)[] {
  const turns = "order" in card ? card.parts.flatMap(({ thread }) => thread?.turns ?? []) : card.turns;
  return turns.flatMap(({ runs, rejections }) => [
    ...runs.map(({ number }) => number),
    ...rejections.map(({ id }) => id),
  ]);
}

/** Oldest first, with the threads that an order opened inside its card. */
export function cardsOf(threads: Thread[], orders: Iterable<OrderRecord>): Card[] {
  const byRequest = new Map<MessageNumber | undefined, Thread>(
    threads.flatMap((thread) => thread.turns.map(({ request }) => [request?.number, thread] as const)),
  );
  const loose = new Set(threads);
  const cards = [...orders].map((order): Card => {
    const parts = order.parts.map((part): PartThread => {
      if (part.state.kind !== "sent") return { part, continues: false };
      const thread = byRequest.get(part.state.request);
      if (thread && thread.turns[0]?.request?.thread !== part.state.request) return { part, continues: true };
      if (thread) loose.delete(thread);
      return { part, thread, continues: false };
    });
    return { key: `order-${order.number}`, at: order.at, order, parts };
  });
  return [...loose, ...cards].sort((a, b) => a.at - b.at);
}
