/** An agent with no seat, which runs `revise`, `respond` and `capture`. */

import type { Label } from "../../page/src/wire";
import type { Setting } from "./setting";
import type { Result } from "./stage";

type Feedback = {
  revision: number;
  comments: { id: Label }[];
  requests: { id: Label }[];
  printed: Printed[];
};
type Printed = { message: number };

const NAME = "Seatless";

export class SeatlessAgent {
  /** What `revise` has printed, and has yet to confirm. */
  private unconfirmed: Printed[] | null = null;
  private unanswered: Label[] = [];
  /** What it wrote last, or with a `parent`, what `show` gave it. */
  private base: { text: string; parent?: string };

  constructor(
    private readonly setting: Setting,
    private sent: string,
  ) {
    this.base = { text: sent };
  }

  async act(): Promise<void> {
    await this.setting.oneOf([
      [4, () => this.revise()],
      [this.unconfirmed ? 8 : 0, () => this.confirm()],
      [this.unanswered.length > 0 ? 5 : 0, () => this.respond()],
      [3, () => this.capture()],
    ]);
  }

  private async revise(): Promise<void> {
    const { setting } = this;
    const feedback = await this.call<Feedback>(null, "feedback");
    if ("Err" in feedback) return;
    if (setting.below(5) === 0) return setting.witness.note("revise died before printing");
    const { revision, comments, requests, printed } = feedback.Ok;
    for (const { id } of [...comments, ...requests]) setting.witness.shown.add(id);
    for (const { message } of printed) setting.witness.shownReviews.add(message);
    this.unanswered = requests.map(({ id }) => id);
    if (setting.below(5) === 0) return setting.witness.note("revise died before confirming");
    this.unconfirmed = printed;
    const parent = `r${revision}`;
    const shown = await this.call<{ content: string }>(null, { show: parent });
    if ("Ok" in shown && setting.below(3) > 0) this.base = { text: shown.Ok.content, parent };
  }

  private async confirm(): Promise<void> {
    await this.call(null, { printed: { feedback: this.unconfirmed } });
    this.unconfirmed = null;
  }

  private async respond(): Promise<void> {
    const { witness } = this.setting;
    const [request = "", text] = [this.unanswered.shift(), this.setting.name("Answer ")];
    if ("Err" in (await this.call(NAME, { respond: [{ request, text }, null] }))) return;
    witness.answers.push([request, text]);
    witness.note("answer with no seat");
  }

  private async capture(): Promise<void> {
    const { setting, base } = this;
    const word = setting.any([...base.text.matchAll(/[a-z]+/gi)]);
    if (!word) return;
    const marker = setting.witness.marker();
    const text = base.text.slice(0, word.index) + marker + base.text.slice(word.index);
    const outcome = await this.call(NAME, { capture: { text, parent: base.parent, splice: false } });
    setting.witness.written.set(marker, "Ok" in outcome ? "acknowledged" : "refused");
    if ("Ok" in outcome) {
      this.sent = text;
      setting.witness.note("capture");
    }
    this.base = { text: this.sent };
  }

  /** With no `agent`, the call is its user's. */
  private async call<Value>(agent: string | null, call: unknown): Promise<Result<Value, unknown>> {
    const outcome = await this.setting.cue<Result<Value, unknown>>({ call: { agent, call } });
    await this.setting.network.exchange([]);
    return outcome;
  }
}
