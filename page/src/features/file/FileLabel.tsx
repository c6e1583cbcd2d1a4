/** Where the plan is saved, in the header and in the footer. */

import type { VNode } from "preact";
import type { Plan } from "../../plan/plan";
import type { FileProblem } from "../../store/file";
import { layout } from "../../store/layout";
import { Icon } from "../../ui/Icon";

const PROBLEMS: Record<FileProblem, string> = {
  behind: "behind",
  stopped: "not syncing",
  paused: "paused",
  missing: "missing",
  empty: "empty",
  unreadable: "unreadable",
  unwritable: "not writable",
  amended: "amended",
};

export type SaveState = { words: string; tone: "good" | "pending" | "bad" };

export const savingTo = (name: string): string => `Saving to ${name}…`;

/** While the page is connected. `hasUnsent`: the channel has yet to store some of its edits. */
export function fileSaveState({ file }: Plan, hasUnsent: boolean): SaveState {
  const [name, problem] = [file.shortName.value, file.problem.value];
  if (problem === "amended") return { words: `Amended in ${name}`, tone: "pending" };
  if (problem === "behind" || problem === "unwritable") return { words: `Not saved to ${name}`, tone: "bad" };
  if (problem) return { words: `Not syncing with ${name}`, tone: "bad" };
  if (hasUnsent || !file.isSaved.value) return { words: savingTo(name), tone: "pending" };
  return { words: `Saved to ${name}`, tone: "good" };
}

export function showFileProblem({ file }: Plan): void {
  file.dismissed.value = null;
  layout.panelOpen.value = false;
}

export function FileLabel({ plan }: { plan: Plan }): VNode | null {
  const [file, problem] = [plan.file.record.value, plan.file.problem.value];
  if (!file) return null;
  const nameStart = file.name.lastIndexOf("/") + 1;
  return (
    <div class="row file-label" data-testid="file">
      <span class="row place" title={file.path}>
        <Icon name="file" />
        <span class="clip folder">{file.name.slice(0, nameStart)}</span>
        <span class="clip name">{file.name.slice(nameStart)}</span>
      </span>
      {file.branch && (
        <span class="row branch" title={`On the branch ${file.branch}`}>
          <Icon name="branch" />
          <span class="clip">{file.branch}</span>
        </span>
      )}
      {problem && (
        <button
          type="button"
          class={`pill ${problem === "amended" ? "busy" : "problem"}`}
          title="Show what to do"
          onClick={() => showFileProblem(plan)}
        >
          {PROBLEMS[problem]}
        </button>
      )}
    </div>
  );
}
