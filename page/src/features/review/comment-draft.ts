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

export type Begun = { words: string; subject: Subject };

type CommentDraft = {
  words: Signal<string>;
  subject: Signal<Subject | null>;
  /** Those that were left unfinished for a comment on other text. */
  others: Signal<Begun[]>;
};

const NONE: Begun[] = [];

export function commentDraft(plan: Plan): CommentDraft {
  const key = `draft:${plan.address.artifact}:comment`;
  return {
    words: plan.draft("comment"),
    subject: storedSignal<Subject | null>(`${key}-subject`, null),
    others: storedSignal(`${key}-others`, NONE),
  };
}

/** Takes every unfinished comment out of the box and the list, and puts back those that `keep` gives. */
function sortDrafts(plan: Plan, keep: (all: Begun[]) => Begun[]): void {
  const { words, subject, others } = commentDraft(plan);
  const current = subject.value && words.value.trim() ? [{ words: words.value, subject: subject.value }] : [];
  const kept = keep([...others.value, ...current]);
  others.value = kept.length > 0 ? kept : NONE;
  if (subject.value) words.value = "";
  subject.value = null;
}

/** The box gets the words that were begun on this text, and any that have no text yet. */
export function beginComment(plan: Plan, span: Span): void {
  const { state } = plan.view;
  const { words, subject } = commentDraft(plan);
  const isHere = (begun: Begun): boolean => {
    const found = findSubject(state, begun.subject);
    return found?.from === span.from && found.to === span.to;
  };
  let here: string[] = [];
  sortDrafts(plan, (all) => {
    here = all.filter(isHere).map((begun) => begun.words);
    return all.filter((begun) => !isHere(begun));
  });
  words.value = [...here, words.value].filter(Boolean).join("\n");
  subject.value = subjectOf(state, span);
}

export function discardComment(plan: Plan, subject: Subject | null): void {
  if (subject) sortDrafts(plan, (all) => all.filter((begun) => begun.subject !== subject));
  else commentDraft(plan).words.value = "";
}

/** Its words go to whatever text is commented on next. */
export function detachComment(plan: Plan, { words, subject }: Begun): void {
  discardComment(plan, subject);
  const loose = commentDraft(plan).words;
  loose.value = `${loose.value}\n${words}`.trim();
}

function subjectOf(state: EditorState, { from, to }: Span): Subject {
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
