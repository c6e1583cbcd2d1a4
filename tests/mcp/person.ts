/** A person on the plan's WebSocket, who does one thing at a time. */

import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import WebSocket from "ws";
import type { Json } from "./fixture";

export const PATIENCE = { timeout: 30_000, interval: 5 };

export class Person {
  private readonly heard: Json[] = [];
  private seq = 0;
  private text: string[] = [];
  private revision = 0;

  private constructor(private readonly socket: WebSocket) {
    socket.on("message", (data) => this.hear(JSON.parse(String(data))));
  }

  static async join(pageUrl: string): Promise<Person> {
    const { host, pathname, hash } = new URL(pageUrl);
    const socket = new WebSocket(`ws://${host}/api/plans/${pathname.slice("/p/".length)}/channel`);
    onTestFinished(() => socket.terminate());
    const person = new Person(socket);
    await once(socket, "open");
    socket.send(
      JSON.stringify({ type: "join", token: hash.slice("#token=".length), client: crypto.randomUUID() }),
    );
    await person.waitFor((message) => message.type === "welcome");
    return person;
  }

  private hear(message: Json): void {
    if (message.type === "welcome") [this.text, this.revision] = [[...message.content], message.revision];
    if (message.type === "op") this.advance(message.op, message.revision);
    this.heard.push(message);
  }

  private advance(op: (number | string)[], revision: number): void {
    this.text = op.flatMap((part) => {
      if (typeof part === "string") return [...part];
      const covered = this.text.splice(0, Math.abs(part));
      return part > 0 ? covered : [];
    });
    this.revision = revision;
  }

  /** The oldest message that matches and has not been given before. */
  async waitFor(wanted: (message: Json) => boolean): Promise<Json> {
    await expect.poll(() => this.heard.some(wanted), PATIENCE).toBe(true);
    return this.heard.splice(this.heard.findIndex(wanted), 1)[0];
  }

  /** Until the page would show that the agent is, or is not, listening. */
  async seesListening(listening: boolean): Promise<void> {
    const shown = () => this.heard.findLast((message) => message.type === "seats")?.seats[0]?.listening;
    await expect.poll(shown, PATIENCE).toBe(listening);
  }

  /** Until the page would know this of some seat, or of none. */
  async seesSeat(flag: "wakes" | "plan_hook", value: boolean): Promise<void> {
    const seats = () => this.heard.findLast((message) => message.type === "seats")?.seats;
    await expect.poll(() => seats()?.some((seat: Json) => seat[flag]), PATIENCE).toBe(value);
  }

  async acceptTasks(): Promise<void> {
    const { records } = await this.waitFor((message) => message.records?.board?.draft);
    await this.signal("tasks.accept", { draft: records.board.draft });
  }

  /** The text with all that was committed before now. */
  async reads(): Promise<string> {
    this.socket.send(JSON.stringify({ type: "ping" }));
    await this.waitFor((message) => message.type === "pong");
    return this.text.join("");
  }

  private async send(message: object): Promise<Json> {
    const seq = ++this.seq;
    this.socket.send(JSON.stringify({ ...message, seq, revision: this.revision }));
    const answer = await this.waitFor((heard) => heard.seq === seq);
    expect(answer).toMatchObject({ type: "ack" });
    return answer;
  }

  async signal(kind: string, payload: object): Promise<void> {
    await this.reads();
    await this.send({ type: "signal", kind, payload: { revision: this.revision, ...payload } });
  }

  async find(quote: string): Promise<[number, number]> {
    const text = await this.reads();
    expect(text).toContain(quote);
    const from = [...text.slice(0, text.indexOf(quote))].length;
    return [from, from + [...quote].length];
  }

  async ask(id: string, quote: string, text: string): Promise<void> {
    await this.signal("ask.request", { id, intent: "edit", range: await this.find(quote), quote, text });
  }

  async typeAfter(quote: string, text: string): Promise<void> {
    const [, at] = await this.find(quote);
    const op = [at, text, this.text.length - at].filter((part) => part !== 0);
    this.advance(op, (await this.send({ type: "op", op })).revision);
  }
}
