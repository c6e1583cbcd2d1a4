/** Comments on the plan, and sending them to the agent. */

import type { EditorState } from "@codemirror/state";
import { type Anchored, anchors, currentComment } from "../../editor/anchors";
import type { Span } from "../../editor/marks";
import { neighbour, reveal } from "../../plan/navigation";
import type { Plan } from "../../plan/plan";
import { newLabel, rangeOf } from "../../plan/requests";
import { showPanel } from "../../store/layout";
import type { CommentRecord, Label } from "../../wire";
import { codeParts } from "../code/parts";

/** Without a span it is a note on the whole plan. */
export function addComment(plan: Plan, span: Span | null, text: string): Label {
  const id = newLabel();
  const range = span && span.from < span.to ? rangeOf(plan, span) : undefined;
  plan.send({ kind: "comment.add", payload: { id, range, text } });
  return id;
}

export function updateComment(plan: Plan, what: "resolve" | "reopen" | "delete", id: Label): void {
  plan.send({ kind: `comment.${what}`, payload: { id } });
}

/** Counts those that are still on their way to the channel too. */
export function unsentCount({ records, outgoing }: Plan): number {
  const stored = [...records.comments.value.values()].filter(({ state }) => state === "unsent");
  const unsent = new Set(stored.map(({ id }) => id));
  for (const { kind, payload } of outgoing.value) {
    if (kind === "comment.add") unsent.add(payload.id);
    else if (kind === "review.submit") for (const id of payload.ids ?? unsent) unsent.delete(id);
  }
  return unsent.size;
}

/** With `ids`, only those comments go, and the review goes on. */
export function sendReview(plan: Plan, { note, ids }: { note?: string; ids?: Label[] }): void {
  plan.send({ kind: "review.submit", payload: { note, ids } });
  if (ids) return;
  plan.lastLook.catchUp();
  // The panel says how to get it to the agent.
  if (plan.records.seatless.value) showPanel("Activity");
}

export function showComment(plan: Plan, { id, code }: CommentRecord): void {
  if (code) codeParts.value?.open(code);
  const anchor = plan.view.state.field(anchors).comments.find(({ key }) => key === String(id));
  if (!anchor) return;
  plan.chosenComment.value = anchor.key;
  reveal(plan, anchor.from, "nearest");
}

/** The comment that the person is at. Several may begin at one place, so the last one shown wins there. */
export function activeComment(plan: Plan, state: EditorState): string | undefined {
  const chosen = state.field(anchors).comments.find(({ key }) => key === plan.chosenComment.value);
  return (chosen?.from === state.selection.main.head ? chosen : currentComment(state))?.key;
}

/** In document order, going round at the ends. */
export function stepToComment(plan: Plan, step: -1 | 1): void {
  const { state } = plan.view;
  const { head } = state.selection.main;
  const ordered = state
    .field(anchors)
    .comments.toSorted((a, b) => (a.from - b.from) * step || order(a, b) * step);
  const here = ordered.findIndex(({ key, from }) => from === head && key === activeComment(plan, state));
  const place = neighbour(
    ordered.map(({ from }) => from),
    head,
    step,
  );
  const next = here < 0 ? ordered.find(({ from }) => from === place) : ordered[(here + 1) % ordered.length];
  const record = next && plan.records.comments.value.get(next.key);
  if (record) showComment(plan, record);
}

const order = (a: Anchored<string>, b: Anchored<string>): number => a.key.localeCompare(b.key);
