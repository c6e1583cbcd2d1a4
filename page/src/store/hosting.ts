/** The agents that seats can run, and what those are doing. */

import type { ActorId, AgentRecord, Hostable, Hosting, MessageNumber, TurnStatus } from "../wire";
import type { RecordStore } from "./records";

export type Host = Hosting & { seat: ActorId };

/** The seat that runs agents for this person. The primary's goes first, since it decides when they take over. */
export function hostOf({ seats, primary }: RecordStore): Host | undefined {
  const hosts = seats.value.flatMap(({ actor, hosting }) => (hosting ? { ...hosting, seat: actor } : []));
  return hosts.find(({ seat }) => seat === primary.value?.actor) ?? hosts[0];
}

/** The agent that answers when nobody else does. */
export function standIn(records: RecordStore): Hostable | undefined {
  const host = hostOf(records);
  return host?.agents.find(({ name }) => name === host.answers_with);
}

/** The stand-in, if only hosted agents have worked on the plan, so that no other would build it. */
export function likelyBuilder(records: RecordStore): string | undefined {
  const [agents, agent] = [[...records.agents.value.values()], standIn(records)];
  const isAlone = agents.every(({ hosted }) => hosted) && !records.seats.value.some((it) => it.plan_hook);
  return isAlone && !agent?.problem && agents.some(({ hosted }) => hosted === agent?.name)
    ? agent?.name
    : undefined;
}

/** The hosted agent that was chosen to build the approved plan. */
export function builderOf({ plan, agents }: RecordStore): AgentRecord | undefined {
  const name = plan.value?.approval?.builder;
  return [...agents.value.values()].find(
    ({ hosted, takes_orders }) => name && hosted === name && takes_orders,
  );
}

export type LiveTurn = TurnStatus & { seat: ActorId };

export const liveTurns = ({ seats }: RecordStore): LiveTurn[] =>
  seats.value.flatMap(({ actor, turn }) => (turn ? { ...turn, seat: actor } : []));

export const liveTurn = (records: RecordStore, request: MessageNumber): LiveTurn | undefined =>
  liveTurns(records).find((turn) => turn.request === request);

/** They are not stored, so the channel's count of what waits leaves them out. */
export const permissionCount = (records: RecordStore): number =>
  liveTurns(records).flatMap(({ permissions }) => permissions).length;
