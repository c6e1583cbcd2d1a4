/** What the person has the channel do to the text, and the undoing of that among their own edits. */

import type { EditorView } from "@codemirror/view";
import { effect, type ReadonlySignal, signal } from "@preact/signals";
import { type Action, actionTaken, type Direction, nextStep } from "../editor/undo/history";
import { isOutdated, type RecordStore } from "../store/records";
import type { Connection } from "../sync/connection";
import { notify } from "../ui/Notices";
import { pluralize } from "../ui/words";
import type { Decision, PersonSignal, RunNumber } from "../wire";

type Host = {
  view: EditorView;
  records: RecordStore;
  connection: Connection;
  outgoing: ReadonlySignal<PersonSignal[]>;
  send(signal: PersonSignal): void;
};

/** `redo` is given where sending the same again would not do. */
type Inverse = { undo: PersonSignal[]; redo?: PersonSignal[] };

export type Verdict = "accept" | "reject";

export type Decided = { verdict: Verdict; ids: string[]; payload: Decision };

export const reopening = (ids: string[]): PersonSignal => ({ kind: "suggestion.reopen", payload: { ids } });

function decidedBy({ kind, payload }: PersonSignal): Decided | null {
  if (kind !== "suggestion.accept" && kind !== "suggestion.reject") return null;
  const verdict = kind === "suggestion.accept" ? "accept" : "reject";
  return { verdict, ids: (payload.ids ?? []).map(String), payload };
}

/** For a step by the keys, whose text and card may both be out of sight. */
function describe([first]: PersonSignal[]): string {
  const suggestions = pluralize(
    (first && "ids" in first.payload && first.payload.ids?.length) || 1,
    "suggestion",
  );
  switch (first?.kind) {
    case "suggestion.reopen":
      return `Reopened ${suggestions}.`;
    case "tasks.mark":
      return first.payload.status === "done" ? "Ticked the task." : "Unticked the task.";
    case "suggestion.accept":
      return `Accepted ${suggestions}.`;
    case "suggestion.reject":
      return `Rejected ${suggestions}.`;
    default:
      return first?.kind === "run.undo" ? "Undid the change." : "Redid the change.";
  }
}

export class Actions {
  /** The person's last accept or reject, until they do something else of the kind. */
  readonly lastDecision = signal<Decided | null>(null);
  /** The runs that they undid or redid on this page, and the suggestions that they closed as outdated. */
  readonly recent = signal<ReadonlySet<RunNumber | string>>(new Set());
  private readonly refusals = new WeakSet<PersonSignal>();
  private unanswered = 0;
  /** Undo and redo wait for an answer that is on its way, since it changes the text that they work on. */
  private waiting: Direction[] = [];

  constructor(private readonly host: Host) {
    host.connection.status.subscribe(() => {
      this.waiting = [];
    });
  }

  /** `inverse` is asked once the channel has answered, for the signals that take this back. */
  async take(signals: PersonSignal[], inverse: () => Inverse): Promise<void> {
    const action: Action = { undo: [], redo: signals };
    this.host.view.dispatch({ effects: actionTaken.of(action) });
    await this.send(action, "redo", (outdated) => {
      const { undo, redo = signals } = inverse();
      action.redo = redo;
      const reopens = undo.some(({ kind }) => kind === "suggestion.reopen");
      action.undo = outdated.length > 0 && !reopens ? [...undo, reopening(outdated)] : undo;
    });
  }

  /** For a signal that is not undone. False if the channel refuses it. */
  async attempt(signal: PersonSignal): Promise<boolean> {
    this.host.send(signal);
    await this.answersTo([signal]);
    return !this.refusals.has(signal);
  }

  refused(signal: PersonSignal): void {
    this.refusals.add(signal);
  }

  step(direction: Direction): void {
    const { view, connection } = this.host;
    if (this.unanswered > 0 && connection.client.joined) {
      this.waiting.push(direction);
      return;
    }
    const step = nextStep(view.state, direction);
    if (!step) return;
    const { transaction, action, contested } = step;
    // Ticks are all that a frozen plan takes back.
    if (view.state.readOnly && action?.[direction].every(({ kind }) => kind === "tasks.mark") !== true)
      return;
    if (action && !connection.client.joined) {
      notify(`To ${direction} this, the page must be connected.`);
      return;
    }
    view.dispatch(transaction);
    if (contested) notify("That text has been rewritten since, so it stays as it is.");
    else if (action?.[direction].length)
      void this.send(action, direction, () => notify(describe(action[direction])));
    // It was refused, or nothing is left of it.
    else if (!transaction.docChanged) this.step(direction);
  }

  private async send(
    action: Action,
    direction: Direction,
    done?: (outdated: string[]) => void,
  ): Promise<void> {
    const { records } = this.host;
    const signals = action[direction].map((signal) => ({ ...signal }));
    const open = [...records.suggestions.value.keys()];
    const runs = signals.flatMap(({ kind, payload }) =>
      kind === "run.undo" || kind === "run.redo" ? (payload.number ?? []) : [],
    );
    this.keepInView(runs);
    // What was said of the last action may not hold after this one.
    notify("");
    this.unanswered += 1;
    for (const signal of signals) this.host.send(signal);
    await this.answersTo(signals);
    this.unanswered -= 1;
    if (signals.every((signal) => this.refusals.has(signal))) {
      Object.assign(action, { undo: [], redo: [] });
      this.waiting = [];
      return;
    }
    const outdated = open.filter((id) => isOutdated(records.rejections.value.get(id)));
    done?.(outdated);
    this.keepInView(outdated);
    this.lastDecision.value = signals.map(decidedBy)[0] ?? null;
    this.report(runs, outdated);
    for (const next of this.waiting.splice(0)) this.step(next);
  }

  private async answersTo(signals: PersonSignal[]): Promise<void> {
    let stop = (): void => {};
    await new Promise<void>((resolve) => {
      stop = effect(() => {
        if (!this.host.outgoing.value.some((signal) => signals.includes(signal))) resolve();
      });
    });
    stop();
  }

  keepInView(keys: (RunNumber | string)[]): void {
    if (keys.length > 0) this.recent.value = new Set([...this.recent.value, ...keys]);
  }

  /** Says what did not go as asked, since the cards that tell of it may be out of sight. */
  private report(runs: RunNumber[], outdated: string[]): void {
    const kept = runs.flatMap((number) => this.host.records.runs.value.get(number)?.reverted?.kept ?? []);
    const news = [
      kept.length > 0 && `Kept ${pluralize(kept.length, "passage")} that had been rewritten since.`,
      outdated.length > 0 && `Left out ${pluralize(outdated.length, "outdated suggestion")}.`,
    ].filter(Boolean);
    if (news.length > 0) notify(`${news.join(" ")} See the Activity tab.`);
  }
}
