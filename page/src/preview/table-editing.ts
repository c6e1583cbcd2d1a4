/** Editing that keeps a table whole while its pipes are out of sight. */

import { syntaxTree } from "@codemirror/language";
import { EditorSelection, EditorState, type Extension, Prec, type StateCommand } from "@codemirror/state";
import { EditorView, type KeyBinding, keymap } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { contains, type Span } from "../editor/marks";
import { ParserInput } from "./parser-input";
import { cellsOf } from "./table";

/** The caret's place in a table. Cells are spans of the document. */
interface Place {
  readonly row: SyntaxNode;
  readonly cells: readonly { whole: Span; words: Span }[];
  readonly column: number;
}

function cellsIn(text: ParserInput, row: SyntaxNode): Place["cells"] {
  return cellsOf(text.read(row.from, row.to), row.from).map((cell) => ({
    whole: { from: text.place(cell.from, -1), to: text.place(cell.to, 1) },
    words: text.span(cell.words),
  }));
}

export function placeOf(state: EditorState, caret: Span = state.selection.main): Place | null {
  const text = new ParserInput(state);
  const rows: SyntaxNode[] = [];
  const { from, to } = state.doc.lineAt(caret.from);
  syntaxTree(state).iterate({
    from,
    to,
    enter(node): boolean {
      if (node.name === "TableRow" || node.name === "TableHeader") rows.push(node.node);
      return node.type.is("Block");
    },
  });
  for (const row of rows) {
    const cells = cellsIn(text, row);
    const column = cells.findIndex(({ whole }) => contains(whole, caret));
    if (column >= 0) return { row, cells, column };
  }
  return null;
}

function neighbour(row: SyntaxNode, step: -1 | 1): SyntaxNode | null {
  const next = step > 0 ? row.nextSibling : row.prevSibling;
  return next?.name === "TableDelimiter" ? neighbour(next, step) : next;
}

const addRow: StateCommand = ({ state, dispatch }) => {
  const place = placeOf(state);
  if (!place || state.readOnly) return false;
  const { row, cells } = place;
  const line = state.doc.lineAt(row.from);
  if (!row.nextSibling && cells.every(({ words }) => words.from === words.to)) {
    // As in a list, Enter on an empty last row leaves the table.
    const changes = { from: line.from, to: line.to, insert: "\n" };
    dispatch(state.update({ changes, selection: { anchor: line.from + 1 }, userEvent: "input" }));
    return true;
  }
  const above = row.name === "TableHeader" ? (row.nextSibling ?? row) : row;
  const from = state.doc.lineAt(above.to).to;
  const opening = `\n${/^[\s>]*/.exec(state.doc.lineAt(above.to).text)?.[0]}|`;
  const changes = { from, insert: opening + "  |".repeat(cells.length) };
  const selection = { anchor: from + opening.length + 1 };
  dispatch(state.update({ changes, selection, userEvent: "input", scrollIntoView: true }));
  return true;
};

function toCell(step: -1 | 1): StateCommand {
  return (target) => {
    const { state, dispatch } = target;
    const place = placeOf(state);
    if (!place) return false;
    const row = neighbour(place.row, step);
    const cell =
      place.cells[place.column + step] ?? (row && cellsIn(new ParserInput(state), row).at(step > 0 ? 0 : -1));
    if (!cell) return step < 0 || addRow(target);
    dispatch(
      state.update({ selection: { anchor: cell.words.to }, userEvent: "select", scrollIntoView: true }),
    );
    return true;
  };
}

/** Swallows a deletion that would take a pipe. Selecting across cells still deletes them. */
function stopAtEdge(step: -1 | 1): StateCommand {
  return ({ state }) => {
    const { empty, head } = state.selection.main;
    const place = empty ? placeOf(state) : null;
    const words = place?.cells[place.column]?.words;
    return words !== undefined && (step < 0 ? head <= words.from : head >= words.to);
  };
}

export const tableKeys: readonly KeyBinding[] = [
  { key: "Tab", run: toCell(1), shift: toCell(-1) },
  { key: "Enter", run: addRow },
  { key: "Backspace", run: stopAtEdge(-1) },
  { key: "Delete", run: stopAtEdge(1) },
];

/** A caret beside a pipe leans into its own cell, and one that enters an empty cell takes its middle. */
const caretInCell = EditorState.transactionFilter.of((transaction) => {
  const { startState, selection } = transaction;
  if (transaction.docChanged || !selection?.main.empty || selection.ranges.length > 1) return transaction;
  const { head, goalColumn } = selection.main;
  const place = placeOf(startState, selection.main);
  const cell = place?.cells[place.column];
  if (!cell || (head !== cell.whole.from && head !== cell.whole.to)) return transaction;
  const enters = cell.words.from === cell.words.to && !contains(cell.whole, startState.selection.main);
  const at = enters ? cell.words.from : head;
  const caret = EditorSelection.cursor(at, at === cell.whole.to ? -1 : 1, undefined, goalColumn);
  return [transaction, { selection: EditorSelection.create([caret]) }];
});

/** A cell with no text at all, `||`, has nowhere for the browser's caret, which types next door. */
const typingInCell = EditorView.inputHandler.of((view, from, to, text) => {
  const { state } = view;
  const { empty, head } = state.selection.main;
  if (view.composing || !empty || from !== to || from === head || !placeOf(state)) return false;
  view.dispatch(state.replaceSelection(text), { userEvent: "input.type", scrollIntoView: true });
  return true;
});

export const tableEditing: Extension = [Prec.high(keymap.of(tableKeys)), caretInCell, typingInCell];
