/** Asks a seat about its code. Answers are kept in memory only, and only until the code may have changed. */

import { computed, signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import type { Plan } from "../../plan/plan";
import { newLabel } from "../../plan/requests";
import type { CodeQuery, CodeResult, Label } from "../../wire";

const TIMEOUT_MS = 15_000;
const MOST_KEPT = 300;

export const NO_ANSWER = "The seat did not answer.";

type Kept = { coming: Promise<CodeResult | null>; result?: CodeResult };

export class CodeSeat {
  /** The seat of the plan's file knows best which working tree is meant, and then the primary's. */
  readonly current = computed(() => {
    const { seats, primary } = this.plan.records;
    const offers = seats.value.filter(({ code }) => code);
    return (
      offers.find(({ file }) => file) ??
      offers.find(({ actor }) => actor === primary.value?.actor) ??
      offers[0]
    );
  });
  private readonly focusCount = signal(0);
  /** Differs whenever earlier answers may no longer hold. */
  readonly version = computed(() => {
    const seat = this.current.value;
    return [
      seat?.actor,
      seat?.code?.changes,
      this.focusCount.value,
      this.plan.connection.status.value,
    ].join();
  });
  private readonly waiting = new Map<Label, (result: CodeResult | null) => void>();
  private readonly kept = new Map<string, Kept>();

  constructor(private readonly plan: Plan) {
    plan.onCodeAnswer = (id, result) => this.waiting.get(id)?.(result);
    addEventListener("focus", () => this.focusCount.value++);
    this.version.subscribe(() => this.kept.clear());
    plan.connection.status.subscribe(() => {
      for (const settle of this.waiting.values()) settle(null);
    });
  }

  /** Null if no answer came. */
  ask(query: CodeQuery): Promise<CodeResult | null> {
    const seat = this.current.peek()?.actor;
    if (!seat || !this.plan.connection.client.joined) return Promise.resolve(null);
    const id = newLabel();
    return new Promise((resolve) => {
      const settle = (result: CodeResult | null): void => {
        clearTimeout(timeout);
        this.waiting.delete(id);
        resolve(result);
      };
      const timeout = setTimeout(() => settle(null), TIMEOUT_MS);
      this.waiting.set(id, settle);
      // The page or the editor may be drawing, which is no time to send.
      queueMicrotask(() => this.plan.send({ kind: "code.request", payload: { id, seat, query } }));
    });
  }

  /** Like `ask`, but it asks only once for each version of the code. */
  read(query: CodeQuery): Promise<CodeResult | null> {
    const key = JSON.stringify(query);
    const known = this.kept.get(key);
    if (known) return known.coming;
    const entry: Kept = { coming: this.ask(query) };
    void entry.coming.then((result) => {
      if (result) entry.result = result;
      else if (this.kept.get(key) === entry) this.kept.delete(key);
    });
    this.kept.set(key, entry);
    const [oldest] = this.kept.keys();
    if (oldest && this.kept.size > MOST_KEPT) this.kept.delete(oldest);
    return entry.coming;
  }

  known(query: CodeQuery): CodeResult | undefined {
    return this.kept.get(JSON.stringify(query))?.result;
  }
}

/** Follows the code. The last answer stays until there is a newer one. */
export function useAnswer(seat: CodeSeat, query: CodeQuery): CodeResult | undefined {
  const key = JSON.stringify(query);
  const [last, setLast] = useState<{ key: string; result: CodeResult }>();
  useEffect(() => {
    let wanted = true;
    void seat.read(query).then((result) => {
      if (!wanted) return;
      const silence: CodeResult = { what: "notice", text: NO_ANSWER };
      setLast((was) => ({ key, result: result ?? (was?.key === key ? was.result : silence) }));
    });
    return () => {
      wanted = false;
    };
  }, [key, seat.version.value]);
  return seat.known(query) ?? (last?.key === key ? last.result : undefined);
}
