/** Which parts of the page are showing. */

import { signal } from "@preact/signals";
import type { RunChoice, RunNumber } from "../wire";

export type OpenDialog =
  | { name: "palette" | "keys" | "send" | "note" | "share" }
  | { name: "restore"; version: string }
  | { name: "approve"; problem?: string }
  | { name: "undo"; choice: RunChoice; later: RunNumber[] };

/** Each end is `v2`, `r57` or `current`. The same at both ends shows that one text. */
export type Comparison = { from: string; to: string };

export type Tab = "Activity" | "Work" | "Code" | "Agents" | "History";

/** The changes by section or by task, or the list of tasks. */
export type WorkView = "section" | "task" | "list";

export const layout = {
  dialog: signal<OpenDialog | null>(null),
  tab: signal<Tab>("Activity"),
  workView: signal<WorkView>("section"),
  /** On a narrow screen the panel covers the plan. */
  panelOpen: signal(false),
  /** Shown in place of the editor. */
  comparison: signal<Comparison | null>(null),
  /** What arrived while the tab was not in front, for its title. */
  news: signal(""),
  /** The key of a card to bring into view, until that is done. */
  wantedCard: signal<string | null>(null),
};

export function openDialog(name: "palette" | "keys" | "approve" | "send" | "note" | "share"): void {
  layout.dialog.value = { name };
}

export function closeDialog(): void {
  layout.dialog.value = null;
}

/** Shows a tab of the panel, and then focuses something in it. */
export function showPanel(tab: Tab, focus?: string): void {
  layout.tab.value = tab;
  layout.panelOpen.value = true;
  if (!focus) return;
  // Right after the panel is drawn, and so before the next key. A dialog that closes may yet take the focus back.
  for (const soon of [queueMicrotask, requestAnimationFrame])
    soon(() => document.querySelector<HTMLElement>(focus)?.focus());
}

export function showWork(view: WorkView): void {
  layout.workView.value = view;
  showPanel("Work");
}
