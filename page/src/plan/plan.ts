/** One open plan: its editor, its connection and its records. Features read it and send through it. */

import type { EditorState, Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { computed, type ReadonlySignal, type Signal, signal } from "@preact/signals";
import { authorized, type PlanAddress } from "../address";
import { anchors } from "../editor/anchors";
import { MYSELF } from "../editor/authorship";
import { GhostCompleter } from "../editor/ghost";
import { headingsOf } from "../editor/headings";
import type { Rewording } from "../editor/saves";
import { styleNonce } from "../editor/setup";
import { withoutStrayMarkup } from "../editor/suggestion/stray";
import { ghostWanted } from "../preferences";
import type { ImageSource } from "../preview/image";
import { markdownView } from "../preview/setup";
import { storedSignal } from "../storage";
import { FileSync } from "../store/file";
import { permissionCount } from "../store/hosting";
import { LastLook } from "../store/last-look";
import { may, servesMe, waitingFor } from "../store/permissions";
import { RecordStore, type Who } from "../store/records";
import { Table } from "../store/table";
import { threadsOf } from "../store/threads";
import { UnsavedText } from "../store/unsaved-text";
import { WorkBackup } from "../sync/backup";
import type { Connection } from "../sync/connection";
import {
  type Access,
  type ActorId,
  type CodeResult,
  type Label,
  NEEDS,
  type PersonSignal,
  type RunNumber,
} from "../wire";
import { Actions } from "./actions";
import { titleOf } from "./title";

export class Plan {
  readonly records = new RecordStore();
  readonly unsavedText: UnsavedText;
  readonly lastLook: LastLook;
  readonly actions: Actions;
  readonly address: PlanAddress;
  readonly view = new EditorView({
    extensions: styleNonce(),
    dispatchTransactions: (transactions, view) => view.update(withoutStrayMarkup(transactions)),
  });
  /** The state of the editor at the last pause in typing; null until the text has come. */
  readonly snapshot = signal<EditorState | null>(null);
  readonly backup: WorkBackup;
  /** Signals that the channel has not acknowledged yet. */
  readonly outgoing = signal<PersonSignal[]>([]);
  /** Until the channel has listed the seats, nobody can be called absent. */
  readonly seatsKnown = signal(false);
  /** The comment that was last gone to. */
  readonly chosenComment = signal<string | null>(null);
  readonly file: FileSync;
  /** What each save of the file changed, for those that this page saw arrive. */
  readonly savedWords = new Table<RunNumber, Rewording[]>();
  readonly threads = computed(() =>
    threadsOf(this.records, this.snapshot.peek()?.field(anchors).suggestions ?? []),
  );
  /** One person's channel names none, and allows everything. Whoever is denied can still read what they have. */
  readonly access: ReadonlySignal<Access> = computed(() =>
    this.connection.status.value === "denied" ? "viewer" : (this.records.access.value ?? "owner"),
  );
  /** The text is not this person's to change: it is approved, or they are no editor. */
  readonly frozen = computed(() => this.records.approved.value || !may(this, NEEDS.edit));
  readonly waiting = computed(() =>
    waitingFor(this.access.value, this.records.waiting.value + permissionCount(this.records)),
  );
  /** Only the primary's seat is asked for ghost text. */
  readonly ghostModel = computed(() => {
    const seat = this.records.primarySeat.value;
    return seat && servesMe(this, seat.actor) ? seat.ghost : null;
  });
  readonly completer = new GhostCompleter({
    available: () => ghostWanted.value && this.ghostModel.value !== null && this.connection.client.joined,
    send: (signal) => this.connection.client.joined && this.send(signal),
  });

  /** Hears the seats' answers about code, and null for a question that the channel refused. */
  onCodeAnswer?: (id: Label, result: CodeResult | null) => void;
  /** The images that came with the draft. */
  readonly image: ImageSource = (path) => this.fetch(`image?path=${encodeURIComponent(path)}`);

  private readonly text = computed(() => this.snapshot.value?.doc);
  /** Read again when the text or its suggestions change, and not when only the caret moves. */
  readonly headings = computed(() => {
    const state = this.text.value && this.records.suggestions.value && this.snapshot.peek();
    return state ? headingsOf(state) : [];
  });
  readonly title = computed(() => titleOf(this.records.plan.value, this.headings.value));

  constructor(readonly connection: Connection) {
    const { address, client } = connection;
    this.address = address;
    this.unsavedText = new UnsavedText(address.artifact);
    this.backup = new WorkBackup(address.artifact, client);
    this.lastLook = new LastLook(this);
    this.file = new FileSync(
      this.records,
      computed(() => this.seatsKnown.value && connection.status.value === "online"),
    );
    this.actions = new Actions(this);
  }

  get me(): ActorId | null {
    return this.connection.client.actor;
  }

  who(actor: ActorId | null): Who {
    return this.records.who(actor === MYSELF ? this.me : actor);
  }

  /** Positions are code points in the editor's text as it is now. */
  send(signal: PersonSignal): void {
    this.connection.client.signal(signal);
  }

  /** A redo is announced as its save was, and must not replace what that changed. */
  noteSave(run: RunNumber, places: Rewording[]): void {
    if (!this.savedWords.value.has(run)) this.savedWords.update((known) => known.set(run, places));
  }

  /** The text of an input box, which outlives the page. */
  draft(name: string): Signal<string> {
    return storedSignal(`draft:${this.address.artifact}:${name}`, "");
  }

  /** Null if the channel cannot be reached or does not have it. */
  async fetch(route: string): Promise<Blob | null> {
    const { artifact, token } = this.address;
    const response = await fetch(`/api/plans/${artifact}/${route}`, authorized(token)).catch(() => null);
    return response?.ok ? response.blob() : null;
  }

  preview(source: boolean): Extension {
    return markdownView({ source, image: this.image });
  }
}
