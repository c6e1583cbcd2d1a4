/** Keys that keep a table whole while its pipes are out of sight. */

import { syntaxTree } from "@codemirror/language";
import type { EditorState, StateCommand } from "@codemirror/state";
import type { KeyBinding } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { contains, type Span } from "./marks";
import { PackedText } from "./packing";
import { cellsOf } from "./table";

/** The caret's place in a table. Cells are spans of the document. */
interface Place {
  readonly row: SyntaxNode;
  readonly cells: readonly { whole: Span; words: Span }[];
  readonly column: number;
}

function cellsIn(text: PackedText, row: SyntaxNode): Place["cells"] {
  return cellsOf(text.read(row.from, row.to), row.from).map((cell) => ({
    whole: { from: text.place(cell.from, -1), to: text.place(cell.to, 1) },
    words: text.span(cell.words),
  }));
}

function placeOf(state: EditorState): Place | null {
  const caret = state.selection.main;
  const text = new PackedText(state);
  const rows: SyntaxNode[] = [];
  const { from, to } = state.doc.lineAt(caret.head);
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
      place.cells[place.column + step] ?? (row && cellsIn(new PackedText(state), row).at(step > 0 ? 0 : -1));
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
