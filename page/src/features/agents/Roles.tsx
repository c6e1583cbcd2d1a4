/** The person's say over which agent answers. */

import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import type { Plan } from "../../plan/plan";
import { type AgentStatus, newAgents } from "../../store/agents";
import { servesMe } from "../../store/permissions";
import { Byline } from "../../ui/Byline";
import type { AgentRecord, Role } from "../../wire";

type RoleProps = { plan: Plan; status: AgentStatus };

type Choice = [role: Role, words: string, effect: string];

const PROMOTIONS: Choice[] = [
  ["primary", "Make primary", "It answers you and may edit. The present primary becomes an observer."],
  ["helper", "Make helper", "It takes the orders that name it, and may only suggest and reply."],
];

const DEMOTIONS: Choice[] = [
  ["observer", "Make observer", "It may only read the plan."],
  ["disconnected", "Disconnect", "It is told to stop, and its requests go back in the queue."],
];

/** The primary, if it has an unfinished draft that `agent` would take over. */
function draftOwner({ records }: Plan, agent: AgentRecord): AgentRecord | undefined {
  const primary = records.primary.value;
  if (!primary || primary.actor === agent.actor || primary.drafting === null) return undefined;
  return records.requests.value.get(primary.drafting)?.state === "working" ? primary : undefined;
}

export function RoleChoices({ plan, status: { agent } }: RoleProps): VNode {
  const handOn = useSignal(true);
  const holder = draftOwner(plan, agent);
  const choose = (role: Role): void => {
    const hand_on_draft = role !== "primary" || handOn.value;
    plan.send({ kind: "roster.set", payload: { actor: agent.actor, role, hand_on_draft } });
  };
  // Staying an observer is one of the answers to its arrival.
  const offered = servesMe(plan, agent.actor) ? [...PROMOTIONS, ...DEMOTIONS] : DEMOTIONS;
  const choices = offered.filter(([role]) => role !== agent.role || agent.asking);
  return (
    <>
      <div class="role-choices for-editors">
        {choices.map(([role, words, effect]) => (
          <button key={role} type="button" class="small" title={effect} onClick={() => choose(role)}>
            {role === agent.role ? "Leave as observer" : words}
          </button>
        ))}
      </div>
      {holder && (
        <label class="row soft hand-on for-editors">
          <input
            type="checkbox"
            checked={handOn.value}
            onChange={({ currentTarget }) => {
              handOn.value = currentTarget.checked;
            }}
          />
          If made primary, it gets {plan.who(holder.actor).name}’s draft
        </label>
      )}
    </>
  );
}

/** Stays above the activity until the person has answered. */
export function NewAgents({ plan }: { plan: Plan }): VNode {
  return (
    <div class="new-agents for-editors" aria-live="polite">
      {newAgents(plan.records).map((status) => (
        <section key={status.agent.actor} class="card waiting" aria-label={`${status.who.name} has joined`}>
          <Byline who={status.who} did="has joined. What is its role?" />
          <RoleChoices plan={plan} status={status} />
        </section>
      ))}
    </div>
  );
}
