/** What the person at this page may do. The channel enforces it; this only keeps the page honest. */

import type { Command } from "../commands/commands";
import type { Plan } from "../plan/plan";
import type { Access, ActorId } from "../wire";

const RANKS: Access[] = ["viewer", "commenter", "editor", "owner"];

export function may({ access }: Plan, needed: Access): boolean {
  return RANKS.indexOf(access.value) >= RANKS.indexOf(needed);
}

export const mayShare = (plan: Plan): boolean => plan.records.access.value !== null && may(plan, "owner");

export const openTo = (needs: Access, commands: Command[]): Command[] =>
  commands.map((command) => ({ ...command, needs }));

export function servesMe(plan: Plan, agent: ActorId): boolean {
  const service = plan.records.actors.value.get(agent)?.service;
  return !service || [service.owner, ...service.allowed].some((person) => person === plan.me);
}

/** A request goes to the primary. Without one, it waits for an agent that serves its sender. */
export function mayAsk(plan: Plan): boolean {
  const primary = [...plan.records.agents.value.values()].find(({ role }) => role === "primary");
  return may(plan, "editor") && (!primary || servesMe(plan, primary.actor));
}

/**
 * The name of an agent's owner, unless that is this person. Such an agent's `command` was written by
 * someone else's seat, and must never be offered for running here.
 */
export function otherOwner(plan: Plan, agent: ActorId): string | null {
  const service = plan.records.actors.value.get(agent)?.service;
  return service && service.owner !== plan.me ? service.owner_name : null;
}

/** A shell line that reaches this page's channel. */
export function commandLine({ records }: Plan, words: string): string {
  return `planseat ${words}${records.access.value ? ` --server ${location.origin}` : ""}`;
}
