/** The changed files in the order in which they are read: by section of the plan, or by task. */

import type { TaskRow, Work, WorkFile } from "../../wire";

export type Group = {
  id: string;
  title: string;
  files: WorkFile[];
  step: number | null;
  kind: "unplanned" | "non-goal" | "section" | "generated" | "done" | "ongoing";
  /** The index of its section in `Work.sections`. */
  section?: number;
  tasks?: TaskRow[];
};

export function bySection({ files, sections }: Work): Group[] {
  const named = sections.map((): WorkFile[] => []);
  for (const file of files) for (const section of file.sections) named[section]?.push(file);
  const unnamed = (kind: "unplanned" | "generated", title: string): Group => ({
    id: kind,
    title,
    files: files.filter((file) => file.sections.length === 0 && file.is_generated === (kind === "generated")),
    step: null,
    kind,
  });
  const all = sections.map(
    (title, section): Group => ({
      id: `section-${section}`,
      title,
      files: named[section] ?? [],
      step: null,
      kind: named[section]?.some((file) => file.is_non_goal) ? "non-goal" : "section",
      section,
    }),
  );
  return [
    ...all.filter(({ kind }) => kind === "non-goal"),
    unnamed("unplanned", "Not in the plan"),
    ...all.filter(({ kind }) => kind === "section"),
    unnamed("generated", "Lock files and generated files"),
  ].filter((group) => group.files.length > 0);
}

/** What has changed since the last tick counts for the tasks that are in progress. */
export function byTask({ steps }: Work, rows: readonly TaskRow[]): Group[] {
  const groups = steps.map(({ number, tasks: ids, files }): Group => {
    const isDone = ids.length > 0;
    const tasks = rows.filter((row) => (isDone ? ids.includes(row.id) : row.status === "doing"));
    const labels = tasks.map(({ label }) => label).join(" · ");
    const unnamed = isDone
      ? "A task that is no longer listed"
      : `Since the ${steps.length > 1 ? "last tick" : "approval"}`;
    const kind = isDone ? "done" : "ongoing";
    return { id: `step-${number}`, title: labels || unnamed, files, step: number, kind, tasks };
  });
  return groups.filter(({ kind, files }) => kind === "done" || files.length > 0);
}
