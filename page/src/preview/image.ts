import { Facet } from "@codemirror/state";
import { Decoration, type EditorView, WidgetType } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { type Half, halfHolding, type Span } from "../editor/marks";
import { type ImageRequest, type ImageSource, imageHeight, showImage } from "../ui/markdown/image";
import { measureAgain } from "./anchoring";
import { type DecorationBuilder, element } from "./builder";
import { destinationOf } from "./destination";

export type { ImageSource };

const noImages: ImageSource = async () => null;

export const imageSource = Facet.define<ImageSource, ImageSource>({
  combine: (sources) => sources[0] ?? noImages,
});

class Figure extends WidgetType {
  constructor(
    private readonly request: ImageRequest,
    private readonly half: Half | null,
  ) {
    super();
  }

  override eq({ request, half }: Figure): boolean {
    const parts = ["source", "url", "description", "width"] as const;
    return half === this.half && parts.every((part) => request[part] === this.request[part]);
  }

  override get estimatedHeight(): number {
    return imageHeight(this.request);
  }

  toDOM(view: EditorView): HTMLElement {
    const frame = element("span", this.half ? `md-image md-${this.half}` : "md-image");
    showImage(frame, this.request, () => measureAgain(view, frame));
    return frame;
  }

  override ignoreEvent(event: Event): boolean {
    return event.target instanceof Element && event.target.closest("a") !== null;
  }
}

export function drawFigure(
  builder: DecorationBuilder,
  node: Span,
  image: Omit<ImageRequest, "source">,
): void {
  const place = builder.text.span(node);
  const source = builder.state.facet(imageSource);
  const widget = new Figure({ ...image, source }, halfHolding(builder.text.marks, place));
  if (builder.conceal(node, [node], image.url === "", widget) || image.url === "") return;
  builder.decorations.push(Decoration.widget({ widget, side: -1 }).range(place.to));
}

export function drawImage(builder: DecorationBuilder, node: SyntaxNode): void {
  const found = destinationOf(builder, node);
  if (found) drawFigure(builder, node, { url: found.url, description: builder.read(found.words), width: "" });
}
