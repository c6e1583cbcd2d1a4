/** Gives each test its own channel, and starts plans on it with the real binary. */

import { type ChildProcess, exec, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import type { PersonSignal } from "../../page/src/wire";

const BINARY = resolve(
  process.env.PLANSEAT_BIN ?? fileURLToPath(new URL("../../target/debug/planseat", import.meta.url)),
);

export type Envelope = { kind: string; from: string; revision: number; payload: Record<string, unknown> };
export type Reading = { content: string; revision: number; state: string; suggestions: { id: string }[] };
export type StartOptions = { files?: Record<string, string | Uint8Array>; flags?: string[]; name?: string };

/** A folder to work in, with its own data folder and port. */
export class Home {
  /** Variables for the commands that follow. */
  env: NodeJS.ProcessEnv = {};

  constructor(readonly folder: string) {}

  async write(path: string, content: string | Uint8Array): Promise<void> {
    await mkdir(dirname(join(this.folder, path)), { recursive: true });
    await writeFile(join(this.folder, path), content);
  }

  async planseat(...args: string[]): Promise<string> {
    return (await promisify(execFile)(BINARY, args, { ...this.surroundings(), maxBuffer: 1 << 26 })).stdout;
  }

  /** Runs a line that the page offered, as a terminal would. */
  async shell(line: string): Promise<string> {
    return (await promisify(exec)(line, this.surroundings())).stdout;
  }

  /** Leaves a command running, once it has printed something. */
  async running(...args: string[]): Promise<ChildProcess> {
    const child = spawn(BINARY, args, this.surroundings());
    await once(child.stdout, "data");
    return child;
  }

  /** Runs a hook as Claude Code does, and gives what it printed. */
  async hook(event: object): Promise<string> {
    const running = promisify(execFile)(BINARY, ["hook", "claude-code"], this.surroundings());
    running.child.stdin?.end(JSON.stringify(event));
    return (await running).stdout;
  }

  private surroundings(): { cwd: string; env: NodeJS.ProcessEnv } {
    const settings = { PLANSEAT_HOME: join(this.folder, "home"), PLANSEAT_PORT: "0", PLANSEAT_NO_OPEN: "1" };
    return { cwd: this.folder, env: { ...process.env, ...this.env, ...settings } };
  }
}

/** The agent's side of one plan. */
export class Agent {
  constructor(
    readonly home: Home,
    readonly url: string,
    private readonly handle: string,
  ) {}

  run(...args: string[]): Promise<string> {
    return this.home.planseat(...args, "--handle", this.handle);
  }

  async verb<Result = unknown>(name: string, input?: object): Promise<Result> {
    return JSON.parse(await this.run(name, ...(input ? ["--input", JSON.stringify(input)] : [])));
  }

  /** Seats another agent at the same plan. */
  async join(name: string, ...flags: string[]): Promise<Agent> {
    const artifact = new URL(this.url).pathname.split("/").at(-1) ?? "";
    const args = ["--artifact", artifact, "--agent", name, "--handle", `${name}.collab.json`, "--detach"];
    const started = JSON.parse(await this.home.planseat("start", ...args, ...flags));
    return new Agent(this.home, started.url, started.handle);
  }

  read(): Promise<Reading> {
    return this.verb("read");
  }

  /** The next signal of this kind; others before it are passed over. */
  async next(kind: string): Promise<Envelope> {
    for (;;) {
      const envelope = JSON.parse(await this.run("signals", "--timeout", "15"));
      if (envelope.kind === kind) return envelope;
      if (envelope.event === "timeout") throw new Error(`No ${kind} reached the agent`);
    }
  }

  async suggest(quote: string, text: string): Promise<void> {
    await this.verb("suggest", { edits: [{ quote, text }] });
  }

  async apply(quote: string, text: string): Promise<void> {
    await this.verb("apply", { edits: [{ quote, text }] });
  }

  /** Waits until the channel holds exactly this text. */
  async sees(content: string): Promise<void> {
    await expect.poll(async () => (await this.read()).content).toBe(content);
  }
}

export const editor = (page: Page): Locator => page.getByRole("textbox", { name: "Plan", exact: true });

export async function visit(page: Page, url: string): Promise<void> {
  await page.goto(url);
  await saved(page);
}

export async function saved(page: Page): Promise<void> {
  await expect(page.getByTestId("save-state")).toHaveText(/^Saved/);
}

/** Selects the first drawn occurrence of `text`, or puts the caret at one of its ends. */
export async function select(page: Page, text: string, caret?: "before" | "after"): Promise<void> {
  await expect(editor(page)).toContainText(text);
  await editor(page).focus();
  await editor(page).evaluate(
    (content, wanted) => {
      const walker = document.createTreeWalker(content, NodeFilter.SHOW_TEXT);
      const units: [Node, number][] = [];
      while (walker.nextNode()) {
        const node = walker.currentNode;
        for (let offset = 0; offset < (node.nodeValue ?? "").length; offset++) units.push([node, offset]);
      }
      const index = (content.textContent ?? "").indexOf(wanted.text);
      const [first, last] = [units[index], units[index + wanted.text.length - 1]];
      if (!first || !last) throw new Error(`"${wanted.text}" is not drawn`);
      const end: [Node, number] = [last[0], last[1] + 1];
      const [anchor, head] = [
        wanted.caret === "after" ? end : first,
        wanted.caret === "before" ? first : end,
      ];
      getSelection()?.setBaseAndExtent(...anchor, ...head);
      // The editor would hear of it a moment later, perhaps after the next key.
      document.dispatchEvent(new Event("selectionchange"));
    },
    { text, caret },
  );
}

export async function capture(
  home: Home,
  text: string,
  ...flags: string[]
): Promise<{ artifact: string; url: string }> {
  await home.write("plan.md", text);
  return JSON.parse(await home.planseat("capture", "--file", "plan.md", "--agent", "Claude", ...flags));
}

/** Sends signals as another tab of the same person would, for more history than is worth clicking for. */
export async function sendSignals(page: Page, signals: PersonSignal[]): Promise<void> {
  await page.evaluate(async (queue) => {
    const artifact = location.pathname.split("/").at(-1);
    const token = new URLSearchParams(location.hash.slice(1)).get("token");
    const socket = new WebSocket(`ws://${location.host}/api/plans/${artifact}/channel`);
    const send = (message: object): void => socket.send(JSON.stringify(message));
    await new Promise<void>((resolve, reject) => {
      let seq = 0;
      socket.onopen = () => send({ type: "join", token, client: crypto.randomUUID() });
      socket.onmessage = ({ data }) => {
        const { type, revision, message } = JSON.parse(data);
        if (type === "error") reject(new Error(message));
        if (type !== "welcome" && type !== "ack") return;
        const next = queue[seq++];
        if (next) send({ type: "signal", seq, revision, ...next });
        else resolve();
      };
    }).finally(() => socket.close());
  }, signals);
}

type Fixtures = {
  home: Home;
  /** `page`, which fails the test if a script or the editor throws. */
  watchedPage: Page;
  /** Starts a plan from this draft, without opening it. */
  startPlan(draft: string, options?: StartOptions): Promise<Agent>;
  /** Starts a plan from this draft, and opens it in `page`. */
  openPlan(draft: string, options?: StartOptions): Promise<Agent>;
};

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  async home({}, use) {
    const home = new Home(await mkdtemp(join(tmpdir(), "planseat-browser-")));
    await use(home);
    await home.planseat("serve", "--stop");
    await rm(home.folder, { recursive: true, force: true, maxRetries: 5 });
  },

  async startPlan({ home }, use) {
    let count = 0;
    await use(async (draft, { files = {}, flags = [], name = "Claude" } = {}) => {
      count += 1;
      const stem = count === 1 ? "plan" : `plan-${count}`;
      for (const [path, content] of Object.entries({ ...files, [`${stem}.md`]: draft })) {
        await home.write(path, content);
      }
      const args = ["start", "--file", `${stem}.md`, "--agent", name, "--detach", ...flags];
      const started = JSON.parse(await home.planseat(...args));
      return new Agent(home, started.url, started.handle);
    });
  },

  async watchedPage({ page }, use) {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
    page.on("console", (message) => {
      if (/CodeMirror plugin crashed|update listener/.test(message.text())) faults.push(message.text());
    });
    await use(page);
    expect(faults).toEqual([]);
  },

  async openPlan({ watchedPage, startPlan }, use) {
    await use(async (draft, options) => {
      const agent = await startPlan(draft, options);
      await visit(watchedPage, agent.url);
      return agent;
    });
  },
});

export { expect };
