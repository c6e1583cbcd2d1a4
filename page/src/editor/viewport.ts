/** The part of the plan that is on screen. */

import type { ChangeDesc, EditorState, Extension, StateEffect } from "@codemirror/state";
import { type DecorationSet, EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";

/** What is scrolled into view stays this many pixels below the top. */
export const TOP_MARGIN = 24;

/**
 * Decorations for the screen only, so that their cost is the same in any plan. They are drawn again
 * when the text or the viewport changes, or any of the values that `inputs` picks.
 */
export function drawnInView(
  draw: (view: EditorView) => DecorationSet,
  inputs: (state: EditorState) => unknown[],
): Extension {
  return ViewPlugin.define(
    (view) => ({
      decorations: draw(view),
      update(update: ViewUpdate): void {
        const before = inputs(update.startState);
        const changed = inputs(update.state).some((input, index) => input !== before[index]);
        if (changed || update.docChanged || update.viewportChanged) this.decorations = draw(update.view);
      },
    }),
    { decorations: (plugin) => plugin.decorations },
  );
}

/** The editor keeps its top line in place by itself, except at the very end, where it follows new text. */
export function keepScrollPosition(view: EditorView, changes: ChangeDesc): StateEffect<unknown>[] {
  const { scrollTop, scrollHeight, clientHeight } = view.scrollDOM;
  const snapshot =
    scrollTop > 0 && scrollHeight - scrollTop - clientHeight < 8 && view.scrollSnapshot().map(changes);
  return snapshot ? [snapshot] : [];
}

/** When the block that the person is writing in is moved, the screen goes along and the caret keeps its height. */
export function followCaret(view: EditorView, to: number): StateEffect<unknown> | null {
  const caret = view.hasFocus ? view.coordsAtPos(view.state.selection.main.head) : null;
  const { top, bottom } = view.scrollDOM.getBoundingClientRect();
  if (!caret || caret.top < top || caret.bottom > bottom) return null;
  return EditorView.scrollIntoView(to, { y: "start", yMargin: Math.max(0, caret.top - top - TOP_MARGIN) });
}
