/** The channel's latest word on everything but the text. */

import { batch, computed, type Signal, signal } from "@preact/signals";
import type {
  Access,
  Actor,
  ActorId,
  ActorKind,
  AgentRecord,
  Blocker,
  CommentRecord,
  OrderNumber,
  OrderRecord,
  PlanRecord,
  Records,
  RequestNumber,
  RequestRecord,
  RunNumber,
  RunRecord,
  Seat,
  SuggestionRecord,
  TaskBoard,
  VersionRecord,
} from "../wire";

/** How an actor is shown. */
export type Who = { name: string; kind: ActorKind; colour: string };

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

export const isOpenSuggestion = ({ state }: SuggestionRecord): boolean =>
  state === "pending" || state === "damaged";

export const isOpenComment = ({ state }: CommentRecord): boolean => state === "unsent" || state === "sent";

export const isOpenRequest = ({ state }: RequestRecord): boolean => state === "queued" || state === "working";

type Table<Key, Row> = Signal<ReadonlyMap<Key, Row>>;

const table = <Key, Row>(): Table<Key, Row> => signal(new Map());

export class RecordStore {
  readonly plan = signal<PlanRecord | null>(null);
  readonly actors = table<ActorId, Actor>();
  readonly agents = table<ActorId, AgentRecord>();
  /** The open ones. */
  readonly suggestions = table<string, SuggestionRecord>();
  readonly requests = table<RequestNumber, RequestRecord>();
  readonly orders = table<OrderNumber, OrderRecord>();
  readonly runs = table<RunNumber, RunRecord>();
  readonly comments = table<string, CommentRecord>();
  readonly versions = table<number, VersionRecord>();
  readonly blockers = signal<Blocker[]>([]);
  readonly board = signal<TaskBoard | null>(null);
  /** Null on one person's channel. */
  readonly access = signal<Access | null>(null);
  readonly seats = signal<Seat[]>([]);
  /** The other tabs on this plan, by session. */
  readonly peers = table<number, ActorId>();
  readonly approved = computed(() => this.plan.value?.state === "approved");
  /** They are numbered from 1, and none is ever dropped. */
  readonly latestVersion = computed(() => this.versions.value.size);
  /** No agent has ever sat here: the plan is reviewed in rounds. */
  readonly seatless = computed(() => this.agents.value.size === 0);
  /** The agent that requests go to. */
  readonly primary = computed(() => [...this.agents.value.values()].find(({ role }) => role === "primary"));
  readonly primarySeat = computed(() =>
    this.seats.value.find(({ actor }) => actor === this.primary.value?.actor),
  );

  merge(records: Records, all: boolean): void {
    function update<Key, Row>(
      held: Table<Key, Row>,
      rows: Row[] | undefined,
      keyOf: (row: Row) => Key,
      keep: (row: Row) => boolean = () => true,
    ): void {
      if (!rows && !all) return;
      const next = new Map(all ? [] : held.value);
      for (const row of rows ?? []) {
        if (keep(row)) next.set(keyOf(row), row);
        else next.delete(keyOf(row));
      }
      held.value = next;
    }
    batch(() => {
      if (records.plan) this.plan.value = records.plan;
      if (records.board || all) this.board.value = records.board ?? null;
      if (records.blockers || all) this.blockers.value = records.blockers ?? [];
      update(this.actors, records.actors, ({ id }) => id);
      update(this.agents, records.agents, ({ actor }) => actor);
      update(this.suggestions, records.suggestions, ({ id }) => id, isOpenSuggestion);
      update(this.requests, records.requests, ({ number }) => number);
      update(this.orders, records.orders, ({ number }) => number);
      update(this.runs, records.runs, ({ number }) => number);
      update(
        this.comments,
        records.comments,
        ({ id }) => String(id),
        ({ state }) => state !== "deleted",
      );
      update(this.versions, records.versions, ({ number }) => number);
    });
  }

  notePresence(session: number, actor: ActorId, gone: boolean): void {
    if (this.peers.value.has(session) !== gone) return;
    const next = new Map(this.peers.value);
    if (gone) next.delete(session);
    else next.set(session, actor);
    this.peers.value = next;
  }

  who(actor: ActorId | null): Who {
    const known = actor === null ? undefined : this.actors.value.get(actor);
    if (known?.kind === "agent") {
      const seat = Math.max(0, [...this.agents.value.keys()].indexOf(known.id));
      return { name: known.name, kind: "agent", colour: AGENT_COLOURS[seat % AGENT_COLOURS.length] ?? "" };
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
