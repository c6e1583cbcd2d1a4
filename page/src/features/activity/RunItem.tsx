import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { showRun } from "../../plan/navigation";
import type { Plan } from "../../plan/plan";
import { revertRuns, undoRun, updateRun } from "../../plan/requests";
import { Steps } from "../../ui/Steps";
import { pluralize, truncate, Words } from "../../ui/words";
import type { RunRecord } from "../../wire";

export function runState(run: RunRecord): string {
  if (run.undone) return "undone";
  if (run.reviewed) return "reviewed";
  return run.state === "done" ? "to review" : run.state;
}

export function WordCounts({
  words_added,
  words_removed,
}: Pick<RunRecord, "words_added" | "words_removed">): VNode {
  return (
    <span class="word-counts">
      {words_removed > 0 && (
        <span class="removed">−{words_added ? words_removed : pluralize(words_removed, "word")}</span>
      )}{" "}
      {words_added > 0 && <span class="added">+{pluralize(words_added, "word")}</span>}
    </span>
  );
}

export function RemovedSections({ headings }: { headings: string[] }): VNode | null {
  if (headings.length === 0) return null;
  return (
    <p class="caution">
      Removed the {headings.length > 1 ? "sections" : "section"}{" "}
      {headings.map((heading) => `“${heading}”`).join(", ")}
    </p>
  );
}

const KEPT_UNITS = 140;

/** What the run's last undo or redo did, and what it left alone. */
export function Reverted({ reverted, undone }: Pick<RunRecord, "reverted" | "undone">): VNode | null {
  if (!reverted) return null;
  const { changes, kept } = reverted;
  const rewritten = kept.filter((text) => text !== "");
  return (
    <>
      <p class="soft">
        {undone ? "Undid" : "Redid"} {changes > 0 ? pluralize(changes, "change") : "nothing"}.
      </p>
      {kept.length > 0 && (
        <div class="caution kept">
          {rewritten.length > 0 && <p>Kept, because someone had rewritten it:</p>}
          {rewritten.map((text) => (
            <q key={text} dir="auto">
              <Words text={truncate(text, KEPT_UNITS)} />
            </q>
          ))}
          {rewritten.length < kept.length && <p>Text that someone had deleted stays deleted.</p>}
        </div>
      )}
    </>
  );
}

export function RunItem({ plan, run }: { plan: Plan; run: RunRecord }): VNode {
  const working = run.state === "working";
  const toReview = run.awaits_review;
  // What the person's undo or redo did comes into view, although the list follows its newest card.
  const item = useRef<HTMLDivElement>(null);
  const wasUndone = useRef(run.undone);
  useEffect(() => {
    if (run.undone !== wasUndone.current && plan.actions.recent.peek().has(run.number))
      item.current?.closest(".turn")?.scrollIntoView({ block: "nearest" });
    wasUndone.current = run.undone;
  }, [run.undone]);
  return (
    <div ref={item} class="run">
      {(!run.reviewed || run.steps.length === 1) && <Steps steps={run.steps} />}
      {!run.undone && <RemovedSections headings={run.removed_sections} />}
      <Reverted {...run} />
      {run.undone && !plan.records.approved.value && (
        <div class="row for-editors">
          <button type="button" onClick={() => revertRuns(plan, "redo", [run])}>
            Redo
          </button>
        </div>
      )}
      {!run.undone && (
        <div class="row wraps">
          {working && (
            <button type="button" class="for-editors" onClick={() => updateRun(plan, "stop", run)}>
              Stop
            </button>
          )}
          {toReview && (
            <button type="button" class="for-editors main" onClick={() => updateRun(plan, "reviewed", run)}>
              Reviewed
            </button>
          )}
          {!working && !plan.records.approved.value && (
            <button
              type="button"
              class={`for-editors ${toReview ? "" : "flat flush"}`}
              onClick={() => undoRun(plan, run)}
            >
              Undo
            </button>
          )}
          {run.ranges.length > 0 && !run.reviewed && (
            <button
              type="button"
              class="flat"
              aria-label="Show changes"
              data-repeats
              onClick={() => showRun(plan, run.number)}
            >
              Show
            </button>
          )}
          <WordCounts {...run} />
        </div>
      )}
    </div>
  );
}
