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

/**
 * For a widget that has changed its height by itself. CodeMirror holds the first line on screen in place,
 * so if that is the widget's own, the text under it would slide.
 */
export function measureAgain(view: EditorView, widget: HTMLElement): void {
  view.requestMeasure();
  if (!view.contentDOM.contains(widget)) return;
  const { scrollDOM } = view;
  const position = view.posAtDOM(widget);
  const before = view.lineBlockAt(position);
  const top = scrollDOM.getBoundingClientRect().top - view.documentTop;
  if (before.top >= top || before.bottom <= top) return;
  const scrolled = scrollDOM.scrollTop;
  view.lineBlockAtHeight(0);
  const growth = view.lineBlockAt(position).bottom - before.bottom;
  if (growth !== 0) scrollDOM.scrollTop = scrolled + growth;
}
