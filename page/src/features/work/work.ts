/** What has changed in the working tree since the approval, as the seat last gave it. */

import { batch, computed, effect, type Signal, signal } from "@preact/signals";
import type { Plan } from "../../plan/plan";
import { storedSignal } from "../../storage";
import type { CodeResult, Work, WorkFile, WorkQuery } from "../../wire";
import type { Code } from "../code/code";
import { NO_ANSWER } from "../code/seat";

const MOST_SEEN = 5_000;
const RETRY_MS = 3_000;

/** A file's change in one step, or with null since the base. */
export type Change = { file: WorkFile; step: number | null };

const keyOf = ({ file, step }: Change): string => `${step ?? ""}:${file.path}`;

export class WorkStore {
  readonly plan: Plan;
  /** Null until the seat has answered, and while there is none or the plan is a draft. */
  readonly work = signal<Work | null>(null);
  /** Why there is no work to show, or why it may be out of date. */
  readonly problem = signal<string | null>(null);
  /** Whether a file is unfolded, where the person has chosen. */
  readonly unfolded = signal<Record<string, boolean>>({});
  /** The id of a group to bring into view, until that is done. */
  readonly wantedGroup = signal<string | null>(null);
  /** The stamp that each file had when it was marked as seen. */
  private readonly stamps: Signal<Record<string, string>>;
  private readonly isOffered = computed(
    () => this.code.plan.records.approved.value && this.code.seat.current.value !== undefined,
  );
  private asking = false;
  private outdated = false;

  constructor(readonly code: Code) {
    const { plan, seat } = code;
    this.plan = plan;
    this.stamps = storedSignal(`seen:${plan.address.artifact}`, {});
    const changes = computed(() => seat.current.value?.code?.work);
    const text = computed(() => this.isOffered.value && plan.snapshot.value?.doc);
    effect(() => {
      void [changes.value, seat.version.value, text.value];
      if (this.isOffered.value) void this.refresh();
      else this.show(null, null);
    });
  }

  ask(about: WorkQuery): Promise<CodeResult | null> {
    return this.code.seat.ask({ what: "work", about });
  }

  /** Gives what went wrong, if anything did. */
  async compare(choice: Omit<Extract<WorkQuery, { ask: "compare" }>, "ask">): Promise<string | null> {
    const result = await this.ask({ ask: "compare", ...choice });
    if (result?.what !== "work") return result?.what === "notice" ? result.text : NO_ANSWER;
    this.show(result, null);
    return null;
  }

  /** `again` is a file that has changed since it was seen. */
  seen(change: Change): "yes" | "no" | "again" {
    const stamp = this.stamps.value[keyOf(change)];
    return stamp === undefined ? "no" : stamp === change.file.stamp ? "yes" : "again";
  }

  markSeen(change: Change, isSeen: boolean): void {
    const others = Object.entries(this.stamps.value).filter(([key]) => key !== keyOf(change));
    const own = isSeen ? [[keyOf(change), change.file.stamp]] : [];
    this.stamps.value = Object.fromEntries([...others, ...own].slice(-MOST_SEEN));
  }

  private show(work: Work | null, problem: string | null): void {
    batch(() => {
      this.work.value = work;
      this.problem.value = problem;
    });
  }

  /** One question at a time, however fast the files change. */
  private async refresh(): Promise<void> {
    this.outdated = this.asking;
    if (this.asking) return;
    this.asking = true;
    const result = await this.ask({ ask: "changes" });
    this.asking = false;
    if (!this.isOffered.peek()) return;
    if (result?.what === "work") this.show(result, null);
    else if (result?.what === "notice") this.show(null, result.text);
    else this.problem.value = NO_ANSWER;
    if (this.outdated) void this.refresh();
    else if (!result)
      setTimeout(() => this.isOffered.peek() && this.problem.peek() && this.refresh(), RETRY_MS);
  }
}

/** Set once a seat has offered code for an approved plan. */
export const workStore = signal<WorkStore | null>(null);

export function linesOf(files: readonly WorkFile[]): { added: number; removed: number } {
  const sum = (side: "added" | "removed"): number => files.reduce((all, file) => all + file[side], 0);
  return { added: sum("added"), removed: sum("removed") };
}

export const isUnplanned = (file: WorkFile): boolean =>
  file.is_non_goal || (file.sections.length === 0 && !file.is_generated);
