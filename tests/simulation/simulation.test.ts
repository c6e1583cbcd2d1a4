/** `PLANSEAT_SEEDS` sets how many seeds run, and `PLANSEAT_FIRST_SEED` where they start. One seed is traced. */

import { expect, onTestFinished, test } from "vitest";
import { Seed } from "./seed";
import { Setting } from "./setting";
import { Stage } from "./stage";
import { Witness } from "./witness";

const FIRST = Number(process.env.PLANSEAT_FIRST_SEED ?? 1);
const SEEDS = Number(process.env.PLANSEAT_SEEDS ?? 100);
/** Many seeds at once keep both processes busy. */
const SLOTS = 100;
const MOST_FAILURES = 5;
const REACHED = [
  "typed and refused",
  "written and acknowledged",
  "request answered",
  "request taken_back",
  "request closed by a capture",
  "answer with no seat",
  "revise died before printing",
  "revise died before confirming",
  "restore",
  "save",
  "save from an old buffer",
  "seat died in a write",
  "redelivery",
  "full disk",
];

test("through every fault, replicas agree and nothing is lost or done twice", { timeout: 0 }, async () => {
  const stage = new Stage(SEEDS === 1);
  onTestFinished(() => stage.end());
  const tally = new Map<string, number>();
  const failures: string[] = [];
  const seeds = Array.from({ length: SEEDS }, (_, index) => FIRST + index).values();
  let done = 0;
  const work = async (slot: number) => {
    for (const seed of seeds) {
      if (failures.length >= MOST_FAILURES) return;
      await new Seed(new Setting(seed, stage.slot(slot), new Witness(tally))).run().catch((error: Error) => {
        failures.push(`seed ${seed}: ${error.message}`);
      });
      if (++done % 1_000 === 0) console.log(`${done} seeds`, failures);
    }
  };
  await Promise.all(Array.from({ length: SLOTS }, (_, slot) => work(slot)));
  if (process.env.PLANSEAT_SEEDS) console.table(Object.fromEntries([...tally].sort()));
  expect(failures).toEqual([]);
  if (!process.env.PLANSEAT_SEEDS) expect([...tally.keys()]).toEqual(expect.arrayContaining(REACHED));
});
