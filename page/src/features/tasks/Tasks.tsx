/** The plan's own checklist; or else the way from asking for a draft to the progress in the file. */

import type { VNode } from "preact";
import type { Plan } from "../../plan/plan";
import { askForTasks, takeBack } from "../../plan/requests";
import { commandLine, may } from "../../store/permissions";
import { lastRequest } from "../../store/threads";
import { CommandLine } from "../../ui/Notices";
import { NEEDS, type TaskBoard } from "../../wire";
import { AgentNotice } from "../activity/Composer";
import { ThreadCard } from "../activity/ThreadCard";
import { Attempt, OfferIfAsked } from "../hosted";
import { Draft, StrayEdits } from "./Draft";
import { acceptDraft } from "./edits";
import { Progress } from "./Progress";
import "./tasks.css";

function hasNoSeat({ records, seatsKnown }: Plan): boolean {
  const drafter = records.agents.value.get(records.plan.value?.tasks?.by ?? "");
  const isHosted = drafter?.hosted && records.seats.value.some(({ actor }) => actor === drafter.actor);
  return seatsKnown.value && !records.primarySeat.value && !isHosted;
}

/** Why the file and the page may differ just now, and what to do about it. */
function Delivery({ plan, board }: { plan: Plan; board: TaskBoard }): VNode | null {
  const waits = board.stage === "accepted" || board.answers.some(({ refused }) => !refused);
  if (hasNoSeat(plan)) {
    if ((board.stage === "written" && !waits) || !may(plan, NEEDS.tasks)) {
      return <p class="soft">No agent is connected, so this is the file as it was last seen.</p>;
    }
    return (
      <>
        <p class="soft">
          No agent is connected to write {board.stage === "written" ? "your answers" : "the tasks"}. The next
          one will, or you can run:
        </p>
        <CommandLine command={commandLine(plan, `tasks import ${plan.address.artifact}`)} />
      </>
    );
  }
  if (board.trouble) {
    return (
      <p class="caution words" role="alert">
        {board.trouble}
      </p>
    );
  }
  return board.stage === "accepted" ? <p class="soft">Writing the tasks to the file…</p> : null;
}

function Actions({ plan, board }: { plan: Plan; board: TaskBoard | null }): VNode | null {
  const thread = plan.threads.value.findLast((each) => lastRequest(each)?.kind === "breakdown");
  const asked = thread && lastRequest(thread);
  const sending = plan.outgoing.value.some(({ kind }) => kind === "plan.tasks.request");
  const proposed = board?.stage === "proposed";
  if (asked?.open) {
    return (
      <>
        <div class="row">
          <span class="grow">Breaking the plan into tasks</span>
          {!asked.failure && <span class="pill">{asked.state}</span>}
          <button type="button" class="for-editors flat small" onClick={() => takeBack(plan, asked)}>
            Take back
          </button>
        </div>
        <Attempt plan={plan} request={asked} />
        <OfferIfAsked plan={plan} />
        <AgentNotice plan={plan} />
      </>
    );
  }
  if (thread && asked?.awaits_answer) return <ThreadCard plan={plan} thread={thread} />;
  if (!plan.records.approved.value)
    return proposed ? <p class="soft">Approve the plan to accept these tasks.</p> : null;
  if (sending) return null;
  return (
    <>
      {thread && asked?.reply && (!board || asked.reply.outcome === "declined") && (
        <ThreadCard plan={plan} thread={thread} />
      )}
      <div class="row">
        <button
          type="button"
          class={`for-askers ${board ? "" : "main grow"}`}
          onClick={() => askForTasks(plan)}
        >
          {board ? "Draft again" : "Break into tasks"}
        </button>
        {proposed && (
          <button
            type="button"
            class="for-askers main grow"
            onClick={() => void acceptDraft(plan, board.draft ?? "")}
          >
            Accept tasks
          </button>
        )}
      </div>
    </>
  );
}

export function Tasks({ plan }: { plan: Plan }): VNode {
  const [draft, board] = [plan.records.plan.value?.tasks, plan.records.board.value];
  if (!draft && board?.progress) {
    return (
      <div class="cards tasks">
        <Progress plan={plan} progress={board.progress} answers={[]} />
      </div>
    );
  }
  if (!draft || !board) {
    return (
      <div class="cards">
        <p class="welcome">
          The agent can turn the approved plan into tasks, each with its risk and what it waits for.
        </p>
        <Actions plan={plan} board={null} />
      </div>
    );
  }
  return (
    <>
      <div class="cards tasks">
        <StrayEdits plan={plan} draft={draft} board={board} />
        {board.stage !== "written" && <Draft plan={plan} draft={draft} board={board} />}
        {board.progress && <Progress plan={plan} progress={board.progress} answers={board.answers} />}
      </div>
      <div class="task-actions">
        <Delivery plan={plan} board={board} />
        <Actions plan={plan} board={board} />
      </div>
    </>
  );
}
