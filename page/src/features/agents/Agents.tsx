/** A card for each agent: what it declared, what it is doing, and the role that it may be given. */

import type { VNode } from "preact";
import type { Plan } from "../../plan/plan";
import { sendOrder } from "../../plan/requests";
import { type AgentStatus, agentStatuses, isHere, isNewAgent, shortStatus } from "../../store/agents";
import { standIn } from "../../store/hosting";
import { commandLine, joinByFile, otherOwner, servesMe } from "../../store/permissions";
import { Byline } from "../../ui/Byline";
import { IconButton } from "../../ui/Icon";
import { CommandLine, copy } from "../../ui/Notices";
import { pluralize, truncate } from "../../ui/words";
import type { AgentRecord } from "../../wire";
import { HostedAgents } from "../hosted";
import { RoleChoices } from "./Roles";

function Facts({ agent: { declared, planner } }: { agent: AgentRecord }): VNode {
  const { model, effort, client, session, session_url: url } = declared;
  const facts = Object.entries({ Model: model, Effort: effort, Client: client, Planner: planner });
  return (
    <dl class="facts">
      {facts.map(
        ([label, fact]) =>
          fact && (
            <div key={label}>
              <dt>{label}</dt>
              <dd dir="auto">{fact}</dd>
            </div>
          ),
      )}
      {(session || url) && (
        <div>
          <dt>Session</dt>
          <dd class="row">
            {url && /^https?:\/\//.test(url) ? (
              <a class="clip" href={url} title={url} target="_blank" rel="noreferrer">
                {session ?? "Open its chat"}
              </a>
            ) : (
              <span class="clip">{session}</span>
            )}
            {session && <IconButton name="copy" label="Copy the session id" onClick={() => copy(session)} />}
          </dd>
        </div>
      )}
    </dl>
  );
}

/** What it holds, or what the person can do to get it going. */
function AgentDetails({ plan, status: { agent, state, who } }: { plan: Plan; status: AgentStatus }): VNode {
  const held = [...plan.records.requests.value.values()].filter(
    (request) => request.state === "working" && request.agent === agent.actor,
  );
  const latest = held.at(-1);
  return (
    <>
      {latest && (
        <q dir="auto">
          {truncate(latest.text, 90)}
          {held.length > 1 && ` (and ${pluralize(held.length - 1, "other request")})`}
        </q>
      )}
      {agent.paused && (
        <p class="row caution">
          <span class="grow">It gets no new requests.</span>
          {servesMe(plan, agent.actor) && (
            <button
              type="button"
              class="for-editors small"
              onClick={() => sendOrder(plan, { text: `resume ${who.name}` })}
            >
              Resume
            </button>
          )}
        </p>
      )}
      {state === "absent" && !agent.hosted && !otherOwner(plan, agent.actor) && (
        <CommandLine command={agent.command} />
      )}
      {state === "ended" && <p class="soft">To join again, it must stop its seat and start another.</p>}
      {state === "quiet" && !agent.hosted && !otherOwner(plan, agent.actor) && agent.role !== "observer" && (
        <p class="soft">
          Its seat is connected, but it is not waiting for you. Tell it to run <code>planseat signals</code>.
        </p>
      )}
    </>
  );
}

function AgentCard({ plan, status }: { plan: Plan; status: AgentStatus }): VNode {
  const { agent, who, state } = status;
  const owner = otherOwner(plan, agent.actor);
  const online = plan.connection.status.value === "online";
  const stateClass = isNewAgent(status) ? " waiting" : isHere(status) ? "" : " done";
  return (
    <article class={`card agent-card${stateClass}`} aria-label={who.name}>
      <Byline who={who} did={owner ? `for ${owner}` : agent.hosted ? "run by Planseat" : ""}>
        <span class={`pill${agent.role === "primary" ? " busy" : ""}`}>{agent.role}</span>
      </Byline>
      {online && state !== "ended" && (
        <p class={`agent-state ${state}`}>
          {shortStatus(status)}
          {isNewAgent(status) && ". What is its role?"}
        </p>
      )}
      {online && <AgentDetails plan={plan} status={status} />}
      <Facts agent={agent} />
      {state !== "ended" && <RoleChoices plan={plan} status={status} />}
    </article>
  );
}

export function Agents({ plan }: { plan: Plan }): VNode {
  // Cards keep the order of sitting, so that none moves under the pointer when a role changes.
  const seated = [...plan.records.agents.value.values()];
  const statuses = agentStatuses(plan.records).sort(
    (a, b) => seated.indexOf(a.agent) - seated.indexOf(b.agent),
  );
  return (
    <div class="cards">
      {statuses.length === 0 && <p class="welcome">No agent has joined this plan yet.</p>}
      {statuses.length > 0 && !standIn(plan.records) && !seated.some(({ role }) => role === "primary") && (
        <p class="caution for-editors">
          No agent is the primary. Your requests wait until you choose one, or another joins.
        </p>
      )}
      {statuses.map((status) => (
        <AgentCard key={status.agent.actor} plan={plan} status={status} />
      ))}
      <HostedAgents plan={plan} />
      <div class="invitation for-editors">
        <p>{statuses.length > 0 ? "Another" : "An"} agent joins with its own name:</p>
        <CommandLine
          command={
            joinByFile(plan) ??
            commandLine(
              plan,
              `start --artifact ${plan.address.artifact} --agent NAME --handle NAME.collab.json --detach`,
            )
          }
        />
      </div>
    </div>
  );
}
