/** Fetches the records that are older than those of the join. */

import { effect, untracked } from "@preact/signals";
import type { Plan } from "./plan";

/** Asks for one page after another, until `enough` holds or nothing is left. */
export function loadEarlierUntil({ records, connection }: Plan, enough: () => boolean): void {
  const stop = effect(() => {
    const before = records.earlier.value;
    if (Object.values(before).every((count) => count === 0) || untracked(enough))
      queueMicrotask(() => stop());
    else connection.socket.send({ type: "earlier", before });
  });
}

/** Asks for one page. */
export function loadEarlier({ records, connection }: Plan): void {
  connection.socket.send({ type: "earlier", before: records.earlier.peek() });
}
