/** Edits of the draft's tasks that are not saved yet. They outlive the tab, the page and the draft. */

import type { Signal } from "@preact/signals";
import type { Plan } from "../../plan/plan";
import { storedSignal } from "../../storage";
import type { DraftTask, PersonSignal } from "../../wire";

export type Changes = Partial<Pick<DraftTask, "title" | "risk" | "area" | "dependsOn">>;

const NONE: [string, Changes][] = [];

/** Each with its task's key. */
export const openEdits = (plan: Plan): Signal<[string, Changes][]> =>
  storedSignal(`task-edits:${plan.address.artifact}`, NONE);

export const editOf = (plan: Plan, key: string): Changes | undefined =>
  openEdits(plan).value.find(([own]) => own === key)?.[1];

/** Null closes it. */
export function setEdit(plan: Plan, key: string, changes: Changes | null): void {
  const edits = openEdits(plan).value.filter(([own]) => own !== key);
  if (changes) edits.push([key, changes]);
  openEdits(plan).value = edits.length > 0 ? edits : NONE;
}

/** Closes the edit once the channel has taken it. False if that refused it. */
export async function saveEdit(plan: Plan, draft: string, { key }: DraftTask): Promise<boolean> {
  const changes = editOf(plan, String(key));
  if (!changes) return true;
  const signal: PersonSignal = { kind: "tasks.edit", payload: { ...changes, draft, key } };
  const isTaken = await plan.actions.attempt(signal);
  if (isTaken && editOf(plan, String(key)) === changes) setEdit(plan, String(key), null);
  return isTaken;
}

/** What the person sees is what is accepted, so open edits are saved first. */
export async function acceptDraft(plan: Plan, draft: string): Promise<void> {
  const tasks = plan.records.plan.value?.tasks?.tasks ?? [];
  const saved = await Promise.all(tasks.map((task) => saveEdit(plan, draft, task)));
  if (saved.every(Boolean)) plan.send({ kind: "tasks.accept", payload: { draft } });
}
