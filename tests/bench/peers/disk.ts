import { closeSync, fsyncSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { median } from "./figures";
import { scratch } from "./process";

const PAGE = Buffer.alloc(4_096, 1);
const PAGES = 200;

/** The least that a synced commit can cost: one page of a log, overwritten and synced. */
export function syncedWriteMs(): number {
  const file = openSync(join(scratch, "log"), "w");
  writeSync(file, Buffer.alloc(PAGES * PAGE.length));
  fsyncSync(file);
  const delays = Array.from({ length: PAGES }, (_, page) => {
    const began = performance.now();
    writeSync(file, PAGE, 0, PAGE.length, page * PAGE.length);
    fsyncSync(file);
    return performance.now() - began;
  });
  closeSync(file);
  return median(delays);
}
