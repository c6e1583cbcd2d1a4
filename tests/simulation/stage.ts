/** Runs `stage.rs`, which holds the channel and the seats. */

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const PROGRAM =
  process.env.PLANSEAT_STAGE ?? fileURLToPath(new URL("../../target/debug/stage", import.meta.url));
/** Far longer than any cue takes. It only turns a hang into a failure. */
const PATIENCE_MS = 60_000;
const ENDED = "the stage panicked or hung";

export type Result<Value, Failure> = { Ok: Value } | { Err: Failure };

/** Gives one slot a cue, and waits for what came of it. */
export type Cue = <Answer>(cue: unknown) => Promise<Answer>;

export class Stage {
  private readonly process = spawn(PROGRAM, { stdio: ["pipe", "pipe", "inherit"] });
  private readonly waiting = new Map<number, (result: Result<unknown, string>) => void>();
  private readonly watchdog = setTimeout(() => this.process.kill(), PATIENCE_MS);
  private unsent = "";
  private ended = false;

  constructor(private readonly trace: boolean) {
    createInterface(this.process.stdout).on("line", (line) => {
      if (this.trace) console.log("<", line);
      const [slot, result] = JSON.parse(line);
      this.waiting.get(slot)?.(result);
    });
    this.process.on("close", () => {
      this.ended = true;
      for (const answer of this.waiting.values()) answer({ Err: ENDED });
    });
    // Its end is reported above.
    this.process.stdin.on("error", () => {});
  }

  slot(number: number): Cue {
    return <Answer>(cue: unknown) =>
      new Promise<Answer>((resolve, reject) => {
        if (this.ended) throw new Error(ENDED);
        this.waiting.set(number, (result) =>
          "Ok" in result ? resolve(result.Ok as Answer) : reject(new Error(result.Err)),
        );
        // All slots share one write, since waking the stage costs more than most cues do.
        if (!this.unsent) setImmediate(() => this.flush());
        this.unsent += `${JSON.stringify([number, cue])}\n`;
      });
  }

  end(): void {
    clearTimeout(this.watchdog);
    this.unsent = "";
    this.process.kill();
  }

  private flush(): void {
    this.watchdog.refresh();
    if (this.trace) console.log(">", this.unsent.trimEnd());
    if (this.unsent) this.process.stdin.write(this.unsent);
    this.unsent = "";
  }
}
