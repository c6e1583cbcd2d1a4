/** What a writer types: seeded keys, or a recording. */

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { gunzipSync } from "node:zlib";

export type Edit = [position: number, deleted: number, inserted: string];

export interface Script {
  name: string;
  start: string;
  edits: Edit[];
  /** The text after all the edits. */
  end: string;
}

/** A gap buffer, so that following a long history costs the client little. */
export class Text {
  private units = new Uint16Array(0);
  private gapFrom = 0;
  private gapTo = 0;

  constructor(start = "") {
    this.apply([0, 0, start]);
  }

  get length(): number {
    return this.units.length - (this.gapTo - this.gapFrom);
  }

  apply([position, deleted, inserted]: Edit): void {
    const gap = this.gapTo - this.gapFrom;
    if (position < this.gapFrom) this.units.copyWithin(position + gap, position, this.gapFrom);
    else this.units.copyWithin(this.gapFrom, this.gapTo, position + gap);
    this.gapFrom = position;
    this.gapTo = position + gap + deleted;
    if (inserted.length > gap + deleted) this.widen(inserted.length + 8_192);
    for (let index = 0; index < inserted.length; index++)
      this.units[this.gapFrom++] = inserted.charCodeAt(index);
  }

  private widen(more: number): void {
    const units = new Uint16Array(this.units.length + more);
    units.set(this.units.subarray(0, this.gapFrom));
    units.set(this.units.subarray(this.gapTo), this.gapTo + more);
    this.units = units;
    this.gapTo += more;
  }

  toString(): string {
    const bytes = Buffer.from(this.units.buffer);
    return bytes.toString("utf16le", 0, this.gapFrom * 2) + bytes.toString("utf16le", this.gapTo * 2);
  }
}

export function sizeName(bytes: number): string {
  return bytes < 1e6 ? `${bytes / 1e3} KB` : `${bytes / 1e6} MB`;
}

/** Bursts of characters, with some backspaces, at random places in a plan of about this size. */
export function typing(bytes: number, keys: number, seed = 1): Script {
  const example = readFileSync("examples/retry-queue.md", "utf8");
  // The hundredth that is left out keeps the largest plan under the limit while it grows.
  const start = example.repeat(Math.round((bytes * 0.99) / Buffer.byteLength(example)));
  const text = new Text(start);
  let state = seed;
  const below = (limit: number): number => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  let caret = 0;
  const edits = Array.from({ length: keys }, (): Edit => {
    if (below(40) === 0) caret = below(text.length + 1);
    const letter = String.fromCharCode(97 + below(26));
    const edit: Edit = caret > 0 && below(5) === 0 ? [--caret, 1, ""] : [caret++, 0, letter];
    text.apply(edit);
    return edit;
  });
  return { name: sizeName(bytes), start, edits, end: text.toString() };
}

/** Gzipped `{startContent, endContent, txns: [{patches}]}`, as in josephg/editing-traces. */
export function recording(path: string): Script {
  const trace: { startContent: string; endContent: string; txns: { patches: Edit[] }[] } = JSON.parse(
    gunzipSync(readFileSync(path)).toString(),
  );
  const edits = trace.txns.flatMap(({ patches }) => patches);
  // Yjs counts UTF-16 units and the others count code points.
  if (/[\ud800-\udfff]/.test(trace.startContent + edits.map((edit) => edit[2]).join(""))) {
    throw new Error(`${path} has characters beyond the BMP, whose positions the servers count differently`);
  }
  return { name: basename(path, ".json.gz"), start: trace.startContent, edits, end: trace.endContent };
}
