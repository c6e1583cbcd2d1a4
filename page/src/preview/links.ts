/** Drawing links and following them. */

import type { EditorState, Extension } from "@codemirror/state";
import { Decoration, EditorView, ViewPlugin } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { headingsOf } from "../editor/headings";
import { halvesOf, marksAt, type Span } from "../editor/marks";
import { headingIndex, openable, withScheme } from "../text/markdown/spelling";
import type { DecorationBuilder } from "./builder";
import { destinationOf } from "./destination";
import { footnoteAt } from "./footnotes";

export const DRAG_PIXELS = 4;

/** No `href`: the browser must never follow one itself, least of all over the token in the page's hash. */
export function markLink(builder: DecorationBuilder, words: Span, url: string, drawn: boolean): void {
  const leads = url.startsWith("#") || openable(url) !== null;
  const attributes = leads ? { title: url, role: "link", "data-url": url } : { title: url };
  const look = leads ? (drawn ? "md-link md-link-ready" : "md-link") : "md-link-inert";
  builder.mark(
    words,
    Decoration.mark({ class: `md-inline ${look}`, attributes: attributes as Record<string, string> }),
  );
}

/** Whether a replacement swaps this link for one that would look the same. */
function isRedirected(builder: DecorationBuilder, node: Span, url: string): boolean {
  return marksAt(builder.text.marks, builder.text.span(node))
    .flatMap(halvesOf)
    .map(({ from, to }) => builder.state.sliceDoc(from, to))
    .some((half) => half.includes("](") && !half.includes(url));
}

export function drawLink(builder: DecorationBuilder, node: SyntaxNode): void {
  const destination = destinationOf(builder, node);
  if (!destination) return;
  const { words, url } = destination;
  const syntax = [
    { from: node.from, to: words.from },
    { from: words.to, to: node.to },
  ];
  const needed = words.from === words.to || isRedirected(builder, node, url);
  markLink(builder, words, url, builder.conceal(node, syntax, needed));
}

/** An address that stands for itself, bare or in angle brackets. */
export function drawAddress(builder: DecorationBuilder, node: SyntaxNode): void {
  const { parent } = node;
  if (parent?.name === "Image" || (parent?.name === "Link" && destinationOf(builder, parent))) return;
  if (parent?.name === "Autolink") builder.conceal(parent, parent.getChildren("LinkMark"));
  markLink(builder, node, withScheme(builder.read(node)), !builder.isEdited(node));
}

/** Where the heading starts that GitHub would give this anchor. */
export function headingAt(state: EditorState, anchor: string): number | null {
  const headings = headingsOf(state);
  return (
    headings[
      headingIndex(
        headings.map(({ text }) => text),
        anchor,
      )
    ]?.from ?? null
  );
}

export function follow(view: EditorView, url: string): void {
  const address = openable(url);
  if (address) window.open(address, "_blank", "noopener,noreferrer");
  const heading = url.startsWith("#")
    ? (footnoteAt(view.state, url) ?? headingAt(view.state, url.slice(1)))
    : null;
  if (heading === null) return;
  view.dispatch({
    selection: { anchor: view.state.doc.lineAt(heading).to },
    effects: EditorView.scrollIntoView(heading, { y: "start", yMargin: 24 }),
  });
}

function urlAround(node: EventTarget | null, selector: string): string | undefined {
  const inner = node instanceof Text ? node.parentElement : node;
  return inner instanceof Element ? inner.closest<HTMLElement>(selector)?.dataset.url : undefined;
}

export function followLinkAtCaret(view: EditorView): boolean {
  const url = urlAround(view.domAtPos(view.state.selection.main.head).node, ".md-link");
  if (url) follow(view, url);
  return url !== undefined;
}

/** A click follows a drawn link, and with Ctrl or Cmd one that is being edited. Alt-click edits. */
const clicks = ViewPlugin.define((): { press?: { url: string; x: number; y: number } } => ({}), {
  eventObservers: {
    mousedown(event): void {
      const url = urlAround(event.target, event.ctrlKey || event.metaKey ? ".md-link" : ".md-link-ready");
      const plain = event.button === 0 && event.detail < 2 && !event.altKey && !event.shiftKey;
      this.press = url && plain ? { url, x: event.clientX, y: event.clientY } : undefined;
    },
    mouseup(event, view): void {
      const { press } = this;
      this.press = undefined;
      if (press && Math.hypot(event.clientX - press.x, event.clientY - press.y) < DRAG_PIXELS) {
        follow(view, press.url);
      }
    },
  },
});

export const followingLinks: Extension = clicks;
