import { useComputed, useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { sectionAt } from "../outline/headings";
import { CommandLine } from "../parts/Notices";
import { PromptBox } from "../parts/PromptBox";
import { agentStatuses } from "../plan/agents";
import type { Plan } from "../plan/plan";
import { askQuestion, giveTask } from "../plan/requests";

function Absence({ plan }: { plan: Plan }): VNode | null {
  const [first] = agentStatuses(plan.records);
  if (
    plan.connection.reach.value !== "online" ||
    !plan.seatsKnown.value ||
    (first && first.state !== "absent")
  ) {
    return null;
  }
  return (
    <div class="absence">
      <p>
        <b>{first ? `${first.who.name} ${first.words}.` : "No agent has joined."}</b> What you ask waits here.
        Have the agent run:
      </p>
      <CommandLine
        command={first?.agent.command ?? `planseat start --artifact ${plan.address.artifact} --detach`}
      />
    </div>
  );
}

export function Composer({ plan }: { plan: Plan }): VNode {
  const narrowed = useSignal(false);
  const section = useComputed(() => {
    const heading = sectionAt(plan.headings.value, plan.settled.value?.selection.main.head ?? 0);
    return heading && heading.text !== plan.title.value ? heading.text : "";
  }).value;
  const question = { action: "Ask", onSend: (text: string) => askQuestion(plan, text) };
  const task = {
    action: "Do it",
    onSend(text: string): void {
      giveTask(plan, text, (narrowed.value && section) || undefined);
      narrowed.value = false;
    },
    other: question,
  };
  const approved = plan.records.approved.value;
  return (
    <div class="composer">
      <Absence plan={plan} />
      <PromptBox
        label="Message to the agent"
        placeholder={approved ? "Ask a question about the plan." : "Ask a question or give a task."}
        draft={plan.draft("composer")}
        onCancel={() => plan.view.focus()}
        {...(approved ? question : task)}
      >
        {section && !approved && (
          <button
            type="button"
            class="pill clip"
            title="Keep the task to the section that the caret is in"
            aria-pressed={narrowed.value}
            onClick={() => {
              narrowed.value = !narrowed.value;
            }}
          >
            {narrowed.value ? "Only in" : "Keep to"}: {section}
          </button>
        )}
      </PromptBox>
    </div>
  );
}
