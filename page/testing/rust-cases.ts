/** Random operations and ranges, with what Rust makes of them. */

import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import type { Op, Range } from "../src/wire";

/** A range of the text, and where `incoming` moves it with each kind of edges. */
type Anchor = { range: Range; closed: Range; open: Range };

type Case = {
  /** The whole case as JSON, to show when it fails. */
  line: string;
  text: string;
  incoming: Op;
  stored: Op;
  transformed: [Op, Op];
  merged: string;
  anchors: Anchor[];
};

export function rustCases(seed: number, count: number): Case[] {
  const command = `run --quiet -p planseat-text --example transform_cases -- ${seed} ${count}`;
  const output = execFileSync("cargo", command.split(" "), { encoding: "utf8", maxBuffer: 1 << 26 });
  const lines = output.trim().split("\n");
  expect(lines).toHaveLength(count);
  return lines.map((line) => ({ line, ...JSON.parse(line) }));
}
