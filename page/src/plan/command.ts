/** What a feature offers to the keymap, the palette and the sheet of keys. */

import type { Access } from "../wire";
import type { Plan } from "./plan";

export type Command = {
  title: string;
  group: "Agent" | "Review" | "History" | "Plan" | "Format" | "View";
  key?: string;
  /** Its key works only in the text, and not from the rest of the page. */
  inText?: boolean;
  /** By default anyone may look, and the rest takes an editor. */
  needs?: Access;
  when?(plan: Plan): boolean;
  run(plan: Plan): unknown;
};

export const openTo = (needs: Access, commands: Command[]): Command[] =>
  commands.map((command) => ({ ...command, needs }));

export const inDraft = (plan: Plan): boolean => !plan.records.approved.value;
