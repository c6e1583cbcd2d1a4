/** The owner's plans, kept current by a request that the channel answers when one of them changes. */

import { signal } from "@preact/signals";
import { authorized, ownerToken } from "../../address";
import type { ConnectionStatus } from "../../sync/connection";
import { notify } from "../../ui/Notices";
import type { ListedPlan, PlanList } from "../../wire";

const RETRY_MS = 2_000;
/** Someone's typing changes the list with every key. */
const POLL_INTERVAL_MS = 400;

export const status = signal<ConnectionStatus>("connecting");
export const plans = signal<ListedPlan[] | null>(null);

export async function followPlans(): Promise<void> {
  let query = "";
  while (ownerToken.value) {
    try {
      const response = await fetch(`/api/plans${query}`, authorized(ownerToken.value));
      if (response.status === 401 || response.status === 403) break;
      if (!response.ok) throw new Error(response.statusText);
      const list: PlanList = await response.json();
      plans.value = list.plans;
      status.value = "online";
      query = `?after=${list.change}`;
    } catch {
      status.value = "offline";
      query = "";
    }
    await new Promise((resume) => setTimeout(resume, query ? POLL_INTERVAL_MS : RETRY_MS));
  }
  status.value = "denied";
}

export async function deletePlan({ artifact }: ListedPlan): Promise<void> {
  const request = { method: "DELETE", ...authorized(ownerToken.value) };
  const response = await fetch(`/api/plans/${artifact}`, request).catch(() => null);
  if (response?.ok) plans.value = plans.value?.filter((plan) => plan.artifact !== artifact) ?? null;
  else notify("The plan could not be deleted. Check that the channel is running, and try again.");
}
