/** Who has a plan, as the server last said. */

import { signal } from "@preact/signals";
import { request } from "../../store/account";
import type { Share, Sharing } from "../../wire";

/** People come by the link, and the owner may share from a terminal. */
const POLL_INTERVAL_MS = 3_000;

export class SharingStore {
  /** Null while it is not known. */
  readonly known = signal<Sharing | null>(null);
  /** Why the last change failed. */
  readonly refusal = signal("");
  /** Why `known` is null. */
  readonly outage = signal("");
  /** The server tells a link only once, so it is kept until the link is turned off. */
  private linkPath: string | null = null;
  /** One request at a time, so that no answer overtakes a later one. */
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly artifact: string) {}

  /** Keeps it current until the returned function is called. */
  follow(): () => void {
    let following = true;
    const poll = async (): Promise<void> => {
      if (!following) return;
      await this.refresh();
      setTimeout(poll, POLL_INTERVAL_MS);
    };
    void poll();
    return () => {
      following = false;
    };
  }

  /** False if it failed. */
  async change(share: Share): Promise<boolean> {
    const problem = await this.send("POST", share);
    this.refusal.value = problem ?? "";
    // Only the answer may have been lost.
    if (problem) await this.refresh();
    return !problem;
  }

  private async refresh(): Promise<void> {
    const problem = await this.send("GET");
    if (!problem) return;
    this.known.value = null;
    this.outage.value = problem;
  }

  private send(method: string, share?: Share): Promise<string | null> {
    const sent = this.queue.then(async () => {
      const answer = await request<Sharing>(method, `plans/${this.artifact}/sharing`, share);
      if (!("value" in answer)) return answer.message;
      this.linkPath = answer.value.link && (answer.value.new_link ?? this.linkPath);
      this.known.value = { ...answer.value, new_link: this.linkPath };
      this.outage.value = "";
      return null;
    });
    this.queue = sent;
    return sent;
  }
}
