/** Keeps all that deals with code out of the first load. */

import type { Plan } from "../../plan/plan";

export function loadWhenOffered(plan: Plan): void {
  let started = false;
  plan.records.seats.subscribe(async (seats) => {
    // If it cannot be loaded, the next list of seats brings another try.
    const feature = seats.some(({ code }) => code) && (await import("./start").catch(() => null));
    if (!feature || started) return;
    started = true;
    feature.start(plan);
  });
}
