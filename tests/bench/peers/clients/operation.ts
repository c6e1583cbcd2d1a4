import type { Edit } from "../script";

/** Retain, insert and delete, as Planseat and Rustpad both write them. */
export type Operation = (number | string)[];

export function operation([position, deleted, inserted]: Edit, length: number): Operation {
  return [position, inserted, -deleted, length - position - deleted].filter(Boolean);
}
