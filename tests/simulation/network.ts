/** Sockets whose frames move only when told to. Each keeps its order; `null` is its end. */

import type { Outbound } from "../../page/src/wire";
import type { Cue } from "./stage";

export class Socket {
  up: unknown[] = [];
  down: (Outbound | null)[] = [];
  /** The client has let go. What it sent before may still arrive, even after its next join. */
  left = false;

  constructor(readonly number: number) {}

  /** Of the frames on their way to the channel, only the first `arriving` get there. */
  leave(arriving: number): void {
    this.up = [...this.up.slice(0, arriving), null];
    this.down = [];
    this.left = true;
  }
}

export class Network {
  private sockets: Socket[] = [];
  private opened = 0;

  constructor(private readonly cue: Cue) {}

  get busy(): boolean {
    return this.sockets.some(({ up, down }) => up.length + down.length > 0);
  }

  open(): Socket {
    const socket = new Socket(++this.opened);
    this.sockets.push(socket);
    return socket;
  }

  /** Hands the channel one batch, with as many of each socket's frames as `share` says. */
  async deliver(share: (waiting: number) => number): Promise<void> {
    const deliver = this.sockets.flatMap(({ number, up }) =>
      up.splice(0, share(up.length)).map((frame) => [number, frame]),
    );
    this.sockets = this.sockets.filter(({ left, up }) => !left || up.length > 0);
    if (deliver.length > 0) await this.exchange(deliver);
  }

  /** Hands the channel these frames, and takes all that it has sent since the last time. */
  async exchange(deliver: unknown[]): Promise<void> {
    for (const [number, frame] of await this.cue<[number, Outbound | null][]>({ deliver })) {
      this.sockets.find((socket) => socket.number === number && !socket.left)?.down.push(frame);
    }
  }

  /** The channel dies. Of the frames that it had sent, as many as `share` says are still heard. */
  async killChannel(share: (waiting: number) => number): Promise<void> {
    await this.cue("kill");
    for (const socket of this.sockets) {
      socket.up = [];
      if (!socket.left) socket.down = [...socket.down.slice(0, share(socket.down.length)), null];
    }
  }
}
