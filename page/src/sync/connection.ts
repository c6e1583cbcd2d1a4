/** A client on a live link to one plan's channel. */

import { signal } from "@preact/signals";
import type { PlanAddress } from "../address";
import type { Code, Cursor, Outbound } from "../wire";
import type { Client } from "./client";
import { Link } from "./link";

export type Reach = "connecting" | "online" | "offline" | "denied";

const DENIALS: Code[] = ["UNAUTHORIZED", "NOT_FOUND", "FORBIDDEN"];

export class Connection {
  readonly reach = signal<Reach>("connecting");
  /** The channel's words for why it could not store our work, until it stores some again. */
  readonly storeTrouble = signal<string | null>(null);
  readonly link: Link;
  private observe: ((message: Outbound) => void) | undefined;
  private held: Outbound[] | null = [];

  /** It joins at once, and holds what comes until `start`. */
  constructor(
    readonly address: PlanAddress,
    readonly client: Client,
  ) {
    const { artifact, token } = address;
    this.link = new Link(`/api/plans/${artifact}/channel`, {
      opened: () => client.connect(this.link, token),
      received: (message) => this.receive(message),
      // An answer that is held back has come all the same.
      awaitsAnswer: () => !this.held?.length && client.awaitsAnswer,
      closed: () => {
        // The next join replays whatever was held.
        this.held &&= [];
        this.reach.value = "offline";
        client.disconnect();
      },
    });
  }

  start(observe: (message: Outbound) => void = () => {}): void {
    this.observe = observe;
    this.release();
  }

  /** Keeps others' edits, and all that follows them, back until `release`. */
  hold(): void {
    this.held ??= [];
  }

  release(): void {
    const waiting = this.held ?? [];
    this.held = null;
    for (const message of waiting) if (this.link.isOpen) this.receive(message);
  }

  /** False while positions in the local text mean nothing to the channel. */
  showCursor(cursor: Cursor | null): boolean {
    const { base } = this.client.work;
    if (!base || !this.client.joined || this.client.unsaved) return false;
    this.link.send({ type: "presence", revision: base.revision, cursor });
    return true;
  }

  private receive(message: Outbound): void {
    if (message.type === "error" && message.seq === undefined && DENIALS.includes(message.code)) {
      this.link.end();
      this.client.disconnect();
      this.reach.value = "denied";
      return;
    }
    if (this.held && (!this.observe || this.held.length > 0 || message.type === "op")) {
      this.held.push(message);
      return;
    }
    if (message.type === "error" && message.code === "STORE_FAILED")
      this.storeTrouble.value = message.message;
    this.client.receive(message);
    if (this.client.joined) {
      this.reach.value = "online";
      if (message.type === "ack" || !this.client.unsaved) {
        this.storeTrouble.value = null;
        this.link.proven();
      }
    }
    this.observe?.(message);
  }
}
