/** The scripted model can drive each real agent. */

import { expect } from "vitest";
import { claude, codex } from "./harnesses";
import { test } from "./machine";

test.for([
  ["Claude Code", claude],
  ["Codex", codex],
] as const)(
  "%s runs the model's command, and gives it the result",
  async ([, harness], { machine, model }) => {
    const terminal = await harness.open(machine);
    const turns = await model.play(() => terminal.enter("Count"), harness.shell("echo counted"), {
      say: "All done",
    });
    expect(turns.map((turn) => turn.news)).toEqual([
      expect.stringContaining("Count"),
      expect.stringContaining("counted"),
    ]);
    await terminal.shows("All done");
  },
);
