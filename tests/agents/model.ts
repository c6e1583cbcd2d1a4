/** A model on loopback that does what its script says, through Anthropic's, OpenAI's or Google's API. */

import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readAll } from "node:stream/consumers";
import { expect } from "vitest";
import type { Json } from "../mcp/fixture";
import { type Action, apiAt } from "./apis";

/** One request of a conversation. */
export type Turn = {
  at: number;
  body: Json;
  /** All the text that has come since the model last spoke: a prompt, a tool's result or a wake-up. */
  news: string;
};

export type Step = Action | ((turn: Turn) => Action);

export class ScriptedModel {
  /** Requests for a title and the like are not among these, and use up no step. */
  readonly turns: Turn[] = [];
  /** Every request, of any kind. */
  requests = 0;
  /** While it is set, every request is refused as past a rate limit, in these words. */
  limit: string | null = null;
  private readonly steps: Step[] = [];
  private readonly server = createServer((request, response) => void this.answer(request, response));

  static async start(): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    await once(model.server.listen(0, "127.0.0.1"), "listening");
    return model;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Each step answers one request. With none left, the model ends its turn. */
  script(...steps: Step[]): void {
    this.steps.push(...steps);
  }

  /** Adds steps, sets them off, and gives the requests that they answered. */
  async play(begin: () => unknown, ...steps: Step[]): Promise<Turn[]> {
    const first = this.turns.length;
    this.script(...steps);
    await begin();
    await this.hasPlayed();
    return this.turns.slice(first);
  }

  async hasPlayed(): Promise<void> {
    await expect.poll(() => this.steps.length).toBe(0);
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [at, path] = [performance.now(), new URL(request.url ?? "", this.url).pathname];
    const sent = await readAll(request).catch(() => "");
    this.requests++;
    const api = apiAt(path);
    if (path.endsWith("/count_tokens")) return void response.end('{"input_tokens":1}');
    if (!api || !sent) return void response.writeHead(404).end();
    if (this.limit) {
      response.writeHead(429, { "content-type": "application/json", "x-should-retry": "false" });
      return void response.end(
        JSON.stringify({ type: "error", error: { type: "rate_limit_error", message: this.limit } }),
      );
    }
    const body = JSON.parse(sent);
    let action: Action = { say: "Done." };
    if (!api.isSideCall(body)) {
      const turn = { at, body, news: api.news(body) };
      this.turns.push(turn);
      const step = this.steps.shift() ?? action;
      action = typeof step === "function" ? step(turn) : step;
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of api.events(action, `call_${this.requests}`)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  }
}
