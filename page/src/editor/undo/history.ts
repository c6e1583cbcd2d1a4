/**
 * The person's edits and actions, in the order to undo them. CodeMirror's own history keeps only the
 * positions of what others wrote, and so brings back a deleted word beside the same word.
 */

import {
  Annotation,
  ChangeSet,
  type EditorSelection,
  type EditorState,
  StateEffect,
  StateField,
  Transaction,
} from "@codemirror/state";
import type { PersonSignal } from "../../wire";
import { contains, marksAt, suggestionMarks } from "../marks";
import { rebase, type Undoing } from "./rebase";

export type Direction = "undo" | "redo";

/** A change that the channel makes for the person, as the signals that take it back and make it again. */
export type Action = Record<Direction, PersonSignal[]>;

/** Only the top entry of a stack hears of others' edits. It hands them down when it is taken off. */
type Entry = Undoing & { selection: EditorSelection; action?: Action };

type History = Record<Direction, readonly Entry[]> & {
  /** When the top entry was last typed in, while more typing may still join it. */
  typedAt: number | null;
};

const MOST_ENTRIES = 200;
const PAUSE_MS = 500;

export const actionTaken = StateEffect.define<Action>();

const stepped = Annotation.define<{ direction: Direction; rest: readonly Entry[]; action?: Action }>();

function entryFor({ changes, startState, newDoc }: Transaction, action?: Action): Entry {
  return {
    doc: newDoc,
    changes: changes.invert(startState.doc),
    since: ChangeSet.empty(newDoc.length),
    selection: startState.selection,
    action,
  };
}

const pushed = (stack: readonly Entry[], entry: Entry): Entry[] => [...stack.slice(1 - MOST_ENTRIES), entry];

function followedBy(stack: readonly Entry[], changes: ChangeSet): readonly Entry[] {
  const top = stack.at(-1);
  return top ? [...stack.slice(0, -1), { ...top, since: top.since.compose(changes) }] : stack;
}

/** A suggestion comes back only as it was when it went, so its deletion must be undone by itself. */
function deletesSuggestion({ changes, startState }: Transaction): boolean {
  let deletes = false;
  changes.iterChangedRanges((from, to) => {
    const span = { from, to };
    deletes ||=
      from < to && marksAt(startState.facet(suggestionMarks), span).some((mark) => contains(span, mark));
  });
  return deletes;
}

/** Whether an edit goes on with the stretch of typing that the top entry holds. */
function continues(top: Entry, typedAt: number | null, transaction: Transaction): boolean {
  if (top.action || deletesSuggestion(transaction)) return false;
  if (transaction.annotation(Transaction.userEvent) === "input.type.compose") return true;
  if (!transaction.isUserEvent("input.type") && !transaction.isUserEvent("delete")) return false;
  if (typedAt === null || (transaction.annotation(Transaction.time) ?? 0) - typedAt >= PAUSE_MS) return false;
  let adjacent = false;
  top.changes.iterChangedRanges((from, to) => {
    adjacent ||= transaction.changes.touchesRange(top.since.mapPos(from), top.since.mapPos(to, 1)) !== false;
  });
  return adjacent;
}

function withEdit({ undo, typedAt }: History, transaction: Transaction): readonly Entry[] {
  const [top, entry] = [undo.at(-1), entryFor(transaction)];
  if (!top || !continues(top, typedAt, transaction)) return pushed(undo, entry);
  const { changes, since } = rebase(top);
  return pushed(followedBy(undo.slice(0, -1), since), {
    ...entry,
    changes: entry.changes.compose(changes),
    selection: top.selection.map(since),
  });
}

export const undoHistory = StateField.define<History>({
  create: () => ({ undo: [], redo: [], typedAt: null }),
  update(history, transaction) {
    const step = transaction.annotation(stepped);
    if (step) {
      const back = step.direction === "undo" ? "redo" : "undo";
      const made = step.action || transaction.docChanged;
      return {
        ...history,
        [step.direction]: step.rest,
        [back]: made ? pushed(history[back], entryFor(transaction, step.action)) : history[back],
        typedAt: null,
      };
    }
    const { changes } = transaction;
    if (transaction.annotation(Transaction.addToHistory) === false) {
      return { ...history, undo: followedBy(history.undo, changes), redo: followedBy(history.redo, changes) };
    }
    const action = transaction.effects.find((effect) => effect.is(actionTaken))?.value;
    if (action) return { undo: pushed(history.undo, entryFor(transaction, action)), redo: [], typedAt: null };
    if (!transaction.docChanged) return transaction.selection ? { ...history, typedAt: null } : history;
    const typedAt = transaction.annotation(Transaction.time) ?? null;
    return { undo: withEdit(history, transaction), redo: [], typedAt };
  },
});

/** `action` is for the caller to send. `contested`: some of the edit stays, as others wrote in its place. */
export type Step = { transaction: Transaction; action?: Action; contested: boolean };

/** What one undo or redo would do, if there is anything left. */
export function nextStep(state: EditorState, direction: Direction): Step | null {
  const stack = state.field(undoHistory)[direction];
  const top = stack.at(-1);
  if (!top) return null;
  const [{ changes, since, contested }, { action }] = [rebase(top), top];
  const transaction = state.update({
    changes,
    selection: changes.empty ? undefined : top.selection.map(since),
    annotations: stepped.of({ direction, rest: followedBy(stack.slice(0, -1), since), action }),
    userEvent: direction,
    scrollIntoView: !changes.empty,
    filter: false,
  });
  return { transaction, action, contested };
}
