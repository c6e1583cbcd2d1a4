/** Adding and removing a table's columns. */

import { syntaxTree } from "@codemirror/language";
import type { ChangeSpec, EditorState, StateCommand } from "@codemirror/state";
import { marksAt, suggestionMarks } from "../editor/marks";
import { type Cell, cellsOf } from "../preview/table";
import { placeOf } from "./table-editing";

/** `from` to `to` leaves out the indentation and the marks of quotes. */
type TableLine = { from: number; to: number; cells: Cell[]; isDivider: boolean };

/** Null outside a table, and in one with a suggestion, whose halves may each hold rows or pipes. */
function tableAtCaret(state: EditorState): { lines: TableLine[]; column: number } | null {
  const place = placeOf(state);
  const table = place?.row.parent;
  if (!place || !table || state.readOnly) return null;
  const { doc } = state;
  const lines: TableLine[] = [];
  // In a long plan the tree may stop short of the table's end.
  const isCut = table.to < doc.length && syntaxTree(state).resolve(table.to + 1, 1).type.isTop;
  for (let number = doc.lineAt(table.from).number; number <= doc.lines; number++) {
    const line = doc.line(number);
    if (line.from > table.to && !(isCut && line.text.includes("|"))) break;
    if (marksAt(state.facet(suggestionMarks), line).length > 0) return null;
    const from = Math.max(table.from, line.from + line.text.search(/[^\s>]|$/));
    lines.push({
      from,
      to: line.to,
      cells: cellsOf(doc.sliceString(from, line.to), from),
      isDivider: lines.length === 1,
    });
  }
  return { lines, column: place.column };
}

export const hasColumns = (state: EditorState): boolean => tableAtCaret(state) !== null;

/** After the caret's column. */
export const addColumn: StateCommand = ({ state, dispatch }) => {
  const table = tableAtCaret(state);
  if (!table) return false;
  const changes = state.changes(
    table.lines.flatMap(({ to, cells, isDivider }): ChangeSpec => {
      const cell = cells[table.column];
      return cell
        ? { from: cell.to, insert: (isDivider ? "|---" : "|  ") + (cell.to === to ? "|" : "") }
        : [];
    }),
  );
  const header = table.lines[0]?.cells[table.column]?.to ?? 0;
  dispatch(
    state.update({ changes, selection: { anchor: header + 2 }, userEvent: "format", scrollIntoView: true }),
  );
  return true;
};

/** The last one stays. */
export const removeColumn: StateCommand = ({ state, dispatch }) => {
  const table = tableAtCaret(state);
  if (!table || table.lines[0]?.cells.length === 1) return false;
  const changes = table.lines.flatMap(({ from, cells }): ChangeSpec => {
    const [before, cell, after] = [-1, 0, 1].map((step) => cells[table.column + step]);
    if (!cell) return [];
    // A row that is left with no pipe at all would be no row.
    const opening = cells.length === 2 && cells[0]?.from === from ? [{ from, insert: "|" }] : [];
    return [
      ...opening,
      before ? { from: before.to, to: cell.to } : { from: cell.from, to: after?.from ?? cell.to },
    ];
  });
  dispatch(state.update({ changes, userEvent: "format" }));
  return true;
};
