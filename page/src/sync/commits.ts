/**
 * Keeps an operation that writes a suggestion's markup back until the records that explain it come.
 * They come with the last operation of a commit, or at the end of a join, and the page would show the
 * markup until then.
 */

import type { Outbound } from "../wire";

const MARKUP = /\{(?:\+\+|--|~~|>>id:)/;
/** No records follow what a person has typed that only looks like markup. */
const LONGEST_WAIT_MS = 1_000;

const hasRecords = (message: Outbound): boolean => "records" in message;

const writesMarkup = (message: Outbound): boolean =>
  message.type === "op" && message.op.some((part) => typeof part === "string" && MARKUP.test(part));

export class CommitBuffer {
  private waiting: Outbound[] = [];
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly deliver: (message: Outbound) => void) {}

  push(message: Outbound): void {
    this.waiting.push(message);
    if (hasRecords(message) || (this.timer === undefined && !writesMarkup(message))) this.flush();
    else this.timer ??= setTimeout(() => this.flush(), LONGEST_WAIT_MS);
  }

  clear(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.waiting = [];
  }

  private flush(): void {
    const { waiting } = this;
    this.clear();
    for (const message of waiting) this.deliver(message);
  }
}
