/**
 * What is drawn across line breaks: reflowed paragraphs and diagrams. CodeMirror takes these only
 * from the state, which cannot see the viewport. Only the window around it
 * is redrawn; what lies outside stays as it was, and so keeps its height.
 */

import { foldedRanges, syntaxTree } from "@codemirror/language";
import { type EditorState, type Extension, type Range, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import { atomic } from "../editor/atomic";
import { suggestionMarks } from "../editor/marks";
import { DecorationBuilder } from "./builder";
import { caret } from "./caret";
import { drawDiagram } from "./diagram";
import { reflow, typedBreaks } from "./reflow";
import { drawnWindow, unfoldedWindow } from "./window";

interface Spanning {
  readonly decorations: DecorationSet;
  readonly joins: DecorationSet;
}

/** Whether anything but the text and the viewport calls for redrawing. */
export function looksDifferent(before: EditorState, after: EditorState): boolean {
  return (
    syntaxTree(before) !== syntaxTree(after) ||
    foldedRanges(before) !== foldedRanges(after) ||
    before.field(caret, false) !== after.field(caret) ||
    before.facet(suggestionMarks) !== after.facet(suggestionMarks)
  );
}

function redraw(state: EditorState, { decorations, joins }: Spanning): Spanning {
  const tree = syntaxTree(state);
  const builder = new DecorationBuilder(state);
  const redrawSpan = (start: number, end: number): void => {
    const diagrams: Range<Decoration>[] = [];
    const joined: Range<Decoration>[] = [];
    const stale = { filterFrom: start, filterTo: end, filter: () => false, sort: true };
    tree.iterate({
      from: start,
      to: end,
      enter(node): boolean {
        if (node.name === "Paragraph" || node.name === "Task") joined.push(...reflow(builder, node));
        else if (node.name === "FencedCode") diagrams.push(...drawDiagram(builder, node.node));
        else return node.type.is("BlockContext");
        stale.filterFrom = Math.min(stale.filterFrom, state.doc.lineAt(node.from).from);
        stale.filterTo = Math.max(stale.filterTo, node.to);
        return false;
      },
    });
    decorations = decorations.update({ ...stale, add: diagrams });
    joins = joins.update({ ...stale, add: joined });
  };
  for (const { from, to } of unfoldedWindow(state)) {
    if (from <= tree.length) redrawSpan(from, Math.min(to, tree.length));
  }
  return { decorations, joins };
}

const spanning = StateField.define<Spanning>({
  create: (state) => redraw(state, { decorations: Decoration.none, joins: Decoration.none }),
  update(was, { changes, startState, state }): Spanning {
    const moved = startState.field(drawnWindow, false) !== state.field(drawnWindow);
    if (!moved && changes.empty && !looksDifferent(startState, state)) return was;
    return redraw(state, { decorations: was.decorations.map(changes), joins: was.joins.map(changes) });
  },
  provide: (field) => [
    EditorView.decorations.from(field, (value) => value.decorations),
    EditorView.decorations.from(field, (value) => value.joins),
    atomic((view) => view.state.field(field).joins),
  ],
});

export const spanningLines: Extension = [typedBreaks, spanning];
