/** Servers' processes, and what they use. The counters are Linux's. */

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export interface Launched {
  url: string;
  pid?: number;
  stop(): Promise<void>;
}

export const scratch: string = mkdtempSync(join(tmpdir(), "planseat-peers-"));
const children: ChildProcess[] = [];

process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

/** Starts a server whose first line is JSON with its `url`. */
export async function launch(program: string, args: string[], env = process.env): Promise<Launched> {
  const child = spawn(program, args, { env, stdio: ["ignore", "pipe", "pipe"] });
  children.push(child);
  let log = "";
  child.stderr.on("data", (chunk: Buffer) => {
    log += chunk;
  });
  child.on("close", () => {
    if (!child.killed) throw new Error(`${program} ${args.join(" ")} ended: ${log}`);
  });
  const [line] = await once(createInterface(child.stdout), "line");
  const stop = async (): Promise<void> => {
    child.kill("SIGKILL");
    await once(child, "exit");
  };
  return { url: JSON.parse(line).url, pid: child.pid, stop };
}

/** Starts one of `servers/`, which are built beside this program. */
export function launchNode(name: string, ...args: string[]): Promise<Launched> {
  return launch(process.execPath, [fileURLToPath(new URL(`${name}.js`, import.meta.url)), ...args]);
}

function threadTimes(pid: number): Map<string, number> {
  const times = new Map<string, number>();
  for (const thread of readdirSync(`/proc/${pid}/task`)) {
    try {
      times.set(thread, Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8"), 10));
    } catch {
      // An idle thread of a pool has just ended.
    }
  }
  return times;
}

/** Gives a function that tells the microseconds of CPU that the process has used since now. */
export function cpuMeter(pid: number | undefined): () => number {
  if (pid === undefined) return () => Number.NaN;
  const before = threadTimes(pid);
  return () => [...threadTimes(pid)].reduce((sum, [id, time]) => sum + time - (before.get(id) ?? 0), 0) / 1e3;
}

export function residentMb(pid: number | undefined): number {
  if (pid === undefined) return Number.NaN;
  return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1e3;
}
