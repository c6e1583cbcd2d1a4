/** A plan that is synced with a file in a real repository. */

import { execFile } from "node:child_process";
import { readFile, rename } from "node:fs/promises";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import type { Locator, Page } from "@playwright/test";
import { Agent, test as base, expect, type Home, visit } from "./fixture";

export const NAME = "docs/plans/retries.md";

export const DRAFT = `# Retries

## Approach

Keep failures in Redis for 30 seconds.

## Steps

- [ ] Add the table
- [ ] Write the worker

## Rollout

One PR, the table first.
`;

type Started = { url: string; handle: string };

export class SyncedFile {
  readonly path: string;
  /** Of the seat that was started last. */
  private handle = "";

  constructor(private readonly home: Home) {
    this.path = join(home.folder, NAME);
  }

  async git(...args: string[]): Promise<string> {
    const settings = ["user.name=Ana", "user.email=ana@example.com", "commit.gpgsign=false"];
    const flags = settings.flatMap((setting) => ["-c", setting]);
    return (await promisify(execFile)("git", [...flags, ...args], { cwd: this.home.folder })).stdout;
  }

  /** As the person does. Gives the page's address. */
  async open(): Promise<string> {
    return (await this.start(NAME, "--json")).url;
  }

  async seatAgent(): Promise<Agent> {
    const { url, handle } = await this.start("start", "--file", NAME, "--sync", "--agent", "Claude");
    return new Agent(this.home, url, handle);
  }

  async signalSeat(signal: NodeJS.Signals): Promise<void> {
    const { pid } = JSON.parse(await readFile(resolve(this.home.folder, this.handle), "utf8"));
    process.kill(pid, signal);
  }

  read(): Promise<string> {
    return readFile(this.path, "utf8");
  }

  /** By a rename, as most editors do. */
  async save(content: string | Uint8Array): Promise<void> {
    await this.home.write(`${NAME}.new`, content);
    await rename(`${this.path}.new`, this.path);
  }

  async edit(old: string, text: string): Promise<void> {
    await this.save((await this.read()).replace(old, text));
  }

  async holds(content: string): Promise<void> {
    await expect.poll(() => this.read().catch(() => null)).toBe(content);
  }

  private async start(...args: string[]): Promise<Started> {
    const started: Started = JSON.parse(await this.home.planseat(...args));
    this.handle = started.handle;
    return started;
  }
}

export const fileLabel = (page: Page): Locator => page.getByRole("banner").getByTestId("file");

export const saveState = (page: Page): Locator => page.getByTestId("save-state");

export const test = base.extend<{ file: SyncedFile }>({
  /** It is committed on `main`, and open in `page` with no agent. */
  async file({ home, watchedPage }, use) {
    const file = new SyncedFile(home);
    await home.write(NAME, DRAFT);
    await home.write(".gitignore", "/home/\n");
    await file.git("init", "--initial-branch", "main");
    await file.git("add", ".");
    await file.git("commit", "--message", "Plan the retries");
    await visit(watchedPage, await file.open());
    await use(file);
  },
});
