/** The paths that are offered after a backtick or an @. */

import { signal } from "@preact/signals";
import type { PathOffer } from "./parts";
import type { CodeSeat } from "./seat";

const MOST_OFFERED = 8;

/** The start of a path just before the caret. `length` counts its backtick or @ too. */
export type Typed = { typed: string; length: number };

export function typedPath(beforeCaret: string): Typed | null {
  const line = beforeCaret.slice(beforeCaret.lastIndexOf("\n") + 1);
  const inCodeSpan = line.split("`").length % 2 === 0;
  const typed = (inCodeSpan ? /(?<!`)`([^\s`]*)$/ : /(?:^|[\s(])@([^\s`]*)$/).exec(line)?.[1];
  return typed === undefined ? null : { typed, length: typed.length + 1 };
}

/** A folder's span stays open, for the rest of the path. */
export const written = (path: string): string => (path.endsWith("/") ? `\`${path}` : `\`${path}\``);

export class Paths {
  private readonly answered = signal<{ typed: string; paths: string[] }>({ typed: "", paths: [] });
  private asked: string | undefined;

  constructor(private readonly seat: CodeSeat) {}

  /** Until the seat has answered, those of its last answer that still fit. */
  matching(typed: string): string[] {
    const question = `${this.seat.version.value} ${typed}`;
    if (question !== this.asked) {
      this.asked = question;
      void this.seat.read({ what: "paths", typed }).then((result) => {
        if (question === this.asked)
          this.answered.value = { typed, paths: result?.what === "paths" ? result.paths : [] };
      });
    }
    const last = this.answered.value;
    const fits = (path: string): boolean => last.typed === typed || path.includes(typed);
    return last.paths.filter(fits).slice(0, MOST_OFFERED);
  }

  offers(beforeCaret: string): PathOffer[] {
    const start = typedPath(beforeCaret);
    if (!start) return [];
    const kept = beforeCaret.slice(0, -start.length);
    return this.matching(start.typed).map((name) => ({
      name,
      completed: kept + written(name) + (name.endsWith("/") ? "" : " "),
    }));
  }
}
