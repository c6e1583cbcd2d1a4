/** Words that did not reach the channel, kept in the browser until the person has dealt with them. */

import { type Signal, signal } from "@preact/signals";
import { storedSignal } from "../storage";
import type { Refusal } from "../sync/client";
import type { Piece } from "../sync/unsent";

export type Unsent = { why: string; pieces: Piece[] };

export class UnsavedText {
  readonly unsent: Signal<Unsent | null>;
  /** The whole text as this page had it, when the channel went back to an earlier state. */
  readonly formerText = signal<string | null>(null);
  /** What a closed or reloaded page left, for as long as it is on its way. */
  readonly recovering = signal<Piece[][]>([]);

  constructor(artifact: string) {
    this.unsent = storedSignal<Unsent | null>(`unsent:${artifact}`, null);
  }

  keep(pieces: Piece[], refusal: Refusal | null): void {
    const why = refusal?.message ?? "The plan moved on in a way that this page could not follow.";
    this.unsent.value = { why, pieces: [...(this.unsent.value?.pieces ?? []), ...pieces] };
  }

  async follow(pieces: Piece[], finished: Promise<void>): Promise<void> {
    this.recovering.value = [...this.recovering.value, pieces];
    await finished;
    this.recovering.value = this.recovering.value.filter((other) => other !== pieces);
  }
}
