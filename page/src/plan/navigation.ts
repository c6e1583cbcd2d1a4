/** Moving to things in the plan. */

import type { StateEffect } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { anchors, type Suggestion } from "../editor/anchors";
import type { Heading } from "../editor/headings";
import { focusRun } from "../editor/highlights";
import { unfolding } from "../editor/margin";
import { currentSuggestion } from "../editor/suggestion/markup";
import { layout } from "../store/layout";
import { notify } from "../ui/Notices";
import type { RunNumber } from "../wire";
import type { Verdict } from "./actions";
import type { Plan } from "./plan";
import { beingDecided, decide } from "./requests";

export function reveal(
  { view }: Plan,
  anchor: number,
  y: "start" | "nearest",
  also: StateEffect<unknown>[] = [],
): void {
  layout.panelOpen.value = false;
  layout.comparison.value = null;
  const scroll = EditorView.scrollIntoView(anchor, { y, yMargin: y === "start" ? 8 : 140 });
  view.dispatch({ selection: { anchor }, effects: [...unfolding(view.state, anchor), scroll, ...also] });
  view.focus();
}

export function showHeading(plan: Plan, { to }: Heading): void {
  reveal(plan, Math.min(to, plan.view.state.doc.length), "start");
}

const caretPositionIn = (suggestion: Suggestion): number =>
  suggestion.damaged ? suggestion.from : ((suggestion.new ?? suggestion.old)?.from ?? suggestion.from);

export function showSuggestion(plan: Plan, id: string): void {
  const suggestion = plan.view.state.field(anchors).suggestions.find((each) => each.id === id);
  if (suggestion) reveal(plan, caretPositionIn(suggestion), "nearest");
}

/** The next place after the caret or the last before it, going round at the ends. */
export function neighbour(places: number[], caret: number, step: -1 | 1): number | undefined {
  const sorted = places.toSorted((a, b) => (a - b) * step);
  return sorted.find((place) => (place - caret) * step > 0) ?? sorted[0];
}

/** Each call moves on to the run's next change. */
export function showRun(plan: Plan, run: RunNumber): void {
  const { state } = plan.view;
  const starts = state.field(anchors).runs.flatMap(({ key, from }) => (key === run ? from : []));
  const next = neighbour(starts, state.selection.main.head, 1);
  if (next !== undefined) reveal(plan, next, "nearest", [focusRun.of(run)]);
}

/** False if there is no suggestion left to go to. */
export function stepToSuggestion(plan: Plan, step: -1 | 1): boolean {
  const { state } = plan.view;
  const decided = new Set(beingDecided(plan));
  const open = state.field(anchors).suggestions.filter(({ id }) => !decided.has(id));
  const next = neighbour(open.map(caretPositionIn), state.selection.main.head, step);
  if (next !== undefined) reveal(plan, next, "nearest");
  return next !== undefined;
}

/** Decides the suggestion at the caret and moves to the next, so that a review needs one key for each. */
export function decideCurrent(plan: Plan, verdict: Verdict): void {
  const suggestion = currentSuggestion(plan.view.state);
  if (!suggestion) {
    notify("Put the caret in a suggestion first");
    return;
  }
  decide(plan, verdict, [suggestion.id]);
  stepToSuggestion(plan, 1);
}
