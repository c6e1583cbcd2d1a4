/** Gives each test a user of its own: a home, a repository, and real agents that ask a scripted model. */

import { execFile } from "node:child_process";
import { mkdir, mkdtemp, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { test as base } from "vitest";
import { ScriptedModel } from "./model";

function required(variable: string): string {
  const value = process.env[variable];
  if (!value) throw new Error(`${variable} is not set. Run these tests with scripts/test-agents.`);
  return resolve(value);
}

const KEY = "sk-ant-a-key-that-only-the-scripted-model-sees";

export class Machine {
  readonly home: string;
  readonly project: string;
  /** All that its programs get. `planseat`, `claude`, `codex` and the ACP adapters are on its PATH. */
  readonly env: Record<string, string>;
  private readonly endings: (() => Promise<unknown>)[] = [];

  private constructor(
    readonly root: string,
    readonly model: ScriptedModel,
  ) {
    [this.home, this.project] = [join(root, "home"), join(root, "project")];
    const programs = [
      dirname(required("PLANSEAT_BIN")),
      join(required("PLANSEAT_AGENTS"), "node_modules/.bin"),
    ];
    this.env = {
      PATH: [...programs, dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter),
      HOME: this.home,
      // Codex has no sandbox if its home is inside the temporary folder.
      TMPDIR: join(root, "tmp"),
      LANG: "C.UTF-8",
      SHELL: "/bin/bash",
      PLANSEAT_HOME: join(root, "planseat"),
      PLANSEAT_PORT: "0",
      PLANSEAT_NO_OPEN: "1",
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
      SCRIPTED_KEY: KEY,
    };
  }

  static async create(): Promise<Machine> {
    const root = await realpath(await mkdtemp(join(tmpdir(), "planseat-")));
    const machine = new Machine(root, await ScriptedModel.start());
    await Promise.all(["home", "project", "tmp"].map((folder) => mkdir(join(root, folder))));
    await machine.run("git", "init", "--quiet");
    // A login shell would forget the PATH.
    await machine.write(join(machine.home, ".profile"), `export PATH='${machine.env.PATH}'\n`);
    await Promise.all([machine.onboardClaudeCode(), machine.onboardCodex()]);
    return machine;
  }

  /** As after its first run, with the project and its MCP server trusted. */
  private async onboardClaudeCode(): Promise<void> {
    const settings = {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [KEY.slice(-20)], rejected: [] },
      projects: { [this.project]: { hasTrustDialogAccepted: true, enabledMcpjsonServers: ["planseat"] } },
    };
    await this.write(join(this.home, ".claude.json"), JSON.stringify(settings));
    // Auto mode asks a model about every call, which a script cannot answer.
    await this.write(
      join(this.home, ".claude/settings.json"),
      '{"permissions":{"disableAutoMode":"disable"}}',
    );
  }

  private onboardCodex(): Promise<void> {
    const settings = [
      'model_provider = "scripted"',
      "check_for_update_on_startup = false",
      "analytics.enabled = false",
      "feedback.enabled = false",
      "[model_providers.scripted]",
      'name = "Scripted"',
      `base_url = "${this.model.url}/v1"`,
      'wire_api = "responses"',
      'env_key = "SCRIPTED_KEY"',
      `[projects.${JSON.stringify(this.project)}]`,
      'trust_level = "trusted"',
    ];
    return this.write(join(this.home, ".codex/config.toml"), `${settings.join("\n")}\n`);
  }

  /** A relative path starts in the project. */
  async write(path: string, content: string): Promise<void> {
    await mkdir(dirname(resolve(this.project, path)), { recursive: true });
    await writeFile(resolve(this.project, path), content);
  }

  read(path: string): Promise<string> {
    return readFile(resolve(this.project, path), "utf8");
  }

  /** Runs a program in the project, and gives what it printed. */
  async run(program: string, ...args: string[]): Promise<string> {
    const running = promisify(execFile)(program, args, { cwd: this.project, env: this.env });
    running.child.stdin?.end();
    return (await running).stdout;
  }

  /** The page of the newest plan. */
  async pageUrl(): Promise<string> {
    const { plans } = JSON.parse(await this.run("planseat", "list", "--json"));
    return JSON.parse(await this.run("planseat", "open", plans[0].artifact, "--json")).url;
  }

  atEnd(ending: () => Promise<unknown>): void {
    this.endings.push(ending);
  }

  async end(): Promise<void> {
    for (const ending of this.endings) await ending();
    await this.run("planseat", "serve", "--stop");
    this.model.stop();
    await rm(this.root, { recursive: true, force: true, maxRetries: 10 });
  }
}

export const test = base.extend<{ machine: Machine; model: ScriptedModel }>({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
  machine: async ({}, use) => {
    const machine = await Machine.create();
    await use(machine);
    await machine.end();
  },
  model: async ({ machine }, use) => use(machine.model),
});
