/** What can truthfully be said of each agent. */

import { clockTime, now } from "../parts/time";
import type { AgentRecord } from "../wire";
import type { RecordStore, Who } from "./records";

/** An agent that holds a request but has run no verb for this long may have been interrupted. */
const WORKING_MS = 120_000;

export type AgentStatus = {
  agent: AgentRecord;
  who: Who;
  state: "listening" | "working" | "quiet" | "absent";
  /** Completes a sentence that starts with its name. */
  words: string;
};

function statusOf(records: RecordStore, agent: AgentRecord): Pick<AgentStatus, "state" | "words"> {
  const seat = records.seats.value.find(({ actor }) => actor === agent.actor);
  if (!seat) return { state: "absent", words: "is not connected" };
  if (seat.listening) return { state: "listening", words: "is listening" };
  const busy =
    [...records.requests.value.values()].some(
      (each) => each.state === "working" && each.agent === agent.actor,
    ) ||
    [...records.runs.value.values()].some((each) => each.state === "working" && each.actor === agent.actor);
  if (busy && now.value - seat.active_at < WORKING_MS) return { state: "working", words: "is working" };
  return { state: "quiet", words: `has been quiet since ${clockTime(seat.active_at)}` };
}

/** The agent that answers comes first. */
export function agentStatuses(records: RecordStore): AgentStatus[] {
  const rank = ({ agent, state }: AgentStatus): number =>
    (state === "absent" ? 2 : 0) + (agent.role === "primary" ? 0 : 1);
  return [...records.agents.value.values()]
    .map((agent) => ({ agent, who: records.who(agent.actor), ...statusOf(records, agent) }))
    .sort((a, b) => rank(a) - rank(b));
}
