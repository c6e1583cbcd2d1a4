import { Facet } from "@codemirror/state";
import { Decoration, type EditorView, WidgetType } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { type Half, halfHolding } from "../editor/marks";
import { type DecorationBuilder, element } from "./builder";
import { decoded, destinationOf, openable } from "./destination";
import { imageOf, notice, type Outcome, PictureCache, svgUrl } from "./picture";

/** `file` is the one whose links it follows, if that is not the plan. */
export type ImageSource = { (path: string): Promise<Blob | null>; file?: string };

const noImages: ImageSource = async () => null;

export const imageSource = Facet.define<ImageSource, ImageSource>({
  combine: (sources) => sources[0] ?? noImages,
});

const pictures = new PictureCache(200);
/** A picture from an earlier source stays until the present one has answered. */
const sources = new WeakMap<Outcome, ImageSource>();

async function addressOf(source: ImageSource, url: string): Promise<string | null> {
  if (url.startsWith("data:image/")) return url;
  const file = await source(decoded(url.replace(/[?#].*/, "")));
  if (!file) return null;
  return file.type.startsWith("image/svg") ? svgUrl(await file.text()) : URL.createObjectURL(file);
}

async function load(source: ImageSource, url: string): Promise<Outcome> {
  try {
    const address = await addressOf(source, url);
    if (!address) return { problem: `${decoded(url)} did not come with the draft.` };
    const image = Object.assign(new Image(), { src: address });
    await image.decode();
    return { url: address, width: image.naturalWidth, height: image.naturalHeight };
  } catch {
    return { problem: `${decoded(url).slice(0, 200)} could not be loaded.` };
  }
}

class Figure extends WidgetType {
  constructor(
    private readonly source: ImageSource,
    private readonly url: string,
    private readonly description: string,
    private readonly half: Half | null,
  ) {
    super();
  }

  private get key(): string {
    return `${this.source.file ?? ""}\n${this.url}`;
  }

  override eq(other: Figure): boolean {
    return (
      other.source === this.source &&
      other.url === this.url &&
      other.description === this.description &&
      other.half === this.half
    );
  }

  override get estimatedHeight(): number {
    return pictures.height(this.key);
  }

  toDOM(view: EditorView): HTMLElement {
    const frame = element("span", this.half ? `md-image md-${this.half}` : "md-image");
    const title = this.description || "Image";
    const remote = openable(this.url.replace(/^\/\//, "https://"));
    if (remote) {
      // Fetching it would tell that host who is reading the plan, and when.
      const link = element("a", "", notice(title, `Open image on ${new URL(remote).host} ↗`));
      frame.append(Object.assign(link, { href: remote, target: "_blank", rel: "noopener noreferrer" }));
      return frame;
    }
    const show = (outcome: Outcome): void => {
      frame.replaceChildren(
        "url" in outcome ? imageOf(outcome, this.description) : notice(title, outcome.problem),
      );
    };
    const known = pictures.get(this.key);
    show(known ?? { problem: "Loading…" });
    // A missing image is asked for again, since a later draft may have brought it.
    if (known && "url" in known && sources.get(known) === this.source) return frame;
    void load(this.source, this.url).then((outcome) => {
      sources.set(outcome, this.source);
      show(pictures.keep(this.key, outcome));
      if (known && "url" in known) URL.revokeObjectURL(known.url);
      view.requestMeasure();
    });
    return frame;
  }

  override ignoreEvent(event: Event): boolean {
    return event.target instanceof Element && event.target.closest("a") !== null;
  }
}

export function drawImage(builder: DecorationBuilder, node: SyntaxNode): void {
  const destination = destinationOf(builder, node);
  if (!destination) return;
  const { url, words } = destination;
  const place = builder.text.span(node);
  const widget = new Figure(
    builder.state.facet(imageSource),
    url,
    builder.read(words),
    halfHolding(builder.text.marks, place),
  );
  if (builder.conceal(node, [node], url === "", widget) || url === "") return;
  builder.decorations.push(Decoration.widget({ widget, side: -1 }).range(place.to));
}
