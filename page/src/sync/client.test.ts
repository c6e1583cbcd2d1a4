import { expect, test } from "vitest";
import { apply, docOf, Random, seeds } from "../../testing/random";
import { append, transform } from "../text/op";
import type { Inbound, Op, Outbound, PersonSignal } from "../wire";
import { Client, type Refusal, type Work } from "./client";
import { type Piece, placeIn, unsentPieces } from "./unsent";

/** The channel's side of the protocol, as the contract has it. */
class Channel {
  readonly log: { op: Op; client: string; seq: number }[] = [];
  readonly signals: Extract<Inbound, { type: "signal" }>[] = [];
  readonly tabs = new Set<Tab>();
  refusal: Refusal | null = null;
  private readonly acks = new Map<string, Extract<Outbound, { type: "ack" }>>();

  constructor(public text: string) {}

  receive(tab: Tab, message: Inbound): void {
    const { client } = tab.client.work;
    const last = this.acks.get(client);
    if (message.type === "join") {
      const resumed = message.revision !== undefined && message.revision <= this.log.length;
      const revision = resumed ? (message.revision ?? 0) : this.log.length;
      const content = resumed ? undefined : this.text;
      tab.down.push({
        type: "welcome",
        actor: client,
        revision,
        stamp: 0,
        resumed,
        content,
        last_seq: last?.seq ?? 0,
      });
      for (let next = revision + 1; next <= this.log.length; next++) this.tell(tab, next);
      tab.down.push({ type: "records", revision: this.log.length, all: true, records: {} });
      this.tabs.add(tab);
    } else if (message.type === "op" || message.type === "signal") {
      const { seq } = message;
      if (last?.seq === seq) {
        tab.down.push(last);
      } else if (this.refusal) {
        tab.down.push({ type: "error", seq, ...this.refusal });
      } else {
        if (message.type === "op") this.commit(client, seq, message.op, message.revision);
        else this.signals.push(message);
        const ack = { type: "ack", seq, revision: this.log.length } as const;
        this.acks.set(client, ack);
        if (message.type === "signal") tab.down.push(ack);
      }
    }
  }

  commit(client: string, seq: number, sent: Op, revision = this.log.length): void {
    const op = this.log.slice(revision).reduce((mine, stored) => transform(mine, stored.op)[0], sent);
    this.text = apply(this.text, op);
    this.log.push({ op, client, seq });
    for (const tab of this.tabs) this.tell(tab, this.log.length);
  }

  private tell(tab: Tab, revision: number): void {
    const { op, client, seq } = this.log[revision - 1] as (typeof this.log)[number];
    const own = client === tab.client.work.client;
    tab.down.push(
      own ? { type: "ack", seq, revision, stamp: 0 } : { type: "op", revision, stamp: 0, from: client, op },
    );
  }
}

/** A page with a socket whose two directions the test moves by hand. */
class Tab {
  text = "";
  stored = "";
  rewound = false;
  up: Inbound[] = [];
  down: Outbound[] = [];
  readonly unsent: Piece[] = [];
  readonly refused: PersonSignal[] = [];
  readonly client: Client;

  /** With stored `work` it only delivers that, and has no text. */
  constructor(
    private readonly channel: Channel,
    work: string | Work,
  ) {
    const fresh = typeof work === "string";
    this.client = new Client(fresh ? { client: work, seq: 0, base: null, outbox: [] } : work, {
      changed: () => {
        this.stored = JSON.stringify(this.client.work);
      },
      abandoned: (outbox) => this.unsent.push(...unsentPieces(outbox, docOf(this.text))),
      refused: (signal) => this.refused.push(signal),
      reset: (text, rewound) => Object.assign(this, { text, rewound }),
      edit: (op) => {
        if (fresh) this.text = apply(this.text, op);
      },
    });
    this.reconnect();
    if (fresh) this.deliverAll();
  }

  reconnect(): void {
    this.channel.tabs.delete(this);
    [this.up, this.down] = [[], []];
    this.client.disconnect();
    this.client.connect(
      { send: (message) => this.up.push(structuredClone(message)), restart: () => this.reconnect() },
      "",
    );
  }

  type(at: number, text: string, deleting = 0): void {
    const op: Op = [];
    for (const component of [at, text, -deleting, [...this.text].length - at - deleting])
      append(op, component);
    this.text = apply(this.text, op);
    this.client.edit(op);
  }

  send(): void {
    const message = this.up.shift();
    if (message) this.channel.receive(this, message);
  }

  hear(): void {
    const message = this.down.shift();
    if (message) this.client.receive(message);
  }

  deliverAll(): void {
    while (this.up.length + this.down.length > 0) {
      this.send();
      this.hear();
    }
  }
}

function start(text: string): [Channel, Tab] {
  const channel = new Channel(text);
  return [channel, new Tab(channel, "me")];
}

test("through delays, dropped sockets and crashes, every edit and signal lands exactly once", () => {
  for (const seed of seeds(300)) {
    const random = new Random(seed);
    const channel = new Channel("");
    const tabs = ["a", "b", "c"].map((name) => new Tab(channel, name));
    const orphans: Tab[] = [];
    const surviving = new Set<string>();
    let asked = 0;
    for (let step = 0; step < 300; step++) {
      const index = random.below(tabs.length);
      const tab = tabs[index] as Tab;
      const anyone = [...tabs, ...orphans][random.below(tabs.length + orphans.length)] as Tab;
      const points = [...tab.text];
      const roll = random.below(100);
      if (roll < 25) {
        // No two typed characters are alike, so the final text shows a loss or a repeat.
        const unique = String.fromCodePoint((step % 2 ? 0x1f400 : 0x4e00) + step);
        surviving.add(unique);
        tab.type(random.below(points.length + 1), unique);
      } else if (roll < 32 && points.length > 0) {
        const at = random.below(points.length);
        surviving.delete(points[at] as string);
        tab.type(at, "", 1);
      } else if (roll < 36) {
        tab.client.signal({ kind: "agent.request", payload: { id: asked++, text: "do" } });
      } else if (roll < 39) {
        anyone.reconnect();
      } else if (roll < 41) {
        channel.tabs.delete(tab);
        orphans.push(new Tab(channel, JSON.parse(tab.stored)));
        tabs[index] = new Tab(channel, `page-${step}`);
      } else if (roll < 65) {
        anyone.send();
      } else {
        anyone.hear();
      }
    }
    for (const tab of [...orphans, ...tabs, ...tabs]) tab.deliverAll();
    expect([...channel.text].sort(), `seed ${seed}`).toEqual([...surviving].sort());
    expect(channel.signals, `seed ${seed}`).toHaveLength(asked);
    for (const tab of tabs)
      expect([tab.text, tab.client.unsaved], `seed ${seed}`).toEqual([channel.text, false]);
  }
});

test("an ask waits for the edits before it, and its range follows others' edits meanwhile", () => {
  const [channel, tab] = start("use Redis");
  tab.type(0, "😎 ");
  tab.client.signal({ kind: "ask.request", payload: { id: 1, intent: "edit", range: [6, 11], text: "why" } });
  tab.type(0, "later ");
  expect(tab.up.map(({ type }) => type)).toEqual(["op"]);
  channel.commit("agent", 1, [3, " plain", 6]);
  tab.deliverAll();
  expect(channel.signals).toMatchObject([{ revision: 2, payload: { range: [12, 17] } }]);
  expect(channel.text).toBe("later 😎 use plain Redis");
});

test("a held approval is for the text that the approver saw", () => {
  const [channel, tab] = start("plan");
  tab.type(4, "!");
  tab.client.signal({ kind: "plan.approved", payload: {} });
  channel.commit("agent", 1, ["unseen ", 4]);
  tab.deliverAll();
  expect(channel.signals).toMatchObject([{ revision: 2, payload: { revision: 0 } }]);
});

test("a refused edit and those behind it are handed back, and the page returns to the channel's text", () => {
  const [channel, tab] = start("First step. Last step.");
  channel.refusal = { code: "PLAN_APPROVED", message: "", hint: "" };
  tab.type(11, " Middle");
  tab.type(18, " step.");
  tab.deliverAll();
  expect([tab.text, tab.rewound]).toEqual(["First step. Last step.", false]);
  expect(tab.unsent).toEqual([{ text: " Middle step.", place: { offset: 11, after: "First step." } }]);
  expect(placeIn(docOf("# Moved\nFirst step. Last step."), { offset: 11, after: "First step." })).toBe(19);
  expect(placeIn(docOf("Nothing alike at all\nhere"), { offset: 11, after: "First step." })).toBe(20);
});

test("a refused signal does not hold up the edits behind it", () => {
  const [channel, tab] = start("");
  channel.refusal = { code: "NOT_FOUND", message: "", hint: "" };
  tab.client.signal({ kind: "request.cancel", payload: { id: 1 } });
  tab.type(0, "x");
  tab.send();
  channel.refusal = null;
  tab.deliverAll();
  expect([tab.refused.length, channel.text]).toEqual([1, "x"]);
});

test("work is kept and sent again after the store failed", () => {
  const [channel, tab] = start("");
  channel.refusal = { code: "STORE_FAILED", message: "", hint: "" };
  tab.type(0, "kept");
  tab.send();
  tab.hear();
  expect([channel.text, tab.client.unsaved]).toEqual(["", true]);
  channel.refusal = null;
  tab.deliverAll();
  expect([channel.text, tab.unsent]).toEqual(["kept", []]);
});

test("unsent text is handed back when the channel has another history", () => {
  const [channel, tab] = start("a");
  channel.commit("agent", 1, [1, "b"]);
  tab.deliverAll();
  tab.type(2, "mine");
  channel.log.length = 0;
  channel.text = "a";
  tab.reconnect();
  tab.deliverAll();
  expect([tab.text, tab.rewound, tab.unsent.map(({ text }) => text)]).toEqual(["a", true, ["mine"]]);
});

test("work that was stored before its page's last steps is not sent twice", () => {
  const [channel, tab] = start("");
  tab.type(0, "a");
  tab.type(1, "b");
  const stale = JSON.parse(tab.stored);
  tab.deliverAll();
  new Tab(channel, stale).deliverAll();
  expect(channel.text).toBe("ab");
});
