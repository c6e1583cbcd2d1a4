import { EditorView } from "@codemirror/view";

/**
 * Keeps the text being read in place when heights change above it. CodeMirror makes up for that when
 * it next measures, but not if nothing on screen needs measuring, or if another update comes first.
 */
export const scrollAnchoring = EditorView.updateListener.of(({ view, heightChanged, transactions }) => {
  if (!heightChanged || transactions.every(({ scrollIntoView }) => scrollIntoView)) return;
  view.requestMeasure({ read: () => null });
  // Asking for a measured position runs the request now.
  view.lineBlockAtHeight(0);
});
