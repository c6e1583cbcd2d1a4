/** A client on a live socket to one plan's channel. */

import { signal } from "@preact/signals";
import type { PlanAddress } from "../address";
import type { Code, Cursor, Outbound } from "../wire";
import type { Client } from "./client";
import { CommitBuffer } from "./commits";
import { ReconnectingSocket } from "./socket";

export type ConnectionStatus = "connecting" | "online" | "offline" | "denied";

const DENIALS: Code[] = ["UNAUTHORIZED", "NOT_FOUND", "FORBIDDEN"];

export class Connection {
  readonly status = signal<ConnectionStatus>("connecting");
  /** The channel's words for why it could not store our work, until it stores some again. */
  readonly storeError = signal<string | null>(null);
  readonly socket: ReconnectingSocket;
  private observe: ((message: Outbound) => void) | undefined;
  private held: Outbound[] | null = [];
  private readonly commits = new CommitBuffer((message) => this.socket.isOpen && this.receive(message));

  /** It joins at once, and holds what comes until `start`. */
  constructor(
    readonly address: PlanAddress,
    readonly client: Client,
  ) {
    const { artifact, token } = address;
    this.socket = new ReconnectingSocket(`/api/plans/${artifact}/channel`, {
      opened: () => client.connect(this.socket, token),
      received: (message) => this.commits.push(message),
      // An answer that is held back has come all the same.
      awaitsAnswer: () => !this.held?.length && client.awaitsAnswer,
      closed: () => {
        // The next join replays whatever was held.
        this.held &&= [];
        this.commits.clear();
        this.status.value = "offline";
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
    for (const message of waiting) if (this.socket.isOpen) this.receive(message);
  }

  /** False while positions in the local text mean nothing to the channel. */
  showCursor(cursor: Cursor | null): boolean {
    const { base } = this.client.work;
    if (!base || !this.client.joined || this.client.unsaved) return false;
    this.socket.send({ type: "presence", revision: base.revision, cursor });
    return true;
  }

  private receive(message: Outbound): void {
    if (message.type === "error" && message.seq === undefined && DENIALS.includes(message.code)) {
      this.socket.end();
      this.client.disconnect();
      this.status.value = "denied";
      return;
    }
    if (this.held && (!this.observe || this.held.length > 0 || message.type === "op")) {
      this.held.push(message);
      return;
    }
    if (message.type === "error" && message.code === "STORE_FAILED") this.storeError.value = message.message;
    this.client.receive(message);
    if (this.client.joined) {
      this.status.value = "online";
      if (message.type === "ack" || !this.client.unsaved) {
        this.storeError.value = null;
        this.socket.resetBackoff();
      }
    }
    this.observe?.(message);
  }
}
