/** Math and blocks of HTML. `ui/markdown` draws them in place of their source, until that is edited. */

import { type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type EditorView, WidgetType } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { effect } from "@preact/signals";
import { halfHolding, marksAt, overlaps, type Span } from "../editor/marks";
import { tagName } from "../text/markdown/spelling";
import { markdown } from "../ui/words";
import { measureAgain } from "./anchoring";
import { type DecorationBuilder, element, hidden } from "./builder";
import { isEdited } from "./caret";
import { fenceLabel, sourceOf } from "./diagram";
import { imageSource } from "./image";
import { closingOf, commentSign } from "./tags";

/** Such a block is drawn again at each key near it. */
const LONGEST_BLOCK = 30_000;
const COMMENTS = /<!--.*?-->/gs;
const ONLY_CONTAINERS = /^(?:\s|<\/\w+>|<(?:div|p|a|table|tbody|tr|td)(?:\s[^<>]*)?>)*$/i;

const toggle = StateEffect.define<number>();

/** The lines that start `details` which the person has opened or closed. */
export const toggledDetails = StateField.define<readonly number[]>({
  create: () => [],
  update(was, { changes, effects }): readonly number[] {
    const now = changes.empty || was.length === 0 ? was : was.map((at) => changes.mapPos(at, 1));
    const at = effects.find((each) => each.is(toggle))?.value;
    if (at === undefined) return now;
    return now.includes(at) ? now.filter((each) => each !== at) : [...now, at];
  },
});

const cleanups = new WeakMap<HTMLElement, () => void>();

class Rendered extends WidgetType {
  constructor(
    private readonly text: string,
    private readonly className: string,
  ) {
    super();
  }

  override eq(other: Rendered): boolean {
    return other.text === this.text && other.className === this.className;
  }

  toDOM(view: EditorView): HTMLElement {
    const frame = element("span", `md-inline md-rendered ${this.className}`);
    const props = { text: this.text, as: "blocks", image: view.state.facet(imageSource) } as const;
    const stop = effect(() => {
      const loaded = markdown.use();
      if (loaded) loaded.drawInto(frame, props);
      else if (loaded === null) frame.textContent = this.text;
    });
    const sizes = new ResizeObserver(() => requestAnimationFrame(() => measureAgain(view, frame)));
    sizes.observe(frame);
    cleanups.set(frame, () => {
      stop();
      sizes.disconnect();
      markdown.use()?.drawInto(frame, null);
    });
    frame.addEventListener("click", (event) => {
      if (!this.className.includes("md-details") || !(event.target as Element).closest("summary")) return;
      event.preventDefault();
      view.contentDOM.blur();
      view.dispatch({ effects: toggle.of(view.state.doc.lineAt(view.posAtDOM(frame)).from) });
    });
    return frame;
  }

  override destroy(frame: HTMLElement): void {
    cleanups.get(frame)?.();
  }

  override ignoreEvent({ target }: Event): boolean {
    return target instanceof Element && target.closest("a, summary") !== null;
  }
}

export function drawMath(builder: DecorationBuilder, node: SyntaxNode): void {
  const half = halfHolding(builder.text.marks, builder.text.span(node));
  const source = builder.read(node).replace(/\s*\n[\s>]*/g, " ");
  builder.conceal(node, [node], false, new Rendered(source, half ? `md-${half}` : ""));
}

/** Whether its source must show: it is being edited, or a suggestion changes it. */
function showsSource({ state, text }: DecorationBuilder, place: Span): boolean {
  return isEdited(state, place) || marksAt(text.marks, place).some((mark) => overlaps(mark, place));
}

export function drawMathBlock(builder: DecorationBuilder, node: SyntaxNode): Range<Decoration>[] {
  const info = node.getChild("CodeInfo");
  const isMath = info ? builder.read(info) === "math" : node.name === "MathBlock";
  if (!isMath || node.getChildren(info ? "CodeMark" : "MathMark").length < 2) return [];
  const place = builder.text.span(node);
  const source = sourceOf(builder, node, place, halfHolding(builder.text.marks, place) ?? "new");
  const widget = new Rendered(source, "md-block");
  if (showsSource(builder, place)) return [Decoration.widget({ widget, side: -1 }).range(place.to)];
  const top = builder.state.doc.lineAt(place.from);
  if (!info) return [Decoration.replace({ widget }).range(place.from, place.to)];
  return [fenceLabel.range(top.from), Decoration.replace({ widget }).range(top.to, place.to)];
}

/** Markdown between `details` and its end stays editor text, and is hidden while they are closed. */
function drawDetails(builder: DecorationBuilder, node: SyntaxNode, closing: SyntaxNode): Range<Decoration>[] {
  const { state, text } = builder;
  const next = node.nextSibling;
  const head = text.span({
    from: node.from,
    to: next && tagName(builder.read(next)) === "summary" ? next.to : node.to,
  });
  const whole = text.span({ from: node.from, to: closing.to });
  if (showsSource(builder, head)) return [];
  const [, attributes = "", rest] =
    /^<details([^>]*)>(.*)/is.exec(sourceOf(builder, node, head, "new").trimStart()) ?? [];
  const isToggled = state.field(toggledDetails).includes(state.doc.lineAt(node.from).from);
  const open = /\bopen\b/.test(attributes) !== isToggled || showsSource(builder, whole);
  const widget = new Rendered(`<details${open ? " open" : ""}>${rest}`, "md-block md-details");
  return [Decoration.replace({ widget }).range(head.from, open ? head.to : whole.to)];
}

export function drawHtmlBlock(builder: DecorationBuilder, node: SyntaxNode): Range<Decoration>[] {
  const place = builder.text.span(node);
  if (place.to - place.from > LONGEST_BLOCK || place.from === place.to) return [];
  const source = sourceOf(builder, node, place, "new").trimStart();
  const name = tagName(source);
  const closing = /^<details/i.test(source) ? closingOf(builder, node, "details") : null;
  if (closing && closing.from > node.from) return drawDetails(builder, node, closing);
  const shown = source.replace(COMMENTS, "");
  // What starts with a tag that is not drawn, such as `script`, stays text. A summary goes with its details.
  if (showsSource(builder, place) || (!name && shown === source) || name === "summary") return [];
  const sign = shown === source ? hidden : Decoration.replace({ widget: commentSign });
  const cover = ONLY_CONTAINERS.test(shown)
    ? sign
    : Decoration.replace({ widget: new Rendered(source, "md-block") });
  return [cover.range(place.from, place.to)];
}
