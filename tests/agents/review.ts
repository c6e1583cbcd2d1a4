/** What the tests of both harnesses do in the page, and look for in the model's requests. */

import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import type { Person } from "../mcp/person";
import type { ScriptedModel, Turn } from "./model";

export const PLAN =
  "# Retries\n\n## Approach\n\nRetry at once from a Redis list.\n\n## Rollout\n\nBehind a flag.\n";
export const REPLIES = {
  request: "review",
  replies: [
    { comment: "c1", text: "A table now.", edits: [{ quote: "a Redis list", text: "a jobs table" }] },
    { comment: "c2", text: "One flag is enough." },
  ],
};
export const TASKS = [
  { key: "t1", title: "Add the jobs table", risk: "low" },
  { key: "t2", title: "Write the worker", risk: "low", dependsOn: ["t1"] },
];

export async function sendReview(person: Person): Promise<void> {
  await person.signal("comment.add", { id: "c1", range: await person.find("Redis"), text: "Not Redis" });
  await person.signal("comment.add", { id: "c2", range: await person.find("flag"), text: "Two?" });
  await person.signal("review.submit", {});
}

/** The id of the request that `signals` has just printed, whose JSON may be inside a string. */
export function requestIn({ news }: Turn): string {
  return /"payload":\{"id":"([^"]+)"/.exec(news.replaceAll('\\"', '"'))?.[1] ?? "";
}

/** Only time can show that nothing happens. */
export async function expectSilence(model: ScriptedModel, seconds = 2): Promise<void> {
  const before = model.turns.length;
  await sleep(seconds * 1000);
  expect(model.turns.slice(before).map((turn) => turn.news)).toEqual([]);
}

export function expectNoRefusal(turns: Turn[]): void {
  expect(turns.map((turn) => turn.news).filter((news) => /\\?"error\\?":|Exit code/.test(news))).toEqual([]);
}
