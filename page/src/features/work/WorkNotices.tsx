/** What the listed changes leave out or wrongly take in, each with the way to mend that. */

import type { VNode } from "preact";
import { notify } from "../../ui/Notices";
import type { Work, WorkBase } from "../../wire";
import { Action } from "../code/Action";
import { mayChoose } from "./Compare";
import type { WorkStore } from "./work";

export function WorkNotices({ store, work }: { store: WorkStore; work: Work }): VNode {
  async function mend(base: WorkBase): Promise<void> {
    const problem = await store.compare({ tree: work.tree, base });
    if (problem) notify(problem);
  }
  return (
    <>
      {work.notices.map(({ text, base }) => (
        <p key={text} class="caution row" role="status">
          <span class="grow">{text}</span>
          {base && mayChoose(store) && (
            <Action look="" run={() => mend(base)}>
              {base === "first_approval" ? "Count it too" : "Leave them out"}
            </Action>
          )}
        </p>
      ))}
    </>
  );
}
