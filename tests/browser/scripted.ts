import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, type Home } from "./fixture";

export const PROGRAM = fileURLToPath(new URL("../../target/debug/scripted-agent", import.meta.url));

/** The agent of `tests/scripted/agent.rs`. */
export class Scripted {
  constructor(
    private readonly home: Home,
    private readonly name: string,
  ) {}

  entry(settings = "", program = PROGRAM): string {
    const command = JSON.stringify([program, join(this.home.folder, this.name)]);
    return `[agents.${this.name}]\ncommand = ${command}\n${settings}\n`;
  }

  script(script: { start?: unknown[]; turn?: unknown[] }): Promise<void> {
    return this.home.write(`${this.name}/script.json`, JSON.stringify(script));
  }

  will(...turn: unknown[]): Promise<void> {
    return this.script({ turn });
  }

  release(name: string): Promise<void> {
    return this.home.write(`${this.name}/${name}`, "");
  }

  async log(): Promise<{ pid?: number; method?: string; result?: { outcome: { optionId?: string } } }[]> {
    const log = await readFile(join(this.home.folder, this.name, "log.jsonl"), "utf8").catch(() => "");
    return log.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
  }

  async processes(): Promise<number[]> {
    return (await this.log()).flatMap(({ pid }) => pid ?? []);
  }

  /** A process that has ended has no program, also while nobody has waited for it. */
  async hasEnded(): Promise<void> {
    await expect
      .poll(async () => (await this.processes()).filter((pid) => existsSync(`/proc/${pid}/exe`)))
      .toEqual([]);
  }
}
