/** The one client. A protocol only says how to write its frames and how to tell them apart. */

import WebSocket from "ws";
import type { Edit } from "./script";

export interface Server {
  name: string;
  /** Without it, CPU and memory are not measured. */
  pid?: number;
  create(text: string): Promise<Document>;
  stop(): Promise<void>;
}

export interface Address {
  url: string;
  binary?: boolean;
}

export interface Document extends Address {
  /** What a new client sends. */
  greeting(): Buffer[];
  /** The text, from the frame that answers a greeting. */
  textIn(frame: Buffer): string | undefined;
  /** The only writer's next edit, to a text of this length. */
  encode(edit: Edit, length: number): Buffer;
  isAck(frame: Buffer): boolean;
  isEdit(frame: Buffer): boolean;
}

export const json = (message: unknown): Buffer => Buffer.from(JSON.stringify(message));

/** Tells frames apart without parsing them. */
export function holding(words: string): (frame: Buffer) => boolean {
  const bytes = Buffer.from(words);
  return (frame) => frame.includes(bytes);
}

/** Far longer than anything takes. It only turns a hang into a failure. */
export const PATIENCE_MS = 60_000;

export class Socket {
  private readonly socket: WebSocket;
  private readonly sending: { binary: boolean };
  private last: Buffer | undefined;
  hear: (frame: Buffer) => void = () => {};

  private constructor(private readonly address: Address) {
    this.sending = { binary: address.binary === true };
    this.socket = new WebSocket(address.url, { perMessageDeflate: false, skipUTF8Validation: true });
    this.socket.on("message", (frame: Buffer) => {
      this.last = frame;
      this.hear(frame);
    });
    this.socket.on("close", () => this.fail("closed the socket"));
  }

  /** Connects, sends the frames, and waits for the first answer in which `find` finds something. */
  static open<T>(
    address: Address,
    frames: Buffer[],
    find: (frame: Buffer) => T | undefined,
  ): Promise<[Socket, T]> {
    const client = new Socket(address);
    const watchdog = setTimeout(() => client.fail("did not answer"), PATIENCE_MS);
    client.socket.on("open", () => {
      for (const frame of frames) client.send(frame);
    });
    return new Promise((resolve) => {
      client.hear = (frame) => {
        const found = find(frame);
        if (found === undefined) return;
        client.hear = () => {};
        clearTimeout(watchdog);
        resolve([client, found]);
      };
    });
  }

  static join(document: Document): Promise<[Socket, string]> {
    return Socket.open(document, document.greeting(), document.textIn);
  }

  /** Sends the frames on a socket of their own, and closes it once `done`. */
  static async tell(address: Address, frames: Buffer[], done: (frame: Buffer) => boolean): Promise<void> {
    const [socket] = await Socket.open(address, frames, (frame) => done(frame) || undefined);
    await socket.close();
  }

  send(frame: Buffer): void {
    this.socket.send(frame, this.sending);
  }

  fail(what: string): never {
    throw new Error(`${this.address.url} ${what}. Its last frame: ${this.last?.toString("utf8", 0, 300)}`);
  }

  close(): Promise<void> {
    return new Promise((resolve) =>
      this.socket
        .removeAllListeners("close")
        .on("close", () => resolve())
        .close(),
    );
  }
}
