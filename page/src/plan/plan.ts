/** One open plan: joins the editor, the channel client and the records that the page shows. */

import { EditorState, type StateEffect, Transaction } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import { computed, effect, type ReadonlySignal, type Signal, signal, untracked } from "@preact/signals";
import { authorized, type PlanAddress } from "../address";
import { recordsArrived } from "../editor/anchors";
import { MYSELF, writtenBy } from "../editor/authorship";
import { holdWhileComposing } from "../editor/composition";
import { cursorMoved } from "../editor/cursors";
import { Ghostwriter } from "../editor/ghost";
import { editDeclined } from "../editor/input";
import { editorExtensions, freeze, showSource, styleNonce } from "../editor/setup";
import { deletedAcross } from "../editor/suggestion/guard";
import { cleanText } from "../editor/suggestion/markup";
import { stayingPut } from "../editor/viewport";
import { LastLook } from "../history/last-look";
import { headingsOf } from "../outline/headings";
import { notify } from "../parts/Notices";
import { ghostWanted, sourceView } from "../preferences";
import { countAgentsLastWords } from "../review/comments";
import { remembered } from "../storage";
import { type Client, type ClientListener, isFleeting, signalsOf } from "../sync/client";
import type { Connection } from "../sync/connection";
import { Keeper } from "../sync/keeper";
import { recoverWork } from "../sync/recovery";
import { unsentPieces } from "../sync/unsent";
import { onTeamServer } from "../team/account";
import { may, servesMe } from "../team/standing";
import { toChanges, toOp } from "../text/changes";
import { toCodePoints, toUnits } from "../text/offsets";
import type { Access, ActorId, Completion, Outbound, PersonSignal, Records } from "../wire";
import { arrivals } from "./agents";
import { RecordStore, type Who } from "./records";
import { explainRefusal } from "./refusals";
import { decide } from "./requests";
import { Rescue } from "./rescue";
import { countWaiting, threadsOf } from "./threads";

/** The outline, the cards and other people follow the editor in the pauses, off the keystroke path. */
const SETTLE_MS = 90;
/** Longer than the gap between keys. */
const TYPING_PAUSE_MS = 250;
/** Settling an edit takes longer in a longer plan, so there it waits for a longer pause. */
const UNITS_PER_SETTLE_MS = 15_000;
/** Without a pause, it comes after this many pauses' time. */
const MOST_PAUSES_UNSETTLED = 5;

export class Plan {
  readonly records = new RecordStore();
  readonly rescue: Rescue;
  readonly lastLook: LastLook;
  readonly address: PlanAddress;
  readonly view = new EditorView({ extensions: styleNonce() });
  /** A recent state of the editor; null until the text has come. */
  readonly settled = signal<EditorState | null>(null);
  readonly keeper: Keeper;
  /** Signals that the channel has not acknowledged yet. */
  readonly outgoing = signal<PersonSignal[]>([]);
  /** Until the channel has listed the seats, nobody can be called absent. */
  readonly seatsKnown = signal(false);
  /** The comment that was last gone to. */
  readonly chosenComment = signal<string | null>(null);
  readonly threads = computed(() => threadsOf(this.records));
  /** One person's channel names none, and allows everything. Whoever is shut out can still read what they have. */
  readonly access: ReadonlySignal<Access> = computed(() =>
    this.connection.reach.value === "denied" ? "viewer" : (this.records.access.value ?? "owner"),
  );
  /** The text is not this person's to change: it is approved, or they are no editor. */
  readonly frozen = computed(() => this.records.approved.value || !may(this, "editor"));
  /** How many things wait for the person. */
  readonly waiting = computed(
    () =>
      arrivals(this.records).length +
      (this.frozen.value ? 0 : countWaiting(this.threads.value) + countAgentsLastWords(this.records)),
  );
  /** Only the primary's seat is asked for ghost text. */
  readonly ghostModel = computed(() => {
    const { seats, agents } = this.records;
    return (
      seats.value.find(
        ({ actor, ghost }) => ghost && servesMe(this, actor) && agents.value.get(actor)?.role === "primary",
      )?.ghost ?? null
    );
  });
  readonly ghostwriter = new Ghostwriter({
    available: () => ghostWanted.value && this.ghostModel.value !== null && this.client.joined,
    send: (signal) => this.client.joined && this.send(signal),
  });

  private readonly text = computed(() => this.settled.value?.doc);
  /** Read again when the text or its suggestions change, and not when only the caret moves. */
  readonly headings = computed(() => {
    const state = this.text.value && this.records.suggestions.value && this.settled.peek();
    return state ? headingsOf(state) : [];
  });
  readonly title = computed(
    () =>
      this.records.plan.value?.title ||
      this.headings.value.find(({ text }) => text)?.text ||
      this.records.plan.value?.file_name ||
      "Untitled plan",
  );

  private readonly client: Client;
  private settling: number | undefined;
  private unsettledSince: number | undefined;
  private cursorUnsent = false;
  /** The first text waits here for its records, so that it is parsed and drawn once. */
  private firstText: string | null = null;

  constructor(readonly connection: Connection) {
    const { address, client } = connection;
    this.address = address;
    this.client = client;
    this.rescue = new Rescue(address.artifact);
    this.keeper = new Keeper(address.artifact, client);
    this.lastLook = new LastLook(this);
    recoverWork(address, {
      began: (pieces, finished) => void this.rescue.follow(pieces, finished),
      abandoned: (pieces, refusal) => this.rescue.keep(pieces, refusal),
      refused: (signal, refusal) => explainRefusal(this, signal, refusal),
    });
    const reconfigure = (change: () => ReturnType<typeof freeze>): void =>
      void effect(() => {
        const effects = change();
        untracked(() => this.settled.value && this.view.dispatch({ effects }));
      });
    reconfigure(() => freeze(this.frozen.value));
    reconfigure(() => showSource(this, sourceView.value));
    effect(() => {
      if (!ghostWanted.value || this.frozen.value) untracked(() => this.ghostwriter.dismiss(this.view));
    });
    client.listener = this.clientListener();
    connection.start((message) => this.observe(message));
  }

  get me(): ActorId | null {
    return this.client.actor;
  }

  who(actor: ActorId | null): Who {
    return this.records.who(actor === MYSELF ? this.me : actor);
  }

  /** Positions are code points in the editor's text as it is now. */
  send(signal: PersonSignal): void {
    this.client.signal(signal);
  }

  /** The text of an input box, which outlives the page. */
  draft(name: string): Signal<string> {
    return remembered(`draft:${this.address.artifact}:${name}`, "");
  }

  /** Null if the channel cannot be reached or does not have it. */
  async fetch(route: string): Promise<Blob | null> {
    const { artifact, token } = this.address;
    const response = await fetch(`/api/plans/${artifact}/${route}`, authorized(token)).catch(() => null);
    return response?.ok ? response.blob() : null;
  }

  fetchImage(path: string): Promise<Blob | null> {
    return this.fetch(`image?path=${encodeURIComponent(path)}`);
  }

  private clientListener(): ClientListener {
    const arrival = (records: Records, all: boolean) =>
      recordsArrived.of({ records, all, toLocal: this.client.toLocal() });
    const arrived = (records: Records, all: boolean): void => {
      this.settle();
      this.records.merge(records, all);
    };
    return {
      changed: () => this.workChanged(),
      abandoned: (outbox, refusal) => {
        if (!outbox.every(isFleeting)) this.rescue.keep(unsentPieces(outbox, this.view.state.doc), refusal);
      },
      refused: (signal, refusal) => explainRefusal(this, signal, refusal),
      reset: (content, rewound) => {
        if (this.settled.peek()) this.reload(content, rewound);
        else this.firstText = content;
      },
      edit: (op, from, records) => {
        this.show([]);
        const changes = toChanges(op, this.view.state.doc);
        this.view.dispatch({
          changes,
          effects: [...(records ? [arrival(records, false)] : []), ...stayingPut(this.view, changes)],
          annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false), writtenBy.of(from)],
          filter: false,
        });
        if (records) arrived(records, false);
      },
      records: (records, all) => {
        // The margin and the cursors ask for names while the editor draws.
        if (records.actors) this.records.merge({ actors: records.actors }, false);
        if (this.firstText === null) this.view.dispatch({ effects: arrival(records, all) });
        else this.show([arrival(records, all)]);
        arrived(records, all);
      },
    };
  }

  /** The look comes last, since it parses the text, and the suggestions decide how that reads. */
  private stateOf(doc: string, effects: StateEffect<unknown>[] = []): EditorState {
    const extensions = [
      EditorView.updateListener.of((update) => this.edited(update)),
      holdWhileComposing(this.connection),
      editorExtensions(this),
    ];
    return EditorState.create({ doc, extensions }).update({
      effects: [...effects, showSource(this, sourceView.peek())],
    }).state;
  }

  private show(effects: StateEffect<unknown>[]): void {
    if (this.firstText !== null) this.view.setState(this.stateOf(this.firstText, effects));
    this.firstText = null;
  }

  private reload(content: string, rewound: boolean): void {
    const { view } = this;
    if (rewound && view.state.doc.toString() !== content)
      this.rescue.formerText.value = cleanText(view.state);
    const { scrollTop } = view.scrollDOM;
    const caret = toCodePoints(view.state.doc, view.state.selection.main.head);
    view.setState(this.stateOf(content));
    view.dispatch({ selection: { anchor: toUnits(view.state.doc, caret) } });
    view.scrollDOM.scrollTop = scrollTop;
  }

  private edited(update: ViewUpdate): void {
    for (const transaction of update.transactions) {
      const { changes, startState, newDoc } = transaction;
      if (transaction.docChanged && !transaction.annotation(Transaction.remote)) {
        this.client.edit(toOp(changes, startState.doc, newDoc));
      }
      for (const effect of transaction.effects) {
        if (effect.is(deletedAcross)) decide(this, "reject", effect.value);
        else if (effect.is(editDeclined))
          notify(may(this, "editor") ? effect.value : "Only editors may change this plan.");
      }
    }
    this.cursorUnsent ||= update.selectionSet || update.focusChanged;
    if (update.transactions.length > 0 || update.focusChanged) this.settleSoon();
  }

  private settleSoon(): void {
    // The first records end the loading state, so that markup is never seen raw.
    if (!this.settled.peek()) return;
    const { doc } = this.view.state;
    const pause = doc === this.text.peek() ? SETTLE_MS : TYPING_PAUSE_MS + doc.length / UNITS_PER_SETTLE_MS;
    this.unsettledSince ??= performance.now();
    if (performance.now() - this.unsettledSince > MOST_PAUSES_UNSETTLED * pause) return;
    clearTimeout(this.settling);
    this.settling = window.setTimeout(() => this.settle(), pause);
  }

  private settle(): void {
    clearTimeout(this.settling);
    this.unsettledSince = undefined;
    const { state } = this.view;
    this.settled.value = state;
    if (!this.cursorUnsent) return;
    const { anchor, head } = state.selection.main;
    const cursor = { anchor: toCodePoints(state.doc, anchor), head: toCodePoints(state.doc, head) };
    this.cursorUnsent = !this.connection.showCursor(this.view.hasFocus ? cursor : null);
  }

  private workChanged(): void {
    const { work, unsaved } = this.client;
    this.keeper.update(() => unsentPieces(work.outbox, this.view.state.doc));
    const waiting = signalsOf(work.outbox.filter((item) => !isFleeting(item)));
    if (waiting.length > 0 || this.outgoing.value.length > 0) this.outgoing.value = waiting;
    if (this.cursorUnsent && !unsaved && this.client.joined) this.settleSoon();
  }

  private observe(message: Outbound): void {
    const { view, records } = this;
    this.lastLook.observe(message);
    if (message.type === "welcome") {
      records.visitors.value = new Map();
      if (this.settled.peek()) view.dispatch({ effects: cursorMoved.of(null) });
      this.cursorUnsent = true;
    } else if (message.type === "access") {
      records.access.value = message.access;
      onTeamServer.value = true;
    } else if (message.type === "seats") {
      records.seats.value = message.seats;
      this.seatsKnown.value = true;
    } else if (message.type === "signal" && message.kind === "complete.suggestion") {
      this.ghostwriter.receive(view, message.payload as Completion);
    } else if (message.type === "presence") {
      const { session, actor, cursor, gone } = message;
      records.notePresence(session, actor, gone);
      const toLocal = this.client.toLocal();
      const locate = (position: number): number => toUnits(view.state.doc, toLocal(position, -1));
      const shown = cursor && !gone ? { anchor: locate(cursor.anchor), head: locate(cursor.head) } : null;
      view.dispatch({ effects: cursorMoved.of({ session, who: this.who(actor), cursor: shown }) });
    }
  }
}
