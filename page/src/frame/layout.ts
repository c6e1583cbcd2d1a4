/** Which parts of the page are showing. */

import { signal } from "@preact/signals";
import type { RunChoice, RunNumber } from "../wire";

export type OpenDialog =
  | { name: "palette" | "keys" }
  | { name: "approve"; problem?: string }
  | { name: "undo"; choice: RunChoice; later: RunNumber[] };

export type Tab = "Activity" | "Agents" | "Tasks";

export const layout = {
  dialog: signal<OpenDialog | null>(null),
  tab: signal<Tab>("Activity"),
  /** On a narrow screen the panel covers the plan. */
  panelOpen: signal(false),
};

export function openDialog(name: "palette" | "keys" | "approve"): void {
  layout.dialog.value = { name };
}

export function closeDialog(): void {
  layout.dialog.value = null;
}

/** Shows a tab of the panel, and then focuses something in it. */
export function showPanel(tab: Tab, focus?: string): void {
  layout.tab.value = tab;
  layout.panelOpen.value = true;
  if (focus) requestAnimationFrame(() => document.querySelector<HTMLElement>(focus)?.focus());
}
