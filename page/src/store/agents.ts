/** What can truthfully be said of each agent. */

import { clockTime, now } from "../time";
import type { AgentRecord, Role } from "../wire";
import type { RecordStore, Who } from "./records";

/** An agent that holds a request but has run no verb for this long may have been interrupted. */
const WORKING_MS = 120_000;

const ROLES: Role[] = ["primary", "helper", "observer", "disconnected"];

export type AgentStatus = {
  agent: AgentRecord;
  who: Who;
  state: "listening" | "working" | "paused" | "quiet" | "absent" | "ended";
  /** Completes a sentence that starts with its name. */
  words: string;
};

function statusOf(records: RecordStore, agent: AgentRecord): Pick<AgentStatus, "state" | "words"> {
  const seat = records.seats.value.find(({ actor }) => actor === agent.actor);
  if (agent.role === "disconnected") return { state: "ended", words: "was disconnected" };
  if (!seat) return { state: "absent", words: "is not connected" };
  if (agent.role === "observer")
    return { state: seat.listening ? "listening" : "quiet", words: "is observing" };
  if (agent.paused) return { state: "paused", words: "is paused" };
  if (seat.turn)
    return { state: "working", words: seat.turn.permissions[0] ? "is asking you" : "is working" };
  if (agent.hosted && !agent.question) return { state: "listening", words: "is ready" };
  if (seat.listening) {
    return { state: "listening", words: agent.question ? "is waiting for your answer" : "is listening" };
  }
  const busy =
    [...records.requests.value.values()].some(
      (each) => each.state === "working" && each.agent === agent.actor,
    ) ||
    [...records.runs.value.values()].some((each) => each.state === "working" && each.actor === agent.actor);
  if (busy && now.value - seat.active_at < WORKING_MS) return { state: "working", words: "is working" };
  if (seat.wakes) {
    return { state: "listening", words: agent.question ? "is waiting for your answer" : "is on call" };
  }
  return { state: "quiet", words: `has been quiet since ${clockTime(seat.active_at)}` };
}

/** Its state without its name, such as "quiet since 9:41". */
export const shortStatus = ({ words }: AgentStatus): string => words.replace(/^(is|has been) /, "");

export const isHere = ({ state }: AgentStatus): boolean => state !== "absent" && state !== "ended";

/** An observer whose role the person has yet to decide. */
export const isNewAgent = (status: AgentStatus): boolean => status.agent.asking && isHere(status);

export const newAgents = (records: RecordStore): AgentStatus[] => agentStatuses(records).filter(isNewAgent);

/** The agent that answers comes first. */
export function agentStatuses(records: RecordStore): AgentStatus[] {
  const rank = (status: AgentStatus): number =>
    2 * ROLES.indexOf(status.agent.role) + (isHere(status) ? 0 : 1);
  // A hosted agent that was disconnected is simply gone, and can be added again.
  return [...records.agents.value.values()]
    .filter(({ hosted, role }) => !hosted || role !== "disconnected")
    .map((agent) => ({ agent, who: records.who(agent.actor), ...statusOf(records, agent) }))
    .sort((a, b) => rank(a) - rank(b));
}
