/** One document on one server, with its writer and readers. */

import { RELAY } from "./clients/relay";
import { type Script, Text } from "./script";
import { type Document, PATIENCE_MS, type Server, Socket } from "./socket";

export class Session {
  private readonly readers: Socket[] = [];
  private readonly text: Text;
  private typed = 0;

  private constructor(
    readonly server: Server,
    readonly script: Script,
    private readonly document: Document,
    private readonly writer: Socket,
  ) {
    this.text = new Text(script.start);
  }

  static async begin(server: Server, script: Script, readers: number): Promise<Session> {
    const document = await server.create(script.start);
    const [writer] = await Socket.join(document);
    const session = new Session(server, script, document, writer);
    await session.gather(readers);
    return session;
  }

  async gather(readers: number): Promise<void> {
    while (this.readers.length < readers) this.readers.push((await Socket.join(this.document))[0]);
  }

  /** The frames of the script's next edits, made before any clock starts. */
  prepare(count: number): Buffer[] {
    const edits = this.script.edits.slice(this.typed, this.typed + count);
    this.typed += edits.length;
    return edits.map((edit) => {
      const frame = this.document.encode(edit, this.text.length);
      this.text.apply(edit);
      return frame;
    });
  }

  /** Sends each frame once everyone has the one before. Gives each one's ms to its last reader. */
  send(frames: Buffer[]): Promise<number[]> {
    const { document, writer, readers } = this;
    const delays: number[] = [];
    let [sentAt, unheard, acknowledged] = [0, 0, true];
    return new Promise((resolve) => {
      let progress = 0;
      const watchdog = setInterval(() => {
        if (delays.length === progress) writer.fail("is stuck");
        progress = delays.length;
      }, PATIENCE_MS);
      const advance = (): void => {
        if (unheard > 0 || !acknowledged) return;
        const frame = frames[delays.length];
        if (frame) {
          unheard = readers.length;
          acknowledged = false;
          sentAt = performance.now();
          writer.send(frame);
        } else {
          clearInterval(watchdog);
          resolve(delays);
        }
      };
      writer.hear = (frame) => {
        if (!document.isAck(frame)) return;
        acknowledged = true;
        advance();
      };
      for (const reader of readers) {
        reader.hear = (frame) => {
          if (!document.isEdit(frame) || --unheard > 0) return;
          delays.push(performance.now() - sentAt);
          advance();
        };
      }
      advance();
    });
  }

  /** The ms from connecting to the text in hand, which must be what was typed so far. */
  async join(expected = this.text.toString()): Promise<number> {
    const began = performance.now();
    const [socket, text] = await Socket.join(this.document);
    const took = performance.now() - began;
    await socket.close();
    if (text !== (this.server.name === RELAY ? this.script.start : expected)) {
      throw new Error(
        `${this.server.name} has the wrong text for ${this.script.name} after ${this.typed} edits`,
      );
    }
    return took;
  }

  /** Checks the final text, and leaves. */
  async end(): Promise<void> {
    await this.join(this.script.end);
    await Promise.all([this.writer, ...this.readers].map((socket) => socket.close()));
  }
}
