/** The agent's draft of the approved plan as tasks. */

import type { VNode } from "preact";
import { copy } from "../parts/Notices";
import { counted, Words } from "../parts/words";
import type { Plan } from "../plan/plan";
import { newLabel, takeBack } from "../plan/requests";
import { isUnanswered } from "../plan/threads";
import type { DraftTask } from "../wire";

function checklistLine({ key, title, risk, area, dependsOn }: DraftTask): string {
  const fields = [`^${key}`, `risk:${risk}`];
  if (area) fields.push(`area:${area.replace(/\s+/g, "-")}`);
  if (dependsOn.length > 0) fields.push(`after:${dependsOn.map((other) => `^${other}`).join(",")}`);
  return `- [ ] ${title.replace(/\s+/g, " ")} ${fields.join(" ")}\n`;
}

function TaskCard({ task: { key, title, risk, area, dependsOn, section } }: { task: DraftTask }): VNode {
  const facts = [area, section, dependsOn.length > 0 && `after ${dependsOn.join(", ")}`].filter(Boolean);
  return (
    <li class="card task">
      <div class="row top">
        <code>{key}</code>
        <b class="grow">
          <Words text={title} />
        </b>
        <span class={`pill risk-${risk}`}>{risk} risk</span>
      </div>
      {facts.length > 0 && <p class="soft">{facts.join(" · ")}</p>}
    </li>
  );
}

export function Tasks({ plan }: { plan: Plan }): VNode {
  const { records } = plan;
  const draft = records.plan.value?.tasks;
  const asked = [...records.requests.value.values()].find(
    (each) => each.kind === "breakdown" && isUnanswered(each),
  );
  const sending = plan.outgoing.value.some(({ kind }) => kind === "plan.tasks.request");
  const current = records.approved.value && draft?.revision === records.plan.value?.approval?.revision;
  return (
    <div class="cards">
      {draft ? (
        <div class="row">
          <span class="grow soft">
            {counted(draft.tasks.length, "task")}, drafted by {plan.who(draft.by).name}
            {current ? "" : " for an earlier text"}
          </span>
          <button type="button" class="small" onClick={() => copy(draft.tasks.map(checklistLine).join(""))}>
            Copy as checklist
          </button>
        </div>
      ) : (
        <p class="welcome">
          The agent can turn the approved plan into tasks, each with its risk and what it waits for.
        </p>
      )}
      {draft && (
        <ol class="task-list" aria-label="Task draft">
          {draft.tasks.map((task) => (
            <TaskCard key={task.key} task={task} />
          ))}
        </ol>
      )}
      {asked && (
        <div class="card">
          <div class="row">
            <span class="grow">Breaking the plan into tasks</span>
            <span class="pill">{asked.state}</span>
            <button type="button" class="flat small" onClick={() => takeBack(plan, asked)}>
              Take back
            </button>
          </div>
        </div>
      )}
      {!asked && !sending && records.approved.value && (
        <button
          type="button"
          class={draft ? "" : "main"}
          onClick={() => plan.send({ kind: "plan.tasks.request", payload: { request: newLabel() } })}
        >
          {draft ? "Draft the tasks again" : "Break into tasks"}
        </button>
      )}
    </div>
  );
}
