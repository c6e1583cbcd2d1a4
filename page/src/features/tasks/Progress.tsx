/** The plan's tasks as its checklist or the file now has them. */

import type { VNode } from "preact";
import type { Plan } from "../../plan/plan";
import { may, mayAsk } from "../../store/permissions";
import { PromptBox } from "../../ui/PromptBox";
import { pluralize, Words } from "../../ui/words";
import { NEEDS, type TaskAnswer, type TaskProgress, type TaskRow, type TaskStatus } from "../../wire";
import { Facts, Flag, FlagCount } from "./Facts";
import { Graph } from "./Graph";
import { toggleTask } from "./ticks";

const LIST = "task-progress";
const DEEPEST_INDENT = 4;

const CHECK = "M5.2 8.2l2 2 3.6-4.2";
const SIGNS: Record<TaskStatus, { words: string; path: string }> = {
  todo: { words: "To do", path: "" },
  doing: { words: "In progress", path: "M8 4.5a3.5 3.5 0 010 7z" },
  done: { words: "Done", path: CHECK },
  dropped: { words: "Dropped", path: "M5.5 10.5l5-5" },
  later: { words: "Later", path: "M7 5.5L9.5 8 7 10.5" },
  question: { words: "Open question", path: "M6.3 6.5a1.7 1.7 0 112.4 1.6c-.5.2-.7.5-.7.9M8 11.2v.1" },
  answered: { words: "Answered", path: CHECK },
};

const isFor = (answer: TaskAnswer, row: TaskRow): boolean =>
  answer.place === row.place && answer.question === row.label;

function Question({ plan, row: { place, label } }: { plan: Plan; row: TaskRow }): VNode | null {
  if (!mayAsk(plan)) return null;
  return (
    <PromptBox
      label={`Answer: ${label}`}
      placeholder="Your answer"
      action="Answer"
      draft={plan.draft(`answer:${label}`)}
      onSend={(text) => plan.send({ kind: "tasks.answer", payload: { place, question: label, text } })}
    />
  );
}

function Unwritten({ plan, answer: { number, text, refused } }: { plan: Plan; answer: TaskAnswer }): VNode {
  return (
    <div class="row top">
      <p class="grow task-answer">
        <Words text={text} />{" "}
        <span class="soft">{refused ? `Not written: ${refused}` : "Not in the file yet"}</span>
      </p>
      <button
        type="button"
        class="for-editors flat small"
        onClick={() => plan.send({ kind: "tasks.dismiss", payload: { number } })}
      >
        {refused ? "Dismiss" : "Take back"}
      </button>
    </div>
  );
}

type RowProps = { plan: Plan; row: TaskRow; inPlan: boolean; unwritten?: TaskAnswer };

function Row({ plan, row, inPlan, unwritten }: RowProps): VNode {
  const { key, label, status, risk, area, people, waiting_on: waiting } = row;
  const unfinished = status === "todo" || status === "doing" || status === "question";
  return (
    <li
      class={`task signed ${status}`}
      style={{ "--depth": Math.min(row.depth, DEEPEST_INDENT) }}
      data-key={key}
      tabIndex={-1}
    >
      <svg class="glyph task-sign" viewBox="0 0 16 16" role="img" aria-label={SIGNS[status].words}>
        <circle cx="8" cy="8" r="6.5" stroke-dasharray={waiting.length > 0 ? "1.4 2.7" : undefined} />
        <path d={SIGNS[status].path} />
      </svg>
      {inPlan && plan.records.approved.value && may(plan, NEEDS.edit) && (
        <button
          type="button"
          class="task-tick"
          aria-label={`${status === "done" ? "Untick" : "Tick"}: ${label}`}
          onClick={() => toggleTask(plan, row)}
        />
      )}
      <span class="task-title" title={row.place}>
        <Words text={label} />
      </span>
      {unfinished && (
        <Facts
          name={key}
          risk={risk}
          area={area}
          rest={[
            row.optional && "optional",
            people.map((person) => `@${person}`).join(" "),
            waiting.length > 0 && `waits for ${waiting.join(", ")}`,
          ]}
        />
      )}
      {row.flagged && <Flag section={row.section} />}
      {row.answer && (
        <p class="task-answer">
          <Words text={row.answer} />
        </p>
      )}
      {unwritten ? (
        <Unwritten plan={plan} answer={unwritten} />
      ) : (
        status === "question" && !inPlan && <Question plan={plan} row={row} />
      )}
    </li>
  );
}

type ProgressProps = { plan: Plan; progress: TaskProgress; answers: TaskAnswer[] };

export function Progress({
  plan,
  progress: { file, folder, in_plan: inPlan, done, total, rows, left_out },
  answers,
}: ProgressProps): VNode {
  const graph = rows.flatMap(({ key, label, status, flagged, after, risk }) =>
    key === null ? [] : { key, after, risk, title: label, state: `${status}${flagged ? " flagged" : ""}` },
  );
  const strays = answers.filter((answer) => !rows.some((row) => isFor(answer, row)));
  // A box that is being typed in must outlive lines added above it, so a row's key is not its place.
  const seen = new Map<string, number>();
  const keyOf = ({ label }: TaskRow): string =>
    `${seen.set(label, (seen.get(label) ?? 0) + 1).get(label)} ${label}`;
  return (
    <>
      <p class="task-heading">
        <b role="status">
          {done} of {total} done
        </b>
        <span class="soft clip" title={folder ?? undefined}>
          in {inPlan ? "the plan" : file}
          {folder && ` of ${folder.split(/[\\/]/).at(-1)}`}
        </span>
      </p>
      <progress class="task-bar" aria-label="Tasks done" value={done} max={Math.max(total, 1)} />
      <FlagCount plan={plan} count={rows.filter(({ flagged }) => flagged).length} />
      {strays.map((answer) => (
        <div key={answer.number} class="card">
          <Words text={answer.question} />
          <Unwritten plan={plan} answer={answer} />
        </div>
      ))}
      <Graph tasks={graph} list={LIST} />
      <ol id={LIST} class="task-list" aria-label="Task list">
        {rows.map((row) => (
          <Row
            key={keyOf(row)}
            plan={plan}
            row={row}
            inPlan={inPlan}
            unwritten={answers.find((answer) => isFor(answer, row))}
          />
        ))}
      </ol>
      {left_out > 0 && <p class="soft">The file has {pluralize(left_out, "more task")}.</p>}
    </>
  );
}
