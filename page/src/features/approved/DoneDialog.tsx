/** Marking a plan done, with the summary for its pull request. */

import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { authorized } from "../../address";
import { stepToSuggestion } from "../../plan/navigation";
import type { Plan } from "../../plan/plan";
import { Dialog } from "../../ui/Dialog";
import { copy } from "../../ui/Notices";
import { pluralize } from "../../ui/words";
import { unsentCount } from "../review/comments";
import { WorkNotices } from "../work/WorkNotices";
import { isUnplanned, workStore } from "../work/work";

/** Null if the channel cannot be reached. */
async function fetchSummary(
  { address: { artifact, token } }: Plan,
  files: { untouched: string[]; unplanned: string[] },
): Promise<string | null> {
  const headers = { ...authorized(token).headers, "Content-Type": "application/json" };
  const call = { method: "POST", headers, body: JSON.stringify({ summary: files }) };
  const response = await fetch(`/api/plans/${artifact}/call`, call).catch(() => null);
  return response?.ok ? response.json() : null;
}

export function DoneDialog({ plan, onClose }: { plan: Plan; onClose(): void }): VNode {
  const { records } = plan;
  const [summary, setSummary] = useState<string | null>();
  const store = workStore.value;
  const work = store?.work.value;
  // A file may have been finished before the plan was reopened.
  const isPartial = work?.was_approved_before && work.base === "approval";
  const untouched = isPartial ? [] : (work?.untouched.map(({ path }) => path) ?? []);
  const unplanned = work?.files.filter(isUnplanned).map(({ path }) => path) ?? [];
  useEffect(() => {
    let isLatest = true;
    void fetchSummary(plan, { untouched, unplanned }).then((text) => isLatest && setSummary(text));
    return () => {
      isLatest = false;
    };
  }, [
    records.plan.value,
    records.board.value,
    untouched.join(),
    unplanned.join(),
    plan.connection.status.value,
  ]);
  const [done, amendments] = [records.done.value, records.suggestions.value.size];
  const requests = [...records.requests.value.values()].filter(({ open }) => open).length;
  const unsent = unsentCount(plan);
  const show = (): void => {
    onClose();
    requestAnimationFrame(() => stepToSuggestion(plan, 1));
  };
  return (
    <Dialog title={done ? "This plan is done" : "Mark this plan done"} class="done-dialog" onClose={onClose}>
      <p class="soft">
        {!done && "The agent is told, and you can undo it. "}Here is a summary to paste into a pull request.
      </p>
      {!done && amendments > 0 && (
        <p class="caution row">
          <span class="grow">Accept or reject {pluralize(amendments, "amendment")} first.</span>
          <button type="button" onClick={show}>
            Show
          </button>
        </p>
      )}
      {!done && requests > 0 && <p class="caution">This stops {pluralize(requests, "open request")}.</p>}
      {!done && unsent > 0 && <p class="caution">You have not sent {pluralize(unsent, "comment")}.</p>}
      {summary === null && <p class="caution">The summary comes when the channel is back.</p>}
      {!work && (
        <p class="soft">Untouched and unplanned files are listed only while the Work tab has them.</p>
      )}
      {store && work && <WorkNotices store={store} work={work} />}
      <textarea class="summary" aria-label="Summary" readOnly value={summary ?? ""} />
      {/* Undo stands apart, so that a double click on Mark done does not reach it. */}
      <div class="row">
        {done && (
          <button
            type="button"
            class="for-editors"
            onClick={() => plan.send({ kind: "plan.resumed", payload: {} })}
          >
            Undo
          </button>
        )}
        <span class="grow" />
        <button
          type="button"
          class={done ? "main" : ""}
          disabled={!summary}
          onClick={() => copy(summary ?? "")}
        >
          Copy the summary
        </button>
        {!done && (
          <button
            type="button"
            class="main for-editors"
            disabled={amendments > 0}
            onClick={() => plan.send({ kind: "plan.done", payload: {} })}
          >
            Mark done
          </button>
        )}
      </div>
    </Dialog>
  );
}
