/** Which two texts of the plan are shown in place of the editor. */

import { signal } from "@preact/signals";
import type { Plan } from "../../plan/plan";
import { type Comparison, layout } from "../../store/layout";

/** A new object for each step, so that every step is heard. */
export const changeStep = signal<{ by: -1 | 1 } | null>(null);

export function compare(comparison: Comparison): void {
  layout.panelOpen.value = false;
  layout.comparison.value = comparison;
}

export function closeComparison(plan: Plan): void {
  layout.comparison.value = null;
  plan.view.focus();
}

export function stepToChange(by: -1 | 1): void {
  changeStep.value = { by };
}

export const sinceLastLook = ({ lastLook }: Plan): Comparison => ({
  from: `r${lastLook.revision}`,
  to: "current",
});

/** From the version before the latest one. */
export const latestChanges = ({ records }: Plan): Comparison => ({
  from: `v${Math.max(1, records.latestVersion.value - 1)}`,
  to: "current",
});
