/** The revision up to which the person has seen the plan, remembered in this browser. */

import { computed, type Signal, signal } from "@preact/signals";
import type { PlanAddress } from "../address";
import { storedSignal } from "../storage";
import type { ActorId, Changes, Outbound, Revision } from "../wire";

type PlanSource = { address: PlanAddress; me: ActorId | null; fetch(route: string): Promise<Blob | null> };

/** Null if the channel cannot be reached, or knows no such version. */
export async function fetchChanges(plan: PlanSource, from: string, to: string): Promise<Changes | null> {
  const answer = await plan.fetch(`changes?${new URLSearchParams({ from, to })}`).catch(() => null);
  return answer && JSON.parse(await answer.text());
}

/** The mark is stored this long after it moves, and not with every key. */
const FOLLOW_MS = 1_000;

export class LastLook {
  /** The latest revision that the channel has told of. */
  head: Revision = 0;
  private readonly seen: Signal<Revision | null>;
  /** The latest revision at which someone else changed the wording. */
  private readonly news = signal<Revision>(0);
  private checking = false;
  private following: number | undefined;
  readonly behind = computed(() => this.news.value > (this.seen.value ?? 0));

  constructor(private readonly plan: PlanSource) {
    this.seen = storedSignal<Revision | null>(`looked:${plan.address.artifact}`, null);
    addEventListener("pagehide", () => this.follow());
  }

  get revision(): Revision {
    const seen = this.seen.peek() ?? this.head;
    // Another tab may be further on than this one, which is catching up after a break.
    return this.following === undefined ? seen : Math.max(seen, this.head);
  }

  /** The person's own edits are seen as they are made, so the mark follows them unless it is held back. */
  observe(message: Outbound): void {
    if (message.type === "welcome" && !message.resumed) {
      this.follow();
      this.head = message.revision;
      void this.arrive();
    } else if (message.type === "op" || message.type === "ack") {
      // A save of the file is in the person's name, whoever made it.
      const saved =
        message.type === "op" && message.records?.runs?.some((run) => run.in_file && !run.reverted);
      if (message.type === "op" && (saved || message.from !== this.plan.me)) {
        this.follow();
        // A new suggestion leaves the wording as it is.
        const proposes = message.records?.suggestions?.every(({ state }) => state === "pending");
        if (saved || !proposes) this.news.value = message.revision;
      }
      this.head = Math.max(this.head, message.revision);
      if (!this.behind.peek() && !this.checking)
        this.following ??= window.setTimeout(() => this.follow(), FOLLOW_MS);
    }
  }

  private follow(): void {
    if (this.following === undefined) return;
    this.seen.value = this.revision;
    clearTimeout(this.following);
    this.following = undefined;
  }

  sawUpTo(revision: Revision): void {
    this.seen.value = revision >= this.news.peek() ? this.head : Math.max(revision, this.revision);
  }

  catchUp(): void {
    this.sawUpTo(this.head);
  }

  /** Only the channel can tell whether the revisions since the last visit changed any words. */
  private async arrive(): Promise<void> {
    const { head, revision } = this;
    this.news.value = 0;
    if (revision >= head) {
      this.seen.value = head;
      return;
    }
    this.checking = true;
    const missed = await fetchChanges(this.plan, `r${revision}`, `r${head}`);
    this.checking = false;
    if (missed?.changes.length === 0) this.sawUpTo(head);
    else this.news.value = Math.max(head, this.news.peek());
  }
}
