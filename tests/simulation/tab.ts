/** A person at the page's real client. */

import {
  Client,
  editsOf,
  type Pending,
  type Refusal,
  signalsOf,
  type Work,
} from "../../page/src/sync/client";
import { append } from "../../page/src/text/op";
import type { Blocker, Op, Outbound, PersonSignal, Range, Records } from "../../page/src/wire";
import { apply } from "../../page/testing/random";
import type { Socket } from "./network";
import { HeldRecords } from "./records";
import type { Setting } from "./setting";
import { markersIn } from "./witness";

const CREATING = ["ask.request", "agent.request", "order.send", "comment.add"];

export class Tab {
  text = "";
  /** Why its latest refused signal was. */
  refusal: Refusal | null = null;
  readonly client: Client;
  private readonly held = new HeldRecords();
  private socket: Socket | null = null;
  private stored = "";

  /** With the `recovered` work of a page that died, it only delivers that, and has no text. */
  constructor(
    private readonly setting: Setting,
    private readonly token: string,
    readonly name: string,
    readonly recovered?: Work,
  ) {
    const work = recovered ?? { client: setting.name("tab"), seq: 0, base: null, outbox: [] };
    this.client = new Client(work, {
      changed: () => {
        this.stored = JSON.stringify(work);
      },
      abandoned: (outbox) => this.handBack(outbox),
      refused: (signal, refusal) => {
        this.refusal = refusal;
        this.handBack([{ signal }]);
      },
      reset: (text) => {
        this.text = text;
      },
      edit: (op, _from, records) => {
        if (!recovered) this.text = apply(this.text, op);
        if (records) this.held.merge(records, false);
      },
      records: (records, all) => this.held.merge(records, all),
    });
    this.reconnect();
  }

  get records(): Records {
    return this.held.list();
  }

  reconnect(): void {
    this.hangUp();
    const socket = this.setting.network.open();
    this.socket = socket;
    this.client.connect(
      {
        send: (message) => {
          if (message.type === "signal" && message.kind === "version.restore") {
            this.setting.witness.restores.add(`${this.client.work.client} ${message.seq}`);
          }
          socket.up.push({ ...structuredClone(message), name: this.name });
        },
        restart: () => this.reconnect(),
      },
      this.token,
    );
  }

  /** The page dies. Gives the client that finishes its stored work. */
  crash(): Tab {
    const work = JSON.parse(this.stored);
    this.hangUp();
    return new Tab(this.setting, this.token, this.name, work);
  }

  hear(share: (waiting: number) => number): void {
    const { socket, client } = this;
    for (const message of socket?.down.splice(0, share(socket.down.length)) ?? []) {
      if (socket?.left) break;
      if (message) this.receive(message);
      else this.reconnect();
      const { base, outbox } = client.work;
      if (base && !this.recovered && editsOf(outbox).length === 0) {
        this.setting.witness.saw(base.revision, this.text);
      }
    }
  }

  private receive(message: Outbound): void {
    const [sent] = this.client.work.outbox;
    if (message.type === "op") this.held.follow(message.op);
    if (message.type === "ack" && sent?.seq === message.seq && "op" in sent) this.held.follow(sent.op);
    this.client.receive(message);
  }

  act(agents: string[]): void {
    const { setting, records } = this;
    if (!this.client.work.base) return;
    const [id, range, text] = [setting.name("q"), this.range(12), "Why?"];
    const on = <Item>(items: Item[] | undefined, signal: (item: Item) => PersonSignal) => {
      const item = setting.any(items ?? []);
      if (item) this.signal(signal(item));
    };
    const verdict = setting.below(3) === 0 ? "suggestion.reject" : "suggestion.accept";
    const role = setting.below(3) === 0 ? "primary" : "helper";
    const undo = { with_later: setting.below(2) === 0 };
    setting.oneOf([
      [
        records.plan?.state === "approved" ? 30 : 0,
        () => this.signal({ kind: "plan.reopened", payload: {} }),
      ],
      [24, () => this.type()],
      [6, () => this.erase()],
      [7, () => on(records.suggestions, ({ id }) => ({ kind: verdict, payload: { id } }))],
      [3, () => this.signal({ kind: "ask.request", payload: { id, intent: "edit", range, text } })],
      [2, () => this.signal({ kind: "agent.request", payload: { id, text } })],
      [1, () => this.signal({ kind: "order.send", payload: { id, text: "@all say why" } })],
      [1, () => this.signal({ kind: "comment.add", payload: { id, range, text } })],
      [1, () => on(records.comments, ({ id }) => ({ kind: "comment.reply", payload: { id, text } }))],
      [1, () => on(records.comments, ({ id }) => ({ kind: "comment.delete", payload: { id } }))],
      [
        3,
        () => this.signal({ kind: "review.submit", payload: setting.below(2) === 0 ? { note: text } : {} }),
      ],
      [
        1,
        () =>
          on(records.versions, ({ number }) => ({
            kind: "version.restore",
            payload: { version: `v${number}` },
          })),
      ],
      [2, () => on(records.requests, ({ id }) => ({ kind: "request.cancel", payload: { id } }))],
      [
        4,
        () =>
          on(records.runs, ({ run, number }) => ({ kind: "run.undo", payload: { run, number, ...undo } })),
      ],
      [1, () => on(records.runs, ({ run }) => ({ kind: "run.stop", payload: { run } }))],
      [1, () => this.signal({ kind: "lock.add", payload: { id, range } })],
      [1, () => on(records.locks, ({ id }) => ({ kind: "lock.remove", payload: { id } }))],
      [1, () => on(agents, (actor) => ({ kind: "roster.set", payload: { actor, role } }))],
      [2, () => this.approve()],
    ]);
  }

  signal(signal: PersonSignal): void {
    const { witness } = this.setting;
    const id = "id" in signal.payload ? signal.payload.id : undefined;
    // Unless it is handed back, it has been acknowledged by the time that the outbox is empty.
    if (id && CREATING.includes(signal.kind)) witness.sent.set(id, "acknowledged");
    if (id && signal.kind === "comment.delete") witness.deleted.add(id);
    if (id && signal.kind === "request.cancel") witness.cancelled.add(id);
    this.client.signal(signal);
  }

  /** Clears all that it knows to stand in the way, and approves. */
  approve(): void {
    for (const signal of (this.records.blockers ?? []).flatMap((blocker) => this.clearing(blocker))) {
      this.signal(signal);
    }
    this.signal({ kind: "plan.approved", payload: {} });
  }

  private clearing(blocker: Blocker): PersonSignal[] {
    const { id } = blocker;
    switch (blocker.kind) {
      case "suggestion": {
        const accept = !blocker.damaged && this.setting.below(2) === 0;
        return [{ kind: accept ? "suggestion.accept" : "suggestion.reject", payload: { id } }];
      }
      case "request":
        return [{ kind: "request.cancel", payload: { id } }];
      case "comment":
        return [{ kind: "comment.resolve", payload: { id } }];
      case "run": {
        const payload = { run: id, number: blocker.number };
        const stop: PersonSignal[] = blocker.working ? [{ kind: "run.stop", payload }] : [];
        return [...stop, { kind: "run.reviewed", payload }];
      }
    }
  }

  private range(longest: number): Range {
    const { length } = [...this.text];
    const from = this.setting.below(length + 1);
    return [from, Math.min(length, from + this.setting.below(longest + 1))];
  }

  type(): void {
    const { witness } = this.setting;
    const [range, marker] = [this.range(0), witness.marker()];
    witness.typed.set(marker, "acknowledged");
    // What is typed into a suggestion's new half goes when that is rejected. Either end may be erased.
    const [before, after] = [[...this.text].slice(0, range[0]), [...this.text].slice(range[0])];
    if (/[{+~>][^}]*$/.test(before.join("")) || /^([^{]*[+~}]|{>)/.test(after.join("")))
      witness.endanger(marker);
    this.edit(range, marker + (this.setting.any(["", "", " ", "\n", " 😎"]) ?? ""));
  }

  /** Unlike the editor, this also cuts into suggestions' markup. */
  private erase(): void {
    const range = this.range(4);
    this.setting.witness.endanger([...this.text].slice(...range).join(""));
    if (range[0] < range[1]) this.edit(range, "");
  }

  private edit([from, to]: Range, text: string): void {
    const op: Op = [];
    for (const component of [from, text, from - to, [...this.text].length - to]) append(op, component);
    this.text = apply(this.text, op);
    this.client.edit(op);
  }

  private handBack(outbox: Pending[]): void {
    const { witness } = this.setting;
    for (const marker of markersIn(editsOf(outbox).flat().join())) witness.typed.set(marker, "refused");
    for (const { kind, payload } of signalsOf(outbox)) {
      if ("id" in payload && payload.id && CREATING.includes(kind)) witness.sent.set(payload.id, "refused");
    }
  }

  private hangUp(): void {
    this.socket?.leave(this.setting.share(this.socket.up.length));
    this.client.disconnect();
  }
}
