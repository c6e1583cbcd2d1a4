/** Editing that keeps a table whole while its pipes are out of sight. */

import { syntaxTree } from "@codemirror/language";
import { EditorSelection, EditorState, type Extension, Prec, type StateCommand } from "@codemirror/state";
import { EditorView, type KeyBinding, keymap, type MouseSelectionStyle } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { contains, type Span } from "../editor/marks";
import { hidesSyntax } from "../preview/caret";
import { ParserInput } from "../preview/parser-input";
import { cellsOf } from "../preview/table";
import { type Change, command } from "./edit";
import { standApart } from "./enter";
import { point, Source } from "./source";
import { dividerOf } from "./structure";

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
  if (!state.facet(hidesSyntax)) return null;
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
  return next?.name === "TableDelimiter" || next?.name === "QuoteMark" ? neighbour(next, step) : next;
}

function columnsOf(state: EditorState, row: SyntaxNode): number {
  const divider = row.parent?.getChild("TableDelimiter");
  return divider ? cellsOf(new ParserInput(state).read(divider.from, divider.to), 0).length : 0;
}

const isEmpty = ({ cells }: Place): boolean => cells.every(({ words }) => words.from === words.to);

/** Also from outside the cells, unless the caret is at the table's very start or end. */
const addRow = command("input", (edit, source) => {
  const { state, selection } = source;
  const [place, table, row] = [placeOf(state), source.leafAt(selection.from), source.rowAt(selection.from)];
  if (table?.name !== "Table" || (!place && selection.from < selection.to)) return false;
  const isLast = source.rowAt(table.to).from === row.from;
  if (!place && (selection.from <= table.from || (isLast && selection.from >= row.to))) return false;
  const prefix = source.prefixAt(row.from);
  const divider = dividerOf(source, table);
  if (place && isLast && isEmpty(place)) {
    // As in a list, Enter on an empty last row leaves the table.
    edit.replace({ from: source.wordsAt(row.from), to: row.to }, "");
    return standApart(edit, prefix.trimEnd());
  }
  const columns = cellsOf(divider.text.replace(/^[\s>]*/, ""), 0).length;
  const above = row.from < divider.from ? divider : row;
  edit.replace(point(above.to), `\n${prefix}|${"  |".repeat(columns)}`).caret = prefix.length + 3;
});

export const hasRow = (state: EditorState): boolean =>
  !state.readOnly && placeOf(state)?.row.name === "TableRow";

/** The caret goes to the row above. The header stays. */
export const removeRow: StateCommand = ({ state, dispatch }) => {
  const place = hasRow(state) ? placeOf(state) : null;
  const previous = place && neighbour(place.row, -1);
  if (!place || !previous) return false;
  const source = new Source(state);
  const row = source.rowAt(place.row.from);
  const changes = { from: state.doc.lineAt(row.from).from - 1, to: state.doc.lineAt(row.from).to };
  const anchor = Math.min(changes.from, cellsIn(source.text, previous).at(-1)?.words.to ?? changes.from);
  dispatch(state.update({ changes, selection: { anchor }, userEvent: "format", scrollIntoView: true }));
  return true;
};

const removeEmptyRow: StateCommand = (target) => {
  const place = placeOf(target.state);
  return place !== null && place.column === 0 && isEmpty(place) && removeRow(target);
};

const breakInCell: StateCommand = ({ state, dispatch }) => {
  if (!placeOf(state)) return false;
  dispatch(state.update(state.replaceSelection("<br>"), { userEvent: "input.type", scrollIntoView: true }));
  return true;
};

/** Gives a row that is being typed the cells that it lacks, and goes to the first of them. */
const completeRow = command("input", (edit, source) => {
  const place = placeOf(source.state);
  if (!place) return false;
  const row = source.rowAt(place.row.from);
  const lacking = columnsOf(source.state, place.row) - place.cells.length;
  if (lacking <= 0) return false;
  const words = source.read(place.row);
  if (!words.startsWith("|")) edit.replace(point(place.row.from), "| ");
  const closing = /(?<!\\)\|\s*$/.test(words) ? "" : " |";
  const end = { from: row.from + row.text.trimEnd().length, to: row.to };
  edit.replace(end, closing + "  |".repeat(lacking)).caret = closing.length + 1;
});

function toCell(step: -1 | 1): StateCommand {
  return (target) => {
    const { state, dispatch } = target;
    const place = placeOf(state);
    if (!place) return false;
    if (step > 0 && place.column === place.cells.length - 1 && completeRow(target)) return true;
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

/** What a key may delete of a stretch, if the caret is in a cell: no pipe, and an escaped one only whole. */
export function cellDeletion(state: EditorState, wanted: Span): Span | null {
  const place = placeOf(state);
  const words = place?.cells[place.column]?.words;
  if (!words) return null;
  const { head } = state.selection.main;
  const from = Math.max(wanted.from, Math.min(words.from, head));
  const to = Math.max(from, Math.min(wanted.to, Math.max(words.to, head)));
  const splitsEscape = (at: number): number => Number(from < to && state.sliceDoc(at - 1, at + 1) === "\\|");
  return { from: from - splitsEscape(from), to: to + splitsEscape(to) };
}

/** Text for a cell has no line break, and no pipe unless the row is being typed by hand and still lacks one. */
export function cellText(state: EditorState, { row, cells, column }: Place, change: Change): Change {
  const { from, to, insert } = change;
  const line = state.doc.lineAt(from);
  if (from === line.from && insert.endsWith("\n")) return change;
  const isUnfinished =
    cells.length < columnsOf(state, row) || (to === line.to && column === cells.length - 1);
  if (insert === "|" && (isUnfinished || state.sliceDoc(from - 1, from) === "\\")) return change;
  const text = insert.replace(/^\n+|\n+$/g, "").replace(/\n+/g, "<br>");
  const escaped = text.replace(/\\.|\|/g, (found) => (found === "|" ? "\\|" : found));
  const escapesPipe = escaped.endsWith("\\") && state.sliceDoc(to, to + 1) === "|";
  return { from, to, insert: escapesPipe ? `${escaped} ` : escaped };
}

/** Words that are to replace a span, as a cell must have them if the span is in one. */
export function fittedToCell(state: EditorState, { from, to }: Span, insert: string): string {
  const place = placeOf(state, { from, to });
  return place ? cellText(state, place, { from, to, insert }).insert : insert;
}

export const tableKeys: readonly KeyBinding[] = [
  { key: "Tab", run: toCell(1), shift: toCell(-1) },
  { key: "Enter", run: (view) => view.state.facet(hidesSyntax) && addRow(view), shift: breakInCell },
  { key: "Backspace", run: removeEmptyRow },
];

/** A triple click selects the cell, and not the row with its pipes. */
function selectCell(view: EditorView, event: MouseEvent): MouseSelectionStyle | null {
  if (event.detail < 3 || event.button !== 0 || event.shiftKey) return null;
  const place = placeOf(view.state, point(view.posAtCoords(event, false)));
  const words = place?.cells[place.column]?.words;
  if (!words) return null;
  let selection = EditorSelection.single(words.from, words.to);
  return {
    get: () => selection,
    update({ changes }): void {
      selection = selection.map(changes);
    },
  };
}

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

export const tableEditing: Extension = [
  Prec.high(keymap.of(tableKeys)),
  caretInCell,
  typingInCell,
  Prec.high(EditorView.mouseSelectionStyle.of(selectCell)),
];
