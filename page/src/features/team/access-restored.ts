/** Opens a plan that was refused, once it is shared with this person again. */

import { planAddress } from "../../address";
import { request } from "../../store/account";

const POLL_INTERVAL_MS = 3_000;

/** Unsent edits and drafts outlast the reload. */
export async function reloadOnceRestored(): Promise<void> {
  // Trying a wrong token again and again would get this address throttled.
  let wrongToken = "";
  for (;;) {
    await new Promise((resume) => setTimeout(resume, POLL_INTERVAL_MS));
    const address = planAddress();
    if (!address || address.token === wrongToken || document.hidden) continue;
    const answer = await request("GET", `plans/${address.artifact}`, undefined, address.token);
    if ("value" in answer) return location.reload();
    if (answer.code === "UNAUTHORIZED") wrongToken = address.token;
  }
}
