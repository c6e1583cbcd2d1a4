/** The paths that are offered after a backtick or an @. */

import { signal } from "@preact/signals";
import type { PathOffer } from "./parts";
import type { CodeSeat } from "./seat";

const MOST_OFFERED = 8;

/** The start of a path just before the caret, with its backtick or @. */
export function typedPath(beforeCaret: string): string | null {
  const line = beforeCaret.slice(beforeCaret.lastIndexOf("\n") + 1);
  const inCodeSpan = line.split("`").length % 2 === 0;
  return (inCodeSpan ? /(?<!`)`[^\s`]*$/ : /(?<=^|[\s(])@[^\s`]*$/).exec(line)?.[0] ?? null;
}

export class Paths {
  private readonly answered = signal<{ typed: string; paths: string[] }>({ typed: "", paths: [] });
  private asked: string | undefined;

  constructor(private readonly seat: CodeSeat) {}

  /** Until the seat has answered, those of its last answer that still fit. */
  matching(start: string): string[] {
    const typed = start.slice(1);
    const question = `${this.seat.version.value} ${typed}`;
    if (question !== this.asked) {
      this.asked = question;
      void this.seat.read({ what: "paths", typed }).then((result) => {
        if (question === this.asked)
          this.answered.value = { typed, paths: result?.what === "paths" ? result.paths : [] };
      });
    }
    const last = this.answered.value;
    // The seat also matches scattered letters, and so would turn nearly any @name or `word` into a path.
    const loose = last.typed === typed && start.startsWith("`") && /[./]/.test(typed);
    const fits = (path: string): boolean => loose || path.toLowerCase().includes(typed.toLowerCase());
    return last.paths.filter(fits).slice(0, MOST_OFFERED);
  }

  offers(beforeCaret: string): PathOffer[] {
    const start = typedPath(beforeCaret);
    if (!start) return [];
    const kept = beforeCaret.slice(0, -start.length);
    return this.matching(start).map((name) => ({ name, completed: `${kept}\`${name}\` ` }));
  }
}
