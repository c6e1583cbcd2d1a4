/** Both sides of a hidden delimiter look the same. This puts the caret on the side that its line belongs to. */

import {
  EditorSelection,
  EditorState,
  type Extension,
  Prec,
  type Transaction,
  type TransactionSpec,
} from "@codemirror/state";
import { EditorView, keymap, type MouseSelectionStyle } from "@codemirror/view";
import { contains, halvesOf, isStacked, markupOf, type Span } from "../marks";
import { delimitersIn, marksIn, without } from "./markup";

/** At the start or the end of a line, the place beside the text that one sees there. */
function besideText(state: EditorState, position: number): number {
  const line = state.doc.lineAt(position);
  if (position !== line.from && position !== line.to) return position;
  for (const mark of marksIn(state, { from: position, to: position })) {
    for (const { from, to } of markupOf(mark)) {
      // Before a suggestion within a line and after a proposed deletion, one writes one's own text.
      if (from === position && from === line.from && (from > mark.from || mark.to >= line.to)) return to;
      if (to === position && from > line.from && (to < mark.to || mark.new)) return from;
    }
  }
  return position;
}

function placeCaret(transaction: Transaction): Transaction | TransactionSpec[] {
  const { startState: state, selection } = transaction;
  if (!selection?.main.empty || transaction.docChanged || !transaction.isUserEvent("select"))
    return transaction;
  const place = besideText(state, selection.main.head);
  const was = state.selection.main;
  // An arrow key must be able to leave that place.
  const leaves = was.empty && was.head === place && !transaction.isUserEvent("select.pointer");
  if (place === selection.main.head || leaves) return transaction;
  const { goalColumn } = selection.main;
  const caret = EditorSelection.cursor(place, place < selection.main.head ? -1 : 1, undefined, goalColumn);
  return [transaction, { selection: EditorSelection.create([caret]) }];
}

/**
 * A double click on punctuation selects the punctuation of the markup beside it too. The browser cannot replace a
 * part of what is hidden, so typing would bring that part back as text.
 */
function trimSelection(transaction: Transaction): Transaction | TransactionSpec[] {
  const { startState: state, selection } = transaction;
  if (!selection || selection.main.empty || transaction.docChanged) return transaction;
  const { from, to, anchor } = selection.main;
  const around = (at: number): Span | undefined =>
    delimitersIn(state, { from: at - 1, to: at + 1 }).find((it) => it.from < at && at < it.to);
  const start = around(from)?.to ?? from;
  const end = Math.max(start, around(to)?.from ?? to);
  if (start === from && end === to) return transaction;
  return [
    transaction,
    { selection: anchor === from ? { anchor: start, head: end } : { anchor: end, head: start } },
  ];
}

/** True if the caret is at that end of its line already, but for a delimiter. */
const staysAt =
  (end: keyof Span) =>
  ({ state }: EditorView): boolean => {
    const { empty, head } = state.selection.main;
    const edge = state.doc.lineAt(head)[end];
    return empty && head !== edge && besideText(state, edge) === head;
  };

/**
 * Before Backspace or Delete acts, steps over any delimiter so that it takes the character one sees.
 * True if that step was from one line to another, which is then all that the key does.
 */
function stepOverDelimiters(view: EditorView, direction: -1 | 1): boolean {
  const { state } = view;
  const { empty, head } = state.selection.main;
  if (!empty) return false;
  const beside = (at: number): Span | undefined =>
    delimitersIn(state, direction < 0 ? { from: at - 1, to: at } : { from: at, to: at + 1 })[0];
  let anchor = head;
  for (let next = beside(anchor); next; next = beside(anchor)) anchor = direction < 0 ? next.from : next.to;
  if (anchor === head) return false;
  view.dispatch({ selection: EditorSelection.create([EditorSelection.cursor(anchor, direction)]) });
  const step = { from: Math.min(anchor, head), to: Math.max(anchor, head) };
  return marksIn(state, step).some((mark) => mark.old?.to === step.from && isStacked(state.doc, mark));
}

/** A triple click on a line that is all old or all proposed text selects no more than that. */
function selectLineOfHalf(view: EditorView, event: MouseEvent): MouseSelectionStyle | null {
  if (event.detail < 3 || event.button !== 0 || event.shiftKey) return null;
  const { state } = view;
  const position = besideText(state, view.posAtCoords(event, false));
  const line = view.lineBlockAt(position);
  const seen = without(line, delimitersIn(state, line));
  const point = { from: position, to: position };
  const half = marksIn(state, point)
    .flatMap((mark) =>
      halvesOf(mark).filter((it) => isStacked(state.doc, mark) || seen.every((piece) => contains(it, piece))),
    )
    .find((it) => contains(it, point));
  if (!half) return null;
  let selection = EditorSelection.single(Math.max(half.from, line.from), Math.min(half.to, line.to));
  return {
    get: () => selection,
    update({ changes }): void {
      selection = selection.map(changes);
    },
  };
}

export const suggestionCaret: Extension = [
  EditorState.transactionFilter.of(placeCaret),
  EditorState.transactionFilter.of(trimSelection),
  EditorView.mouseSelectionStyle.of(selectLineOfHalf),
  keymap.of([
    { key: "Home", run: staysAt("from") },
    { key: "End", run: staysAt("to") },
    { mac: "Cmd-ArrowLeft", run: staysAt("from") },
    { mac: "Cmd-ArrowRight", run: staysAt("to") },
  ]),
  Prec.highest(
    EditorView.domEventHandlers({
      keydown: ({ key }, view) =>
        (key === "Backspace" || key === "Delete") && stepOverDelimiters(view, key === "Delete" ? 1 : -1),
    }),
  ),
];
