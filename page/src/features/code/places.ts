/** Where the lines of comments and questions are now. */

import { type Signal, signal } from "@preact/signals";
import type { CodePlace } from "../../wire";
import type { Located } from "./parts";
import type { CodeSeat } from "./seat";

export class Places {
  private readonly known = new Map<string, { located: Signal<Located>; version?: string }>();
  /** One at a time, since the person's edits queue behind each question. */
  private queue = Promise.resolve();

  constructor(private readonly seat: CodeSeat) {}

  /** A view that calls this is drawn again when the lines move. */
  locate(place: CodePlace): Located {
    const asMade = { place, changed: false };
    if (place.fingerprint === undefined) return asMade;
    const [key, version] = [JSON.stringify(place), this.seat.version.value];
    const entry = this.known.get(key) ?? { located: signal<Located>(asMade), version: undefined };
    this.known.set(key, entry);
    if (entry.version !== version) {
      entry.version = version;
      this.queue = this.queue.then(async () => {
        const result = entry.version === version ? await this.seat.ask({ what: "place", place }) : null;
        if (result?.what === "place") entry.located.value = result;
      });
    }
    return entry.located.value;
  }
}
