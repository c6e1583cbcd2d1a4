/** What can truthfully be said of a synced plan's file. */

import { computed, effect, type ReadonlySignal, signal } from "@preact/signals";
import type { FileState, FileStatus, Outbound, Revision } from "../wire";
import type { RecordStore } from "./records";

/** A write that takes less than this is not worth showing. The page's own "Saving…" lasts longer. */
const WRITE_MS = 250;
/** The file is behind if it lacks a change so long after the last one. */
const BEHIND_MS = 2_500;
/** One seat gives way to another within this time. */
const HANDOVER_MS = 600;

/** `stopped`: no connected seat syncs the file. */
export type FileProblem = Exclude<FileState, "synced"> | "behind" | "stopped";

/** True once `holds` has been for a while. The wait starts again whenever a signal that it reads changes. */
function lasting(holds: () => boolean, milliseconds: number): ReadonlySignal<boolean> {
  const lasted = signal(false);
  effect(() => {
    if (!holds()) {
      lasted.value = false;
      return;
    }
    const timer = setTimeout(() => {
      lasted.value = true;
    }, milliseconds);
    return () => clearTimeout(timer);
  });
  return lasted;
}

/** Of several seats, the one that got furthest knows best. Between equals, a problem is not passed over. */
function latestStatus({ seats }: RecordStore): FileStatus | undefined {
  const rank = ({ revision, state }: FileStatus): number =>
    2 * (revision ?? -1) + (state === "synced" ? 0 : 1);
  return seats.value.flatMap(({ file }) => file ?? []).sort((a, b) => rank(b) - rank(a))[0];
}

export class FileSync {
  /** Null unless the plan is synced. */
  readonly record = computed(() => this.records.plan.value?.file ?? null);
  /** Without its folders. A plan keeps it when another plan has taken the file. */
  readonly shortName = computed(() => this.records.plan.value?.file_name ?? "the file");
  readonly status = computed(() => latestStatus(this.records));
  /** A seat has said that the file has the channel's text. */
  readonly isSaved = computed(
    () => this.seatsAreCurrent.value && this.status.value?.state === "synced" && !this.writing.value,
  );
  readonly problem = computed((): FileProblem | null => {
    if (!this.record.value || !this.seatsAreCurrent.value) return null;
    const state = this.status.value?.state;
    if (!state) return this.stopped.value ? "stopped" : null;
    if (state !== "synced") return state;
    return this.behind.value ? "behind" : null;
  });
  /** The problem whose banner the person has closed, until it is over. */
  readonly dismissed = signal<FileProblem | null>(null);
  private readonly head = signal<Revision>(0);
  private readonly writing: ReadonlySignal<boolean>;
  private readonly behind: ReadonlySignal<boolean>;
  private readonly stopped: ReadonlySignal<boolean>;

  constructor(
    private readonly records: RecordStore,
    private readonly seatsAreCurrent: ReadonlySignal<boolean>,
  ) {
    const lacksChange = (): boolean =>
      this.status.value?.state === "synced" && (this.status.value.revision ?? -1) < this.head.value;
    const lags = computed(lacksChange);
    this.writing = lasting(() => lags.value, WRITE_MS);
    this.behind = lasting(lacksChange, BEHIND_MS);
    this.stopped = lasting(() => seatsAreCurrent.value && !this.status.value, HANDOVER_MS);
    this.problem.subscribe(() => {
      this.dismissed.value = null;
    });
  }

  observe(message: Outbound): void {
    if (message.type === "welcome") this.head.value = message.revision;
    else if (message.type === "op" || message.type === "ack")
      this.head.value = Math.max(this.head.peek(), message.revision);
  }
}
