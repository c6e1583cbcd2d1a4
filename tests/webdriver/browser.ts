/** A browser under WebDriver. Playwright's own protocols need its own builds of Firefox and WebKit. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { test as base, expect } from "../browser/fixture";
import { DRIVERS } from "./drivers";

export const ENTER = "\uE007";
const CONTROL = "\uE009";

type Point = { x: number; y: number };
type Session = { sessionId: string; capabilities: { browserName: string; browserVersion: string } };

async function request<Value>(method: string, url: string, body?: object): Promise<Value> {
  const headers = { "content-type": "application/json" };
  const response = await fetch(url, { method, headers, body: body ? JSON.stringify(body) : null });
  const { value } = await response.json();
  if (!response.ok) throw new Error(`${method} ${url}: ${value.error}: ${value.message}`);
  return value;
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

const stroke = (value: string): object[] => [
  { type: "keyDown", value },
  { type: "keyUp", value },
];

/** Runs in the page. The two ends of `words`, where they are first drawn in an element that matches. */
function findWords(selector: string, words: string): [Point, Point] | null {
  for (const element of document.querySelectorAll(selector)) {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const index = walker.currentNode.nodeValue?.indexOf(words) ?? -1;
      if (index < 0) continue;
      const range = new Range();
      range.setStart(walker.currentNode, index);
      range.setEnd(walker.currentNode, index + words.length);
      const { left, right, top, height } = range.getBoundingClientRect();
      const y = Math.round(top + height / 2);
      return [
        { x: Math.ceil(left), y },
        { x: Math.floor(right), y },
      ];
    }
  }
  return null;
}

export class Browser {
  constructor(private readonly session: string) {}

  command<Value>(path: string, body: object = {}): Promise<Value> {
    return request("POST", `${this.session}/${path}`, body);
  }

  evaluate<Args extends unknown[], Value>(script: (...args: Args) => Value, ...args: Args): Promise<Value> {
    return this.command("execute/sync", { script: `return (${script})(...arguments)`, args });
  }

  /** Waits for an element that matches and holds this text. */
  async shows(selector: string, text = ""): Promise<void> {
    const read = (all: string): string[] => [...document.querySelectorAll(all)].map((one) => one.textContent);
    await expect
      .poll(() => this.evaluate(read, selector), selector)
      .toContainEqual(expect.stringContaining(text));
  }

  async click(xpath: string): Promise<void> {
    await expect(async () => {
      const element = await this.command<object>("element", { using: "xpath", value: xpath });
      await this.command(`element/${Object.values(element)[0]}/click`);
    }).toPass({ timeout: 15_000 });
  }

  /** Drags the mouse over words of the plan, or clicks at their end. */
  async select(words: string, caret?: "after"): Promise<void> {
    const ends = await this.evaluate(findWords, ".cm-line", words);
    if (!ends) throw new Error(`"${words}" is not drawn`);
    const actions = [
      { type: "pointerMove", ...ends[caret ? 1 : 0] },
      { type: "pointerDown", button: 0 },
      { type: "pointerMove", ...ends[1] },
      { type: "pointerUp", button: 0 },
    ];
    await this.command("actions", { actions: [{ type: "pointer", id: "mouse", actions }] });
  }

  type(text: string): Promise<void> {
    return this.keys([...text].flatMap(stroke));
  }

  control(key: string): Promise<void> {
    return this.keys([
      { type: "keyDown", value: CONTROL },
      ...stroke(key),
      { type: "keyUp", value: CONTROL },
    ]);
  }

  /** Leaves a picture among the test's results. */
  async photograph(name: string): Promise<void> {
    const picture = await request<string>("GET", `${this.session}/screenshot`);
    await writeFile(base.info().outputPath(`${name}.png`), picture, "base64");
  }

  private keys(actions: object[]): Promise<void> {
    return this.command("actions", { actions: [{ type: "key", id: "keyboard", actions }] });
  }
}

export const test = base.extend<{ driven: Browser }>({
  /** The browser that the project is named for. */
  async driven({ home }, use, { project }) {
    const driver = DRIVERS[project.name];
    if (!driver) throw new Error(`There is no driver for "${project.name}"`);
    const port = await freePort();
    const address = `http://127.0.0.1:${port}`;
    const child = spawn(driver.program, [`--port=${port}`, ...driver.flags], {
      env: { ...process.env, HOME: `${home.folder}/home` },
      stdio: "ignore",
    });
    await once(child, "spawn");
    try {
      await expect(() => request("GET", `${address}/status`)).toPass({ timeout: 15_000 });
      const { sessionId, capabilities } = await request<Session>("POST", `${address}/session`, {
        capabilities: { alwaysMatch: driver.capabilities },
      });
      console.log(`${capabilities.browserName} ${capabilities.browserVersion}`);
      const session = `${address}/session/${sessionId}`;
      const browser = new Browser(session);
      await use(browser);
      await browser.photograph("last").finally(() => request("DELETE", session));
    } finally {
      child.kill();
    }
  },
});
