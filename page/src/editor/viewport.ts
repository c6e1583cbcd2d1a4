/** Decorations for the part of the plan that is on screen, so that their cost is the same in any plan. */

import type { EditorState, Extension } from "@codemirror/state";
import { type DecorationSet, type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";

/** Draws again when the text or the viewport changes, or any of the values that `inputs` picks. */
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
