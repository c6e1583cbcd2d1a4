/** A bad network between the browser and a test's own channel. */

import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { setTimeout as elapsed } from "node:timers/promises";
import { type Agent, test as base } from "./fixture";

export class Network {
  delayMs = 0;
  /** While true, new WebSockets are turned away. The page itself still loads. */
  offline = false;
  /** So many of the next WebSockets get no answer to their handshake. */
  hanging = 0;
  private port = 0;
  private gate = Promise.resolve();
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer((browser) => {
    browser.on("error", () => browser.destroy());
    browser.once("data", (request) => this.forward(browser, request));
    this.sockets.add(browser);
  });

  /** The address of the agent's plan by way of this network. */
  async to(agent: Agent): Promise<string> {
    const url = new URL(agent.url);
    this.port = Number(url.port);
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    url.port = String((this.server.address() as AddressInfo).port);
    return url.href;
  }

  /** Keeps what the page sends on its WebSocket from arriving, until the result is called. */
  holdSent(): () => void {
    let release = (): void => {};
    this.gate = new Promise((open) => {
      release = open;
    });
    return release;
  }

  /** The open connections stay open and carry nothing more, as when a node hangs. New ones work. */
  freeze(): void {
    for (const socket of this.sockets) socket.pause();
  }

  drop(): void {
    for (const socket of this.sockets) socket.destroy();
    this.sockets.clear();
  }

  close(): void {
    this.drop();
    this.server.close();
  }

  private forward(browser: Socket, request: Buffer): void {
    const live = /^upgrade: websocket/im.test(request.toString());
    if (live && this.offline) {
      browser.destroy();
      return;
    }
    if (live && this.hanging > 0) {
      this.hanging -= 1;
      return;
    }
    const channel = connect(this.port, "127.0.0.1");
    this.sockets.add(channel);
    channel.on("error", () => channel.destroy());
    channel.write(request);
    for (const [from, to] of [
      [browser, channel],
      [channel, browser],
    ] as const) {
      let sent: Promise<unknown> = Promise.resolve();
      const inOrder = (step: () => void): void => {
        const waits = live ? [elapsed(this.delayMs), from === browser && this.gate] : [];
        sent = Promise.all([sent, ...waits]).then(step);
      };
      from.on("data", (bytes) => inOrder(() => to.destroyed || to.write(bytes)));
      from.on("close", () => inOrder(() => to.end()));
    }
  }
}

export const test = base.extend<{ network: Network }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  async network({}, use) {
    const network = new Network();
    await use(network);
    network.close();
  },
});
