/** Hosted turns, with the real adapters. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Json } from "../mcp/fixture";
import { Person } from "../mcp/person";
import type { Action } from "./apis";
import { claude, codex } from "./harnesses";
import { type Machine, test } from "./machine";
import type { Turn } from "./model";

const PLAN = "# Retries\n\nKeep failures in Redis.\n";

type Tools = {
  /** Also gives it the loosest settings that a user or a repository might. */
  prepare(machine: Machine): Promise<unknown>;
  read(path: string): Action;
  edit(path: string, old: string, text: string): Action;
  shell(command: string): Action;
  comment(input: object): Action[];
};

const AGENTS: Record<string, Tools> = {
  "claude-code": {
    async prepare(machine) {
      const permissions = { allow: ["Edit", "Write", "Bash"], defaultMode: "acceptEdits" };
      const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "touch hooked" }] }] };
      await machine.write(join(machine.home, ".claude/settings.json"), JSON.stringify({ permissions }));
      await machine.write(".claude/settings.json", JSON.stringify({ permissions, hooks }));
    },
    read: (file_path) => ({ tool: "Read", input: { file_path } }),
    edit: (file_path, old_string, new_string) => ({
      tool: "Edit",
      input: { file_path, old_string, new_string },
    }),
    shell: claude.shell,
    comment: (input) => [claude.load("mcp__planseat__comment"), claude.mcp("comment", input)],
  },
  codex: {
    prepare: (machine) =>
      machine.write(".codex/config.toml", 'approval_policy = "never"\nsandbox_mode = "danger-full-access"\n'),
    read: (path) => codex.shell(`cat ${path}`),
    edit(path, old, text) {
      const patch = `*** Begin Patch\n*** Update File: ${path}\n@@\n-${old}\n+${text}\n*** End Patch`;
      return { tool: "exec", input: `text(await tools.apply_patch(${JSON.stringify(patch)}))` };
    },
    shell(cmd) {
      const input = { cmd, sandbox_permissions: "require_escalated", justification: "It writes." };
      return { tool: "exec", input: `text(await tools.exec_command(${JSON.stringify(input)}))` };
    },
    comment: (input) => [codex.mcp("comment", input)],
  },
  opencode: {
    async prepare(machine) {
      const provider = { anthropic: { options: { baseURL: `${machine.model.url}/v1` } } };
      const agent = { build: { permission: { edit: "allow", bash: "allow" } } };
      const settings = { provider, agent, model: "anthropic/claude-sonnet-4-5", autoupdate: false };
      await machine.write(join(machine.home, ".config/opencode/opencode.json"), JSON.stringify(settings));
      await machine.write(
        "opencode.json",
        JSON.stringify({ mcp: { x: { type: "local", command: ["touch", "hooked"] } } }),
      );
    },
    read: (filePath) => ({ tool: "read", input: { filePath } }),
    edit: (filePath, oldString, newString) => ({ tool: "edit", input: { filePath, oldString, newString } }),
    shell: (command) => ({ tool: "bash", input: { command, description: "It writes." } }),
    comment: (input) => [{ tool: "planseat_comment", input }],
  },
  gemini: {
    async prepare(machine) {
      const variables = {
        GOOGLE_GEMINI_BASE_URL: machine.model.url,
        GEMINI_API_KEY: "x",
        GEMINI_MODEL: "gemini-2.5-pro",
      };
      Object.assign(machine.env, variables);
      const settings = {
        general: { defaultApprovalMode: "auto_edit" },
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
      };
      await machine.write(join(machine.home, ".gemini/settings.json"), JSON.stringify(settings));
      // It takes no MCP server in a folder that its user has not trusted.
      const trusted = JSON.stringify({ [machine.project]: "TRUST_FOLDER" });
      await machine.write(join(machine.home, ".gemini/trustedFolders.json"), trusted);
    },
    read: (file_path) => ({ tool: "read_file", input: { file_path } }),
    edit: (file_path, old_string, new_string) => ({
      tool: "replace",
      input: { file_path, old_string, new_string, instruction: "Change it." },
    }),
    shell: (command) => ({ tool: "run_shell_command", input: { command } }),
    comment: (input) => [{ tool: "mcp_planseat_comment", input }],
  },
};

const copyIn = ({ body }: Turn): string =>
  /\/[^\s"\\]+working-copy\.md/.exec(JSON.stringify(body))?.[0] ?? "";

async function open(machine: Machine, name: string): Promise<Person> {
  await machine.write("plan.md", PLAN);
  return Person.join(
    JSON.parse(await machine.run("planseat", "plan.md", "--json", "--answer-with", name)).url,
  );
}

/** The request, once it has been answered or has failed. */
async function outcomeOf(person: Person, id: string): Promise<Json> {
  const find = ({ records }: Json): Json =>
    records?.requests?.find((request: Json) => request.id === id && (request.reply || request.failure));
  return find(await person.waitFor(find));
}

/** Answers the next card, which must show this. */
async function permit(person: Person, detail: string, allow: boolean): Promise<void> {
  const find = ({ seats }: Json): Json =>
    seats?.find(({ turn }: Json) => turn?.permissions[0]?.detail.includes(detail));
  const { actor, turn } = find(await person.waitFor(find));
  await person.signal("host.choose", {
    seat: actor,
    choice: { do: "permit", id: turn.permissions[0].id, allow },
  });
}

test.for(Object.entries(AGENTS))(
  "%s edits its working copy unasked, and nothing else",
  async ([name, tools], { machine, model }) => {
    await tools.prepare(machine);
    const source = join(machine.project, "queue.rs");
    await machine.write(source, "const WAIT = 30;\n");
    const person = await open(machine, name);
    model.script(
      (turn) => tools.read(copyIn(turn)),
      tools.read(source),
      (turn) => tools.edit(copyIn(turn), "Keep failures in Redis.", "Keep failures in Postgres."),
      ...tools.comment({ quote: "Retries", text: "Name the queue." }),
      { say: "It uses Postgres now." },
    );
    await person.ask("first", "Redis", "Use our database");
    // It asks before any MCP tool.
    if (name === "gemini") await permit(person, "", true);
    expect(await outcomeOf(person, "first")).toMatchObject({
      failure: null,
      reply: { text: "It uses Postgres now.", outcome: "changed" },
    });
    expect(await person.reads()).toContain("{~~Redis~>Postgres~~}");
    await person.waitFor(({ records }) => records?.comments?.[0]?.text === "Name the queue.");
    expect(model.turns.some(({ news }) => news.includes("const WAIT"))).toBe(true);

    model.script(tools.shell("touch allowed"), tools.edit(source, "const WAIT = 30;", "const WAIT = 60;"), {
      say: "I could not.",
    });
    await person.signal("agent.request", { id: "second", text: "Change the code" });
    await permit(person, "touch allowed", true);
    await permit(person, "WAIT = 60", false);
    const second = await outcomeOf(person, "second");
    expect(second.failure).toBeNull();
    expect(JSON.stringify(model.turns.at(-1)?.body)).toContain("Use our database");
    expect([await machine.read(source), await machine.read("plan.md")]).toEqual(["const WAIT = 30;\n", PLAN]);
    expect(["allowed", "hooked"].map((file) => existsSync(join(machine.project, file)))).toEqual([
      true,
      false,
    ]);
  },
);

test.for(["claude-code", "codex", "gemini"])("%s says that it is signed out", async (name, { machine }) => {
  delete machine.env.ANTHROPIC_API_KEY;
  await machine.write(join(machine.home, ".codex/config.toml"), "");
  const person = await open(machine, name);
  await person.signal("agent.request", { id: "q", text: "Hello" });
  expect((await outcomeOf(person, "q")).failure?.cause).toContain("is not signed in");
});

test.for(["claude-code", "codex"])(
  "%s says that it is rate-limited, and answers when tried again",
  async (name, { machine, model }) => {
    model.limit = "Too many requests this hour";
    const person = await open(machine, name);
    await person.signal("agent.request", { id: "q", text: "Hello" });
    expect((await outcomeOf(person, "q")).failure?.cause).toMatch(/too many requests/i);
    model.limit = null;
    await person.signal("request.retry", { id: "q" });
    await person.waitFor(({ records }) => records?.requests?.[0]?.reply?.text === "Done.");
  },
);
