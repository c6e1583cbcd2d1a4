/** Locks: lines that the person keeps from every agent. */

import type { EditorState } from "@codemirror/state";
import { anchors, locksAt } from "../../editor/anchors";
import { headingsOf, sectionAt, sectionSpan, startsHeading } from "../../editor/headings";
import type { Span } from "../../editor/marks";
import type { Plan } from "../../plan/plan";
import { rangeOf } from "../../plan/requests";
import { storedSignal } from "../../storage";
import { notify } from "../../ui/Notices";

/** A bare caret, or a selection within a heading, stands for the whole section. */
export function meansSection(state: EditorState): boolean {
  const { main } = state.selection;
  const line = state.doc.lineAt(main.from);
  return main.empty || (main.to <= line.to && startsHeading(state, line.from));
}

/** A name is not used twice, so that a keep marker from an earlier round cannot stand for other lines. */
function freshName(plan: Plan): string {
  const used = storedSignal(`locks:${plan.address.artifact}`, 0);
  const numbers = plan.view.state
    .field(anchors)
    .locks.map(({ key }) => Number(/^L(\d+)$/.exec(key)?.[1] ?? 0));
  used.value = Math.max(used.value, ...numbers) + 1;
  return `L${used.value}`;
}

function lock(plan: Plan, span: Span, what: string): void {
  const id = freshName(plan);
  notify(`Locked ${what} as ${id}. You can edit it; no agent can.`);
  plan.send({ kind: "lock.add", payload: { id, range: rangeOf(plan, span) } });
  plan.view.dispatch({ selection: { anchor: plan.view.state.selection.main.head } });
}

export function lockLines(plan: Plan): void {
  lock(plan, plan.view.state.selection.main, "this passage");
}

export function lockSection(plan: Plan): void {
  const { state } = plan.view;
  const heading = sectionAt(headingsOf(state), state.selection.main.from);
  if (heading) lock(plan, sectionSpan(state, heading), `“${heading.text}”`);
  else lockLines(plan);
}

export function unlock(plan: Plan, span: Span): void {
  const names = locksAt(plan.view.state, span).map(({ key }) => key);
  for (const id of names) plan.send({ kind: "lock.remove", payload: { id } });
  if (names.length > 0) notify(`Unlocked ${names.join(", ")}`);
}

export const selectionIsLocked = (state: EditorState): boolean =>
  locksAt(state, state.selection.main).length > 0;

export function toggleLock(plan: Plan): void {
  const { state } = plan.view;
  if (selectionIsLocked(state)) unlock(plan, state.selection.main);
  else if (meansSection(state)) lockSection(plan);
  else lockLines(plan);
}
