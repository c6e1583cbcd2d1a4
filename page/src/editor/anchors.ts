/** Where the channel's records lie in the editor's text, kept in step with every edit. */

import { type ChangeDesc, StateEffect, StateField, type Text } from "@codemirror/state";
import { type Span, type SuggestionMark, suggestionMarks } from "../preview/marks";
import { toUnits } from "../text/offsets";
import { mapInward, mapOutward, type PositionMap } from "../text/op";
import type { CommentRecord, Range, Records, RequestNumber, RunNumber, SuggestionRecord } from "../wire";

export type Suggestion = SuggestionMark & { readonly damaged: boolean };
export type Anchored<Key> = Span & { readonly key: Key };

export type Anchors = {
  /** The open ones, in document order. */
  suggestions: readonly Suggestion[];
  requests: readonly Anchored<RequestNumber>[];
  /** A run has one entry for each stretch that it wrote. */
  runs: readonly Anchored<RunNumber>[];
  /** The open ones that are about some text. */
  comments: readonly Anchored<string>[];
  locks: readonly Anchored<string>[];
};

/** `toLocal` carries the records' ranges over the edits that the channel has not seen yet. */
export type Arrival = { records: Records; all: boolean; toLocal: PositionMap };

export const recordsArrived = StateEffect.define<Arrival>();

export const NO_ANCHORS: Anchors = { suggestions: [], requests: [], runs: [], comments: [], locks: [] };

export const isOpen = ({ state }: SuggestionRecord): boolean => state === "pending" || state === "damaged";

export const isOpenComment = ({ state }: CommentRecord): boolean => state === "unsent" || state === "sent";

export const touches = (span: Span, from: number, to = from): boolean => span.from <= to && from <= span.to;

export function mapSpan<Shape extends Span>(span: Shape, changes: ChangeDesc, how = mapInward): Shape {
  const [from, to] = how([span.from, span.to], (position, side) => changes.mapPos(position, side));
  return from === span.from && to === span.to ? span : { ...span, from, to };
}

function mapAnchors({ suggestions, requests, runs, comments, locks }: Anchors, changes: ChangeDesc): Anchors {
  return {
    suggestions: suggestions.map((suggestion) => ({
      ...mapSpan(suggestion, changes),
      old: suggestion.old && mapSpan(suggestion.old, changes, mapOutward),
      new: suggestion.new && mapSpan(suggestion.new, changes, mapOutward),
    })),
    requests: requests.map((request) => mapSpan(request, changes)),
    runs: runs.map((run) => mapSpan(run, changes)),
    comments: comments.map((comment) => mapSpan(comment, changes)),
    locks: locks.map((lock) => mapSpan(lock, changes)),
  };
}

function place(held: Anchors, { records, toLocal }: Arrival, doc: Text): Anchors {
  const locate = (range: Range, how = mapInward): Span => {
    const [from, to] = how(range, toLocal);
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
    const placed = records.suggestions.filter(isOpen).map((record) => ({
      id: record.id,
      damaged: record.state === "damaged",
      ...locate(record.range),
      old: record.old_range && locate(record.old_range, mapOutward),
      new: record.new_range && locate(record.new_range, mapOutward),
    }));
    suggestions = [...suggestions.filter(({ id }) => !ids.has(id)), ...placed].sort(
      (a, b) => a.from - b.from,
    );
  }
  return {
    suggestions,
    requests: renew(
      held.requests,
      records.requests?.map(({ number, range, state }) => [
        number,
        range && (state === "queued" || state === "working") ? [range] : [],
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
        comment.range && isOpenComment(comment) ? [comment.range] : [],
      ]),
    ),
    locks: records.locks?.map(({ id, range }) => ({ key: String(id), ...locate(range) })) ?? held.locks,
  };
}

export const anchors = StateField.define<Anchors>({
  create: () => NO_ANCHORS,
  update(value, transaction) {
    let held = transaction.docChanged ? mapAnchors(value, transaction.changes) : value;
    for (const effect of transaction.effects) {
      if (effect.is(recordsArrived))
        held = place(effect.value.all ? NO_ANCHORS : held, effect.value, transaction.newDoc);
    }
    return held;
  },
  provide: (field) =>
    suggestionMarks.from(field, (held) => held.suggestions.filter(({ damaged }) => !damaged)),
});
