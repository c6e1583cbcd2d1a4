/** The agent's draft, for the person to edit, thin out and accept. */

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Plan } from "../../plan/plan";
import { pluralize, Words } from "../../ui/words";
import type { DraftTask, Label, TaskBoard, TaskDraft, TaskEdit } from "../../wire";
import { Facts, Flag, FlagCount } from "./Facts";
import { Graph } from "./Graph";
import { TaskForm } from "./TaskForm";

const LIST = "task-draft";

const among = (keys: Label[], { key }: DraftTask): boolean =>
  keys.some((other) => String(other) === String(key));

type DraftProps = { plan: Plan; draft: TaskDraft; board: TaskBoard };

function DraftItem({ plan, draft, board, task }: DraftProps & { task: DraftTask }): VNode {
  const [editing, setEditing] = useState(false);
  const { key, title, risk, area, dependsOn, section } = task;
  const [open, dropped] = [board.stage === "proposed", among(board.dropped, task)];
  const edit = (changes: Partial<TaskEdit>): void =>
    plan.send({ kind: "tasks.edit", payload: { ...changes, draft: board.draft, key } });
  const close = (): void => {
    document.querySelector<HTMLElement>(`#${LIST} [data-key="${key}"]`)?.focus({ preventScroll: true });
    setEditing(false);
  };
  return (
    <li class={`task${dropped ? " dropped" : ""}`} data-key={key} tabIndex={-1}>
      {editing && open ? (
        <TaskForm
          task={task}
          others={draft.tasks.filter((other) => other !== task)}
          onSave={edit}
          onClose={close}
        />
      ) : (
        <>
          <div class="row top">
            <span class="grow task-title">
              <Words text={title} />
            </span>
            {open && !dropped && (
              <button type="button" class="for-editors flat small" onClick={() => setEditing(true)}>
                Edit
              </button>
            )}
            {open && (
              <button
                type="button"
                class="for-editors flat small"
                onClick={() => edit({ dropped: !dropped })}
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
              rest={[
                dependsOn.length > 0 && `after ${dependsOn.join(", ")}`,
                section ? `§\u00a0${section}` : false,
              ]}
            />
          )}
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
  const graph = draft.tasks.map((task) => ({
    ...task,
    key: String(task.key),
    after: task.dependsOn.map(String),
    state: among(board.dropped, task) ? "dropped" : among(board.flagged, task) ? "flagged" : "",
  }));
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
          <DraftItem key={`${board.draft} ${task.key}`} {...props} task={task} />
        ))}
      </ol>
    </>
  );
}
