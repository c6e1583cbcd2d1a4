/** The viewport and a margin, kept in the state for what cannot see the view: the parser, and block drawing. */

import { foldedRanges, forceParsing, language, syntaxTree, syntaxTreeAvailable } from "@codemirror/language";
import { type EditorState, RangeSet, StateEffect, StateField } from "@codemirror/state";
import { ViewPlugin } from "@codemirror/view";
import { contains, type Span } from "../editor/marks";

const MARGIN = 3_000;
const PARSE_MS = 50;

export const moveWindow = StateEffect.define<Span>();

/** Keeps the window over the viewport and parsed. A microtask runs before the next paint. */
const following = ViewPlugin.define((view) => {
  let pending = false;
  let destroyed = false;
  let retry: ReturnType<typeof setTimeout> | undefined;
  let painted = false;
  /** A plan's first frame need not wait for what lies below the screen. */
  const canWait = (): boolean => {
    if (painted || view.viewport.from > 0) return false;
    const drawn = Math.min(view.state.field(drawnWindow).to, syntaxTree(view.state).length);
    return !view.dom.isConnected || view.documentTop + view.lineBlockAt(drawn).top > innerHeight;
  };
  const follow = (): void => {
    if (pending) return;
    pending = true;
    queueMicrotask(() => {
      if (destroyed) return;
      pending = !canWait();
      if (!pending) return;
      const { from, to } = view.viewport;
      const window = { from: Math.max(0, from - MARGIN), to: Math.min(view.state.doc.length, to + MARGIN) };
      view.dispatch({ effects: moveWindow.of(window) });
      // CodeMirror's own background parse gives up after three seconds, short of a huge block's end.
      clearTimeout(retry);
      if (!forceParsing(view, window.to, PARSE_MS)) retry = setTimeout(follow, PARSE_MS / 2);
      pending = false;
      if (view.viewport.from < window.from || view.viewport.to > window.to) retry = setTimeout(follow);
    });
  };
  const isBehind = (): boolean => !contains(view.state.field(drawnWindow), view.viewport);
  const catchUp = (): void => {
    if (isBehind() || !syntaxTreeAvailable(view.state, view.viewport.to)) follow();
  };
  catchUp();
  requestAnimationFrame(() =>
    setTimeout(() => {
      painted = true;
      if (!destroyed) catchUp();
    }),
  );
  return {
    update({ state, startState }): void {
      const reparsed = state.facet(language) !== startState.facet(language);
      if (reparsed || foldedRanges(state).size !== foldedRanges(startState).size || isBehind()) follow();
    },
    destroy(): void {
      destroyed = true;
    },
  };
});

export const drawnWindow: StateField<Span> = StateField.define<Span>({
  create: ({ doc }) => ({ from: 0, to: Math.min(MARGIN, doc.length) }),
  update(was, { changes, effects }): Span {
    const moved = effects.findLast((effect) => effect.is(moveWindow))?.value;
    if (moved || changes.empty) return moved ?? was;
    const from = changes.mapPos(was.from, -1);
    // A large insert must not stretch the window.
    return { from, to: Math.min(changes.mapPos(was.to, 1), from + was.to - was.from + MARGIN) };
  },
  provide: () => following,
});

/** The window without what is folded away, which can stretch it over the whole plan. */
export function unfoldedWindow(state: EditorState): Span[] {
  const { from, to } = state.field(drawnWindow);
  const spans: Span[] = [];
  RangeSet.spans([foldedRanges(state)], from, to, {
    span: (from, to) => spans.push({ from, to }),
    point() {},
  });
  return spans;
}
