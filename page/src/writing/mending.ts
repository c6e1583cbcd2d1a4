/** Sees to it that typing, deleting and pasting change what one sees, and leave the syntax around it sound. */

import { EditorState, type Extension, Transaction, type TransactionSpec } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { seeksSyntax } from "../editor/find";
import { contains, type Span } from "../editor/marks";
import { hidesSyntax } from "../preview/caret";
import { copied } from "./copying";
import { type Change, Edit, specsOf } from "./edit";
import { typedByHabit } from "./habits";
import type { StyleName } from "./inline";
import { keyDeletion } from "./joining";
import { markOf, renumberAfter } from "./lists";
import { formerNumbers } from "./moving";
import { styleNext } from "./next-styles";
import { BLOCK, fitted } from "./paste-fitting";
import { caretAtWords, intoTable, TABLE_ROWS } from "./paste-rows";
import { unquote } from "./prefixes";
import { isBlank, isVerbatim, point, Source } from "./source";
import { codeAround, deletable } from "./structure";
import { cellDeletion, cellText, placeOf } from "./table-editing";
import { tableAt, wholeRows } from "./whole-rows";
import { mended } from "./wrappers";

/** The edits that the editor makes by itself. Commands see to their own, and an input method must be left alone. */
const PLAIN_EDIT = /^(?:input\.(?:type$|paste|drop|complete|replace)|delete\.|move\.drop)/;

/** Typing over whole lines, as after a triple click, keeps their marker and the break after them. */
function typedOver(source: Source, change: Change): Change {
  const { doc } = source.state;
  if (change.to - change.from === doc.length) return change;
  const endsRow = doc.lineAt(change.to).from === change.to && !change.insert.endsWith("\n");
  const to = endsRow && change.to - 1 > change.from ? change.to - 1 : change.to;
  const words = source.wordsAt(source.positionOf(change.from));
  const start = Math.max(change.from, source.text.place(words, -1));
  const startsRow = change.from === doc.lineAt(change.from).from && to >= doc.lineAt(change.from).to;
  const hasMarker = !isVerbatim(source.leafAt(words)) || codeAround(source, words);
  return { ...change, from: startsRow && start < to && hasMarker ? start : change.from, to };
}

/** A change to a selection, as that looks. */
function asMeant(source: Source, asked: Change, userEvent: string): Change {
  if (asked.from === asked.to) return asked;
  const change = { ...asked, ...wholeRows(source, asked, userEvent === "delete.cut") };
  const isWords = userEvent === "input.type" || (userEvent === "input.paste" && !BLOCK.test(asked.insert));
  return isWords ? typedOver(source, change) : change;
}

/** Whether it only deletes whole rows, and leaves the caret on a row of code or of a table. */
function takesInnerRows(source: Source, change: Change): boolean {
  const { from, to } = source.spanOf(change);
  const takesRows =
    change.insert === "" && from < to && [from, to].every((at) => source.rowAt(at).from === at);
  return takesRows && (codeAround(source, to) ?? tableAt(source, to)) !== undefined;
}

/** Adds what one plain change comes to. Gives the styles that the caret has left. */
function addChange(edit: Edit, pieces: Span[], insert: string, isPaste: boolean): StyleName[] {
  const { source } = edit;
  return pieces.flatMap(({ from, to }, index) => {
    let change: Change = { from, to, insert: index === 0 ? insert : "" };
    const place = change.insert && placeOf(source.state, change);
    if (place) change = cellText(source.state, place, change);
    else if (isPaste) change = fitted(edit, change);
    else if (takesInnerRows(source, change)) change = caretAtWords(source, change);
    const lacking =
      change.insert.trim() && !change.insert.startsWith("\n")
        ? source.lackingAt(source.positionOf(from))
        : "";
    change = { ...change, insert: lacking + change.insert };
    const { change: made, carried } = mended(source, change);
    edit.changes.push(made);
    return carried;
  });
}

/** The items after those whose markers go count on from the right number. */
function closeGaps(edit: Edit, span: Span): void {
  const { source } = edit;
  const gone = source.blocks(span).filter((it) => it.name === "ListItem" && contains(span, markOf(it)));
  const lists = new Map<number | undefined, SyntaxNode[]>();
  for (const item of gone) lists.set(item.parent?.from, [item, ...(lists.get(item.parent?.from) ?? [])]);
  for (const [last, ...others] of lists.values()) if (last) renumberAfter(edit, last, -1 - others.length);
}

/** A quote whose first words join a row above it does not start with a blank row. */
function trimQuotes(edit: Edit, span: Span): void {
  const { source } = edit;
  const [first, last, below] = [source.rowAt(span.from), source.rowAt(span.to), source.below(span)];
  if (span.to === last.from || !below || !isBlank(below.text)) return;
  for (const quote of source.containersAt(span.to))
    if (quote.name === "Blockquote" && quote.from > first.to && quote.to >= below.from)
      unquote(edit, quote, below);
}

/** Rows that are dragged are cut, and then pasted. */
function droppedRows(state: EditorState, wanted: readonly Change[]): TransactionSpec | undefined {
  const [taken, put] = [
    wanted.find(({ insert }) => !insert),
    wanted.find(({ insert }) => insert.includes("\n") || TABLE_ROWS.test(insert)),
  ];
  if (!taken || !put) return undefined;
  const made = (before: EditorState, spec: TransactionSpec): Transaction =>
    before.update(...[mend(before.update({ ...spec, filter: false }))].flat(), { filter: false });
  const cut = made(state, { changes: taken, userEvent: "delete.cut" });
  const from = cut.changes.mapPos(put.from);
  const {
    changes,
    newSelection: selection,
    effects,
  } = made(cut.state, {
    changes: { from, insert: put.insert },
    selection: { anchor: from + put.insert.length },
    userEvent: "input.paste",
  });
  return { changes: cut.changes.compose(changes), selection, effects, userEvent: "move.drop" };
}

function mend(transaction: Transaction): Transaction | TransactionSpec | TransactionSpec[] {
  const { startState: state } = transaction;
  const userEvent = transaction.annotation(Transaction.userEvent) ?? "";
  if (!transaction.docChanged || !PLAIN_EDIT.test(userEvent) || !state.facet(hidesSyntax)) return transaction;
  const replaces = transaction.isUserEvent("input.replace");
  if (replaces && seeksSyntax(state)) return transaction;
  const edit = new Edit(new Source(state));
  const [{ source }, { empty, head }] = [edit, state.selection.main];
  const isKey = empty && /^delete\.(?:backward|forward)/.test(userEvent);
  const wanted: Change[] = [];
  transaction.changes.iterChanges(
    (from, to, _from, _to, text) => wanted.push({ from, to, insert: text.toString() }),
    true,
  );

  const dropped = userEvent === "move.drop" && droppedRows(state, wanted);
  if (dropped) return dropped;
  if (userEvent === "input.type" && wanted[0] && typedByHabit(edit, wanted[0]))
    return specsOf(edit, userEvent);

  const carried: StyleName[] = [];
  for (const asked of wanted) {
    const change = isKey || replaces ? asked : asMeant(source, asked, userEvent);
    const rows = userEvent === "input.paste" && intoTable(source, change);
    if (rows) {
      edit.changes.push({ caret: rows.insert.length, ...rows });
      continue;
    }
    const byKey = isKey && (cellDeletion(state, change) ?? keyDeletion(source, change));
    if (typeof byKey === "number") return { selection: { anchor: byKey }, scrollIntoView: true };
    const pieces = byKey ? [byKey] : deletable(source, change);
    const count = edit.changes.length;
    carried.push(...addChange(edit, pieces, change.insert, userEvent === "input.paste"));
    // The caret follows the new text. A key that deletes a blank row leaves it where it is.
    const leads = byKey ? contains(byKey, point(head)) : wanted.length === 1 || asked.insert !== "";
    const made = edit.changes.slice(count).filter(({ caret }) => caret !== undefined);
    for (const other of made.slice(leads && !replaces ? 1 : 0)) other.caret = undefined;

    const span = source.spanOf({ from: pieces[0]?.from ?? change.from, to: pieces.at(-1)?.to ?? change.to });
    if (wanted.length > 1 || span.to <= source.rowAt(span.from).to) continue;
    if (byKey && [span.from, span.to].some((at) => isBlank(source.rowAt(at).text))) continue;
    const takesRows = [span.from, span.to].every((at) => source.rowAt(at).from === at);
    edit.subject = { from: span.from, to: takesRows ? span.to - 1 : span.to };
    if (userEvent !== "input.type" && !userEvent.startsWith("delete.")) continue;
    closeGaps(edit, span);
    trimQuotes(edit, span);
  }
  const isSame = ({ from, to, insert }: Change, index: number): boolean =>
    from === wanted[index]?.from && to === wanted[index].to && insert === wanted[index].insert;
  if (!edit.subject && edit.changes.length === wanted.length && edit.changes.every(isSame))
    return transaction;
  const goesOn = carried.length > 0 && (isKey || userEvent === "input.type");
  // A replacement selects the next match.
  const next = replaces ? transaction.selection?.map(transaction.changes.invertedDesc) : undefined;
  const specs = specsOf(edit, userEvent);
  const selection = next?.map(state.update(...specs, { filter: false }).changes);
  const numbers = userEvent === "input.paste" ? formerNumbers(edit, specs, wanted[0]?.insert ?? "") : [];
  return [...specs, { selection, effects: goesOn ? styleNext.of(carried) : numbers, sequential: true }];
}

/** Left to join lines by itself, the browser writes inline styles, which the page's policy forbids. */
const typingOverRows = EditorView.domEventHandlers({
  beforeinput({ inputType, data, cancelable }, view) {
    const { doc, selection, readOnly } = view.state;
    const spansRows = selection.main.to > doc.lineAt(selection.main.from).to;
    if (inputType !== "insertText" || !data || !cancelable || !spansRows || readOnly) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

export const mending: Extension = [
  EditorState.transactionFilter.of(mend),
  EditorView.clipboardOutputFilter.of(copied),
  typingOverRows,
];
