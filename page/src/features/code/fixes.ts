/** What the person can do about a wrong reference. */

import { neighbour, reveal } from "../../plan/navigation";
import type { Plan } from "../../plan/plan";
import { askAbout, askQuestion, giveTask } from "../../plan/requests";
import { showPanel } from "../../store/layout";
import { mayAsk } from "../../store/permissions";
import { notify } from "../../ui/Notices";
import type { Reference } from "../../wire";
import type { Code } from "./code";
import { type Placed, referenceAt, referencesIn } from "./references";

const MOST_LISTED = 50;

export const mayAskForFix = (plan: Plan): boolean => mayAsk(plan) && !plan.records.approved.value;

export function agentName({ records }: Plan): string {
  const primary = records.primary.value;
  return primary ? records.who(primary.actor).name : "the agent";
}

const complaint = ({ text, cause, fix }: Reference): string =>
  [`\`${text}\`:`, cause, fix && `Perhaps \`${fix}\`.`].filter(Boolean).join(" ");

export function takeFix({ view }: Plan, { from, to, reference: { fix } }: Placed): void {
  if (fix === null) return;
  view.dispatch({ changes: { from, to, insert: fix }, userEvent: "input.replace" });
  view.focus();
}

/** `placed` is missing for a reference in a message, which nobody can edit. */
export function askToFix(plan: Plan, reference: Reference, placed: Placed | undefined): void {
  if (placed) askAbout(plan, placed, `Fix this reference to the code. ${complaint(reference)}`);
  else askQuestion(plan, `This reference does not match the code. ${complaint(reference)}`);
  showPanel("Activity");
}

export function askToFixAll({ plan, wrong }: Code): void {
  const all = [...new Set(wrong.value.map(({ reference }) => `- ${complaint(reference)}`))];
  const rest = all.length > MOST_LISTED ? ["`planseat check` lists the rest."] : [];
  const lines = ["Fix the plan's references to the code.", ...all.slice(0, MOST_LISTED), ...rest];
  giveTask(plan, lines.join("\n"), undefined);
  showPanel("Activity");
}

export function confirm(plan: Plan, text: string, right: boolean): void {
  plan.send({ kind: "reference.confirm", payload: { text, right } });
}

/** Puts the caret at a reference and the focus in its card. */
export function showReference(code: Code, position: number): void {
  reveal(code.plan, position, "nearest");
  // The card stands beside the text, so that must have scrolled first.
  requestAnimationFrame(() => requestAnimationFrame(() => peekAtCaret(code)));
}

export function peekAtCaret({ plan: { view }, peek }: Code): void {
  const { head } = view.state.selection.main;
  const placed = referenceAt(view.state, head);
  const box = view.coordsAtPos(head);
  if (placed && box) peek.value = { reference: placed.reference, at: placed.from, box, opener: view };
  else notify("Put the caret in a reference to the code first");
}

export function stepToWrong(code: Code, step: -1 | 1): void {
  const { state } = code.plan.view;
  const starts = referencesIn(state).flatMap(({ from, reference }) => (reference.is_wrong ? from : []));
  const next = neighbour(starts, state.selection.main.head, step);
  if (next !== undefined) showReference(code, next);
}
