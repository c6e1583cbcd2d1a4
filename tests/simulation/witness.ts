/** What the people and agents of one seed were told, held against what the log says at the end. */

import assert from "node:assert/strict";
import type { Label, MessageNumber, Records } from "../../page/src/wire";

/** Everything that is typed or written carries one of these, and no two are alike. */
const FIRST_MARKER = 0x20000;
export const markersIn = (text: string): string[] => text.match(/[\u{20000}-\u{2a6df}]/gu) ?? [];

/** How often something may be in the log: once it is acknowledged, once; refused, never. */
export type Fate = "acknowledged" | "refused" | "unknown";
const TIMES: Record<Fate, number[]> = { acknowledged: [1], refused: [0], unknown: [0, 1] };

export type Audit = {
  text: string;
  entries: {
    message: { client: string; seq: number } | null;
    typed: boolean;
    inserted: string;
    removed: string;
    replies: Label[];
    approved: string | null;
  }[];
};

const count = <Item>(items: Item[], wanted: Item): number => items.filter((item) => item === wanted).length;

export class Witness {
  /** By their markers. */
  readonly typed = new Map<string, Fate>();
  readonly written = new Map<string, Fate>();
  /** The typed markers that someone has deleted, or may have. */
  readonly endangered = new Set<string>();
  /** Requests, orders and comments, by their ids. */
  readonly sent = new Map<Label, Fate>();
  /** The text of each request's acknowledged answers. */
  readonly answers: [Label, string][] = [];
  /** The requests that a person has asked to take back. */
  readonly cancelled = new Set<Label>();
  /** The comments that a person has asked to delete. */
  readonly deleted = new Set<Label>();
  /** The requests and comments that were printed for any agent. */
  readonly shown = new Set<Label>();
  /** Feedback gives a review's comments and its number, but not its id. */
  readonly shownReviews = new Set<MessageNumber>();
  /** The messages that asked for a restore, each as its client and `seq`. */
  readonly restores = new Set<string>();
  private readonly texts = new Map<number, string>();
  private markers = 0;

  /** `tally` counts what happened in all seeds, to show that they reach what they are meant to. */
  constructor(private readonly tally: Map<string, number>) {}

  note(happening: string): void {
    this.tally.set(happening, (this.tally.get(happening) ?? 0) + 1);
  }

  marker(): string {
    return String.fromCodePoint(FIRST_MARKER + this.markers++);
  }

  endanger(text: string): void {
    for (const marker of markersIn(text)) this.endangered.add(marker);
  }

  /** A replica with no edits of its own in flight has this text at this revision. */
  saw(revision: number, text: string): void {
    assert.equal(text, this.texts.get(revision) ?? text, `replicas differ at revision ${revision}`);
    this.texts.set(revision, text);
  }

  checkEdits({ text, entries }: Audit): void {
    const messages = entries.flatMap(({ message }) => (message ? [`${message.client} ${message.seq}`] : []));
    assert.equal(new Set(messages).size, messages.length, "a message took effect twice");
    for (const { message, removed } of entries) {
      if (!this.restores.has(`${message?.client} ${message?.seq}`)) continue;
      this.endanger(removed);
      this.note("restore");
    }
    const [typed, standing] = [entries.filter(({ typed }) => typed), markersIn(text)];
    const typedMarkers = typed.flatMap(({ inserted }) => markersIn(inserted));
    for (const [marker, fate] of this.typed) {
      // What is typed and deleted before it is sent never leaves the page.
      const unsent = this.endangered.has(marker) && !typedMarkers.includes(marker);
      assert(unsent || TIMES[fate].includes(count(typedMarkers, marker)), `typed ${marker} was ${fate}`);
      // An agent that rewrites a word writes its own copy of what was typed into it.
      const copied = entries.some(({ typed, inserted }) => !typed && inserted.includes(marker));
      if (copied || this.endangered.has(marker)) continue;
      assert(TIMES[fate].includes(count(standing, marker)), `${fate} ${marker} in ${JSON.stringify(text)}`);
      this.note(`typed and ${fate}`);
    }
    for (const [marker, fate] of this.written) {
      // An undo, a restore or a rewritten line may insert it again later.
      const landed = entries.some(({ inserted }) => inserted.includes(marker));
      assert(TIMES[fate].includes(Number(landed)), `written ${marker} was ${fate}`);
      this.note(`written and ${fate}`);
    }
    for (const { approved } of entries) {
      if (approved === null) continue;
      assert.doesNotMatch(approved, /[{}<>~+]|id:|by:/, "markup was approved");
      this.note("approval");
    }
  }

  /** `records` are those of a moment when every agent had worked until nothing waited for it. */
  checkRequests({ entries }: Audit, { requests = [], orders = [], comments = [] }: Records): void {
    const parts = orders.flatMap(({ parts }) => parts.map(({ state }) => state));
    const ordered = new Set(parts.map((state) => (state.kind === "sent" ? state.request : null)));
    const direct = requests.filter(({ number }) => !ordered.has(number));
    const ids = [...direct, ...orders, ...comments].map(({ id }) => id);
    for (const [id, fate] of this.sent) {
      assert(this.deleted.has(id) || TIMES[fate].includes(count(ids, id)), `${id} was ${fate}`);
    }
    const replies = entries.flatMap(({ replies }) => replies);
    for (const { id, kind, state, reply } of requests) {
      const wanted = state === "stopped" || kind === "review" || this.cancelled.has(id);
      assert(
        state === "answered" || (state !== "queued" && state !== "working" && wanted),
        `${id} is ${state}`,
      );
      assert.equal(count(replies, id), reply ? 1 : 0, `the number of answers to ${id}`);
      this.note(`request ${state}`);
    }
    for (const [id, text] of this.answers) {
      assert.equal(requests.find((request) => request.id === id)?.reply?.text, text, `the answer to ${id}`);
    }
  }

  /** The channel's own account of what was delivered plays no part in this. */
  checkDelivery({ requests = [], comments = [] }: Records): void {
    for (const { id, number, kind, state, reply } of requests) {
      const wasShown = this.shown.has(id) || (kind === "review" && this.shownReviews.has(number));
      assert(state !== "answered" || wasShown, `${id} was closed, but no agent was shown it`);
      if (reply?.text.startsWith("Sent ")) this.note("request closed by a capture");
    }
    for (const comment of comments.filter(({ state }) => state === "sent")) {
      const review = requests.find(({ number }) => number === comment.request);
      assert.notEqual(review?.state, "taken_back", `comment ${comment.id} is sent, but its review is not`);
      assert(
        review?.state !== "answered" || this.shown.has(comment.id),
        `no agent was shown comment ${comment.id}`,
      );
    }
  }
}
