/** Turns the channel's refusal of a signal into the next thing the person can do. */

import { layout } from "../store/layout";
import type { Refusal } from "../sync/client";
import { wordsOf } from "../sync/unsent";
import { notify } from "../ui/Notices";
import type { PersonSignal, RunNumber } from "../wire";
import type { Plan } from "./plan";

export function explainRefusal(plan: Plan, signal: PersonSignal, refusal: Refusal): void {
  if (signal.kind === "complete.request" || signal.kind === "complete.cancel") return;
  if (signal.kind === "code.request") {
    plan.onCodeAnswer?.(signal.payload.id, null);
    return;
  }
  plan.actions.refused(signal);
  const { later } = refusal as { later?: { number: RunNumber }[] };
  if (signal.kind === "run.undo" && later) {
    layout.dialog.value = { name: "undo", choice: signal.payload, later: later.map(({ number }) => number) };
  } else if (signal.kind === "plan.approved") {
    plan.draft("approval").value ||= signal.payload.note ?? "";
    const stale = refusal.code === "STALE_REVISION";
    const problem = stale
      ? "The plan changed just before your approval arrived. Look again."
      : refusal.message;
    layout.dialog.value = { name: "approve", problem };
  } else if (refusal.code === "OVERLAPS_SUGGESTION" && signal.kind.startsWith("suggestion.")) {
    notify("Another suggestion covers that text now. Decide on that one first.");
  } else if (refusal.code === "CONFLICT" && signal.kind === "suggestion.reopen") {
    notify("The decision cannot be undone, because its text has changed since.");
  } else if (refusal.code === "CONFLICT" && signal.kind === "suggestion.accept") {
    notify("The proposal has no place any more, because the text that it changes is gone or rewritten.");
  } else if (refusal.code === "CONFLICT" && signal.kind === "run.redo" && "kept" in refusal) {
    notify("There is nothing to redo, because that text has been rewritten since.");
  } else if (wordsOf(signal).length > 0) {
    plan.unsavedText.keep(wordsOf(signal), refusal);
  } else {
    notify(refusal.message);
  }
}
