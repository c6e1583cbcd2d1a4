/** The Work tab: the changes since the approval, and the tasks. */

import { useComputed, useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Plan } from "../../plan/plan";
import { layout, type WorkView } from "../../store/layout";
import { pluralize } from "../../ui/words";
import type { Work } from "../../wire";
import { Action } from "../code/Action";
import { codeParts } from "../code/parts";
import { useWidePanel } from "../code/wide";
import { Ongoing } from "../hosted/Attempt";
import { Tasks } from "../tasks/Tasks";
import { Changes } from "./Changes";
import { Compare, folderName, mayChoose } from "./Compare";
import { Counts } from "./Files";
import { type WorkStore, workStore } from "./work";
import "./work.css";

const VIEWS: Record<WorkView, string> = { section: "By section", task: "By task", list: "Tasks" };

function summary({ files, base, tree, is_own_tree }: Work): string {
  const since =
    base === "approval"
      ? "approval"
      : base === "first_approval"
        ? "the first approval"
        : base.commit.slice(0, 7);
  const count = files.length > 0 ? pluralize(files.length, "file") : "No changes";
  return `${count} since ${since}${is_own_tree ? "" : ` in ${folderName(tree)}`}`;
}

function Bar({ store, view }: { store: WorkStore; view: WorkView }): VNode {
  const work = store.work.value;
  const choosing = useSignal(false);
  const toggle = (): void => {
    choosing.value = !choosing.value;
  };
  return (
    <div class="work-bar">
      <div class="row wraps">
        <h2>{work ? summary(work) : "Looking for changes…"}</h2>
        {work && <Counts files={work.files} />}
        {work && mayChoose(store) && <Action run={toggle}>Compare…</Action>}
        <div class="row work-views">
          {(Object.keys(VIEWS) as WorkView[]).map((each) => (
            <button
              key={each}
              type="button"
              class="pill"
              aria-pressed={each === view}
              onClick={() => {
                layout.workView.value = each;
              }}
            >
              {VIEWS[each]}
            </button>
          ))}
        </div>
      </div>
      {work && choosing.value && <Compare store={store} work={work} onClose={toggle} />}
    </div>
  );
}

export function Tab({ plan }: { plan: Plan }): VNode {
  const { approved, board, seats } = plan.records;
  const store = approved.value && codeParts.value ? workStore.value : null;
  const [work, problem] = [store?.work.value, store?.problem.value];
  const hasChanges = store !== null && (Boolean(work) || !problem);
  const lacksCode = useComputed(() => plan.seatsKnown.value && !seats.value.some(({ code }) => code)).value;
  useLayoutEffect(() => {
    if (board.value?.stage === "proposed") layout.workView.value = "list";
  }, []);
  const view = hasChanges ? layout.workView.value : "list";
  useWidePanel(hasChanges);
  const absent = "Changed files show here while the plan's seat runs inside a git repository.";
  const note = problem ?? (approved.value && lacksCode && absent);
  return (
    <>
      <Ongoing plan={plan} />
      {hasChanges && <Bar store={store} view={view} />}
      {note && <p class="soft work-note">{note}</p>}
      {view === "list" ? (
        <Tasks plan={plan} />
      ) : (
        store && work && <Changes store={store} work={work} by={view} />
      )}
    </>
  );
}
