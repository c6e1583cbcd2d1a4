/** A comment that is still being written, kept in the browser with the text that it is about. */

import type { EditorState } from "@codemirror/state";
import type { Signal } from "@preact/signals";
import type { Span } from "../../editor/marks";
import { cleanText } from "../../editor/suggestion/markup";
import type { Plan } from "../../plan/plan";
import { storedSignal } from "../../storage";

/** Enough to find a passage again, however long it is. */
const KEPT_UNITS = 400;

/** `start` is to be shown, and `marked` is the same passage with the markup of its suggestions. */
export type Subject = { from: number; length: number; start: string; marked?: string };

export function commentDraft(plan: Plan): { words: Signal<string>; subject: Signal<Subject | null> } {
  return {
    words: plan.draft("comment"),
    subject: storedSignal<Subject | null>(`draft:${plan.address.artifact}:comment-subject`, null),
  };
}

export function subjectOf(state: EditorState, { from, to }: Span): Subject {
  const kept = { from, to: Math.min(to, from + KEPT_UNITS) };
  return {
    from,
    length: to - from,
    start: cleanText(state, kept),
    marked: state.sliceDoc(kept.from, kept.to),
  };
}

/** Where the passage stands now: the occurrence nearest to where it was. */
export function findSubject(
  { doc }: EditorState,
  { from, length, start, marked = start }: Subject,
): Span | null {
  const text = doc.toString();
  const [nearest] = [text.lastIndexOf(marked, from), text.indexOf(marked, from)]
    .filter((index) => index >= 0)
    .sort((a, b) => Math.abs(a - from) - Math.abs(b - from));
  return nearest === undefined ? null : { from: nearest, to: Math.min(doc.length, nearest + length) };
}
