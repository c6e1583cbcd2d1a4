/** The agent's draft, for the person to edit, thin out and accept. */

import type { VNode } from "preact";
import type { Plan } from "../../plan/plan";
import { pluralize, Words } from "../../ui/words";
import type { DraftTask, Label, TaskBoard, TaskDraft, TaskPreview, TaskRow, TaskStatus } from "../../wire";
import { editOf, openEdits, saveEdit, setEdit } from "./edits";
import { Facts, Flag, FlagCount } from "./Facts";
import { Graph } from "./Graph";
import { TaskForm } from "./TaskForm";

const LIST = "task-draft";

const among = (keys: Label[], { key }: DraftTask): boolean =>
  keys.some((other) => String(other) === String(key));

const previewOf = ({ preview }: TaskBoard, task: DraftTask): TaskPreview | undefined =>
  preview.find(({ key }) => String(key) === String(task.key));

const STATES: Partial<Record<TaskStatus, string>> = {
  done: "Done, and stays ticked",
  doing: "In progress",
  later: "Put off",
};

type DraftProps = { plan: Plan; draft: TaskDraft; board: TaskBoard };

/** What accepting does with a task, where an earlier draft is in the file. */
function Outcome({ task, row }: { task: DraftTask; row: TaskRow | undefined }): VNode {
  return (
    <p class="task-facts">
      <span class="pill">{row ? (STATES[row.status] ?? "In the list") : "New"}</span>
      {row && row.label !== task.title && <Words text={`was “${row.label}”`} />}
    </p>
  );
}

function DraftItem({ plan, draft, board, task }: DraftProps & { task: DraftTask }): VNode {
  const { key, title, risk, area, section } = task;
  const [open, dropped] = [board.stage === "proposed", among(board.dropped, task)];
  const [name, changes] = [board.draft ?? "", editOf(plan, String(key))];
  const { after = [], replaces = null } = previewOf(board, task) ?? {};
  const rows = board.progress?.in_plan === false ? board.progress.rows : null;
  const focus = (): void =>
    document.querySelector<HTMLElement>(`#${LIST} [data-key="${key}"]`)?.focus({ preventScroll: true });
  return (
    <li class={`task${dropped ? " dropped" : ""}`} data-key={key} tabIndex={-1}>
      {changes && open ? (
        <TaskForm
          task={task}
          others={draft.tasks.filter((other) => other !== task)}
          changes={changes}
          onChange={(changed) => setEdit(plan, String(key), changed)}
          onSave={() => void saveEdit(plan, name, task).then((isSaved) => isSaved && focus())}
          onClose={() => {
            focus();
            setEdit(plan, String(key), null);
          }}
        />
      ) : (
        <>
          <div class="row top">
            <span class="grow task-title">
              <Words text={title} />
            </span>
            {open && !dropped && (
              <button
                type="button"
                class="for-editors flat small"
                onClick={() => setEdit(plan, String(key), {})}
              >
                Edit
              </button>
            )}
            {open && (
              <button
                type="button"
                class="for-editors flat small"
                onClick={() =>
                  plan.send({ kind: "tasks.edit", payload: { draft: name, key, dropped: !dropped } })
                }
              >
                {dropped ? "Put back" : "Drop"}
              </button>
            )}
          </div>
          {!dropped && (
            <Facts
              name={String(key)}
              risk={risk}
              area={area}
              rest={[after.length > 0 && `after ${after.join(", ")}`, section ? `§\u00a0${section}` : false]}
            />
          )}
          {!dropped && rows && <Outcome task={task} row={rows.find(({ id }) => id === replaces)} />}
          {!dropped && among(board.flagged, task) && <Flag section={section} />}
        </>
      )}
    </li>
  );
}

export function Draft(props: DraftProps): VNode {
  const { plan, draft, board } = props;
  const kept = draft.tasks.filter((task) => !among(board.dropped, task));
  const current = draft.revision === plan.records.plan.value?.approval?.revision;
  const graph = kept.map((task) => ({
    ...task,
    key: String(task.key),
    after: previewOf(board, task)?.after.map(String) ?? [],
    state: among(board.flagged, task) ? "flagged" : "",
  }));
  const leftBehind = board.progress?.rows.filter(({ id }) => board.left_behind.includes(id)) ?? [];
  return (
    <>
      <p class="task-heading">
        <b>{pluralize(kept.length, "task")}</b>
        <span class="soft clip">
          drafted by {plan.who(draft.by).name}
          {current ? "" : " for an earlier text"}
        </span>
      </p>
      <FlagCount plan={plan} count={kept.filter((task) => among(board.flagged, task)).length} />
      <Graph tasks={graph} list={LIST} />
      <ol id={LIST} class="task-list" aria-label="Task draft">
        {draft.tasks.map((task) => (
          <DraftItem key={task.key} {...props} task={task} />
        ))}
      </ol>
      {leftBehind.length > 0 && (
        <p class="soft">
          Not in this draft, and so to be marked as dropped:{" "}
          <Words text={leftBehind.map(({ label }) => `“${label}”`).join(", ")} />
        </p>
      )}
    </>
  );
}

/** Edits whose task is gone, or was accepted by someone else. */
export function StrayEdits({ plan, draft, board }: DraftProps): VNode {
  const isOpen = (key: string): boolean =>
    board.stage === "proposed" && draft.tasks.some((task) => String(task.key) === key);
  const strays = openEdits(plan).value.filter(([key, it]) => !isOpen(key) && Object.keys(it).length > 0);
  return (
    <>
      {strays.map(([key, changes]) => (
        <div key={key} class="caution row">
          <span class="grow">
            Your edit of {key} has no task to go to: <Words text={Object.values(changes).join(" · ")} />
          </span>
          <button type="button" class="small" onClick={() => setEdit(plan, key, null)}>
            Dismiss
          </button>
        </div>
      ))}
    </>
  );
}
