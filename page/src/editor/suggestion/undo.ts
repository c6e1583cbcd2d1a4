/**
 * Keeps undo from bringing back the losing half of a decided suggestion. What the person deleted from
 * that half is still in the editor's history, which would put it back as plain text.
 */

import { invertedEffects, isolateHistory } from "@codemirror/commands";
import { EditorState, type Extension, StateEffect, StateField, Transaction } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import { anchors, recordsArrived } from "../anchors";
import { type Half, overlaps, type Span } from "../marks";
import { marksIn } from "./markup";

/** `from` and `to` count through all the text that an edit deleted, so that no later edit moves them. */
type Taken = Span & { id: string; half: Half };

const restores = StateEffect.define<Taken>();

function takenBy({ changes, startState }: Transaction): Taken[] {
  const taken: Taken[] = [];
  let count = 0;
  changes.iterChangedRanges((from, to) => {
    for (const mark of from < to ? marksIn(startState, { from, to }) : []) {
      for (const half of ["old", "new"] as const) {
        const span = mark[half];
        if (!span || !overlaps(span, { from, to })) continue;
        const [start, end] = [Math.max(span.from, from), Math.min(span.to, to)];
        taken.push({ id: mark.id, half, from: count + start - from, to: count + end - from });
      }
    }
    count += to - from;
  });
  // A run of Backspaces is undone as one, and all of it then lies in the same half.
  const [first] = taken;
  return first && first.to - first.from === count ? [{ ...first, to: Number.POSITIVE_INFINITY }] : taken;
}

/** The half that each suggestion lost, for those that were decided while the page watched. */
const lostHalves = StateField.define<ReadonlyMap<string, Half>>({
  create: () => new Map(),
  update(lost, { effects }) {
    const records = effects.flatMap(
      (effect) => (effect.is(recordsArrived) && effect.value.records.suggestions) || [],
    );
    const closed = records.filter(({ open }) => !open);
    if (closed.length === 0) return lost;
    return new Map([
      ...lost,
      ...closed.map(({ id, state }) => [id, state === "accepted" ? "old" : "new"] as const),
    ]);
  },
});

function isLost(state: EditorState, { id, half }: Taken): boolean {
  const open = state.field(anchors).suggestions.some((suggestion) => suggestion.id === id);
  return !open && half === (state.field(lostHalves).get(id) ?? "new");
}

/** The history's transactions pass by every filter, so the text is taken out again straight after. */
function dropLostText({ transactions, state, view }: ViewUpdate): void {
  const undoing = transactions.at(-1);
  const lost = undoing?.effects.flatMap((effect) =>
    effect.is(restores) && isLost(state, effect.value) ? effect.value : [],
  );
  if (!undoing || !lost?.length) return;
  const changes: Span[] = [];
  let count = 0;
  undoing.changes.iterChangedRanges((_fromA, _toA, from, to) => {
    for (const taken of lost) {
      const span = {
        from: from + Math.max(0, taken.from - count),
        to: Math.min(to, from + taken.to - count),
      };
      if (span.from < span.to) changes.push(span);
    }
    count += to - from;
  });
  view.dispatch({ changes, annotations: Transaction.addToHistory.of(false) });
}

export const suggestionUndoGuard: Extension = [
  lostHalves,
  invertedEffects.of((transaction) => takenBy(transaction).map((taken) => restores.of(taken))),
  // Joined to another edit, its counts would be off.
  EditorState.transactionExtender.of((transaction) =>
    takenBy(transaction).some(({ to }) => Number.isFinite(to))
      ? { annotations: isolateHistory.of("full") }
      : null,
  ),
  EditorView.updateListener.of(dropLostText),
];
