import type { VNode } from "preact";
import type { Plan } from "../../plan/plan";
import { undoRun } from "../../plan/requests";
import { closeDialog } from "../../store/layout";
import { Confirm } from "../../ui/Dialog";
import type { RunChoice, RunNumber } from "../../wire";
import { runTitle } from "./ApproveDialog";

/** Offered when later runs changed the text of the run to be undone. */
export function UndoDialog({
  plan,
  choice,
  later,
}: {
  plan: Plan;
  choice: RunChoice;
  later: RunNumber[];
}): VNode {
  const runs = later.flatMap((number) => plan.records.runs.value.get(number) ?? []);
  const chosen = plan.records.runs.value.get(choice.number ?? 0);
  return (
    <Confirm
      keep="Keep them"
      action={later.length === 1 ? "Undo both" : `Undo all ${later.length + 1}`}
      onConfirm={() => chosen && undoRun(plan, chosen, runs)}
      title="Later work builds on this run"
      onClose={closeDialog}
    >
      <p class="soft">
        It can be undone only together with what changed its text since. Your own words stay.
      </p>
      <ul class="blockers">
        {runs.map((run) => (
          <li key={run.number}>{runTitle(plan, run)}</li>
        ))}
      </ul>
    </Confirm>
  );
}
