/** The clipboard holds no markup. */

import type { EditorState, Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { cleanText } from "./markup";

function copiedText(_raw: string, state: EditorState): string {
  const { main } = state.selection;
  return cleanText(state, main.empty ? state.doc.lineAt(main.head) : main);
}

export const suggestionClipboard: Extension = EditorView.clipboardOutputFilter.of(copiedText);
