/** What the person asks of the channel and the agent. */

import { randomId } from "../address";
import type { Span } from "../editor/marks";
import { cleanText, currentSuggestion } from "../editor/suggestion/markup";
import { toCodePoints } from "../text/offsets";
import type { NewOrder, OrderRecord, Range, RequestRecord, RunRecord } from "../wire";
import type { Plan } from "./plan";

export type Verdict = "accept" | "reject";

export const newLabel = (): string => `q_${randomId()}`;

export function rangeOf({ view: { state } }: Plan, { from, to }: Span): Range {
  return [toCodePoints(state.doc, from), toCodePoints(state.doc, to)];
}

export function askAbout(plan: Plan, span: Span, text: string): void {
  const [range, quote] = [rangeOf(plan, span), cleanText(plan.view.state, span)];
  plan.send({ kind: "ask.request", payload: { id: newLabel(), intent: "edit", range, quote, text } });
}

export function askQuestion(plan: Plan, text: string, after?: RequestRecord): void {
  plan.send({ kind: "ask.request", payload: { id: newLabel(), intent: "chat", text, thread: after?.id } });
}

export function giveTask(plan: Plan, text: string, section: string | undefined): void {
  plan.send({ kind: "agent.request", payload: { id: newLabel(), text, section } });
}

/** A question's thread stays a conversation, unless the person confirms what the agent warned of. */
export function continueThread(plan: Plan, after: RequestRecord, text: string, confirm?: true): void {
  if (plan.records.approved.value || (after.kind === "chat" && !confirm)) askQuestion(plan, text, after);
  else plan.send({ kind: "agent.request", payload: { id: newLabel(), text, thread: after.id, confirm } });
}

/** The suggestions that a verdict is on its way for. */
export function beingDecided(plan: Plan): string[] {
  return plan.outgoing.value.flatMap(({ kind, payload }) =>
    kind === "suggestion.accept" || kind === "suggestion.reject" ? (payload.ids ?? []).map(String) : [],
  );
}

export function decide(plan: Plan, verdict: Verdict, suggestions: string[], reason?: string): void {
  const decided = new Set(beingDecided(plan));
  const ids = suggestions.filter((id) => !decided.has(id));
  if (ids.length === 0) return;
  plan.send({ kind: `suggestion.${verdict}`, payload: { ids, reason } });
  // Whatever is typed next must not land in proposed text that is about to go.
  const { view } = plan;
  const here = currentSuggestion(view.state);
  if (verdict === "reject" && here && ids.includes(here.id) && view.state.selection.main.head > here.from) {
    view.dispatch({ selection: { anchor: here.to } });
  }
}

/** A damaged suggestion cannot be accepted, so accepting all leaves it. */
export function decideAll(plan: Plan, verdict: Verdict): void {
  const open = [...plan.records.suggestions.value.values()];
  const ids = open.filter(({ state }) => verdict === "reject" || state === "pending").map(({ id }) => id);
  decide(plan, verdict, ids);
}

export function updateRun(plan: Plan, what: "stop" | "reviewed" | "undo", { run, number }: RunRecord): void {
  plan.send({ kind: `run.${what}`, payload: { run, number } });
}

export function takeBack(plan: Plan, { id }: RequestRecord): void {
  plan.send({ kind: "request.cancel", payload: { id } });
}

export function reopen(plan: Plan): void {
  plan.send({ kind: "plan.reopened", payload: {} });
}

export function sendOrder(plan: Plan, order: Omit<NewOrder, "id">): void {
  plan.send({ kind: "order.send", payload: { id: newLabel(), ...order } });
}

export function updateOrder(plan: Plan, what: "cancel" | "release", { id }: OrderRecord): void {
  plan.send({ kind: `order.${what}`, payload: { id } });
}
