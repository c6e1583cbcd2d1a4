/**
 * The page's end of the channel protocol, with no socket, clock, storage or DOM.
 *
 * Edits and signals wait in one outbox, and only its head is in flight. That gives the usual three
 * states (empty; waiting; waiting with more behind), and it holds each signal until the edits made
 * before it are acknowledged. A signal's positions refer to the text after the edits ahead of it.
 */

import { mapPosition, type RangeMap, rangeMap } from "../text/mapping";
import { followMoves } from "../text/moves";
import { compose, splices, transform } from "../text/op";
import type {
  ActorId,
  Code,
  Inbound,
  Move,
  Op,
  Outbound,
  PersonSignal,
  Records,
  Revision,
  Stamp,
} from "../wire";

export type Refusal = { code: Code; message: string; hint: string };

/** It gets its `seq` when first sent, and keeps it, so that the channel can tell a repeat. */
export type Pending = { seq?: number } & ({ op: Op } | { signal: PersonSignal });

/** All that another page needs to finish this client's work. */
export type Work = {
  client: string;
  seq: number;
  base: { revision: Revision; stamp: Stamp } | null;
  outbox: Pending[];
};

export type ClientListener = {
  /** The work changed. Called before anything is sent, so that it can be stored first. */
  changed(): void;
  /** The channel will never take this work. The local text still holds its edits. */
  abandoned(outbox: Pending[], refusal: Refusal | null): void;
  refused(signal: PersonSignal, refusal: Refusal): void;
  /** The local text must be replaced. `rewound`: the channel's history is not the one we followed. */
  reset?(content: string, rewound: boolean): void;
  /** Someone else's edit and its moves, fitted to the local text. */
  edit?(op: Op, from: ActorId, records: Records | undefined, moves: Move[]): void;
  records?(records: Records, all: boolean): void;
};

export type Transport = { send(message: Inbound): void; restart(): void };

type Message<Type extends Outbound["type"]> = Extract<Outbound, { type: Type }>;

export const editsOf = (outbox: Pending[]): Op[] => outbox.flatMap((item) => ("op" in item ? [item.op] : []));

export const signalsOf = (outbox: Pending[]): PersonSignal[] =>
  outbox.flatMap((item) => ("signal" in item ? [item.signal] : []));

/** Ghost text signals and questions about code are worth nothing later, so they count as no unsaved work. */
export const isEphemeral = (item: Pending): boolean =>
  "signal" in item && /^(complete|code)\./.test(item.signal.kind);

/** Until a client is given a listener, it may join and nothing more. */
const NOBODY: ClientListener = { changed() {}, abandoned() {}, refused() {} };

export class Client {
  actor: ActorId | null = null;
  /** The join is complete, and the outbox may be sent. */
  joined = false;
  private transport: Transport | null = null;
  private inFlight = false;
  /** Why an edit was refused. The local text is then off the channel's history until the next join. */
  private refusal: Refusal | null = null;

  constructor(
    readonly work: Work,
    public listener: ClientListener = NOBODY,
  ) {}

  get unsaved(): boolean {
    return !this.work.outbox.every(isEphemeral);
  }

  get awaitsAnswer(): boolean {
    return this.inFlight || !this.joined;
  }

  connect(transport: Transport, token: string): void {
    this.transport = transport;
    transport.send({
      type: "join",
      token,
      client: this.work.client,
      ...(this.refusal ? {} : this.work.base),
    });
  }

  disconnect(): void {
    this.transport = null;
    this.joined = false;
    this.inFlight = false;
    this.work.outbox = this.work.outbox.filter((item) => !isEphemeral(item));
    this.listener.changed();
  }

  /** One that `standsApart` is not merged into the edit before it. */
  edit(op: Op, standsApart = false): void {
    if (standsApart) this.work.outbox.push({ op });
    else this.queue(op);
    this.advance();
  }

  /** Positions refer to the local text. */
  signal(signal: PersonSignal): void {
    this.work.outbox.push({ signal });
    this.advance();
  }

  /** From the channel's text at the current revision to the local text. */
  toLocal(): RangeMap {
    return rangeMap(editsOf(this.work.outbox));
  }

  receive(message: Outbound): void {
    switch (message.type) {
      case "welcome":
        this.welcome(message);
        break;
      case "op":
        this.remoteEdit(message);
        break;
      case "ack":
        this.acknowledge(message);
        break;
      case "error":
        this.refuse(message);
        break;
      case "records":
        this.listener.records?.(message.records, message.all);
        this.joined ||= message.all;
        break;
      default:
        return;
    }
    this.advance();
  }

  private queue(op: Op): void {
    const last = this.work.outbox.at(-1);
    if (last && "op" in last && last.seq === undefined) last.op = compose(last.op, op);
    else this.work.outbox.push({ op });
  }

  private advance(): void {
    const { outbox, base } = this.work;
    const head = outbox[0];
    if (!head || !base || !this.joined || this.inFlight) {
      this.listener.changed();
      return;
    }
    head.seq ??= ++this.work.seq;
    this.inFlight = true;
    this.listener.changed();
    const sent = { seq: head.seq, revision: base.revision };
    this.transport?.send(
      "op" in head ? { type: "op", ...sent, op: head.op } : { type: "signal", ...sent, ...head.signal },
    );
  }

  private welcome({ actor, revision, stamp, resumed, content, last_seq }: Message<"welcome">): void {
    const { work, refusal } = this;
    this.actor = actor;
    // The channel has seen more than we sent only if this work was stored before its page's last steps.
    if (resumed && last_seq <= work.seq) return;
    let seq = work.seq;
    const lost = work.outbox.filter((item, index) =>
      refusal && index === 0 ? true : (item.seq ?? ++seq) > last_seq,
    );
    const rewound = work.base !== null && !refusal && revision <= work.base.revision;
    Object.assign(work, { outbox: [], base: { revision, stamp }, seq: Math.max(work.seq, last_seq) });
    this.refusal = null;
    if (lost.length > 0) this.listener.abandoned(lost, refusal);
    if (content !== undefined) this.listener.reset?.(content, rewound);
  }

  /** Moves on one revision. After a gap it rejoins instead, and is sent what it missed. */
  private step(revision: Revision, stamp: Stamp): boolean {
    const follows = this.work.base?.revision === revision - 1;
    if (follows) this.work.base = { revision, stamp };
    else this.transport?.restart();
    return follows;
  }

  private remoteEdit({ revision, stamp, from, op, moves = [], records }: Message<"op">): void {
    if (!this.step(revision, stamp)) return;
    const mine = moves.length > 0 ? editsOf(this.work.outbox) : [];
    let theirs = op;
    for (const item of this.work.outbox) {
      if ("op" in item) {
        [item.op, theirs] = transform(item.op, theirs);
      } else if ("range" in item.signal.payload && item.signal.payload.range) {
        item.signal.payload.range = rangeMap([theirs])(item.signal.payload.range, "closed");
      } else if (item.signal.kind === "complete.request") {
        item.signal.payload.position = mapPosition(rangeMap([theirs]), item.signal.payload.position);
      } else if (item.signal.kind === "plan.approved" && from !== this.actor) {
        // The approver has not seen this edit, so the channel must find the approval stale.
        item.signal.payload.revision ??= revision - 1;
      }
    }
    if (mine.length === 0) {
      this.listener.edit?.(theirs, from, records, moves);
      return;
    }
    // The channel transforms our edits as we just did, which leaves them where the moved text was.
    const followed = followMoves(mine, op, moves);
    if (splices(followed.followUp).length > 0) this.queue(followed.followUp);
    this.listener.edit?.(compose(theirs, followed.followUp), from, records, followed.moves);
  }

  private acknowledge({ seq, revision, stamp }: Message<"ack">): void {
    const head = this.work.outbox[0];
    if (head?.seq !== seq) return;
    if ("op" in head && !this.step(revision, stamp ?? 0)) return;
    this.work.outbox.shift();
    this.inFlight = false;
  }

  private refuse(error: Message<"error">): void {
    const head = this.work.outbox[0];
    // The channel cannot name the `seq` of a frame that it could not read.
    const unread = error.seq === undefined && (error.code === "BAD_OP" || error.code === "TOO_LARGE");
    if (error.code === "STORE_FAILED") {
      this.transport?.restart();
    } else if (head && this.inFlight && (unread || error.seq === head.seq)) {
      if ("op" in head) {
        this.refusal = error;
        this.transport?.restart();
        return;
      }
      this.work.outbox.shift();
      this.inFlight = false;
      this.listener.refused(head.signal, error);
    }
  }
}
