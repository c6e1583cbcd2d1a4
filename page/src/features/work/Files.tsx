/** The changed files of one section or task. */

import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { newLabel } from "../../plan/requests";
import { showPanel } from "../../store/layout";
import { mayAsk } from "../../store/permissions";
import { Icon } from "../../ui/Icon";
import { pluralize, Words } from "../../ui/words";
import type { WorkFile } from "../../wire";
import { Action } from "../code/Action";
import { Diff } from "./Diff";
import type { Group } from "./groups";
import { isUnplanned, linesOf, type WorkStore } from "./work";

const FILES_AT_ONCE = 50;
const LABELS = { added: "new", deleted: "deleted", renamed: "renamed", modified: null };

export function Counts({ files }: { files: readonly WorkFile[] }): VNode {
  const { added, removed } = linesOf(files);
  return (
    <span class="line-counts">
      {added > 0 && <span class="added">+{added}</span>}{" "}
      {removed > 0 && <span class="removed">−{removed}</span>}
    </span>
  );
}

function askWhy({ plan }: WorkStore, { path, change, is_non_goal }: WorkFile): void {
  const cause = is_non_goal ? "names it only as a non-goal" : "does not name it";
  const text = `Why was \`${path}\` ${change === "modified" ? "changed" : change}? The plan ${cause}.`;
  plan.send({ kind: "ask.request", payload: { id: newLabel(), intent: "chat", text } });
  showPanel("Activity");
}

type FileProps = {
  store: WorkStore;
  group: Group;
  file: WorkFile;
  isOpenAtFirst: boolean;
  isCurrent: boolean;
};

function File({ store, group, file, isOpenAtFirst, isCurrent }: FileProps): VNode {
  const change = { file, step: group.step };
  const seen = store.seen(change);
  const key = `${group.id} ${file.path}`;
  // One that the person is reading does not fold up when it, or the list, grows.
  const wasOpen = useRef(false);
  wasOpen.current ||= isOpenAtFirst;
  const hasLines = file.added + file.removed > 0;
  const isOpen = hasLines && (store.unfolded.value[key] ?? (wasOpen.current && seen !== "yes"));
  function toggleSeen(): void {
    const { [key]: _, ...others } = store.unfolded.value;
    wasOpen.current = true;
    store.unfolded.value = others;
    store.markSeen(change, seen !== "yes");
  }
  const label = LABELS[file.change];
  return (
    <li class="work-file" aria-label={file.path}>
      <div class="row file-head">
        <button
          type="button"
          class="flat row fold"
          aria-expanded={hasLines ? isOpen : undefined}
          disabled={!hasLines}
          onClick={() => {
            store.unfolded.value = { ...store.unfolded.value, [key]: !isOpen };
          }}
        >
          <Icon name="down" />
          <code>
            {file.from && `${file.from} → `}
            {file.path}
          </code>
        </button>
        {label && <span class="pill">{label}</span>}
        {seen === "again" && <span class="pill busy">changed again</span>}
        <span class="grow" />
        <Counts files={[file]} />
        {isUnplanned(file) && mayAsk(store.plan) && <Action run={() => askWhy(store, file)}>Ask why</Action>}
        <button type="button" class="flat small row seen" aria-pressed={seen === "yes"} onClick={toggleSeen}>
          {seen === "yes" && <Icon name="check" />}
          Seen
        </button>
      </div>
      {file.note && <p class="soft">{file.note}</p>}
      {isOpen && <Diff store={store} change={change} isCurrent={isCurrent} />}
    </li>
  );
}

type FilesProps = {
  store: WorkStore;
  group: Group;
  /** The paths that begin unfolded. */
  opened: ReadonlySet<string>;
  /** The paths that a later step has changed again. */
  superseded: ReadonlySet<string>;
};

export function Files({ store, group, opened, superseded }: FilesProps): VNode {
  const { id, title, files, kind } = group;
  const most = useSignal(kind === "generated" ? 0 : FILES_AT_ONCE);
  const section = useRef<HTMLElement>(null);
  const isWanted = store.wantedGroup.value === id;
  useEffect(() => {
    if (!isWanted) return;
    section.current?.scrollIntoView({ block: "start" });
    store.wantedGroup.value = null;
  }, [isWanted]);
  const left = files.length - most.value;
  return (
    <section ref={section} class={`work-group ${kind}`} aria-label={title}>
      <h3 class="row">
        {kind === "done" && <Icon name="check" />}
        <span class="clip">
          <Words text={title} />
        </span>
        {group.step !== null && <Counts files={files} />}
        {kind === "ongoing" && <span class="soft">so far</span>}
      </h3>
      {files.length === 0 && <p class="soft">No file changed before this tick.</p>}
      <ul>
        {files.slice(0, most.value).map((file) => (
          <File
            key={file.path}
            store={store}
            group={group}
            file={file}
            isOpenAtFirst={opened.has(file.path)}
            isCurrent={!superseded.has(file.path)}
          />
        ))}
      </ul>
      {left > 0 && (
        <Action
          run={() => {
            most.value += 4 * FILES_AT_ONCE;
          }}
        >
          {most.value === 0
            ? `Show ${pluralize(left, "file")}`
            : `Show more of the other ${pluralize(left, "file")}`}
        </Action>
      )}
    </section>
  );
}
