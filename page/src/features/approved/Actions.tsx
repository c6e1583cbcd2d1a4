/** In the header of an approved plan: checking the work against it, and marking it done. */

import { signal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { openBox } from "../../editor/popover";
import type { Command } from "../../plan/command";
import type { Plan } from "../../plan/plan";
import { newLabel } from "../../plan/requests";
import { builderOf, standIn } from "../../store/hosting";
import { showPanel } from "../../store/layout";
import { mayAsk } from "../../store/permissions";
import { Confirm } from "../../ui/Dialog";
import { COMMANDS } from "../commands/commands";
import { AgentChoice, usableAgents } from "./AgentChoice";
import { DoneDialog } from "./DoneDialog";
import { startDrawing } from "./drawing";
import "./approved.css";

const dialog = signal<"check" | "done" | null>(null);

const showing = (name: typeof dialog.value) => (): void => {
  dialog.value = name;
};

function sendCheck(plan: Plan, agent: string | undefined): void {
  plan.send({ kind: "plan.check", payload: { id: newLabel(), agent } });
  showPanel("Activity");
}

const isChecking = ({ records, outgoing }: Plan): boolean =>
  outgoing.value.some(({ kind }) => kind === "plan.check") ||
  [...records.requests.value.values()].some(
    ({ kind, open, failure }) => kind === "check" && open && !failure,
  );

/** No agent is run before the person has seen its command. */
function check(plan: Plan): void {
  const usable = usableAgents(plan);
  const known = [standIn(plan.records)?.name, builderOf(plan.records)?.hosted];
  const chosen = known.find((name) => usable.some((agent) => agent.name === name));
  if (isChecking(plan)) showPanel("Activity");
  else if (chosen || usable.length === 0) sendCheck(plan, chosen ?? undefined);
  else dialog.value = "check";
}

function CheckDialog({ plan }: { plan: Plan }): VNode {
  const [agent, setAgent] = useState(usableAgents(plan)[0]?.name);
  return (
    <Confirm
      title="Check against the plan"
      keep="Cancel"
      action="Check"
      onConfirm={() => sendCheck(plan, agent)}
      onClose={showing(null)}
    >
      <p class="soft">
        An agent reads what has changed, and comments where it thinks that the plan is not kept.
      </p>
      <AgentChoice plan={plan} label="Checked by" chosen={agent} onChange={setAgent} />
    </Confirm>
  );
}

const resume = (plan: Plan): void => plan.send({ kind: "plan.resumed", payload: {} });
const isOpen = ({ records }: Plan): boolean => records.approved.value && !records.done.value;
const isDone = ({ records }: Plan): boolean => records.done.value;

const OWN_COMMANDS: Omit<Command, "group">[] = [
  {
    title: "Amend the selection",
    when: isOpen,
    run: ({ view }) => openBox(view, view.state.selection.main, "amend"),
  },
  { title: "Check against the plan", when: (plan) => isOpen(plan) && mayAsk(plan), run: check },
  { title: "Mark done", when: isOpen, run: showing("done") },
  { title: "Show the summary", when: isDone, run: showing("done") },
  { title: "Undo marking it done", when: isDone, run: resume },
];
COMMANDS.push(...OWN_COMMANDS.map((command): Command => ({ ...command, group: "Plan" })));

/** `children` stand between its buttons. */
export function Actions({ plan, children }: { plan: Plan; children: ComponentChildren }): VNode {
  useEffect(() => startDrawing(plan), [plan]);
  useEffect(() => showing(null), []);
  const done = isDone(plan);
  return (
    <>
      {done ? (
        <button type="button" class="wide for-editors" onClick={() => resume(plan)}>
          Not done yet
        </button>
      ) : (
        <button type="button" class="wide for-askers" onClick={() => check(plan)}>
          {isChecking(plan) ? (
            "Checking…"
          ) : (
            <>
              Check<span class="roomy"> against the plan</span>
            </>
          )}
        </button>
      )}
      {children}
      <button type="button" class={done ? "" : "main for-editors"} onClick={showing("done")}>
        {done ? "Summary" : "Mark done"}
      </button>
      {dialog.value === "check" && <CheckDialog plan={plan} />}
      {dialog.value === "done" && <DoneDialog plan={plan} onClose={showing(null)} />}
    </>
  );
}
