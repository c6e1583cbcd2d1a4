/** Text that is cut and pasted or dragged within the plan keeps its suggestions, comments and locks. */

import {
  EditorState,
  type Extension,
  Prec,
  type StateEffect,
  StateField,
  Text,
  type Transaction,
  type TransactionSpec,
} from "@codemirror/state";
import { anchors, renumbered } from "../editor/anchors";
import { contains, overlaps, type Span, textWithHalf } from "../editor/marks";
import { cleanText, marksIn } from "../editor/suggestion/markup";
import type { Change, Edit } from "./edit";

const NUMBER = /(?<=^[ \t>]*)\d+(?=[.)] )/gm;
/** What changes in the items that stay. The next one's number may also end the change that cuts or pastes. */
const RENUMBERING = /^[\d ]*$/;

/** The numbers that the items of a paste had on the clipboard, where an edit's `specs` give them others. */
export function formerNumbers(
  edit: Edit,
  specs: readonly TransactionSpec[],
  clipboard: string,
): StateEffect<Change>[] {
  const pasted = edit.changes.find(({ caret }) => caret !== undefined);
  const [former, present] = [clipboard.match(NUMBER), [...(pasted?.insert ?? "").matchAll(NUMBER)]];
  if (!pasted || former?.length !== present.length) return [];
  const { changes, newDoc } = edit.source.state.update(...specs, { filter: false });
  const near = changes.mapPos(pasted.from, -1);
  const offset = newDoc.sliceString(near, changes.mapPos(pasted.to, 1)).indexOf(pasted.insert);
  return present.flatMap(({ 0: number, index }, nth) => {
    const [from, insert = number] = [near + offset + index, former[nth]];
    return offset < 0 || insert === number ? [] : renumbered.of({ from, to: from + number.length, insert });
  });
}

/** What an edit took out, as the clipboard has it, and the suggestions that went whole, by their places in that. */
type Cut = { clean: string; marks: (Change & { id: string })[] };

function cutBy({ changes, startState: state }: Transaction): Cut | null {
  const pieces: Span[] = [];
  changes.iterChanges((from, to, _from, _to, inserted) => {
    const text = state.sliceDoc(from, to);
    if (!RENUMBERING.test(text))
      pieces.push({ from, to: from + (inserted.length > 0 ? text.search(/\d*$/) : text.length) });
  }, true);
  const [first, last] = [pieces[0], pieces.at(-1)];
  if (!first || !last) return null;
  const span = { from: first.from, to: last.to };
  const clean = cleanText(state, span);
  const marks = marksIn(state, span)
    .filter((mark) => contains(span, mark))
    .map(({ id, from, to }) => ({
      id,
      from: textWithHalf(state, { from: span.from, to: from }, "old").length,
      to: clean.length - textWithHalf(state, { from: to, to: span.to }, "old").length,
      insert: state.sliceDoc(from, to),
    }));
  return marks.length > 0 ? { clean, marks } : null;
}

const lastCut = StateField.define<Cut | null>({
  create: () => null,
  update: (cut, transaction) => (transaction.isUserEvent("delete.cut") ? cutBy(transaction) : cut),
});

function pastedCut(state: EditorState): Cut | null {
  const cut = state.field(lastCut);
  const mayReturn = ({ id }: { id: string }): boolean =>
    state.field(anchors).deleted.some((each) => each.mark.id === id && each.mayReturn);
  return cut?.marks.every(mayReturn) ? cut : null;
}

/** Without what a paste changes to fit its place: indentation, markers and the last line breaks. */
const bare = (text: string): string => text.replace(/^ *(?:(?:[-*+]|\d+[.)]) |\d+$)?/gm, "").trimEnd();

/** Where a position in the cut text is in the pasted text, whose lines differ only at their starts. */
function placeIn(pasted: Text, cut: Text, position: number): number {
  const line = cut.lineAt(position);
  if (line.number > pasted.lines) return pasted.length;
  const { from, to } = pasted.line(line.number);
  return position === line.from ? from : Math.max(from, to - (line.to - position));
}

function withSuggestions(transaction: Transaction): Transaction | TransactionSpec[] {
  const { startState: state, changes } = transaction;
  const isDrop = transaction.isUserEvent("move.drop");
  const cut = isDrop ? cutBy(transaction) : transaction.isUserEvent("input.paste") && pastedCut(state);
  if (!cut) return transaction;
  const clean = Text.of(cut.clean.split("\n"));
  let marking: Change[] = [];
  changes.iterChanges((from, to, fromB, _toB, inserted) => {
    const change = { from, to };
    const isNested = marksIn(state, change).some((mark) => overlaps(mark, change) && !contains(change, mark));
    const text = inserted.toString();
    if (isNested || RENUMBERING.test(text) || bare(text) !== bare(cut.clean)) return;
    const place = (position: number): number => fromB + placeIn(inserted, clean, position);
    marking = cut.marks.map((mark) => ({ from: place(mark.from), to: place(mark.to), insert: mark.insert }));
  }, true);
  if (marking.length === 0) return transaction;
  const anchor = transaction.state.changes(marking).mapPos(transaction.newSelection.main.to, 1);
  return [transaction, { changes: marking, selection: { anchor }, scrollIntoView: true, sequential: true }];
}

/** Filters run from the last to the first, and this one must see what the guard has left of an edit. */
export const movingSuggestions: Extension = [
  lastCut,
  Prec.high(EditorState.transactionFilter.of(withSuggestions)),
];
