/**
 * What is drawn across line breaks: reflowed paragraphs, diagrams, math and HTML. CodeMirror takes these only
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
import { drawHtmlBlock, drawMathBlock, toggledDetails } from "./rendered";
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
    // Closed `details` hide many blocks, and only the first of them can draw that again.
    decorations.between(start, start, (from) => {
      start = Math.min(start, from);
    });
    const widgets: Range<Decoration>[] = [];
    const joined: Range<Decoration>[] = [];
    const stale = { filterFrom: start, filterTo: end, filter: () => false, sort: true };
    tree.iterate({
      from: start,
      to: end,
      enter(node): boolean {
        if (node.name === "Paragraph" || node.name === "Task") joined.push(...reflow(builder, node));
        else if (node.name === "FencedCode")
          widgets.push(...drawDiagram(builder, node.node), ...drawMathBlock(builder, node.node));
        else if (node.name === "MathBlock") widgets.push(...drawMathBlock(builder, node.node));
        else if (node.name === "HTMLBlock" || node.name === "CommentBlock")
          widgets.push(...drawHtmlBlock(builder, node.node));
        else return node.type.is("BlockContext");
        stale.filterFrom = Math.min(stale.filterFrom, state.doc.lineAt(node.from).from);
        stale.filterTo = Math.max(stale.filterTo, node.to);
        return false;
      },
    });
    decorations = decorations.update({ ...stale, add: widgets });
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
    const toggled = startState.field(toggledDetails, false) !== state.field(toggledDetails);
    if (!moved && !toggled && changes.empty && !looksDifferent(startState, state)) return was;
    return redraw(state, { decorations: was.decorations.map(changes), joins: was.joins.map(changes) });
  },
  provide: (field) => [
    EditorView.decorations.from(field, (value) => value.decorations),
    EditorView.decorations.from(field, (value) => value.joins),
    atomic((view) => view.state.field(field).joins),
  ],
});

export const spanningLines: Extension = [typedBreaks, toggledDetails, spanning];
