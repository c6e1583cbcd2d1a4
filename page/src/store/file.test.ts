import { signal } from "@preact/signals";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { FileState, PlanRecord, Revision } from "../wire";
import { FileSync } from "./file";
import { RecordStore } from "./records";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

type Synced = {
  file: FileSync;
  seats(...statuses: [FileState, Revision][]): void;
  edit(revision: Revision): void;
};

function synced(): Synced {
  const records = new RecordStore();
  records.plan.value = { file: { name: "plan.md" } } as PlanRecord;
  const file = new FileSync(records, signal(true));
  return {
    file,
    seats(...statuses) {
      records.seats.value = statuses.map(([state, revision], index) => ({
        actor: `seat-${index}`,
        active_at: 0,
        listening: false,
        wakes: false,
        plan_hook: false,
        ghost: null,
        hosting: null,
        code: null,
        turn: null,
        file: { state, revision, branch: null, problem: null },
      }));
    },
    edit: (revision) => file.observe({ type: "ack", seq: revision, revision }),
  };
}

test("the file is neither saved nor behind during typing, and behind once it stays so", () => {
  const { file, seats, edit } = synced();
  seats(["synced", 0]);
  for (let revision = 1; revision <= 50; revision++) {
    edit(revision);
    vi.advanceTimersByTime(300);
    expect([file.isSaved.value, file.problem.value]).toEqual([false, null]);
  }
  vi.advanceTimersByTime(3_000);
  expect(file.problem.value).toBe("behind");
  seats(["synced", 50]);
  expect([file.isSaved.value, file.problem.value]).toEqual([true, null]);
});

test("of several seats the furthest counts, and between equals the one with a problem", () => {
  const { file, seats, edit } = synced();
  edit(7);
  seats(["unwritable", 3], ["synced", 7]);
  expect(file.problem.value).toBeNull();
  seats(["synced", 7], ["missing", 7]);
  expect(file.problem.value).toBe("missing");
});

test("a change of seats is no problem, but staying without one is", () => {
  const { file, seats } = synced();
  seats(["synced", 0]);
  seats();
  vi.advanceTimersByTime(200);
  expect([file.isSaved.value, file.problem.value]).toEqual([false, null]);
  vi.advanceTimersByTime(1_000);
  expect(file.problem.value).toBe("stopped");
});
