/** Times as people say them. */

import { signal } from "@preact/signals";
import type { Time } from "./wire";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** Ticks often enough for anything that is shown in minutes. */
export const now = signal(Date.now());
setInterval(() => {
  now.value = Date.now();
}, 15_000);

export function clockTime(at: Time): string {
  const day = now.value - at < DAY / 2 ? {} : ({ month: "short", day: "numeric" } as const);
  return new Date(at).toLocaleString([], { ...day, hour: "numeric", minute: "2-digit" });
}

export function age(at: Time): string {
  const elapsed = now.value - at;
  if (elapsed < MINUTE) return "now";
  if (elapsed < HOUR) return `${Math.floor(elapsed / MINUTE)} min`;
  if (elapsed < DAY) return `${Math.floor(elapsed / HOUR)} h`;
  return new Date(at).toLocaleDateString([], { month: "short", day: "numeric" });
}
