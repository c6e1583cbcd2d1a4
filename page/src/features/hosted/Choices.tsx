/** Choosing among the agents that the seat can run. Each shows its command before anything is run. */

import type { ComponentChildren, VNode } from "preact";
import type { Plan } from "../../plan/plan";
import type { Host } from "../../store/hosting";
import { Words } from "../../ui/words";
import type { Hostable } from "../../wire";
import { choose } from "./choose";
import "./hosted.css";

type HostProps = { plan: Plan; host: Host };

function Choice({ agent, children }: { agent: Hostable; children: ComponentChildren }): VNode {
  return (
    <li aria-label={agent.title}>
      <div class="row wraps">
        <b class="grow clip">{agent.title}</b>
        {children}
      </div>
      <p class="soft">
        {agent.downloads ? "Downloads and runs" : "Runs"} <code>{agent.command}</code>
      </p>
    </li>
  );
}

function Problem({ host: { problem } }: { host: Host }): VNode | null {
  return problem ? (
    <p class="caution" role="alert">
      <Words text={problem} />
    </p>
  ) : null;
}

function NoneInstalled({ host }: { host: Host }): VNode {
  const titles = host.agents.map(({ title }) => title).join(", ");
  return (
    <p class="soft">
      Planseat can run an agent for you{titles && `, but found none of these: ${titles}`}. See{" "}
      <code>planseat agents</code>.
    </p>
  );
}

/** Shown when a request has found nobody, until the person has said who answers then. */
export function Offer({ plan, host }: HostProps): VNode {
  const usable = host.agents.filter(({ problem }) => !problem);
  const answerWith = (agent: string | null): void => choose(plan, host.seat, { do: "answer_with", agent });
  if (usable.length === 0) {
    return (
      <div class="agent-notice">
        <NoneInstalled host={host} />
        <Problem host={host} />
      </div>
    );
  }
  return (
    <section class="card waiting offer" aria-label="Nobody is answering">
      <p>
        <b>Nobody is answering.</b> Let one of your agents do it, now and whenever nobody else does? It uses
        its own sign-in, and asks before it changes anything but the plan.
      </p>
      <ul class="hostable">
        {usable.map((agent) => (
          <Choice key={agent.name} agent={agent}>
            <button type="button" class="small main" onClick={() => answerWith(agent.name)}>
              Use {agent.title}
            </button>
          </Choice>
        ))}
      </ul>
      <Problem host={host} />
      <div class="row">
        <button type="button" class="flat flush" onClick={() => answerWith(null)}>
          No, I will bring my own
        </button>
      </div>
    </section>
  );
}

/** The part of the Agents tab that needs no terminal. */
export function Hostables({ plan, host }: HostProps): VNode {
  const seated = [...plan.records.agents.value.values()].filter(
    ({ actor, role }) => role !== "disconnected" && plan.records.seats.value.some((it) => it.actor === actor),
  );
  const usable = host.agents.filter(({ name, problem }) => !problem || name === host.answers_with);
  return (
    <section class="card done" aria-label="Agents that Planseat can run">
      <p>
        <b>Agents that Planseat can run.</b> Each starts when it is asked, and ends when it is idle.
      </p>
      {usable.length === 0 && <NoneInstalled host={host} />}
      <ul class="hostable">
        {usable.map((agent) => (
          <Choice key={agent.name} agent={agent}>
            {!seated.some(({ hosted }) => hosted === agent.name) && (
              <button
                type="button"
                class="small"
                onClick={() => choose(plan, host.seat, { do: "add", agent: agent.name })}
              >
                Add as helper
              </button>
            )}
          </Choice>
        ))}
      </ul>
      {usable.length > 0 && (
        <label class="row stand-in">
          <span class="grow">When nobody else answers</span>
          <select
            value={host.answers_with ?? ""}
            onChange={({ currentTarget: { value } }) =>
              choose(plan, host.seat, { do: "answer_with", agent: value || null })
            }
          >
            <option value="">Wait</option>
            {usable.map(({ name, title }) => (
              <option key={name} value={name}>
                {title}
              </option>
            ))}
          </select>
        </label>
      )}
      <Problem host={host} />
    </section>
  );
}
