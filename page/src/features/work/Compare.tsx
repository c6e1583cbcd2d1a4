/** Choosing another working tree, or another base. */

import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { otherOwner } from "../../store/permissions";
import type { Work, WorkingTree } from "../../wire";
import { Action } from "../code/Action";
import type { WorkStore } from "./work";

type Kind = "approval" | "first_approval" | "commit";

export const mayChoose = ({ plan, code }: WorkStore): boolean =>
  otherOwner(plan, code.seat.current.value?.actor ?? "") === null;

export const folderName = (root: string): string => root.split(/[/\\]/).at(-1) ?? root;

export function Compare({ store, work, onClose }: { store: WorkStore; work: Work; onClose(): void }): VNode {
  const trees = useSignal<WorkingTree[]>([{ root: work.tree, branch: null }]);
  const tree = useSignal(work.tree);
  const kind = useSignal<Kind>(typeof work.base === "string" ? work.base : "commit");
  const commit = useSignal(typeof work.base === "string" ? "" : work.base.commit.slice(0, 12));
  const problem = useSignal<string | null>(null);
  useEffect(() => {
    void store.ask({ ask: "trees" }).then((result) => {
      if (result?.what === "trees") trees.value = result.trees;
    });
  }, []);

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    const base = kind.value === "commit" ? { commit: commit.value.trim() } : kind.value;
    problem.value = await store.compare({ tree: tree.value, base });
    if (!problem.value) onClose();
  }
  return (
    <form class="row wraps work-compare" onSubmit={submit}>
      <select
        aria-label="Working tree"
        value={tree.value}
        onChange={({ currentTarget }) => {
          tree.value = currentTarget.value;
        }}
      >
        {trees.value.map(({ root, branch }) => (
          <option key={root} value={root} title={root}>
            {folderName(root)}
            {branch && ` (${branch})`}
          </option>
        ))}
      </select>
      against
      <select
        aria-label="Base"
        value={kind.value}
        onChange={({ currentTarget }) => {
          kind.value = currentTarget.value as Kind;
        }}
      >
        <option value="approval">the approval</option>
        {work.was_approved_before && <option value="first_approval">the first approval</option>}
        <option value="commit">a branch or commit</option>
      </select>
      {kind.value === "commit" && (
        <input
          aria-label="Branch or commit"
          placeholder="main"
          size={14}
          required
          value={commit.value}
          onInput={({ currentTarget }) => {
            commit.value = currentTarget.value;
          }}
        />
      )}
      <button type="submit" class="small main">
        Compare
      </button>
      <Action run={onClose}>Cancel</Action>
      {problem.value && (
        <p class="caution" role="alert">
          {problem.value}
        </p>
      )}
    </form>
  );
}
