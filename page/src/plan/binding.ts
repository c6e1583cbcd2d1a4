/** Keeps a plan's editor and records in step with its channel client, in both directions. */

import { EditorState, type Extension, type StateEffect, Transaction } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import { effect, untracked } from "@preact/signals";
import { isRemote, recordsArrived, renumbered } from "../editor/anchors";
import { writtenBy } from "../editor/authorship";
import { holdWhileComposing } from "../editor/composition";
import { cursorMoved } from "../editor/cursors";
import { editDeclined } from "../editor/input";
import { selectionAfter } from "../editor/selection";
import { editorExtensions, freeze, setPreview } from "../editor/setup";
import { cleanText } from "../editor/suggestion/markup";
import { followCaret, keepScrollPosition } from "../editor/viewport";
import { ghostWanted, sourceView } from "../preferences";
import { onTeamServer } from "../store/account";
import { may } from "../store/permissions";
import { type Client, type ClientListener, editsOf, isEphemeral, signalsOf } from "../sync/client";
import { recoverWork } from "../sync/recovery";
import { unsentPieces } from "../sync/unsent";
import { toChanges, toOp } from "../text/changes";
import { mapPosition } from "../text/mapping";
import { doubledNumbers } from "../text/numbers";
import { toCodePoints, toUnits } from "../text/offsets";
import { notify } from "../ui/Notices";
import { type CodeAnswer, type Completion, NEEDS, type Outbound, type Records } from "../wire";
import type { Plan } from "./plan";
import { explainRefusal } from "./refusals";

/** The outline, the cards and other people follow the editor in the pauses, off the keystroke path. */
const SNAPSHOT_DELAY_MS = 90;
/** Longer than the gap between keys. */
const TYPING_PAUSE_MS = 250;
/** A snapshot takes longer in a longer plan, so there it waits for a longer pause. */
const UNITS_PER_EXTRA_MS = 15_000;
/** Without a pause, it comes after this many pauses' time. */
const MOST_PAUSES_STALE = 5;

export class Binding {
  private readonly client: Client;
  private snapshotTimer: number | undefined;
  private staleSince: number | undefined;
  private cursorUnsent = false;
  /** The first text waits here for its records, so that it is parsed and drawn once. */
  private firstText: string | null = null;

  /** `features` are the editor extensions that the layers above add. */
  constructor(
    private readonly plan: Plan,
    private readonly features: Extension,
  ) {
    this.client = plan.connection.client;
  }

  start(): void {
    const { plan, client } = this;
    const { address, connection } = plan;
    recoverWork(address, {
      began: (pieces, finished) => void plan.unsavedText.follow(pieces, finished),
      abandoned: (pieces, refusal) => plan.unsavedText.keep(pieces, refusal),
      refused: (signal, refusal) => explainRefusal(plan, signal, refusal),
    });
    const reconfigure = (change: () => StateEffect<unknown>): void =>
      void effect(() => {
        const effects = change();
        untracked(() => plan.snapshot.value && plan.view.dispatch({ effects }));
      });
    reconfigure(() => freeze(plan.frozen.value));
    reconfigure(() => setPreview(plan.preview(sourceView.value)));
    effect(() => {
      if (!ghostWanted.value || plan.frozen.value) untracked(() => plan.completer.dismiss(plan.view));
    });
    client.listener = this.clientListener();
    connection.start((message) => this.observe(message));
  }

  private clientListener(): ClientListener {
    const arrival = (records: Records, all: boolean) =>
      recordsArrived.of({ records, all, toLocal: this.client.toLocal() });
    const arrived = (records: Records, all: boolean): void => {
      this.takeSnapshot();
      this.plan.records.merge(records, all);
    };
    return {
      changed: () => this.workChanged(),
      abandoned: (outbox, refusal) => {
        if (!outbox.every(isEphemeral))
          this.plan.unsavedText.keep(unsentPieces(outbox, this.plan.view.state.doc), refusal);
      },
      refused: (signal, refusal) => explainRefusal(this.plan, signal, refusal),
      reset: (content, rewound) => {
        if (this.plan.snapshot.peek()) this.reload(content, rewound);
        else this.firstText = content;
      },
      edit: (op, from, records, moves) => {
        this.show([]);
        const { view } = this.plan;
        const changes = toChanges(op, view.state.doc);
        const selection = selectionAfter(view.state, changes, moves);
        const following = selection && moves.length > 0 && followCaret(view, selection.main.head);
        view.dispatch({
          changes,
          selection,
          effects: [
            ...(records ? [arrival(records, false)] : []),
            ...(following ? [following] : keepScrollPosition(view, changes)),
          ],
          annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false), writtenBy.of(from)],
          filter: false,
        });
        const doubled = doubledNumbers(editsOf(this.client.work.outbox), op, view.state.doc);
        if (doubled.length > 0)
          view.dispatch({ changes: doubled, annotations: Transaction.addToHistory.of(false), filter: false });
        if (records) arrived(records, false);
      },
      records: (records, all) => {
        // The margin and the cursors ask for names while the editor draws.
        if (records.actors) this.plan.records.merge({ actors: records.actors }, false);
        if (this.firstText === null) this.plan.view.dispatch({ effects: arrival(records, all) });
        else this.show([arrival(records, all)]);
        arrived(records, all);
      },
    };
  }

  /** The preview comes last, since it parses the text, and the suggestions decide how that reads. */
  private stateOf(doc: string, effects: StateEffect<unknown>[] = []): EditorState {
    const extensions = [
      EditorView.updateListener.of((update) => this.edited(update)),
      holdWhileComposing(this.plan.connection),
      editorExtensions(this.plan.frozen.peek(), [this.features, this.plan.completer.extension]),
    ];
    return EditorState.create({ doc, extensions }).update({
      effects: [...effects, setPreview(this.plan.preview(sourceView.peek()))],
    }).state;
  }

  private show(effects: StateEffect<unknown>[]): void {
    if (this.firstText !== null) this.plan.view.setState(this.stateOf(this.firstText, effects));
    this.firstText = null;
  }

  private reload(content: string, rewound: boolean): void {
    const { view } = this.plan;
    if (rewound && view.state.doc.toString() !== content)
      this.plan.unsavedText.formerText.value = cleanText(view.state);
    const { scrollTop } = view.scrollDOM;
    const caret = toCodePoints(view.state.doc, view.state.selection.main.head);
    view.setState(this.stateOf(content));
    view.dispatch({ selection: { anchor: toUnits(view.state.doc, caret) } });
    view.scrollDOM.scrollTop = scrollTop;
  }

  private edited(update: ViewUpdate): void {
    // As one operation, so that the channel never sees markup that the same update takes out again.
    const [first, ...rest] = update.transactions.filter((each) => each.docChanged && !isRemote(each));
    if (first) {
      const changes = rest.reduce((all, each) => all.compose(each.changes), first.changes);
      const { doc } = update.state;
      const back = update.state.changes(first.effects.flatMap((it) => (it.is(renumbered) ? it.value : [])));
      const asCut = back.apply(doc);
      this.client.edit(toOp(changes.compose(back), first.startState.doc, asCut));
      if (!back.empty) this.client.edit(toOp(back.invert(doc), asCut, doc), true);
    }
    for (const transaction of update.transactions) {
      for (const effect of transaction.effects) {
        if (effect.is(editDeclined))
          notify(may(this.plan, NEEDS.edit) ? effect.value : "Only editors may change this plan.");
      }
    }
    this.cursorUnsent ||= update.selectionSet || update.focusChanged;
    if (update.transactions.length > 0 || update.focusChanged) this.scheduleSnapshot();
  }

  private scheduleSnapshot(): void {
    // The first records end the loading state, so that markup is never seen raw.
    if (!this.plan.snapshot.peek()) return;
    const { doc } = this.plan.view.state;
    const pause =
      doc === this.plan.snapshot.peek()?.doc
        ? SNAPSHOT_DELAY_MS
        : TYPING_PAUSE_MS + doc.length / UNITS_PER_EXTRA_MS;
    this.staleSince ??= performance.now();
    if (performance.now() - this.staleSince > MOST_PAUSES_STALE * pause) return;
    clearTimeout(this.snapshotTimer);
    this.snapshotTimer = window.setTimeout(() => this.takeSnapshot(), pause);
  }

  private takeSnapshot(): void {
    clearTimeout(this.snapshotTimer);
    this.staleSince = undefined;
    const { state } = this.plan.view;
    this.plan.snapshot.value = state;
    if (!this.cursorUnsent) return;
    const { anchor, head } = state.selection.main;
    const cursor = { anchor: toCodePoints(state.doc, anchor), head: toCodePoints(state.doc, head) };
    this.cursorUnsent = !this.plan.connection.showCursor(this.plan.view.hasFocus ? cursor : null);
  }

  private workChanged(): void {
    const { work, unsaved } = this.client;
    this.plan.backup.update(() => unsentPieces(work.outbox, this.plan.view.state.doc));
    const waiting = signalsOf(work.outbox.filter((item) => !isEphemeral(item)));
    if (waiting.length > 0 || this.plan.outgoing.value.length > 0) this.plan.outgoing.value = waiting;
    if (this.cursorUnsent && !unsaved && this.client.joined) this.scheduleSnapshot();
  }

  private observe(message: Outbound): void {
    const { view, records } = this.plan;
    this.plan.lastLook.observe(message);
    this.plan.file.observe(message);
    if (message.type === "welcome") {
      records.peers.update((peers) => peers.clear());
      if (this.plan.snapshot.peek()) view.dispatch({ effects: cursorMoved.of(null) });
      this.cursorUnsent = true;
    } else if (message.type === "access") {
      records.access.value = message.access;
      onTeamServer.value = true;
    } else if (message.type === "waiting") {
      records.waiting.value = message.count;
    } else if (message.type === "seats") {
      records.seats.value = message.seats;
      this.plan.seatsKnown.value = true;
    } else if (message.type === "signal" && message.kind === "complete.suggestion") {
      this.plan.completer.receive(view, message.payload as Completion);
    } else if (message.type === "signal" && message.kind === "code.answer") {
      const { id, result } = message.payload as CodeAnswer;
      this.plan.onCodeAnswer?.(id, result);
    } else if (message.type === "presence") {
      const { session, actor, cursor, gone } = message;
      records.notePresence(session, actor, gone);
      const toLocal = this.client.toLocal();
      const locate = (position: number): number => toUnits(view.state.doc, mapPosition(toLocal, position));
      const shown = cursor && !gone ? { anchor: locate(cursor.anchor), head: locate(cursor.head) } : null;
      view.dispatch({ effects: cursorMoved.of({ session, who: this.plan.who(actor), cursor: shown }) });
    }
  }
}
