/**
 * What is drawn across line breaks: reflowed paragraphs and diagrams. CodeMirror takes these only
 * from the state, which cannot see the viewport, so the state keeps a window around it. Only the
 * window is redrawn; what lies outside stays as it was, and so keeps its height.
 */

import { foldedRanges, forceParsing, language, syntaxTree } from "@codemirror/language";
import {
  type EditorState,
  type Extension,
  type Range,
  RangeSet,
  StateEffect,
  StateField,
} from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, ViewPlugin } from "@codemirror/view";
import { Canvas } from "./canvas";
import { caret } from "./caret";
import { drawDiagram } from "./diagram";
import { contains, type Span, suggestionMarks } from "./marks";
import { reflow, typedBreaks } from "./reflow";

const MARGIN = 3_000;
const PARSE_MS = 50;

interface Spanning {
  readonly window: Span;
  readonly decorations: DecorationSet;
  readonly joins: DecorationSet;
}

const moveWindow = StateEffect.define<Span>();

/** Whether anything but the text and the viewport calls for redrawing. */
export function looksDifferent(before: EditorState, after: EditorState): boolean {
  return (
    syntaxTree(before) !== syntaxTree(after) ||
    foldedRanges(before) !== foldedRanges(after) ||
    before.field(caret, false) !== after.field(caret) ||
    before.facet(suggestionMarks) !== after.facet(suggestionMarks)
  );
}

function redraw(state: EditorState, { window, decorations, joins }: Spanning): Spanning {
  const tree = syntaxTree(state);
  const canvas = new Canvas(state);
  const redrawSpan = (start: number, end: number): void => {
    const diagrams: Range<Decoration>[] = [];
    const joined: Range<Decoration>[] = [];
    const stale = { filterFrom: start, filterTo: end, filter: () => false, sort: true };
    tree.iterate({
      from: start,
      to: end,
      enter(node): boolean {
        if (node.name === "Paragraph" || node.name === "Task") joined.push(...reflow(canvas, node));
        else if (node.name === "FencedCode") diagrams.push(...drawDiagram(canvas, node.node));
        else return node.type.is("BlockContext");
        stale.filterFrom = Math.min(stale.filterFrom, state.doc.lineAt(node.from).from);
        stale.filterTo = Math.max(stale.filterTo, node.to);
        return false;
      },
    });
    decorations = decorations.update({ ...stale, add: diagrams });
    joins = joins.update({ ...stale, add: joined });
  };
  // Folded sections can stretch the viewport over the whole plan.
  const end = Math.min(window.to, tree.length);
  if (window.from <= end)
    RangeSet.spans([foldedRanges(state)], window.from, end, { span: redrawSpan, point() {} });
  return { window, decorations, joins };
}

const spanning = StateField.define<Spanning>({
  create: (state) =>
    redraw(state, { window: { from: 0, to: MARGIN }, decorations: Decoration.none, joins: Decoration.none }),
  update(was, transaction): Spanning {
    const { changes, startState, state } = transaction;
    const moved = transaction.effects.findLast((effect) => effect.is(moveWindow))?.value;
    if (!moved && changes.empty && !looksDifferent(startState, state)) return was;
    const from = changes.mapPos(Math.min(was.window.from, changes.length), 1);
    const to = changes.mapPos(Math.min(was.window.to, changes.length), 1);
    // A large insert must not stretch the window.
    const window = moved ?? { from, to: Math.min(to, from + was.window.to - was.window.from + MARGIN) };
    return redraw(state, {
      window,
      decorations: was.decorations.map(changes),
      joins: was.joins.map(changes),
    });
  },
  provide: (field) => [
    EditorView.decorations.from(field, (value) => value.decorations),
    EditorView.decorations.from(field, (value) => value.joins),
    EditorView.atomicRanges.of((view) => view.state.field(field).joins),
  ],
});

/** Keeps the window over the viewport and parsed. A microtask runs before the next paint. */
const following = ViewPlugin.define((view) => {
  let pending = false;
  let destroyed = false;
  let retry: ReturnType<typeof setTimeout> | undefined;
  const follow = (): void => {
    if (pending) return;
    pending = true;
    queueMicrotask(() => {
      if (destroyed) return;
      const { from, to } = view.viewport;
      const window = { from: Math.max(0, from - MARGIN), to: Math.min(view.state.doc.length, to + MARGIN) };
      // CodeMirror's own background parse gives up after three seconds, short of a huge plan's end.
      clearTimeout(retry);
      if (!forceParsing(view, window.to, PARSE_MS)) retry = setTimeout(follow, PARSE_MS / 2);
      pending = false;
      view.dispatch({ effects: moveWindow.of(window) });
    });
  };
  follow();
  return {
    update({ state, startState }): void {
      const reparsed = state.facet(language) !== startState.facet(language);
      if (reparsed || !contains(state.field(spanning).window, view.viewport)) follow();
    },
    destroy(): void {
      destroyed = true;
    },
  };
});

export const spanningLines: Extension = [typedBreaks, spanning, following];
