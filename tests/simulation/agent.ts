/** An agent at a real seat. Several of its verbs may be under way at once. */

import type { Label, Range } from "../../page/src/wire";
import type { Socket } from "./network";
import type { Setting } from "./setting";
import type { Result } from "./stage";

// biome-ignore lint/suspicious/noExplicitAny: each call has a result of its own shape.
type Outcome = Result<any, { code: string }>;
type Replica = { text: string; revision: number; suggestions: [string, Range][] };
type News = { frames: unknown[]; answers: [number, Outcome][]; broke: unknown; replica: Replica | null };

const WORDS = ["queue", "two words", "line\n\n## Next", "- item\n", "`code`", "中文"];

export class Agent {
  actor = "";
  replica: Replica | null = null;
  /** Its last look for a signal found none. */
  idle = false;
  private client = "";
  private socket: Socket | null = null;
  private seated = false;
  /** The requests that were printed for it, and that it has yet to answer. */
  private held: Label[] = [];
  private readonly waiting = new Map<number, (outcome: Outcome) => unknown>();
  private calls = 0;

  constructor(
    private readonly setting: Setting,
    private readonly name: string,
  ) {}

  get owesAnswer(): boolean {
    return this.held.length > 0;
  }

  /** Also stands for `kill -9` on the seat before: what was under way has an unknown outcome. */
  async startSeat(): Promise<void> {
    this.client = this.setting.name("seat");
    this.waiting.clear();
    this.held = [];
    this.seated = false;
    this.actor = await this.setting.cue({ start_seat: { agent: this.name, client: this.client } });
    await this.reconnect();
    await this.sit();
  }

  async reconnect(): Promise<void> {
    this.socket?.leave(this.setting.share(this.socket.up.length));
    this.socket = this.setting.network.open();
    await this.turn("join");
  }

  async hear(share: (waiting: number) => number): Promise<void> {
    const { socket } = this;
    const messages = socket?.down.splice(0, share(socket.down.length)) ?? [];
    const end = messages.indexOf(null);
    const hear = end < 0 ? messages : messages.slice(0, end);
    if (hear.length > 0) await this.turn({ hear });
    if (end >= 0 && !socket?.left) await this.reconnect();
  }

  async act(): Promise<void> {
    const { setting, replica } = this;
    if (!this.seated || !replica) return;
    const { revision, text } = replica;
    const word = setting.any([...text.matchAll(/[a-z]+/gi)]);
    if (!word) return;
    const [before, after] = [text.slice(0, word.index), text.slice(word.index + word[0].length)];
    const from = [...before].length;
    const marker = setting.witness.marker();
    const fresh = marker + setting.any(WORDS);
    const edits = [{ quote: word[0], text: fresh, occurrence: 1 }];
    const [document, rebase] = [before + fresh + after, true];
    const [either, suggestion] = [
      setting.below(2) === 0,
      setting.any(replica.suggestions.map(([, at]) => at)),
    ];
    const mode = either ? "apply" : "suggest";
    const run = { run: "r", state: either ? "working" : "done" };
    const range = [from, from + word[0].length];
    await setting.oneOf([
      [5, () => this.look()],
      [this.held.length * 8, () => this.respond(setting.below(3) === 0 ? null : marker, { edits, mode })],
      [4, () => this.write(marker, { [mode]: { edits } })],
      [2, () => this.write(marker, { suggest: { revision, rebase, range, text: fresh } })],
      [1, () => this.write(marker, { suggest: { revision, rebase, document } })],
      [2, () => this.write(marker, { apply: { revision, rebase, text: document } })],
      [suggestion ? 1 : 0, () => this.call({ suggest: { withdraw: this.suggestionAt(suggestion) } })],
      [1, () => this.call({ signal: { kind: "run.status", payload: run } })],
    ]);
  }

  /** Answers what it holds, or looks for more. */
  async work(): Promise<void> {
    this.idle = false;
    await (this.held.length > 0 ? this.respond(null) : this.look());
  }

  /** Ids come from the clock, so they must not decide a choice. */
  private suggestionAt(range: Range | undefined): string | undefined {
    return this.replica?.suggestions.find(([, at]) => at === range)?.[0];
  }

  private sit(): Promise<void> {
    return this.call({ sit: { command: "", declared: {} } }, (outcome) => {
      this.seated = "Ok" in outcome;
      return this.seated || this.sit();
    });
  }

  private look(): Promise<void> {
    return this.call("next", (outcome) => {
      if ("Err" in outcome) return;
      this.idle = "nothing" in outcome.Ok;
      if (this.idle) return;
      const [signal, printed] = outcome.Ok.signal ?? outcome.Ok.role;
      // Only a request comes with its context.
      if (signal.context) {
        this.held.push(signal.payload.id);
        for (const { id } of [signal.payload, ...(signal.payload.comments ?? [])])
          this.setting.witness.shown.add(id);
      }
      if (signal.redelivered) this.setting.witness.note("redelivery");
      return this.call({ printed });
    });
  }

  private respond(marker: string | null, change?: object): Promise<void> {
    const [request = "", text] = [this.held.shift(), this.setting.name("Answer ")];
    return this.write(marker, { respond: [{ request, text, ...(marker && change) }, null] }, (outcome) => {
      if ("Ok" in outcome) this.setting.witness.answers.push([request, text]);
      // A helper that may not apply still owes an answer.
      else if (marker || !["REQUEST_GONE", "NOT_PRIMARY"].includes(outcome.Err.code)) this.held.push(request);
    });
  }

  private write(marker: string | null, call: object, then?: (outcome: Outcome) => void): Promise<void> {
    const { written } = this.setting.witness;
    if (marker) written.set(marker, "unknown");
    return this.call(call, (outcome) => {
      if (marker)
        written.set(marker, "Ok" in outcome && !outcome.Ok.already_undone ? "acknowledged" : "refused");
      then?.(outcome);
    });
  }

  private call(call: unknown, then: (outcome: Outcome) => unknown = () => {}): Promise<void> {
    this.waiting.set(++this.calls, then);
    return this.turn({ call: [this.calls, call] });
  }

  private async turn(turn: unknown): Promise<void> {
    const { frames, answers, broke, replica } = await this.setting.cue<News>({
      seat: { client: this.client, turn },
    });
    this.socket?.up.push(...frames);
    replica?.suggestions.sort(([, [first]], [, [second]]) => first - second);
    this.replica = replica;
    if (replica) this.setting.witness.saw(replica.revision, replica.text);
    if (broke) await this.reconnect();
    for (const [number, outcome] of answers) await this.waiting.get(number)?.(outcome);
  }
}
