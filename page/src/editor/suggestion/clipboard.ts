/** The clipboard holds no markup. Text that is cut and pasted or dragged within the plan keeps its suggestions. */

import {
  ChangeSet,
  EditorState,
  type Extension,
  StateField,
  type Transaction,
  type TransactionSpec,
} from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { anchors } from "../anchors";
import { contains, overlaps, type Span, textWithHalf } from "../marks";
import { cleanText, marksIn } from "./markup";

/** What an edit took out: as the clipboard has it, and with the suggestions that went whole. */
type Cut = { clean: string; marked: string; ids: string[] };

function cutBy({ changes, startState: state }: Transaction): Cut | null {
  const pieces: Span[] = [];
  changes.iterChangedRanges((from, to) => from < to && pieces.push({ from, to }), true);
  const [first, last] = [pieces[0], pieces.at(-1)];
  if (!first || !last) return null;
  const span = { from: first.from, to: last.to };
  const marks = marksIn(state, span).filter((mark) => contains(span, mark));
  if (marks.length === 0) return null;
  let [marked, done] = ["", span.from];
  for (const { from, to } of marks) {
    marked += textWithHalf(state, { from: done, to: from }, "old") + state.sliceDoc(from, to);
    done = to;
  }
  marked += textWithHalf(state, { from: done, to: span.to }, "old");
  return { clean: cleanText(state, span), marked, ids: marks.map(({ id }) => id) };
}

const lastCut = StateField.define<Cut | null>({
  create: () => null,
  update: (cut, transaction) => (transaction.isUserEvent("delete.cut") ? cutBy(transaction) : cut),
});

function pastedCut(state: EditorState): Cut | null {
  const cut = state.field(lastCut);
  const { deleted } = state.field(anchors);
  const mayReturn = (id: string): boolean => deleted.some((each) => each.mark.id === id && each.mayReturn);
  return cut?.ids.every(mayReturn) ? cut : null;
}

/** A paste into a list item has been indented by now. */
const unindented = (text: string): string => text.replace(/\n +/g, "\n");

function withSuggestions(transaction: Transaction): Transaction | TransactionSpec {
  const { startState: state, changes } = transaction;
  const isDrop = transaction.isUserEvent("move.drop");
  const cut = isDrop ? cutBy(transaction) : transaction.isUserEvent("input.paste") && pastedCut(state);
  if (!cut) return transaction;
  let pasted: Span | undefined;
  changes.iterChanges((from, to, fromB, toB, inserted) => {
    const change = { from, to };
    const isNested = marksIn(state, change).some((mark) => overlaps(mark, change) && !contains(change, mark));
    if (!isNested && inserted.length > 0 && unindented(inserted.toString()) === unindented(cut.clean))
      pasted = { from: fromB, to: toB };
  }, true);
  if (!pasted) return transaction;
  const marking = ChangeSet.of({ ...pasted, insert: cut.marked }, changes.newLength, "\n");
  return {
    changes: changes.compose(marking),
    selection: { anchor: pasted.from + cut.marked.length },
    userEvent: isDrop ? "move.drop" : "input.paste",
    scrollIntoView: true,
  };
}

function copiedText(_raw: string, state: EditorState): string {
  const { main } = state.selection;
  return cleanText(state, main.empty ? state.doc.lineAt(main.head) : main);
}

export const suggestionClipboard: Extension = [
  lastCut,
  EditorState.transactionFilter.of(withSuggestions),
  EditorView.clipboardOutputFilter.of(copiedText),
];
