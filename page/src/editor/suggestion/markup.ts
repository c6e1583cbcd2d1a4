/** Which parts of the text are a suggestion's delimiters, going only by the channel's records. */

import type { EditorState } from "@codemirror/state";
import { anchors, type Suggestion } from "../anchors";
import {
  contains,
  marksAt,
  markupOf,
  overlaps,
  type Span,
  type SuggestionMark,
  suggestionMarks,
  textWithHalf,
} from "../marks";

/** What is left of `whole` without the `holes`, which must be in order of their starts. */
export function without(whole: Span, holes: readonly Span[]): Span[] {
  const left: Span[] = [];
  let from = whole.from;
  for (const hole of holes) {
    if (hole.from >= whole.to) break;
    if (hole.from > from) left.push({ from, to: hole.from });
    from = Math.max(from, hole.to);
  }
  return from < whole.to ? [...left, { from, to: whole.to }] : left;
}

/** The intact suggestions that touch a stretch. */
export function marksIn(state: EditorState, span: Span): SuggestionMark[] {
  return marksAt(state.facet(suggestionMarks), span);
}

export function delimitersIn(state: EditorState, span: Span): Span[] {
  return marksIn(state, span)
    .flatMap(markupOf)
    .filter((delimiter) => overlaps(delimiter, span));
}

/** The open suggestion that the selection lies in or beside. */
export function currentSuggestion(state: EditorState): Suggestion | undefined {
  const { main } = state.selection;
  return state.field(anchors).suggestions.findLast((suggestion) => contains(suggestion, main));
}

/** The text as an export has it: pending suggestions count as rejected, unless only proposed text is asked for. */
export function cleanText(state: EditorState, span: Span = { from: 0, to: state.doc.length }): string {
  const wholePlan = span.from === 0 && span.to === state.doc.length;
  return textWithHalf(state, span, "old") || (wholePlan ? "" : textWithHalf(state, span, "new"));
}

/** Where a position in the clean text lies in the editor's. */
export function placeOfClean(state: EditorState, clean: number): number {
  let position = clean;
  for (const mark of state.facet(suggestionMarks)) {
    if (mark.from >= position) break;
    const kept = mark.old ? mark.old.to - mark.old.from : 0;
    if (position < mark.from + kept) return mark.from;
    position += mark.to - mark.from - kept;
  }
  return Math.min(position, state.doc.length);
}
