/**
 * The styles for what is typed next. Markdown has no empty bold, and none that ends in a space, so the
 * delimiters are written only once there is a word to put in them.
 */

import {
  EditorState,
  type Extension,
  StateEffect,
  StateField,
  type Transaction,
  type TransactionSpec,
} from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import { isRemote } from "../editor/anchors";
import { Label } from "../editor/label";
import { sourceAfter } from "./edit";
import { contentOf, proseIn, STYLES, type StyleName, wrappersIn } from "./inline";
import { Source } from "./source";
import { Passage } from "./styles";

/** The editor reads the composed text just after the browser ends the composition. */
const READ_DELAY_MS = 60;

/** `from` is where the text starts that has yet to get them. `isTyping`: the caret came here by typing. */
type Next = { names: readonly StyleName[]; from: number; isTyping: boolean };

export const styleNext = StateEffect.define<readonly StyleName[]>();

export const nextStyles = StateField.define<Next>({
  create: () => ({ names: [], from: 0, isTyping: false }),
  update(was, transaction): Next {
    const { changes, effects, newSelection, startState } = transaction;
    const { head, empty } = newSelection.main;
    const [types, deletes] = [
      transaction.isUserEvent("input.type"),
      transaction.isUserEvent("delete.backward"),
    ];
    const isTyping = types || deletes || transaction.isUserEvent("input.complete");
    const names = effects.findLast((effect) => effect.is(styleNext))?.value;
    if (names) return { names, from: head, isTyping };
    const from = Math.min(head, changes.mapPos(was.from, isTyping ? -1 : 1));
    if (isTyping) return { names: was.names, from, isTyping };
    const stays = isRemote(transaction) || (changes.empty && newSelection.eq(startState.selection));
    return stays && empty ? { ...was, from } : { names: [], from: head, isTyping };
  },
  provide: (field) =>
    EditorView.decorations.compute([field, "selection"], (state) => {
      const [{ names, from }, { head }] = [state.field(field), state.selection.main];
      if (names.length === 0 || from < head) return Decoration.none;
      const widget = new Label({ class: "next-styles", hint: names.map((name) => STYLES[name]).join("") });
      return Decoration.set(Decoration.widget({ widget, side: 1 }).range(head));
    }),
});

/** The steps that style what has been typed since, with the caret left inside. None while there is no word. */
function styling(state: EditorState): TransactionSpec[] {
  const { names, from } = state.field(nextStyles);
  const steps: TransactionSpec[] = [];
  let [source, start] = [new Source(state), from];
  for (const name of names) {
    const { head } = source.state.selection.main;
    const typed = source.spanOf({ from: start, to: head });
    const prose = proseIn(source, typed).at(-1);
    const found = prose && new Passage(source, prose, typed, name).changes(true);
    if (!found?.length) return [];
    const changes = source.state.changes(found);
    const step = { changes, selection: { anchor: changes.mapPos(head, -1) } };
    steps.push({ ...step, sequential: true });
    [source, start] = [sourceAfter(source.state, step), changes.mapPos(start, 1)];
  }
  return steps.length > 0 ? [...steps, { effects: styleNext.of([]), sequential: true }] : [];
}

/** Deleting the space after bold goes back into it. */
function returning(state: EditorState): TransactionSpec[] {
  const source = new Source(state);
  let at = source.selection.from;
  for (const wrapper of proseIn(source, source.selection).flatMap(wrappersIn))
    if (wrapper.to === at && wrapper.name !== "Link") at = contentOf(wrapper).to;
  if (at === source.selection.from) return [];
  return [{ selection: { anchor: source.text.place(at, -1) }, effects: styleNext.of([]), sequential: true }];
}

function styleTyped(transaction: Transaction): Transaction | TransactionSpec[] {
  const { startState, docChanged } = transaction;
  if (!docChanged || startState.field(nextStyles).names.length === 0) return transaction;
  if (transaction.isUserEvent("delete.backward")) return [transaction, ...returning(transaction.state)];
  // An input method loses its place if the text changes under it.
  const types = transaction.isUserEvent("input.type") && !transaction.isUserEvent("input.type.compose");
  return types || transaction.isUserEvent("input.complete")
    ? [transaction, ...styling(transaction.state)]
    : transaction;
}

export const stylingWhatIsTyped: Extension = [
  nextStyles,
  EditorState.transactionFilter.of(styleTyped),
  EditorView.domEventObservers({
    compositionend: (_event, view) =>
      void setTimeout(() => {
        const waits = !view.composing && view.state.field(nextStyles, false)?.names.length;
        if (waits) view.dispatch({ userEvent: "input.type" }, ...styling(view.state));
      }, READ_DELAY_MS),
  }),
];
