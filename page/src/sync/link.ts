/** A WebSocket that keeps itself alive: heartbeats, and reconnects with backoff. */

import type { Inbound, Outbound } from "../wire";

const HEARTBEAT_MS = 10_000;
const FIRST_RETRY_MS = 150;
const LONGEST_RETRY_MS = 5_000;

export type LinkListener = {
  opened(): void;
  received(message: Outbound): void;
  closed(): void;
};

export class Link {
  private socket: WebSocket | null = null;
  private failures = 0;
  private retry: number | undefined;
  private heartbeat: number | undefined;
  private silentBeats = 0;
  private readonly ended = new AbortController();

  constructor(
    private readonly path: string,
    private readonly listener: LinkListener,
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
    socket.onopen = () => this.listener.opened();
    socket.onclose = () => this.restart();
    socket.onmessage = (event: MessageEvent<string>) => {
      this.silentBeats = 0;
      this.listener.received(JSON.parse(event.data));
    };
    // Beats are counted, not timed, because a hidden tab's timers run late.
    this.silentBeats = 0;
    this.heartbeat = window.setInterval(() => {
      if (socket.bufferedAmount === 0) this.silentBeats += 1;
      if (this.silentBeats > 2) this.restart();
      else this.send({ type: "ping" });
    }, HEARTBEAT_MS);
  }

  send(message: Inbound): void {
    if (this.isOpen) this.socket?.send(JSON.stringify(message));
  }

  /** The link is doing its job, so the next break is retried at once. */
  proven(): void {
    this.failures = 0;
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

  private drop(): boolean {
    const { socket } = this;
    if (!socket) return false;
    this.socket = null;
    clearInterval(this.heartbeat);
    Object.assign(socket, { onopen: null, onclose: null, onmessage: null });
    socket.close();
    return true;
  }
}
