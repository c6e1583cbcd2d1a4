/** Gives each test a folder and a channel of its own, and `planseat mcp` behind the official client. */

import { execFile } from "node:child_process";
import { mkdir, mkdtemp, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { test as base, expect } from "vitest";

const BINARY = resolve(
  process.env.PLANSEAT_BIN ?? fileURLToPath(new URL("../../target/debug/planseat", import.meta.url)),
);

// biome-ignore lint/suspicious/noExplicitAny: tests look into results of many shapes.
export type Json = any;
type Fields = Record<string, unknown>;

/** An agent's connection to one `planseat mcp`. */
export class Agent {
  constructor(readonly client: Client) {}

  /** The result's blocks of text, and whether it is an error. */
  async attempt(name: string, fields: Fields = {}, signal?: AbortSignal) {
    const result = await this.client.callTool({ name, arguments: fields }, { signal });
    const blocks = result.content.map((block) => (block.type === "text" ? block.text : block.type));
    return { blocks, isError: result.isError === true };
  }

  /** Each block of a result that must be a success, as JSON. */
  async lines(name: string, fields?: Fields, signal?: AbortSignal): Promise<Json[]> {
    const { blocks, isError } = await this.attempt(name, fields, signal);
    expect(isError, blocks.join("\n")).toBe(false);
    return blocks.map((block) => JSON.parse(block));
  }

  async call(name: string, fields?: Fields, signal?: AbortSignal): Promise<Json> {
    const lines = await this.lines(name, fields, signal);
    expect(lines).toHaveLength(1);
    return lines[0];
  }

  /** The error of a call that must be refused with this code. */
  async refused(code: string, name: string, fields?: Fields): Promise<Json> {
    const { blocks, isError } = await this.attempt(name, fields);
    expect(isError, blocks.join("\n")).toBe(true);
    const { error } = JSON.parse(blocks.join("\n"));
    expect(error).toMatchObject({ code, message: expect.any(String), hint: expect.any(String) });
    return error;
  }
}

export class Project {
  private readonly clients: Client[] = [];
  /** What a client could not make sense of, such as a stray line on the server's stdout. */
  readonly faults: Error[] = [];

  constructor(readonly folder: string) {}

  private get settings() {
    return { PLANSEAT_HOME: join(this.folder, "home"), PLANSEAT_PORT: "0", PLANSEAT_NO_OPEN: "1" };
  }

  async write(path: string, content: string): Promise<void> {
    await mkdir(dirname(resolve(this.folder, path)), { recursive: true });
    await writeFile(resolve(this.folder, path), content);
  }

  read(path: string): Promise<string> {
    return readFile(resolve(this.folder, path), "utf8");
  }

  /** Runs a command, and gives what it printed. */
  async planseat(...args: string[]): Promise<string> {
    return (await promisify(execFile)(BINARY, args, { cwd: this.folder, env: this.settings })).stdout;
  }

  /** Starts `planseat mcp` with these flags. */
  async connect(flags: string[] = [], options?: ConstructorParameters<typeof Client>[1]): Promise<Agent> {
    const client = new Client({ name: "planseat-tests", version: "0" }, options);
    client.onerror = (error) => this.faults.push(error);
    this.clients.push(client);
    const server = { command: BINARY, args: ["mcp", ...flags], cwd: this.folder, env: this.settings };
    await client.connect(new StdioClientTransport(server));
    return new Agent(client);
  }

  async end(): Promise<void> {
    await Promise.all(this.clients.map((client) => client.close()));
    await this.planseat("serve", "--stop");
    await rm(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

export const test = base.extend<{ project: Project; agent: Agent }>({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
  project: async ({}, use) => {
    const project = new Project(await realpath(await mkdtemp(join(tmpdir(), "planseat-mcp-"))));
    await use(project);
    await project.end();
    expect(project.faults).toEqual([]);
  },
  agent: async ({ project }, use) => use(await project.connect()),
});
