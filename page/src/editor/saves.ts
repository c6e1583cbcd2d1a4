/** Notices what a save of the plan's file changed, and marks it for a moment. */

import { type Extension, StateEffect, StateField, type Transaction } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import type { RunNumber } from "../wire";
import { changesOf, isRemote, mapSpan, recordsArrived } from "./anchors";
import { context } from "./context";
import { type Span, textWithHalf } from "./marks";

/** As long as the marks' animation. */
const MARKED_MS = 3_000;
/** A save's commit lands its text, closes outdated suggestions and makes new ones, an operation each. */
const MOST_OPERATIONS = 4;
/** More places than this are a rewrite, of which the first will do. */
const MOST_PLACES = 200;

/** One place that a save changed. Its span is in the text after the save. */
export type Rewording = Span & { before: string; old: string; new: string; after: string };

const mark = StateEffect.define<{ run: RunNumber; spans: Span[] }>();
const unmark = StateEffect.define<RunNumber>();

const marks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(value, { changes, effects, newDoc }) {
    let set = value.map(changes);
    for (const effect of effects) {
      if (effect.is(unmark))
        set = set.update({ filter: (_from, _to, { spec }) => spec.run !== effect.value });
      if (!effect.is(mark)) continue;
      const spec = { class: "from-file", run: effect.value.run };
      // Where text was only deleted, its line is marked.
      const add = effect.value.spans.map(({ from, to }) =>
        from < to
          ? Decoration.mark(spec).range(from, to)
          : Decoration.line(spec).range(newDoc.lineAt(from).from),
      );
      set = set.update({ add, sort: true });
    }
    return set;
  },
  provide: (field) => EditorView.decorations.from(field),
});

function savedRun({ effects }: Transaction): RunNumber | undefined {
  const runs = effects.find((effect) => effect.is(recordsArrived))?.value.records.runs;
  return runs?.findLast(({ in_file, undone }) => in_file && !undone)?.number;
}

/** Read in the text after the `later` operations, since markup is known as such only once its record arrives. */
function rewordings(transaction: Transaction, later: Transaction[]): Rewording[] {
  const { startState } = transaction;
  const { state } = later.at(-1) ?? transaction;
  return changesOf(transaction)
    .slice(0, MOST_PLACES)
    .map(({ fromA, toA, fromB, toB }) => {
      const span = later.reduce((each, next) => mapSpan(each, changesOf(next)), { from: fromB, to: toB });
      const old = textWithHalf(startState, { from: fromA, to: toA }, "old");
      return { ...span, old, new: textWithHalf(state, span, "old") };
    })
    .filter((place) => place.old !== place.new)
    .map((place) => {
      // Whole lines have no words beside them.
      const beside = (side: -1 | 1): string =>
        `${place.old}${place.new}`.includes("\n") ? "" : context(state, place, side);
      return { ...place, before: beside(-1), after: beside(1) };
    });
}

/** A run's record comes with the last operation of its commit, and its text with the last that changed words. */
function landed(commit: Transaction[]): Rewording[] {
  const each = commit.map((transaction, index) => rewordings(transaction, commit.slice(index + 1)));
  return each.findLast((places) => places.length > 0) ?? [];
}

export function fileSaves(onSave: (run: RunNumber, places: Rewording[]) => void): Extension {
  let recent: Transaction[] = [];
  const listener = EditorView.updateListener.of(({ transactions, view }) => {
    for (const transaction of transactions.filter(({ docChanged }) => docChanged)) {
      recent = isRemote(transaction) ? [...recent.slice(1 - MOST_OPERATIONS), transaction] : [];
      const run = savedRun(transaction);
      if (run === undefined || transaction.state !== view.state) continue;
      const places = landed(recent.splice(0));
      onSave(run, places);
      view.dispatch({ effects: mark.of({ run, spans: places }) });
      setTimeout(() => view.dispatch({ effects: unmark.of(run) }), MARKED_MS);
    }
  });
  return [marks, listener];
}
