/** Starting Claude Code and Codex in a terminal, and the tools that a model calls in each. */

import type { Action } from "./apis";
import type { Machine } from "./machine";
import { Terminal } from "./terminal";

export const claude = {
  async open(machine: Machine, mode: "manual" | "plan" | "acceptEdits" = "manual"): Promise<Terminal> {
    const terminal = await Terminal.open(machine, "claude", "--permission-mode", mode);
    await terminal.shows("❯");
    return terminal;
  },
  shell: (command: string): Action => ({ tool: "Bash", input: { command } }),
  /** An MCP tool, or ExitPlanMode, must be loaded before it is called. */
  load: (...tools: string[]): Action => ({
    tool: "ToolSearch",
    input: { query: `select:${tools.join(",")}` },
  }),
  mcp: (tool: string, input: object = {}): Action => ({ tool: `mcp__planseat__${tool}`, input }),
  write: (file_path: string, content: string): Action => ({ tool: "Write", input: { file_path, content } }),
};

function call(tool: string, input: unknown): Action {
  return { tool: "exec", input: `text(await tools.${tool}(${JSON.stringify(input)}))` };
}

export const codex = {
  async open(machine: Machine, ...flags: string[]): Promise<Terminal> {
    const terminal = await Terminal.open(machine, "codex", ...flags);
    machine.atEnd(() => machine.run("codex", "app-server", "daemon", "stop"));
    await terminal.shows(/Ask Codex.*project/s);
    return terminal;
  },
  shell: (cmd: string): Action => call("exec_command", { cmd }),
  mcp: (tool: string, input: object = {}): Action => call(`mcp__planseat__${tool}`, input),
};
