/** Where the channel's records lie in the editor's text, kept in step with every edit. */

import { type EditorState, StateEffect, StateField, type Text, type Transaction } from "@codemirror/state";
import { type Change, wholeChanges } from "../text/changes";
import { type Edges, mapRange, type RangeMap } from "../text/mapping";
import { toUnits } from "../text/offsets";
import type { MessageNumber, Range, Records, RunNumber } from "../wire";
import { contains, type Span, type SuggestionMark, suggestionMarks } from "./marks";

export type Suggestion = SuggestionMark & { readonly damaged: boolean };
export type Anchored<Key> = Span & { readonly key: Key };

export type Anchors = {
  /** The open ones, in document order. */
  suggestions: readonly Suggestion[];
  requests: readonly Anchored<MessageNumber>[];
  /** A run has one entry for each stretch that it wrote. */
  runs: readonly Anchored<RunNumber>[];
  /** The open ones that are about some text. */
  comments: readonly Anchored<string>[];
  locks: readonly Anchored<string>[];
};

/** `toLocal` carries the records' ranges over the edits that the channel has not seen yet. */
export type RecordsUpdate = { records: Records; all: boolean; toLocal: RangeMap };

export const recordsArrived = StateEffect.define<RecordsUpdate>();

export const NO_ANCHORS: Anchors = { suggestions: [], requests: [], runs: [], comments: [], locks: [] };

export const touches = (span: Span, from: number, to = from): boolean => span.from <= to && from <= span.to;

/** What a transaction changed, cut as its operation is, so that anchors move here as they do in the channel. */
export const changesOf = ({ changes, startState, newDoc }: Transaction): Change[] =>
  wholeChanges(changes, startState.doc, newDoc);

export function mapSpan<Shape extends Span>(span: Shape, changes: Change[], edges: Edges = "closed"): Shape {
  const [from, to] = mapRange(changes, [span.from, span.to], edges);
  return from === span.from && to === span.to ? span : { ...span, from, to };
}

export function mapSuggestion<Mark extends SuggestionMark>(mark: Mark, changes: Change[]): Mark {
  return {
    ...mapSpan(mark, changes),
    old: mark.old && mapSpan(mark.old, changes, "open"),
    new: mark.new && mapSpan(mark.new, changes, "open"),
  };
}

function mapAnchors({ suggestions, requests, runs, comments, locks }: Anchors, changes: Change[]): Anchors {
  return {
    suggestions: suggestions.map((suggestion) => mapSuggestion(suggestion, changes)),
    requests: requests.map((request) => mapSpan(request, changes)),
    runs: runs.map((run) => mapSpan(run, changes)),
    comments: comments.map((comment) => mapSpan(comment, changes)),
    locks: locks.map((lock) => mapSpan(lock, changes)),
  };
}

function place(held: Anchors, { records, toLocal }: RecordsUpdate, doc: Text): Anchors {
  const locate = (range: Range, edges: Edges = "closed"): Span => {
    const [from, to] = toLocal(range, edges);
    return { from: toUnits(doc, from), to: toUnits(doc, to) };
  };
  const renew = <Key>(
    old: readonly Anchored<Key>[],
    fresh: [Key, Range[]][] | undefined,
  ): readonly Anchored<Key>[] => {
    if (!fresh) return old;
    const keys = new Set(fresh.map(([key]) => key));
    const placed = fresh.flatMap(([key, ranges]) => ranges.map((range) => ({ key, ...locate(range) })));
    return [...old.filter(({ key }) => !keys.has(key)), ...placed];
  };

  let { suggestions } = held;
  if (records.suggestions) {
    const ids = new Set(records.suggestions.map(({ id }) => id));
    const placed = records.suggestions
      .filter(({ open }) => open)
      .map((record) => ({
        id: record.id,
        damaged: record.state === "damaged",
        ...locate(record.range),
        old: record.old_range && locate(record.old_range, "open"),
        new: record.new_range && locate(record.new_range, "open"),
      }));
    suggestions = [...suggestions.filter(({ id }) => !ids.has(id)), ...placed].sort(
      (a, b) => a.from - b.from,
    );
  }
  return {
    suggestions,
    requests: renew(
      held.requests,
      records.requests?.map((request) => [
        request.number,
        request.range && request.open ? [request.range] : [],
      ]),
    ),
    runs: renew(
      held.runs,
      records.runs?.map(({ number, ranges, reviewed }) => [number, reviewed ? [] : ranges]),
    ),
    comments: renew(
      held.comments,
      records.comments?.map((comment) => [
        String(comment.id),
        comment.range && comment.open ? [comment.range] : [],
      ]),
    ),
    locks: renew(
      renew(
        held.locks,
        records.unlocked?.map((id) => [String(id), []]),
      ),
      records.locks?.map(({ id, range }) => [String(id), [range]]),
    ),
  };
}

export const anchors = StateField.define<Anchors>({
  create: () => NO_ANCHORS,
  update(value, transaction) {
    let held = transaction.docChanged ? mapAnchors(value, changesOf(transaction)) : value;
    for (const effect of transaction.effects) {
      if (effect.is(recordsArrived))
        held = place(effect.value.all ? NO_ANCHORS : held, effect.value, transaction.newDoc);
    }
    return held;
  },
  provide: (field) =>
    suggestionMarks.from(field, (held) => held.suggestions.filter(({ damaged }) => !damaged)),
});

/** The innermost open comment that the selection lies in. */
export function currentComment(state: EditorState): Anchored<string> | undefined {
  const around = state.field(anchors).comments.filter((comment) => contains(comment, state.selection.main));
  return around.sort((a, b) => b.from - a.from || a.to - b.to)[0];
}

/** The locks on any of the lines of a span. */
export function locksAt(state: EditorState, { from, to }: Span): Anchored<string>[] {
  const { locks } = state.field(anchors);
  if (locks.length === 0) return [];
  const [first, last] = [state.doc.lineAt(from), state.doc.lineAt(Math.max(from, to - 1))];
  return locks.filter((lock) => lock.from < lock.to && touches(lock, first.from, last.to));
}
