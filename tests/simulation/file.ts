/** The plan's file, an editor that saves it, and the seat that syncs it. */

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import type { Setting } from "./setting";
import type { Result } from "./stage";
import { markersIn } from "./witness";

type ToWrite = { op: (number | string)[] | null; is_amended: boolean };

const digest = (text: string): string => createHash("sha256").update(text).digest("hex");

function applied(op: (number | string)[], text: string): string {
  const rest = [...text];
  const kept = op.map((part) => {
    if (typeof part === "string") return part;
    const passed = rest.splice(0, Math.abs(part)).join("");
    return part > 0 ? passed : "";
  });
  return kept.join("");
}

export class SyncedFile {
  /** What the editor loaded or saved last. */
  private buffer: string;
  /** The markers that are in the file, and that the plan has yet to take in. */
  private unsynced: string[] = [];
  private isAmended = false;

  constructor(
    private readonly setting: Setting,
    private disk: string,
  ) {
    this.buffer = disk;
  }

  async act(): Promise<void> {
    await this.setting.oneOf<unknown>([
      // With most of its few words changed at once, the file would hold another plan.
      [this.unsynced.length < 2 ? 2 : 0, () => this.save()],
      [3, () => this.sync(this.setting.below(5) === 0)],
    ]);
  }

  /** Once nothing else changes, the file holds the plan's clean text. */
  async check(): Promise<void> {
    await this.sync(false);
    if (!this.isAmended) assert.equal(await this.cleanText(), this.disk, "the file differs from the plan");
    assert.deepEqual(this.unsynced, [], "a save was never taken in");
  }

  private save(): void {
    const { setting } = this;
    if (this.unsynced.length === 0 && setting.below(4) > 0) this.buffer = this.disk;
    // In the very place that was typed in, an old buffer's word cannot be told from a correction.
    const isUntouched = ({ index }: RegExpExecArray): boolean =>
      this.disk.includes(this.buffer.slice(Math.max(0, index - 8), index + 8));
    const at = setting.any([...this.buffer.matchAll(/[a-z]+/gi)].filter(isUntouched))?.index;
    if (at === undefined) return;
    if (this.buffer !== this.disk) setting.witness.note("save from an old buffer");
    const marker = setting.witness.marker();
    this.buffer = this.buffer.slice(0, at) + marker + this.buffer.slice(at);
    this.disk = this.buffer;
    this.unsynced.push(marker);
  }

  private async sync(dies: boolean): Promise<void> {
    const { witness } = this.setting;
    const before = await this.cleanText();
    const taken = await this.call<string>({ file: { save: { text: this.disk } } });
    if ("Err" in taken) return;
    assert.notEqual(taken.Ok, "unrelated");
    const after = await this.cleanText();
    const lost = markersIn(before ?? "").filter((marker) => after?.includes(marker) === false);
    assert.deepEqual(
      lost,
      [],
      `the save ${JSON.stringify(this.disk)} took text from ${JSON.stringify(before)}`,
    );
    // A person may accept what it contests or takes back.
    const read = await this.call<{ suggestions: { old: string }[] }>({ read: {} });
    if (this.unsynced.length > 0 && "Ok" in read) {
      for (const { old } of read.Ok.suggestions) witness.endanger(old);
    }
    for (const marker of this.unsynced.splice(0)) {
      witness.written.set(marker, "acknowledged");
      witness.note("save");
    }
    const asked = await this.call<ToWrite>({ file: { write: { over: digest(this.disk) } } });
    this.isAmended = "Ok" in asked && asked.Ok.is_amended;
    if ("Err" in asked || !asked.Ok.op) return;
    if (!dies || this.setting.below(2) === 0) this.disk = applied(asked.Ok.op, this.disk);
    if (dies) return witness.note("seat died in a write");
    await this.call({ file: { wrote: { digest: digest(this.disk), done: true } } });
  }

  private async cleanText(): Promise<string | undefined> {
    const shown = await this.call<{ content: string }>({ show: null });
    return "Ok" in shown ? shown.Ok.content : undefined;
  }

  private async call<Value>(call: unknown): Promise<Result<Value, unknown>> {
    const outcome = await this.setting.cue<Result<Value, unknown>>({ call: { agent: null, call } });
    await this.setting.network.exchange([]);
    return outcome;
  }
}
