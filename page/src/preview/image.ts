import { Facet } from "@codemirror/state";
import { Decoration, type EditorView, WidgetType } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { type Half, halfHolding } from "../editor/marks";
import { type DecorationBuilder, element } from "./builder";
import { decoded, destinationOf, openable } from "./destination";
import { imageOf, notice, type Outcome, PictureCache, svgUrl } from "./picture";

export type ImageSource = (path: string) => Promise<Blob | null>;

export const imageSource = Facet.define<ImageSource, ImageSource>({
  combine: (sources) => sources[0] ?? (async () => null),
});

const pictures = new PictureCache(200);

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
    private readonly url: string,
    private readonly description: string,
    private readonly half: Half | null,
  ) {
    super();
  }

  override eq(other: Figure): boolean {
    return other.url === this.url && other.description === this.description && other.half === this.half;
  }

  override get estimatedHeight(): number {
    return pictures.height(this.url);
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
    const known = pictures.get(this.url);
    show(known ?? { problem: "Loading…" });
    // A missing image is asked for again, since a later draft may have brought it.
    if (known && "url" in known) return frame;
    void load(view.state.facet(imageSource), this.url).then((outcome) => {
      show(pictures.keep(this.url, outcome));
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
  const widget = new Figure(url, builder.read(words), halfHolding(builder.text.marks, place));
  if (builder.conceal(node, [node], url === "", widget) || url === "") return;
  builder.decorations.push(Decoration.widget({ widget, side: -1 }).range(place.to));
}
