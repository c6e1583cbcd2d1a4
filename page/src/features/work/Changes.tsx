/** All that has changed, by section or by task. */

import type { VNode } from "preact";
import type { Work, WorkFile } from "../../wire";
import { Files } from "./Files";
import { bySection, byTask, type Group } from "./groups";
import { WorkNotices } from "./WorkNotices";
import type { WorkStore } from "./work";

/** How much is unfolded unasked. */
const MOST_OPEN_FILES = 12;
const MOST_OPEN_LINES = 400;
const MOST_UNTOUCHED = 200;

/** For each group, the files that begin unfolded. One that several sections name is so only under the first. */
function openedAtFirst(store: WorkStore, groups: Group[]): Set<string>[] {
  const comments = [...store.plan.records.comments.value.values()];
  const commented = new Set(comments.flatMap(({ open, code }) => (open && code ? code.path : [])));
  const all = new Set<WorkFile>();
  return groups.map(({ files, step }) => {
    const opens = (file: WorkFile): boolean => {
      const lines = file.added + file.removed;
      const isWorthIt =
        lines > 0 && lines <= MOST_OPEN_LINES && !file.is_generated && file.change !== "deleted";
      const fits = isWorthIt && all.size < MOST_OPEN_FILES && store.seen({ file, step }) !== "yes";
      return !all.has(file) && (fits || commented.has(file.path)) && Boolean(all.add(file));
    };
    return new Set(files.filter(opens).map(({ path }) => path));
  });
}

function Untouched({ work: { untouched, sections } }: { work: Work }): VNode {
  const title = "Planned, and not touched yet";
  return (
    <section class="work-group untouched" aria-label={title}>
      <h3>{title}</h3>
      <ul>
        {untouched.slice(0, MOST_UNTOUCHED).map(({ path, sections: named }) => (
          <li key={path} class="work-file row file-head">
            <code>{path}</code>
            <span class="grow clip soft">{named.map((index) => sections[index]).join(", ")}</span>
          </li>
        ))}
      </ul>
      {untouched.length > MOST_UNTOUCHED && <p class="soft">and {untouched.length - MOST_UNTOUCHED} more</p>}
    </section>
  );
}

type ChangesProps = { store: WorkStore; work: Work; by: "section" | "task" };

export function Changes({ store, work, by }: ChangesProps): VNode {
  const rows = store.plan.records.board.value?.progress?.rows ?? [];
  const groups = by === "section" ? bySection(work) : byTask(work, rows);
  const opened = openedAtFirst(store, groups);
  const lastSteps = new Map(
    groups.flatMap(({ files, step }) => files.map(({ path }) => [path, step] as const)),
  );
  return (
    <div class="work-list">
      <WorkNotices store={store} work={work} />
      {groups.length === 0 && (
        <p class="soft">Nothing has changed yet. Changes show here as they are saved.</p>
      )}
      {groups.map((group, index) => (
        <Files
          key={group.id}
          store={store}
          group={group}
          opened={opened[index] ?? new Set()}
          superseded={
            new Set(group.files.flatMap(({ path }) => (lastSteps.get(path) === group.step ? [] : path)))
          }
        />
      ))}
      {by === "section" && work.untouched.length > 0 && <Untouched work={work} />}
    </div>
  );
}
