import { EditorView } from "@codemirror/view";

/**
 * Keeps the text being read in place when heights change above it. CodeMirror makes up for the change
 * in the next frame, but forgets to if another update comes first, such as a second remote edit.
 * Asking it for a measured position makes it do so at once.
 */
export const scrollAnchoring = EditorView.updateListener.of(({ view, heightChanged, transactions }) => {
  const scrollsItself = transactions.some((transaction) => transaction.scrollIntoView);
  if (heightChanged && transactions.length > 0 && !scrollsItself) view.lineBlockAtHeight(0);
});
