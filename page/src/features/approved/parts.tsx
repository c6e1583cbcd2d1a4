/** What the rest of the page shows of an approved plan. All of it is loaded when it is first needed. */

import { lazyModule, onDemand } from "../../ui/on-demand";

export const Amendments = onDemand(async () => (await import("./Amendments")).AmendmentsBanner);

export const amending = lazyModule(() => import("./Amendments"));

export const FindingByline = onDemand(async () => (await import("./Findings")).FindingByline);

export const AsBuilt = onDemand(async () => (await import("./AsBuilt")).AsBuilt);

export const AgentChoice = onDemand(async () => (await import("./AgentChoice")).AgentChoice);
