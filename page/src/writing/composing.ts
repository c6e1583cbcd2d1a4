/** An input method replaces a selection as a typed letter does. */

import type { EditorState, Extension, Transaction } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { hidesSyntax } from "../preview/caret";

const LETTER = "x";

/** Types a letter and takes it out again. Deleting would also take the marker or the style that the letter keeps. */
function makingRoom(state: EditorState): Transaction[] {
  const typed = state.update(state.replaceSelection(LETTER), { userEvent: "input.type" });
  const { head: to, empty } = typed.newSelection.main;
  const from = to - LETTER.length;
  if (!typed.docChanged || !empty || typed.newDoc.sliceString(from, to) !== LETTER) return [typed];
  return [
    typed,
    typed.state.update({ changes: { from, to }, userEvent: "input.type.compose", filter: false }),
  ];
}

/** Chrome counts the caret's place from where the selection began, which may have been before a marker. */
function steadyCaret(): void {
  const selection = getSelection();
  const [node, offset] = [selection?.focusNode, selection?.focusOffset ?? 0];
  const putAfter = (event: Event): void => {
    const [text, start] = node instanceof Text ? [node, offset] : [node?.childNodes[offset], 0];
    const composed = event instanceof InputEvent && event.isComposing && event.data;
    if (composed && text instanceof Text && text.data.startsWith(composed, start))
      selection?.collapse(text, start + composed.length);
  };
  // Before the editor reads it.
  addEventListener("input", putAfter, { capture: true, once: true });
}

/** The text cannot be mended under an input method, so the selection goes before that begins. */
export const composingOverSelection: Extension = EditorView.domEventObservers({
  compositionstart(_event, view) {
    const { state } = view;
    if (state.selection.main.empty || state.readOnly || !state.facet(hidesSyntax)) return;
    view.dispatch(makingRoom(state));
    steadyCaret();
  },
});
