import type { VNode } from "preact";
import { CommandLine } from "../parts/Notices";
import { agentStatuses } from "../plan/agents";
import type { Plan } from "../plan/plan";
import { Byline, StatePill } from "./Byline";

const FACTS = [
  ["Model", "model"],
  ["Effort", "effort"],
  ["Client", "client"],
  ["Session", "session"],
] as const;

export function Agents({ plan }: { plan: Plan }): VNode {
  const statuses = agentStatuses(plan.records);
  const online = plan.connection.reach.value === "online";
  return (
    <div class="cards">
      {statuses.length === 0 && <p class="welcome">No agent has joined this plan yet.</p>}
      {statuses.map(({ agent: { actor, role, declared, command }, who, state, words }) => (
        <article key={actor} class="card">
          <Byline who={who} did={online ? words : ""}>
            <StatePill state={role} />
          </Byline>
          {FACTS.map(
            ([label, fact]) =>
              declared[fact] && (
                <p key={fact}>
                  <span class="soft">{label}</span> {declared[fact]}
                </p>
              ),
          )}
          {declared.session_url && /^https?:\/\//.test(declared.session_url) && (
            <a href={declared.session_url} target="_blank" rel="noreferrer">
              Open its session
            </a>
          )}
          {state === "absent" && <CommandLine command={command} />}
          {state === "quiet" && (
            <p class="soft">
              Its seat is connected, but it is not waiting for you. Tell it to run{" "}
              <code>planseat signals</code>.
            </p>
          )}
        </article>
      ))}
    </div>
  );
}
