/** What the rest of the page shows of hosted agents. Its code is loaded when a seat can run one. */

import type { VNode } from "preact";
import type { Plan } from "../../plan/plan";
import { hostOf } from "../../store/hosting";
import { onDemand } from "../../ui/on-demand";

export const Attempt = onDemand(async () => (await import("./Attempt")).Attempt);

const Offer = onDemand(async () => (await import("./Choices")).Offer);

const Hostables = onDemand(async () => (await import("./Choices")).Hostables);

export function OfferIfAsked({ plan }: { plan: Plan }): VNode | null {
  const host = hostOf(plan.records);
  return host?.asks ? <Offer plan={plan} host={host} /> : null;
}

export function HostedAgents({ plan }: { plan: Plan }): VNode | null {
  const host = hostOf(plan.records);
  return host ? (
    <div class="for-editors">
      <Hostables plan={plan} host={host} />
    </div>
  ) : null;
}
