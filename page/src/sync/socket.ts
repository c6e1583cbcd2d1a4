/** A WebSocket that keeps itself alive: it probes a silent channel, and reconnects with backoff. */

import type { Inbound, Outbound } from "../wire";

/** How long the channel may be silent before it is pinged: with nothing asked of it, and with an answer due. */
const IDLE_MS = 5_000;
const DUE_MS = 1_000;
/** How long a ping or a handshake may take at first. */
const TIMEOUT_MS = 3_000;
/** A huge frame on a slow link is silence too, so each stall makes the next wait this much longer. */
const TIMEOUT_GROWTH = { handshake: 1.25, ping: 3 };
const LONGEST_TIMEOUT_MS = { handshake: 20_000, ping: 600_000 };
const FIRST_RETRY_MS = 150;
const LONGEST_RETRY_MS = 4_000;

type Wait = "handshake" | "ping";

export type SocketListener = {
  opened(): void;
  received(message: Outbound): void;
  closed(): void;
  /** Whether something that was sent is still unanswered. */
  awaitsAnswer(): boolean;
};

export class ReconnectingSocket {
  private socket: WebSocket | null = null;
  private failures = 0;
  private retry: number | undefined;
  private watch: number | undefined;
  /** The watch is on something that the channel owes, so sending more must not put it off. */
  private owed = false;
  private stalls: Record<Wait, number> = { handshake: 0, ping: 0 };
  private readonly ended = new AbortController();

  constructor(
    private readonly path: string,
    private readonly listener: SocketListener,
  ) {
    const { signal } = this.ended;
    addEventListener("online", () => this.open(), { signal });
    document.addEventListener("visibilitychange", () => document.hidden || this.open(), { signal });
    this.open();
  }

  get isOpen(): boolean {
    return this.socket?.readyState === WebSocket.OPEN;
  }

  /** Connects now, unless it is connected or connecting. */
  open(): void {
    if (this.socket || this.ended.signal.aborted) return;
    clearTimeout(this.retry);
    const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}${this.path}`);
    this.socket = socket;
    socket.onopen = () => {
      this.listener.opened();
      this.listen();
    };
    socket.onclose = () => this.restart();
    socket.onmessage = (event: MessageEvent<string>) => {
      this.listener.received(JSON.parse(event.data));
      this.listen();
    };
    this.waitFor("handshake");
  }

  send(message: Inbound): void {
    if (!this.isOpen) return;
    this.socket?.send(JSON.stringify(message));
    if (!this.owed && this.listener.awaitsAnswer()) this.listen();
  }

  /** The socket is doing its job, so the next break is noticed and retried at once. */
  resetBackoff(): void {
    this.failures = 0;
    this.stalls = { handshake: 0, ping: 0 };
  }

  restart(): void {
    if (!this.drop()) return;
    const wait = Math.min(FIRST_RETRY_MS * 2 ** this.failures, LONGEST_RETRY_MS);
    this.failures += 1;
    this.retry = window.setTimeout(() => this.open(), wait * (0.75 + Math.random() / 2));
    this.listener.closed();
  }

  end(): void {
    this.ended.abort();
    clearTimeout(this.retry);
    this.drop();
  }

  private listen(): void {
    if (!this.socket) return;
    clearTimeout(this.watch);
    this.owed = this.listener.awaitsAnswer();
    const probe = (): void => {
      this.waitFor("ping");
      this.send({ type: "ping" });
    };
    this.watch = window.setTimeout(probe, this.owed ? DUE_MS : IDLE_MS);
  }

  private waitFor(what: Wait): void {
    const unsent = this.socket?.bufferedAmount ?? 0;
    const giveUp = (): void => {
      // The ping is behind a long upload, which is moving.
      if ((this.socket?.bufferedAmount ?? 0) < unsent) {
        this.waitFor(what);
        return;
      }
      this.stalls[what] += 1;
      this.restart();
    };
    const timeout = TIMEOUT_MS * TIMEOUT_GROWTH[what] ** this.stalls[what];
    this.owed = true;
    this.watch = window.setTimeout(giveUp, Math.min(timeout, LONGEST_TIMEOUT_MS[what]));
  }

  private drop(): boolean {
    const { socket } = this;
    if (!socket) return false;
    this.socket = null;
    clearTimeout(this.watch);
    Object.assign(socket, { onopen: null, onclose: null, onmessage: null });
    socket.close();
    return true;
  }
}
