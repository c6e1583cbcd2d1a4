/** Ticks in an approved plan's own checklist. The channel makes them, and they are undone like any action. */

import type { Extension } from "@codemirror/state";
import { cleanText } from "../../editor/suggestion/markup";
import type { Plan } from "../../plan/plan";
import { boxClicked } from "../../preview/checkbox";
import { may } from "../../store/permissions";
import { notify } from "../../ui/Notices";
import { NEEDS, type PersonSignal, type TaskRow, type TaskStatus } from "../../wire";

export function toggleTask(plan: Plan, row: TaskRow): void {
  const marking = (status: TaskStatus): PersonSignal => ({
    kind: "tasks.mark",
    payload: { task: row.id, status },
  });
  // A second click may come before the answer to the first.
  const sent = plan.outgoing.value.flatMap((it) => (it.kind === "tasks.mark" ? it.payload : []));
  const status = sent.findLast(({ task }) => task === row.id)?.status ?? row.status;
  void plan.actions.take([marking(status === "done" ? "todo" : "done")], () => ({ undo: [marking(status)] }));
}

export function ticks(plan: Plan): Extension {
  return boxClicked.of((to) => {
    if (!plan.records.approved.value || !may(plan, NEEDS.edit)) return false;
    const progress = plan.records.board.value?.progress;
    const line = cleanText(plan.view.state, { from: 0, to }).split("\n").length;
    const row = progress?.in_plan && progress.rows.find((each) => each.line === line);
    if (row) toggleTask(plan, row);
    else if (progress) notify(`Tick this plan's tasks in ${progress.file}.`);
    return true;
  });
}
