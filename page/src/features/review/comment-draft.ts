/** A comment that is still being written, kept in the browser with the text that it is about. */

import type { EditorState } from "@codemirror/state";
import type { Signal } from "@preact/signals";
import type { Span } from "../../editor/marks";
import type { Plan } from "../../plan/plan";
import { storedSignal } from "../../storage";

/** Enough to find a passage again, however long it is. */
const KEPT_UNITS = 400;

export type Subject = { from: number; length: number; start: string };

export function commentDraft(plan: Plan): { words: Signal<string>; subject: Signal<Subject | null> } {
  return {
    words: plan.draft("comment"),
    subject: storedSignal<Subject | null>(`draft:${plan.address.artifact}:comment-subject`, null),
  };
}

export function subjectOf(state: EditorState, { from, to }: Span): Subject {
  return { from, length: to - from, start: state.sliceDoc(from, Math.min(to, from + KEPT_UNITS)) };
}

/** Where the passage stands now: the occurrence nearest to where it was. */
export function findSubject({ doc }: EditorState, { from, length, start }: Subject): Span | null {
  const text = doc.toString();
  const [nearest] = [text.lastIndexOf(start, from), text.indexOf(start, from)]
    .filter((index) => index >= 0)
    .sort((a, b) => Math.abs(a - from) - Math.abs(b - from));
  return nearest === undefined ? null : { from: nearest, to: Math.min(doc.length, nearest + length) };
}
