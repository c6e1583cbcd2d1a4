/** The channel's latest word on everything but the text. */

import { batch, computed, signal } from "@preact/signals";
import type {
  Access,
  Actor,
  ActorId,
  ActorKind,
  AgentRecord,
  Blocker,
  CommentRecord,
  Earlier,
  MessageNumber,
  OrderNumber,
  OrderRecord,
  PlanRecord,
  Records,
  RejectionRecord,
  RequestRecord,
  RunNumber,
  RunRecord,
  Seat,
  SuggestionRecord,
  TaskBoard,
  VersionRecord,
} from "../wire";
import { Table } from "./table";

/** How an actor is shown. */
/** On a team server an agent has an `owner`, since anyone may give theirs any name. */
export type Who = { name: string; kind: ActorKind; colour: string; owner?: string | undefined };

/** Each is dark enough for white initials. */
const PEOPLE_COLOURS = ["#b4541f", "#0f766e", "#a3317c", "#2563a8", "#5f7012", "#8a5a00"];

/** In the order that agents first sat down, so that several can be told apart. */
const AGENT_COLOURS = [
  "var(--accent)",
  "light-dark(#0b6e8a, #6fc9e4)",
  "light-dark(#8b3fa8, #dba1f0)",
  "light-dark(#3f6b1f, #a9d47f)",
  "light-dark(#4a5568, #b4bfd1)",
];

const NOTHING_EARLIER: Earlier = { messages: 0, runs: 0, orders: 0, versions: 0, rejections: 0 };

export const isOutdated = (rejection: RejectionRecord | undefined): boolean => rejection?.outdated ?? false;

const blockerKey = (blocker: Blocker): string =>
  `${blocker.kind} ${"number" in blocker ? blocker.number : blocker.id}`;

/**
 * Joins a comment's new replies to those that the page has. In the result, `replies_from` counts the
 * replies that the page lacks, as it does for an old comment that it has only heard a change of.
 */
function withKnownReplies(comment: CommentRecord, known: CommentRecord | undefined): CommentRecord {
  if (!known) return comment;
  const kept = comment.replies_from - known.replies_from;
  if (kept <= 0 || kept > known.replies.length) return comment;
  const replies = [...known.replies.slice(0, kept), ...comment.replies];
  return { ...comment, replies, replies_from: known.replies_from };
}

function withAllRows(board: TaskBoard, held: TaskBoard | null): TaskBoard {
  const { progress, changed } = board;
  if (!progress || !changed) return board;
  const rows = held?.progress?.rows.slice(0, changed.len) ?? [];
  progress.rows.forEach((row, sent) => {
    rows[changed.indices[sent] ?? sent] = row;
  });
  return { ...board, progress: { ...progress, rows }, changed: null };
}

export class RecordStore {
  readonly plan = signal<PlanRecord | null>(null);
  readonly actors = new Table<ActorId, Actor>();
  readonly agents = new Table<ActorId, AgentRecord>();
  /** The open ones. */
  readonly suggestions = new Table<string, SuggestionRecord>();
  readonly rejections = new Table<string, RejectionRecord>();
  readonly requests = new Table<MessageNumber, RequestRecord>();
  readonly orders = new Table<OrderNumber, OrderRecord>();
  readonly runs = new Table<RunNumber, RunRecord>();
  readonly comments = new Table<string, CommentRecord>();
  readonly versions = new Table<number, VersionRecord>();
  readonly blockers = new Table<string, Blocker>();
  /** How much of the past is still to be fetched. */
  readonly earlier = signal(NOTHING_EARLIER);
  /** How many things wait for a person. */
  readonly waiting = signal(0);
  readonly board = signal<TaskBoard | null>(null);
  /** Null on one person's channel. */
  readonly access = signal<Access | null>(null);
  readonly seats = signal<Seat[]>([]);
  /** The other tabs on this plan, by session. */
  readonly peers = new Table<number, ActorId>();
  readonly approved = computed(() => this.plan.value?.state === "approved");
  readonly done = computed(() => this.plan.value?.approval?.done === true);
  readonly latestVersion = signal(0);
  /** No agent has ever sat here: the plan is reviewed in rounds. */
  readonly seatless = computed(() => this.agents.value.size === 0);
  /** The agent that requests go to. */
  readonly primary = computed(() => [...this.agents.value.values()].find(({ role }) => role === "primary"));
  readonly primarySeat = computed(() =>
    this.seats.value.find(({ actor }) => actor === this.primary.value?.actor),
  );

  merge(records: Records, all: boolean): void {
    /** `stored` gives what to keep of a row, or null to drop it. */
    function update<Key, Row>(
      table: Table<Key, Row>,
      rows: Row[] | undefined,
      keyOf: (row: Row) => Key,
      stored: (row: Row, known: Row | undefined) => Row | null = (row) => row,
    ): void {
      if (!rows?.length && !all) return;
      table.update((held) => {
        if (all) held.clear();
        for (const row of rows ?? []) {
          const key = keyOf(row);
          const kept = stored(row, held.get(key));
          if (kept) held.set(key, kept);
          else held.delete(key);
        }
      });
    }
    batch(() => {
      if (records.plan) this.plan.value = records.plan;
      if (records.earlier) this.earlier.value = records.earlier;
      if (records.board || all)
        this.board.value = records.board ? withAllRows(records.board, this.board.peek()) : null;
      update(this.blockers, records.unblocked, blockerKey, () => null);
      update(this.blockers, records.blockers, blockerKey);
      update(this.actors, records.actors, ({ id }) => id);
      update(this.agents, records.agents, ({ actor }) => actor);
      update(
        this.suggestions,
        records.suggestions,
        ({ id }) => id,
        (suggestion) => (suggestion.open ? suggestion : null),
      );
      // A suggestion that is open again, or accepted after all, is no longer rejected.
      const withdrawn = records.suggestions?.filter(
        ({ id, state }) => (state === "pending" || state === "accepted") && this.rejections.value.has(id),
      );
      if (withdrawn?.length) this.rejections.update((held) => withdrawn.map(({ id }) => held.delete(id)));
      update(this.rejections, records.rejections, ({ id }) => id);
      update(this.requests, records.requests, ({ number }) => number);
      update(this.orders, records.orders, ({ number }) => number);
      update(this.runs, records.runs, ({ number }) => number);
      update(
        this.comments,
        records.comments,
        ({ id }) => String(id),
        (comment, known) => (comment.state === "deleted" ? null : withKnownReplies(comment, known)),
      );
      update(this.versions, records.versions, ({ number }) => number);
      const newest = records.versions?.at(-1)?.number ?? 0;
      if (all || newest > this.latestVersion.peek()) this.latestVersion.value = newest;
    });
  }

  notePresence(session: number, actor: ActorId, gone: boolean): void {
    if (this.peers.value.has(session) !== gone) return;
    this.peers.update((peers) => (gone ? peers.delete(session) : peers.set(session, actor)));
  }

  isPerson(actor: ActorId | null): boolean {
    return actor !== null && this.actors.value.get(actor)?.kind === "person";
  }

  who(actor: ActorId | null): Who {
    const known = actor === null ? undefined : this.actors.value.get(actor);
    if (known?.kind === "agent") {
      const seat = Math.max(0, [...this.agents.value.keys()].indexOf(known.id));
      const colour = AGENT_COLOURS[seat % AGENT_COLOURS.length] ?? "";
      return { name: known.name, kind: "agent", colour, owner: known.service?.owner_name };
    }
    const people = [...this.actors.value.values()].filter(({ kind }) => kind === "person");
    const place = known ? people.indexOf(known) : people.length;
    return {
      name: known?.name ?? "Someone",
      kind: "person",
      colour: PEOPLE_COLOURS[place % PEOPLE_COLOURS.length] ?? "",
    };
  }
}
