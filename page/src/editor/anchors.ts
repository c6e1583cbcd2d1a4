/** Where the channel's records lie in the editor's text, kept in step with every edit. */

import { type EditorState, StateEffect, StateField, Transaction } from "@codemirror/state";
import { type Change, wholeChanges } from "../text/changes";
import { type Edges, mapRange, type RangeMap } from "../text/mapping";
import { toUnits } from "../text/offsets";
import type { MessageNumber, Range, Records, RunNumber, SuggestionRecord } from "../wire";
import { contains, markupOf, overlaps, type Span, type SuggestionMark, suggestionMarks } from "./marks";
import {
  barred,
  type Deleted,
  markupAfter,
  reinserted,
  replacedBy,
  type Suggestion,
  shifted,
} from "./suggestion/tracking";

export type { Suggestion };
export type Anchored<Key> = Span & { readonly key: Key };

export type Anchors = {
  /** The open ones, in document order. */
  suggestions: readonly Suggestion[];
  deleted: readonly Deleted[];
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

/** A pasted item's new number, and as `insert` the one that it had. The channel finds lost anchors by their old text. */
export const renumbered = StateEffect.define<Span & { insert: string }>({
  map: (number, changes) =>
    changes.touchesRange(number.from, number.to)
      ? undefined
      : { ...number, from: changes.mapPos(number.from), to: changes.mapPos(number.to) },
});

export const NO_ANCHORS: Anchors = {
  suggestions: [],
  deleted: [],
  requests: [],
  runs: [],
  comments: [],
  locks: [],
};

export const touches = (span: Span, from: number, to = from): boolean => span.from <= to && from <= span.to;

/** It makes someone else's edit, which changes nothing here if the person had done the same. */
export const isRemote = (transaction: Transaction): boolean =>
  transaction.annotation(Transaction.remote) === true;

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

type Suggestions = Pick<Anchors, "suggestions" | "deleted">;

const idsOf = (all: { id: string }[]): Set<string> => new Set(all.map(({ id }) => id));

const inOrder = (a: Span, b: Span): number => a.from - b.from;

function mapSuggestions(held: Suggestions, changes: Change[], transaction: Transaction): Suggestions {
  const isOwn = !isRemote(transaction);
  const suggestions: Suggestion[] = [];
  let { deleted } = held;
  for (const mark of held.suggestions) {
    const markup = mark.damaged ? "whole" : markupAfter(mark, changes);
    if (markup !== "gone") {
      suggestions.push(mapSuggestion(markup === "broken" ? { ...mark, damaged: true } : mark, changes));
    } else if (isOwn && changes.some((change) => contains(replacedBy(change), mark))) {
      const text = transaction.startState.sliceDoc(mark.from, mark.to);
      const others = deleted.filter((each) => each.text !== text);
      deleted = [...others, { mark: shifted(mark, -mark.from), text, mayReturn: true }];
    }
  }
  for (const { mark, mayReturn } of isOwn ? reinserted(deleted, changes, transaction.newDoc) : []) {
    if (!mayReturn || suggestions.some((other) => other.id === mark.id || overlaps(other, mark))) continue;
    suggestions.push({ ...mark, damaged: false, returned: true });
    suggestions.sort(inOrder);
    deleted = barred(deleted, idsOf([mark]));
  }
  return { suggestions, deleted };
}

function mapAnchors(held: Anchors, transaction: Transaction): Anchors {
  const { requests, runs, comments, locks } = held;
  const changes = changesOf(transaction);
  return {
    ...mapSuggestions(held, changes, transaction),
    requests: requests.map((request) => mapSpan(request, changes)),
    runs: runs.map((run) => mapSpan(run, changes)),
    comments: comments.map((comment) => mapSpan(comment, changes)),
    locks: locks.map((lock) => mapSpan(lock, changes)),
  };
}

type Locate = (range: Range, edges?: Edges) => Span;

/** Null if the person has deleted its markup in an edit that the channel has not seen yet. */
function locateSuggestion(record: SuggestionRecord, locate: Locate): Suggestion | null {
  const damaged = record.state === "damaged";
  const suggestion = {
    id: record.id,
    damaged,
    ...locate(record.range),
    old: record.old_range && locate(record.old_range, "open"),
    new: record.new_range && locate(record.new_range, "open"),
  };
  return damaged || markupOf(suggestion).every(({ from, to }) => from < to) ? suggestion : null;
}

/**
 * Records that come `withEdit` are of a decision or a write. Those that come alone may only say that the
 * person has deleted a suggestion, which they can still put back, or already have.
 */
function placeSuggestions(
  held: Suggestions,
  records: SuggestionRecord[],
  locate: Locate,
  withEdit: boolean,
): Suggestions {
  const placed = records.flatMap((record) => (record.open && locateSuggestion(record, locate)) || []);
  const decided = records.filter(({ open }) => withEdit && !open);
  const [told, taken] = [idsOf(records), idsOf([...placed, ...decided])];
  const kept = held.suggestions.filter(({ id, returned }) => !(returned ? taken : told).has(id));
  return { suggestions: [...kept, ...placed].sort(inOrder), deleted: barred(held.deleted, taken) };
}

/** What the channel's records cannot replace, since it does not know it. */
const onlyLocal = ({ suggestions, deleted }: Anchors): Anchors => ({
  ...NO_ANCHORS,
  suggestions: suggestions.filter(({ returned }) => returned),
  deleted,
});

function place(held: Anchors, { records, toLocal }: RecordsUpdate, transaction: Transaction): Anchors {
  const doc = transaction.newDoc;
  const locate: Locate = (range, edges = "closed") => {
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

  return {
    ...held,
    ...(records.suggestions && placeSuggestions(held, records.suggestions, locate, isRemote(transaction))),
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
    let held = transaction.docChanged ? mapAnchors(value, transaction) : value;
    for (const effect of transaction.effects) {
      if (effect.is(recordsArrived))
        held = place(effect.value.all ? onlyLocal(held) : held, effect.value, transaction);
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
