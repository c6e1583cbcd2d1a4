/** What the person asks of the channel and the agent. */

import { randomId } from "../address";
import type { Span } from "../editor/marks";
import { cleanText, currentSuggestion } from "../editor/suggestion/markup";
import type { Direction } from "../editor/undo/history";
import { toCodePoints } from "../text/offsets";
import type { Decision, NewOrder, OrderRecord, PersonSignal, Range, RequestRecord, RunRecord } from "../wire";
import { reopening, type Verdict } from "./actions";
import type { Plan } from "./plan";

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

export function askForTasks(plan: Plan): void {
  plan.send({ kind: "plan.tasks.request", payload: { request: newLabel() } });
}

export function giveTask(plan: Plan, text: string, section: string | undefined): void {
  plan.send({ kind: "agent.request", payload: { id: newLabel(), text, section } });
}

/** A question's thread stays a conversation, unless the person confirms what the agent warned of. */
export function continueThread(plan: Plan, after: RequestRecord, text: string, confirm?: true): void {
  if (after.kind === "chat" && !confirm) askQuestion(plan, text, after);
  else plan.send({ kind: "agent.request", payload: { id: newLabel(), text, thread: after.id, confirm } });
}

/** The suggestions that a verdict is on its way for. */
export function beingDecided(plan: Plan): string[] {
  return plan.outgoing.value.flatMap(({ kind, payload }) =>
    kind === "suggestion.accept" || kind === "suggestion.reject" ? (payload.ids ?? []).map(String) : [],
  );
}

export function decide(plan: Plan, verdict: Verdict, suggestions: string[], how: Decision = {}): void {
  const decided = new Set(beingDecided(plan));
  const ids = suggestions.filter((id) => !decided.has(id));
  if (ids.length === 0) return;
  // Broken markup cannot be put back.
  const whole = ids.filter((id) => plan.records.suggestions.value.get(id)?.state !== "damaged");
  const undo = whole.length > 0 ? [reopening(whole)] : [];
  void plan.actions.take([{ kind: `suggestion.${verdict}`, payload: { ...how, ids } }], () => ({ undo }));
  // Whatever is typed next must not land in proposed text that is about to go.
  const { view } = plan;
  const here = currentSuggestion(view.state);
  if (verdict === "reject" && here && ids.includes(here.id) && view.state.selection.main.head > here.from) {
    view.dispatch({ selection: { anchor: here.to } });
  }
}

export function undoDecision(plan: Plan, verdict: Verdict, decision: Decision): void {
  const inverse: PersonSignal = { kind: `suggestion.${verdict}`, payload: decision };
  void plan.actions.take([reopening((decision.ids ?? []).map(String))], () => ({ undo: [inverse] }));
}

/** A damaged suggestion cannot be accepted, so accepting all leaves it. */
export function decideAll(plan: Plan, verdict: Verdict): void {
  const open = [...plan.records.suggestions.value.values()];
  const ids = open.filter(({ state }) => verdict === "reject" || state === "pending").map(({ id }) => id);
  decide(plan, verdict, ids);
}

export function updateRun(plan: Plan, what: "stop" | "reviewed", { run, number }: RunRecord): void {
  plan.send({ kind: `run.${what}`, payload: { run, number } });
}

const reverting = (direction: Direction, { run, number }: RunRecord): PersonSignal => ({
  kind: `run.${direction}`,
  payload: { run, number },
});

/** `later` are the runs that build on it, which are undone with it. */
export function undoRun(plan: Plan, run: RunRecord, later: RunRecord[] = []): void {
  const payload = { run: run.run, number: run.number, with_later: later.length > 0 };
  const earliestFirst = [run, ...later].sort((a, b) => a.number - b.number);
  plan.actions.keepInView(later.map(({ number }) => number));
  void plan.actions.take([{ kind: "run.undo", payload }], () => ({
    undo: earliestFirst.map((each) => reverting("redo", each)),
    redo: earliestFirst.map((each) => reverting("undo", each)).reverse(),
  }));
}

/** Undoes or redoes several runs as one step. `runs` are oldest first. */
export function revertRuns(plan: Plan, direction: Direction, runs: RunRecord[]): void {
  const redo = runs.map((run) => reverting("redo", run));
  const undo = runs.map((run) => reverting("undo", run)).reverse();
  const [signals, inverse] = direction === "undo" ? [undo, redo] : [redo, undo];
  void plan.actions.take(signals, () => ({ undo: inverse }));
}

export function restore(plan: Plan, version: string): void {
  const { runs } = plan.records;
  const newest = Math.max(0, ...runs.value.keys());
  void plan.actions.take([{ kind: "version.restore", payload: { version } }], () => {
    const made = [...runs.value.values()].find(({ number, actor }) => number > newest && actor === plan.me);
    return made ? { undo: [reverting("undo", made)], redo: [reverting("redo", made)] } : { undo: [] };
  });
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
