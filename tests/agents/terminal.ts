/** A program under tmux, to type into and to read. */

import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFailed } from "vitest";
import type { Machine } from "./machine";

export class Terminal {
  private readonly name = `t${crypto.randomUUID().slice(0, 8)}`;
  private lastScreen = "";

  private constructor(private readonly machine: Machine) {}

  static async open(machine: Machine, ...command: string[]): Promise<Terminal> {
    const terminal = new Terminal(machine);
    await terminal.tmux("new-session", "-d", "-x", "200", "-y", "60", "-c", machine.project, ...command);
    machine.atEnd(() => terminal.close());
    onTestFailed(() => console.log(terminal.lastScreen.trimEnd()));
    return terminal;
  }

  private async tmux(...args: string[]): Promise<string> {
    const socket = join(this.machine.root, this.name);
    return (await promisify(execFile)("tmux", ["-u", "-S", socket, ...args], { env: this.machine.env }))
      .stdout;
  }

  async screen(): Promise<string> {
    this.lastScreen = await this.tmux("capture-pane", "-p", "-J");
    return this.lastScreen;
  }

  async shows(text: string | RegExp): Promise<void> {
    await expect.poll(() => this.screen(), { interval: 200 }).toMatch(text);
  }

  /** A key by its name in tmux, such as Enter or Escape. */
  async press(key: string): Promise<void> {
    await this.tmux("send-keys", key);
  }

  /** As a paste, since Codex takes an Enter right after fast typing for a line break. */
  async enter(line: string): Promise<void> {
    await this.tmux("set-buffer", line, ";", "paste-buffer", "-p");
    await this.shows(line);
    await this.press("Enter");
  }

  async close(): Promise<void> {
    await this.screen().catch(() => "");
    await this.tmux("kill-server").catch(() => "");
  }
}
