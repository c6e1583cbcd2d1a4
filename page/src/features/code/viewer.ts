/** A read-only editor for one file of the repository. */

import { type Language, syntaxTree } from "@codemirror/language";
import { EditorState, type Extension, type Range } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  GutterMarker,
  gutter,
  ViewPlugin,
} from "@codemirror/view";
import { highlightTree } from "@lezer/highlight";
import { anchors } from "../../editor/anchors";
import { finding } from "../../editor/find";
import type { Span } from "../../editor/marks";
import { styleNonce } from "../../editor/setup";
import { styled } from "../../preview/builder";
import { highlighter } from "../../preview/colours";
import type { Lines } from "./code";

const MOST_MARKED_LINES = 2_000;

/** Lines past the end count as the last. */
export function spanOfLines({ doc }: EditorState, [first, last]: Lines): Span {
  const line = (number: number): Span => doc.line(Math.max(1, Math.min(number, doc.lines)));
  return { from: line(first).from, to: line(Math.max(first, last)).to };
}

export function selectedLines({ doc, selection: { main } }: EditorState): Lines {
  return [doc.lineAt(main.from).number, doc.lineAt(Math.max(main.from, main.to - 1)).number];
}

export function markedLines(all: Lines[], className: string): Extension {
  const mark = Decoration.line({ class: className });
  return EditorView.decorations.compute(["doc"], ({ doc }) => {
    const marks: Range<Decoration>[] = [];
    for (const [first, last] of all) {
      const end = Math.min(last, doc.lines, first + MOST_MARKED_LINES);
      for (let number = Math.max(1, first); number <= end; number++)
        marks.push(mark.range(doc.line(number).from));
    }
    return Decoration.set(marks, true);
  });
}

// CodeMirror's own line numbers and highlighter would join its modules in the first load.
class LineNumber extends GutterMarker {
  constructor(private readonly number: number) {
    super();
  }

  override eq(other: LineNumber): boolean {
    return other.number === this.number;
  }

  override toDOM(): Node {
    return document.createTextNode(String(this.number));
  }
}

const lineNumbers = gutter({
  class: "line-numbers",
  lineMarker: ({ state }, { from }) => new LineNumber(state.doc.lineAt(from).number),
  initialSpacer: ({ state }) => new LineNumber(state.doc.lines),
  domEventHandlers: {
    mousedown(view, line, event): boolean {
      const { anchor } = view.state.selection.main;
      const start = (event as MouseEvent).shiftKey ? view.state.doc.lineAt(anchor) : line;
      const forward = start.from <= line.from;
      view.dispatch({
        selection: forward ? { anchor: start.from, head: line.to } : { anchor: start.to, head: line.from },
      });
      view.focus();
      return true;
    },
  },
});

function colours({ state, visibleRanges }: EditorView): DecorationSet {
  const marks: Range<Decoration>[] = [];
  const style = (from: number, to: number, classes: string): void =>
    void marks.push(styled(classes).range(from, to));
  for (const { from, to } of visibleRanges) highlightTree(syntaxTree(state), highlighter, style, from, to);
  return Decoration.set(marks, true);
}

const colouring = ViewPlugin.define(
  (view) => ({
    drawn: colours(view),
    update({ startState, state, viewportChanged }): void {
      if (viewportChanged || syntaxTree(startState) !== syntaxTree(state)) this.drawn = colours(view);
    },
  }),
  { decorations: ({ drawn }) => drawn },
);

export const asSource = (language: Language | undefined): Extension => [
  language ?? [],
  colouring,
  lineNumbers,
  EditorView.contentAttributes.of({ class: "md-source" }),
];

export function viewerState(path: string, text: string, more: Extension): EditorState {
  return EditorState.create({
    doc: text,
    extensions: [
      styleNonce(),
      // A lone carriage return ends no line for the seat, so it must end none here.
      EditorState.lineSeparator.of("\n"),
      EditorState.readOnly.of(true),
      // Not even a click on a checkbox changes it.
      EditorState.changeFilter.of(() => false),
      // It keeps its caret, for selecting by keys, but a phone shows no keyboard.
      EditorView.contentAttributes.of({ "aria-label": path, inputmode: "none", tabindex: "0" }),
      EditorView.editorAttributes.of({ class: "plan-editor" }),
      anchors,
      finding(),
      more,
    ],
  });
}

/** Replaces only what differs, so that the person keeps their place. */
export function showSaved(view: EditorView, text: string): void {
  const old = view.state.doc.toString();
  if (old === text) return;
  const shorter = Math.min(old.length, text.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === text[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  const changes = { from: head, to: old.length - tail, insert: text.slice(head, text.length - tail) };
  view.dispatch({ changes, filter: false });
}
