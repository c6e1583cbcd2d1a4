/** What images and diagrams share: both reach the page only through `<img>`, which runs no script. */

import { element } from "../element";

export interface Picture {
  readonly url: string;
  readonly width: number;
  readonly height: number;
}

/** A picture, or the reason why there is none. */
export type Outcome = Picture | { readonly problem: string };

/** A data URL has no origin, so even opened in a tab of its own the SVG cannot act as the page. */
export function svgUrl(svg: string): string {
  return `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;
}

/** The size is set ahead of decoding, so the text below never moves. */
export function imageOf({ url, width, height }: Picture, description: string): HTMLImageElement {
  return Object.assign(element("img", ""), { src: url, width, height, alt: description, draggable: false });
}

export function notice(title: string, detail: string): HTMLElement {
  return element("span", "md-notice", element("b", "", title), element("span", "", detail));
}

/** Keeps recent outcomes, so that a widget that scrolls back into view is drawn at once. */
export class PictureCache {
  private readonly outcomes = new Map<string, Outcome>();

  constructor(private readonly capacity: number) {}

  get(key: string): Outcome | undefined {
    return this.outcomes.get(key);
  }

  /** The height that a widget will have, or -1, CodeMirror's word for unknown. */
  height(key: string): number {
    const outcome = this.outcomes.get(key);
    return outcome && "url" in outcome ? outcome.height : -1;
  }

  keep(key: string, outcome: Outcome): Outcome {
    this.outcomes.delete(key);
    this.outcomes.set(key, outcome);
    for (const [oldest, dropped] of this.outcomes) {
      if (this.outcomes.size <= this.capacity) break;
      this.outcomes.delete(oldest);
      if ("url" in dropped) URL.revokeObjectURL(dropped.url);
    }
    return outcome;
  }
}
