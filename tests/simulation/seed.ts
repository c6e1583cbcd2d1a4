/** One seed: people and agents work through every kind of fault, then all goes quiet and is checked. */

import assert from "node:assert/strict";
import { Agent } from "./agent";
import { SyncedFile } from "./file";
import { linesOf } from "./records";
import { SeatlessAgent } from "./seatless";
import type { Setting } from "./setting";
import { Tab } from "./tab";
import type { Audit } from "./witness";

const DRAFT =
  "# Plan 😎\n\nUse Redis and retry\nevery minute.\n\n## Steps\n\n- first\n- 第二\n\n```\ncode\n```\n";
const STEPS = 100;
/** Far more than any seed needs. It only turns a loop into a failure. */
const MOST_ROUNDS = 500;

const all = (waiting: number): number => waiting;

export class Seed {
  private readonly agents: [Agent, Agent];
  private readonly seatless: SeatlessAgent;
  private readonly file: SyncedFile;
  private readonly tabs: Tab[] = [];
  private token = "";
  private diskFull = false;

  constructor(private readonly setting: Setting) {
    this.agents = [new Agent(setting, "Otto"), new Agent(setting, "Ada")];
    this.seatless = new SeatlessAgent(setting, DRAFT);
    this.file = new SyncedFile(setting, DRAFT);
  }

  async run(): Promise<void> {
    const { setting, agents } = this;
    this.token = (await setting.cue<string>({ begin: DRAFT })).split("#token=")[1] ?? "";
    const host = this.open("Kim");
    for (const name of ["Lee", "Lee"]) this.open(name);
    for (const agent of agents) await agent.startSeat();
    await this.quiet();
    host.signal({ kind: "roster.set", payload: { actor: agents[1].actor, role: "helper" } });
    for (let step = 0; step < STEPS; step++) await this.step();
    await this.fillDisk(false);
    await this.quiet();
    await this.check();
  }

  private open(name: string): Tab {
    const tab = new Tab(this.setting, this.token, name);
    this.tabs.push(tab);
    return tab;
  }

  private async step(): Promise<void> {
    const { setting, tabs, agents } = this;
    const { network, share } = setting;
    const [agent, tab] = [setting.any(agents), setting.any(tabs.filter(({ recovered }) => !recovered))];
    assert(agent && tab);
    const fault = (name: string, cause: () => unknown) => () => {
      setting.witness.note(name);
      return cause();
    };
    await setting.oneOf<unknown>([
      [64, () => tab.act(agents.map(({ actor }) => actor))],
      [36, () => agent.act()],
      [24, () => this.seatless.act()],
      [24, () => this.file.act()],
      [40, () => network.deliver(share)],
      [50, () => this.hear(share)],
      [4, fault("tab reconnect", () => setting.any(tabs)?.reconnect())],
      [3, fault("seat reconnect", () => agent.reconnect())],
      [1, fault("page crash", () => this.reload(tab))],
      [agent.owesAnswer ? 20 : 1, fault("seat crash", () => agent.startSeat())],
      [2, fault("channel crash", () => network.killChannel(share))],
      [2, fault("checkpoint", () => setting.cue("checkpoint"))],
      [1, fault("full disk", () => this.fillDisk(true))],
      [this.diskFull ? 30 : 0, () => this.fillDisk(false)],
    ]);
  }

  private reload(tab: Tab): void {
    this.tabs[this.tabs.indexOf(tab)] = tab.crash();
    this.open(tab.name);
  }

  private async fillDisk(full: boolean): Promise<void> {
    if (this.diskFull !== full) await this.setting.cue({ disk_full: full });
    this.diskFull = full;
  }

  private async hear(share: (waiting: number) => number): Promise<void> {
    for (const tab of this.tabs) tab.hear(share);
    for (const agent of this.agents) await agent.hear(share);
  }

  private async until(what: string, done: () => boolean, round: () => Promise<void>): Promise<void> {
    for (let rounds = 0; !done(); rounds++) {
      assert(rounds < MOST_ROUNDS, `${what} never came`);
      await round();
    }
  }

  private quiet(): Promise<void> {
    const { network } = this.setting;
    return this.until(
      "quiet",
      () => !network.busy,
      () => network.deliver(all).then(() => this.hear(all)),
    );
  }

  /** No agent gets a new seat here, since that would bring back a request that had been lost. */
  private async workOff(judge: Tab): Promise<void> {
    const { agents } = this;
    if (!judge.records.agents?.some(({ role }) => role === "primary")) {
      judge.signal({ kind: "roster.set", payload: { actor: agents[0].actor, role: "primary" } });
      await this.quiet();
    }
    for (const agent of agents) agent.idle = false;
    await this.until(
      "the end of the agents' work",
      () => agents.every(({ idle }) => idle),
      async () => {
        for (const agent of agents) await agent.work();
        await this.quiet();
      },
    );
  }

  /** The judge joins afresh. The other pages have folded in the changes since they joined. */
  private async compareRecords(judge: Tab): Promise<void> {
    judge.reconnect();
    await this.quiet();
    for (const { records, recovered } of this.tabs) {
      if (!recovered) assert.deepEqual(linesOf(records), linesOf(judge.records));
    }
  }

  private async check(): Promise<void> {
    const { setting, tabs, agents } = this;
    const judge = this.open("Kim");
    await this.file.check();
    await this.quiet();
    await this.workOff(judge);
    await this.compareRecords(judge);
    const { records } = judge;
    const open = records.suggestions?.map(({ id, range }) => [id, range]);
    for (const { replica } of agents) assert.deepEqual(replica?.suggestions.sort(), open?.sort());
    // Accepting may move an agent's words, which the first approval has then not seen.
    for (let tries = 0; tries < 2 && judge.records.plan?.state !== "approved"; tries++) {
      judge.approve();
      await this.quiet();
    }
    assert.equal(judge.records.plan?.state, "approved", `not approved: ${JSON.stringify(judge.refusal)}`);
    // As a key does that crosses the approval.
    judge.type();
    await this.quiet();
    await this.compareRecords(judge);
    await this.file.check();
    await this.quiet();

    const audit = await setting.cue<Audit>("end");
    for (const tab of tabs) assert(tab.client.joined && !tab.client.unsaved, "a page has unsaved work");
    const texts = [...tabs.filter(({ recovered }) => !recovered), ...agents.map(({ replica }) => replica)];
    for (const replica of texts) assert.equal(replica?.text, audit.text, "a replica differs from the log");
    setting.witness.checkEdits(audit);
    setting.witness.checkRequests(audit, records);
    setting.witness.checkDelivery(records);
  }
}
