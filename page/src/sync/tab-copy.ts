/**
 * The text that a tab had, from its unloading to its next load. It is in the tab's own storage and is
 * taken out at every load, so nothing is left to clear when a plan is deleted or its reader signs out.
 */

import type { PlanAddress } from "../address";

const KEY = "planseat:copy";

type Copy = PlanAddress & { text: string };

export function leaveCopy(address: PlanAddress, text: string): void {
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ ...address, text } satisfies Copy));
  } catch {
    // With no room for it, the next load only says that the channel is down.
  }
}

/** A tab that comes back by its history gets none, since the plan may have been deleted meanwhile. */
export function takeCopy(address: PlanAddress | null): string | null {
  try {
    const copy: Copy | null = JSON.parse(sessionStorage.getItem(KEY) ?? "null");
    sessionStorage.removeItem(KEY);
    const [load] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
    const isSame = copy?.artifact === address?.artifact && copy?.token === address?.token;
    return copy && isSame && load?.type === "reload" ? copy.text : null;
  } catch {
    return null;
  }
}
