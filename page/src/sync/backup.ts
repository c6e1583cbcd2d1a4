/** Keeps a copy of a client's unacknowledged work in the browser, for `recovery.ts` to find. */

import { signal } from "@preact/signals";
import type { Client } from "./client";
import { storeWork } from "./recovery";
import type { Piece } from "./unsent";

/** Longer than the gap between keys. Until then the copy is out of date, which is safe: the channel knows a repeat. */
const QUIET_MS = 300;

export class WorkBackup {
  /** From a change until a moment after the last one is acknowledged, so that it holds still during typing. */
  readonly saving = signal(false);
  /** False while the browser has no room for the copy. */
  readonly hasRoom = signal(true);
  private quiet: number | undefined;

  constructor(
    private readonly artifact: string,
    private readonly client: Client,
  ) {
    addEventListener("pagehide", () => client.unsaved || this.forget());
    addEventListener("beforeunload", (event) => {
      if (client.unsaved && !this.hasRoom.value) event.preventDefault();
    });
  }

  update(pieces: () => Piece[]): void {
    const { work, unsaved } = this.client;
    if (unsaved) {
      clearTimeout(this.quiet);
      this.quiet = undefined;
      this.hasRoom.value = storeWork(this.artifact, work.client, { work, pieces: pieces() });
      this.saving.value = true;
    } else if (this.saving.peek()) {
      this.quiet ??= window.setTimeout(() => this.forget(), QUIET_MS);
    }
  }

  private forget(): void {
    storeWork(this.artifact, this.client.work.client, null);
    this.hasRoom.value = true;
    this.saving.value = false;
  }
}
