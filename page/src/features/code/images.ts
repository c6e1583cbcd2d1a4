/** Images from the repository. */

import { type Signal, signal } from "@preact/signals";
import type { ImageSource } from "../../preview/image";
import type { CodeSeat } from "./seat";

/** For the file `from`, or with an empty one for the plan. `otherwise` gives those that the seat lacks. */
export class RepositoryImages {
  /** With each new source the preview loads its images again. */
  readonly source: Signal<ImageSource>;
  /** Of each image that was asked for; undefined if the seat did not have it. */
  private readonly versions = new Map<string, string | undefined>();

  constructor(
    private readonly seat: CodeSeat,
    private readonly from: string,
    private readonly otherwise?: ImageSource,
  ) {
    this.source = signal(this.newSource());
  }

  /** Gives a new source if an image has changed, come or gone. */
  async check(): Promise<void> {
    for (const [path, known] of [...this.versions]) {
      const result = await this.seat.ask({ what: "image", path, from: this.from, known });
      const isGone = result?.what === "notice" || !this.seat.current.peek();
      if (result?.what === "image" || (isGone && known !== undefined)) {
        this.versions.clear();
        this.source.value = this.newSource();
        return;
      }
    }
  }

  private newSource(): ImageSource {
    return Object.assign((path: string) => this.load(path), { file: this.from });
  }

  private async load(path: string): Promise<Blob | null> {
    const result = await this.seat.ask({ what: "image", path, from: this.from });
    this.versions.set(path, result?.what === "image" ? result.version : undefined);
    if (result?.what !== "image") return this.otherwise?.(path) ?? null;
    const bytes = Uint8Array.from(atob(result.base64), (byte) => byte.charCodeAt(0));
    // An address of any other type could be opened as a page of this origin.
    const isImage = /^image\/(png|jpeg|gif|webp|avif|svg\+xml)$/.test(result.media_type);
    return new Blob([bytes], { type: isImage ? result.media_type : "application/octet-stream" });
  }
}
