/** Choosing between the plan's own agent and a new conversation with a hosted one. */

import type { VNode } from "preact";
import type { Plan } from "../../plan/plan";
import { hostOf } from "../../store/hosting";
import { mayAsk } from "../../store/permissions";
import type { Hostable } from "../../wire";

export const usableAgents = (plan: Plan): Hostable[] =>
  (mayAsk(plan) && hostOf(plan.records)?.agents.filter(({ problem }) => !problem)) || [];

type ChoiceProps = {
  plan: Plan;
  label: string;
  /** The name of a hosted agent. */
  chosen: string | undefined;
  onChange(chosen: string | undefined): void;
};

export function AgentChoice({ plan, label, chosen, onChange }: ChoiceProps): VNode | null {
  const agents = usableAgents(plan);
  if (agents.length === 0) return null;
  const [own, hosted] = [plan.records.primary.value, agents.find(({ name }) => name === chosen)];
  return (
    <>
      <label class="row wraps">
        {label}
        <select
          value={chosen ?? ""}
          onChange={({ currentTarget }) => onChange(currentTarget.value || undefined)}
        >
          <option value="">
            {own ? `${plan.who(own.actor).name}, which planned it` : "An agent in your terminal"}
          </option>
          {agents.map(({ name, title }) => (
            <option key={name} value={name}>
              {title}, in a new conversation
            </option>
          ))}
        </select>
      </label>
      {!hosted && !own && !plan.records.seats.value.some((seat) => seat.plan_hook) && (
        <p class="soft">No agent of yours has joined this plan, so nothing starts until one does.</p>
      )}
      {hosted && (
        <p class="soft">
          Planseat {hosted.downloads ? "downloads and runs" : "runs"} <code>{hosted.command}</code> in the
          repository. It starts from the approved text, and asks you here before it changes anything.
        </p>
      )}
    </>
  );
}
