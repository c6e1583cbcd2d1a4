/** Which of a plan's tabs tells the person. They agree through Web Locks, which end with their tab. */

import { signal } from "@preact/signals";

const isInFront = (): boolean => !document.hidden && document.hasFocus();

export const inFront = signal(isInFront());
for (const type of ["focus", "blur", "visibilitychange"]) {
  addEventListener(type, () => {
    inFront.value = isInFront();
  });
}

const frontLock = (artifact: string): string => `planseat-front:${artifact}`;

/** Tells the plan's other tabs that the person is looking, until the result is called. */
export function showInFront(artifact: string): () => void {
  let release = (): void => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  void navigator.locks?.request(frontLock(artifact), { mode: "shared" }, () => released);
  return release;
}

/** Whether this tab is the first to hear of an event. It keeps the lock, for tabs that hear late. */
function isFirst(name: string): Promise<boolean> {
  return new Promise((resolve) => {
    void navigator.locks.request(name, { ifAvailable: true }, (lock) => {
      resolve(lock !== null);
      return lock && new Promise(() => {});
    });
  });
}

/** True in one tab, and in none if the person is looking at the plan. */
export async function isMineToTell(artifact: string, event: string): Promise<boolean> {
  if (!navigator.locks || !(await isFirst(`planseat-news:${artifact}:${event}`))) return false;
  const { held = [] } = await navigator.locks.query();
  return !inFront.peek() && !held.some(({ name }) => name === frontLock(artifact));
}
