/** Approval, and the means to clear whatever blocks it. */

import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { stepToSuggestion } from "../../plan/navigation";
import type { Plan } from "../../plan/plan";
import { decideAll, takeBack, undoRun, updateRun } from "../../plan/requests";
import { likelyBuilder } from "../../store/hosting";
import { closeDialog } from "../../store/layout";
import { mayAsk } from "../../store/permissions";
import { Dialog } from "../../ui/Dialog";
import { PromptBox } from "../../ui/PromptBox";
import { pluralize, truncate } from "../../ui/words";
import type { CommentRecord, RunRecord, WorkMode } from "../../wire";
import { AgentChoice } from "../approved/parts";
import { codeParts } from "../code/parts";
import { useTaskOffer } from "../tasks/offer";
import { showComment, updateComment } from "./comments";

export function runTitle({ records }: Plan, run: RunRecord): string {
  const asked = run.request === null ? undefined : records.requests.value.get(run.request)?.text;
  return truncate(asked || run.steps[0]?.text || `${records.who(run.actor).name}'s edit`, 80);
}

type RowProps = { what: string; actions: Record<string, () => void>; children?: ComponentChildren };

function Row({ what, actions, children }: RowProps): VNode {
  return (
    <li class="row wraps">
      <span class="grow">
        {what} <span class="soft">{children}</span>
      </span>
      {Object.entries(actions).map(([label, run]) => (
        <button key={label} type="button" class="small" onClick={run}>
          {label}
        </button>
      ))}
    </li>
  );
}

/** More than this many get a row that resolves them all. */
const FEW_COMMENTS = 2;

function CommentRows({ plan }: { plan: Plan }): VNode {
  const { blockers, comments } = plan.records;
  const open = [...blockers.value.values()].flatMap(
    ({ kind, id }) => (kind === "comment" && comments.value.get(String(id))) || [],
  );
  const resolve = (chosen: CommentRecord[]) => (): void => {
    for (const { id } of chosen) updateComment(plan, "resolve", id);
  };
  const show = (comment: CommentRecord) => (): void => {
    closeDialog();
    requestAnimationFrame(() => showComment(plan, comment));
  };
  return (
    <>
      {open.length > FEW_COMMENTS && (
        <Row what={pluralize(open.length, "open comment")} actions={{ "Resolve all": resolve(open) }} />
      )}
      {open.map((comment) => (
        <Row
          key={comment.id}
          what={comment.state === "unsent" ? "Comment, not sent:" : "Comment:"}
          actions={{
            ...((comment.range || (comment.code && codeParts.value)) && { Show: show(comment) }),
            Resolve: resolve([comment]),
          }}
        >
          {truncate(comment.text, 80)}
        </Row>
      ))}
    </>
  );
}

function Blockers({ plan }: { plan: Plan }): VNode {
  const { blockers, requests, runs } = plan.records;
  const suggestions = [...blockers.value.values()].filter(({ kind }) => kind === "suggestion").length;
  const review = (): void => {
    closeDialog();
    requestAnimationFrame(() => stepToSuggestion(plan, 1));
  };
  const rows = [...blockers.value.values()].map((blocker) => {
    const request = blocker.kind === "request" && requests.value.get(blocker.number);
    const run = blocker.kind === "run" && runs.value.get(blocker.number);
    if (request) {
      return (
        <Row
          key={`request-${request.number}`}
          what="Unanswered:"
          actions={{ "Take back": () => takeBack(plan, request) }}
        >
          {truncate(request.text, 80)}
        </Row>
      );
    }
    if (!run) return null;
    const working = run.state === "working";
    const actions: RowProps["actions"] = working
      ? { Stop: () => updateRun(plan, "stop", run) }
      : { Reviewed: () => updateRun(plan, "reviewed", run), Undo: () => undoRun(plan, run) };
    return (
      <Row key={`run-${run.number}`} what={working ? "Still working:" : "Not reviewed:"} actions={actions}>
        {runTitle(plan, run)}
      </Row>
    );
  });
  return (
    <ul class="blockers" aria-label="Left to settle">
      {suggestions > 0 && (
        <Row
          what={pluralize(suggestions, "open suggestion")}
          actions={{
            Review: review,
            "Accept all": () => decideAll(plan, "accept"),
            "Reject all": () => decideAll(plan, "reject"),
          }}
        />
      )}
      {rows}
      <CommentRows plan={plan} />
    </ul>
  );
}

const MODES: [WorkMode | undefined, string][] = [
  [undefined, "As before it planned"],
  ["accept_edits", "Editing files without asking"],
  ["ask", "Asking before each edit"],
];

type ModeProps = { mode: WorkMode | undefined; onChange: (mode: WorkMode | undefined) => void };

function ModeChoice({ mode, onChange }: ModeProps): VNode {
  return (
    <label class="row wraps">
      Claude goes on
      <select
        value={mode ?? ""}
        onChange={({ currentTarget }) => onChange(MODES[currentTarget.selectedIndex]?.[0])}
      >
        {MODES.map(([value, words]) => (
          <option key={words} value={value ?? ""}>
            {words}
          </option>
        ))}
      </select>
    </label>
  );
}

export function ApproveDialog({ plan, problem }: { plan: Plan; problem: string | undefined }): VNode {
  const blocked = plan.records.blockers.value.size > 0;
  const hookWaits = plan.records.seats.value.some((seat) => seat.plan_hook);
  const [mode, setMode] = useState<WorkMode>();
  const tasks = useTaskOffer(plan);
  const [builder, setBuilder] = useState(mayAsk(plan) ? likelyBuilder(plan.records) : undefined);
  const approve = (note: string): void => {
    closeDialog();
    plan.lastLook.catchUp();
    plan.send({
      kind: "plan.approved",
      payload: { note: note || undefined, mode: hookWaits ? mode : undefined, builder },
    });
    if (!builder) tasks.afterApproval();
  };
  return (
    <Dialog title="Approve this plan" onClose={closeDialog}>
      {problem && (
        <p class="caution" role="alert">
          {problem}
        </p>
      )}
      <p class="soft">
        {blocked
          ? "Settle these first, so that the agent builds exactly what you read."
          : "The text freezes, and the agent is told to go ahead. You can reopen it later."}
      </p>
      {plan.file.problem.value && (
        <p class="caution">
          {plan.file.shortName.value} is not being synced, and may not hold the text that you approve.
        </p>
      )}
      {codeParts.value?.caution}
      {blocked && <Blockers plan={plan} />}
      {!builder && tasks.offer}
      <AgentChoice plan={plan} label="Built by" chosen={builder} onChange={setBuilder} />
      {hookWaits && !builder && <ModeChoice mode={mode} onChange={setMode} />}
      <PromptBox
        label="Note for the agent"
        placeholder="A note for the agent, if you like"
        draft={plan.draft("approval")}
        action={builder ? "Approve and build" : "Approve"}
        onSend={approve}
        disabled={blocked}
        mayBeEmpty
        takesFocus
      />
    </Dialog>
  );
}
