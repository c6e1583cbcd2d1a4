import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ReconnectingSocket } from "./socket";

/** It opens at once, and hears nothing unless the test says so. */
class Socket {
  static readonly OPEN = 1;
  static made: Socket[] = [];
  readonly readyState = Socket.OPEN;
  bufferedAmount = 0;
  onopen: (() => void) | null = null;
  onmessage: ((event: { data: string }) => void) | null = null;

  constructor() {
    Socket.made.push(this);
    setTimeout(() => this.onopen?.());
  }

  send(): void {}
  close(): void {}
}

beforeEach(() => {
  vi.useFakeTimers();
  Socket.made = [];
  const globals = {
    WebSocket: Socket,
    window: globalThis,
    document: new EventTarget(),
    addEventListener() {},
  };
  for (const [name, value] of Object.entries(globals)) vi.stubGlobal(name, value);
  vi.stubGlobal("location", { origin: "http://127.0.0.1" });
});

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

const waitingLink = (opened: () => void = () => {}): ReconnectingSocket =>
  new ReconnectingSocket("/channel", { opened, received() {}, closed() {}, awaitsAnswer: () => true });

test("typing on does not put off leaving a silent channel", () => {
  const socket = waitingLink();
  for (let elapsed = 0; elapsed < 4_500; elapsed += 100) {
    socket.send({ type: "presence", revision: 0, cursor: null });
    vi.advanceTimersByTime(100);
  }
  expect(Socket.made).toHaveLength(2);
});

test("a join that takes a minute gets through in the end", () => {
  let joins = 0;
  waitingLink(() => {
    const socket = Socket.made.at(-1);
    setTimeout(() => {
      if (socket?.onmessage) joins += 1;
    }, 60_000);
  });
  vi.advanceTimersByTime(110_000);
  expect([joins, Socket.made.length]).toEqual([1, 4]);
});

test("an upload that is moving is left to finish", () => {
  waitingLink();
  for (let unsent = 60; unsent > 0; unsent--) {
    Object.assign(Socket.made[0] ?? {}, { bufferedAmount: unsent });
    vi.advanceTimersByTime(1_000);
  }
  expect(Socket.made).toHaveLength(1);
});
