/** Shows an image that a plan names in an element. */

import { decoded, openable } from "../../text/markdown/spelling";
import { element } from "../element";
import { imageOf, notice, type Outcome, PictureCache, svgUrl } from "./picture";

/** `file` is the one whose links it follows, if that is not the plan. */
export type ImageSource = { (path: string): Promise<Blob | null>; file?: string };

export interface ImageRequest {
  readonly source: ImageSource | undefined;
  readonly url: string;
  readonly description: string;
  /** As HTML gives it: in pixels, in percent, or empty. */
  readonly width: string;
}

const pictures = new PictureCache(200);
/** A picture from an earlier source stays until the present one has answered. */
const sources = new WeakMap<Outcome, ImageSource | undefined>();

const keyOf = ({ source, url }: ImageRequest): string => `${source?.file ?? ""}\n${url}`;

export const imageHeight = (request: ImageRequest): number => pictures.height(keyOf(request));

async function addressOf({ source, url }: ImageRequest): Promise<string | null> {
  if (url.startsWith("data:image/")) return url;
  const file = await source?.(decoded(url.replace(/[?#].*/, "")));
  if (!file) return null;
  return file.type.startsWith("image/svg") ? svgUrl(await file.text()) : URL.createObjectURL(file);
}

async function load(request: ImageRequest): Promise<Outcome> {
  try {
    const address = await addressOf(request);
    if (!address) return { problem: `${decoded(request.url)} did not come with the draft.` };
    const image = Object.assign(new Image(), { src: address });
    await image.decode();
    return { url: address, width: image.naturalWidth, height: image.naturalHeight };
  } catch {
    return { problem: `${decoded(request.url).slice(0, 200)} could not be loaded.` };
  }
}

export function showImage(frame: HTMLElement, request: ImageRequest, resized?: () => void): void {
  const { source, url, description, width } = request;
  const title = description || "Image";
  const remote = openable(url.replace(/^\/\//, "https://"));
  if (remote) {
    // Fetching it would tell that host who is reading the plan, and when.
    const link = element("a", "", notice(title, `Open image on ${new URL(remote).host} ↗`));
    frame.replaceChildren(
      Object.assign(link, { href: remote, target: "_blank", rel: "noopener noreferrer" }),
    );
    return;
  }
  if (/^\d+(?:%|px)?$/.test(width)) frame.style.width = width.replace(/(?<=\d)$/, "px");
  const show = (outcome: Outcome): void =>
    frame.replaceChildren("url" in outcome ? imageOf(outcome, description) : notice(title, outcome.problem));
  const known = pictures.get(keyOf(request));
  show(known ?? { problem: "Loading…" });
  // A missing image is asked for again, since a later draft may have brought it.
  if (known && "url" in known && sources.get(known) === source) return;
  frame.ariaBusy = "true";
  void load(request).then((outcome) => {
    sources.set(outcome, source);
    show(pictures.keep(keyOf(request), outcome));
    frame.ariaBusy = null;
    if (known && "url" in known) URL.revokeObjectURL(known.url);
    resized?.();
  });
}
