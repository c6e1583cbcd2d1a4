/** Tables, code and diagrams take the spare width beside the text, and then scroll by themselves. */

import type { Extension } from "@codemirror/state";
import { BlockWrapper, EditorView, type KeyBinding, keymap } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { marksAt } from "../editor/marks";
import type { DecorationBuilder } from "./builder";

/** CodeMirror draws a far longer line in parts, and for that it must wrap. */
const LONGEST_UNWRAPPED = 1_000;
const SIDE_MARGIN = 24;

const wrapping = BlockWrapper.create({ tagName: "div", attributes: { class: "md-wide" } });
const unwrapped = BlockWrapper.create({ tagName: "div", attributes: { class: "md-wide md-unwrapped" } });

export function widenCode(builder: DecorationBuilder, node: SyntaxNode): void {
  const { text, state } = builder;
  const info = node.getChild("CodeInfo");
  const isPicture = info !== null && /^(?:mermaid|math)\b/i.test(builder.read(info));
  // A suggestion must never be off to the side, so code that holds one wraps.
  const wraps =
    marksAt(text.marks, text.span(node)).length > 0 ||
    builder.rowsOf(node).some((row) => row.text.length > LONGEST_UNWRAPPED);
  if (wraps && !isPicture) return;
  const lines = [state.doc.lineAt(node.from).from, state.doc.lineAt(node.to).to] as const;
  // A picture hides the lines in the middle of its block, so the block is met once on each side of those.
  if (builder.wrappers.at(-1)?.from === lines[0]) return;
  builder.wrappers.push((isPicture ? wrapping : unwrapped).range(...lines));
}

/** The block around a position, if it scrolls. */
function scrollerAt(view: EditorView, position: number, selector: string): Element | null {
  const { node } = view.domAtPos(position);
  const block = (node instanceof Element ? node : node.parentElement)?.closest(selector);
  return block && block.scrollWidth > block.clientWidth ? block : null;
}

/** CodeMirror takes the edge of the screen for the place where the line wraps. */
function lineEdge(edge: "from" | "to", keys: Pick<KeyBinding, "key" | "mac">): KeyBinding {
  const move = (extend: boolean) => (view: EditorView) => {
    const { anchor, head } = view.state.selection.main;
    if (!scrollerAt(view, head, ".md-unwrapped")) return false;
    const to = view.state.doc.lineAt(head)[edge];
    view.dispatch({
      selection: { anchor: extend ? anchor : to, head: to },
      scrollIntoView: true,
      userEvent: "select",
    });
    return true;
  };
  return { ...keys, run: move(false), shift: move(true) };
}

/** CodeMirror scrolls only itself to the caret or a match. */
const followingCaret = EditorView.scrollHandler.of((view, { head }) => {
  const block = scrollerAt(view, head, ".md-wide");
  if (!block) return false;
  // The editor may not be asked for coordinates while it scrolls.
  requestAnimationFrame(() => {
    const x = view.coordsAtPos(Math.min(head, view.state.doc.length))?.left;
    const { left, right } = block.getBoundingClientRect();
    if (x !== undefined)
      block.scrollLeft += Math.min(0, x - left - SIDE_MARGIN) + Math.max(0, x - right + SIDE_MARGIN);
  });
  return false;
});

export const sidewaysScrolling: Extension = [
  followingCaret,
  keymap.of([
    lineEdge("from", { key: "Home" }),
    lineEdge("to", { key: "End" }),
    lineEdge("from", { mac: "Cmd-ArrowLeft" }),
    lineEdge("to", { mac: "Cmd-ArrowRight" }),
  ]),
];
