/** Groups requests, and the runs and suggestions made for them, into the cards of the activity panel. */

import type {
  MessageNumber,
  RejectionRecord,
  RequestRecord,
  RunRecord,
  SuggestionRecord,
  Time,
} from "../wire";
import type { RecordStore } from "./records";

/** A request and what came of it. Work that nobody asked for has no request. */
export type Turn = {
  request?: RequestRecord;
  runs: RunRecord[];
  suggestions: SuggestionRecord[];
  rejections: RejectionRecord[];
};

export type Thread = { key: string; turns: Turn[]; at: Time };

export const threadKey = (request: RequestRecord): string => `request-${request.thread}`;

export const lastRequest = ({ turns }: Thread): RequestRecord | undefined => turns.at(-1)?.request;

export function isThreadDone(thread: Thread): boolean {
  const open = ({ request, runs, suggestions }: Turn): boolean =>
    request?.open ||
    request?.awaits_answer ||
    suggestions.length > 0 ||
    runs.some(({ reviewed }) => !reviewed);
  return !thread.turns.some(open);
}

/**
 * Oldest first. A card keeps its place as its thread grows, so that nothing moves under the pointer.
 * Suggestions that were made in one stroke are in the order of `inText`.
 */
export function threadsOf(
  { requests, runs, suggestions, rejections, comments }: RecordStore,
  inText: readonly { id: string }[],
): Thread[] {
  const threads = new Map<string, Thread>();
  const addTurn = (key: string, at: Time, request?: RequestRecord): Turn => {
    const turn: Turn = { request, runs: [], suggestions: [], rejections: [] };
    const thread = threads.get(key) ?? { key, turns: [], at };
    thread.turns.push(turn);
    threads.set(key, thread);
    return turn;
  };

  const byRequest = new Map<MessageNumber | null, Turn>();
  for (const request of [...requests.value.values()].sort((a, b) => a.number - b.number)) {
    if (request.state !== "taken_back")
      byRequest.set(request.number, addTurn(threadKey(request), request.at, request));
  }
  const byRun = new Map<number | null, Turn>();
  for (const run of runs.value.values()) {
    const turn = byRequest.get(run.request) ?? addTurn(`run-${run.number}`, run.at);
    turn.runs.push(run);
    byRun.set(run.number, turn);
  }
  const turnFor = (request: MessageNumber | null, run: number | null, key: string, at: Time): Turn =>
    byRequest.get(request) ?? byRun.get(run) ?? threads.get(key)?.turns[0] ?? addTurn(key, at);
  const places = new Map(inText.map(({ id }, place) => [id, place]));
  const placeOf = ({ id }: SuggestionRecord): number => places.get(id) ?? places.size;
  const inOrder = [...suggestions.value.values()].sort((a, b) => a.at - b.at || placeOf(a) - placeOf(b));
  // These are shown with the comment that they answer, until that is resolved.
  const replies = [...comments.value.values()].flatMap(({ open, replies }) => (open ? replies : []));
  const withComment = new Set(replies.flatMap(({ changes }) => changes.map(({ suggestion }) => suggestion)));
  for (const suggestion of inOrder.filter(({ id }) => !withComment.has(id))) {
    const { request, run, author, at } = suggestion;
    // Those that were made in one stroke share a card.
    const key = `suggested-${at}-${author}`;
    turnFor(request, run, key, at).suggestions.push(suggestion);
  }
  for (const rejection of rejections.value.values()) {
    const { request, run, actor, at } = rejection;
    // It is shown with its request, once that is loaded.
    if ((request !== null && !requests.value.has(request)) || withComment.has(rejection.id)) continue;
    const key = `rejected-${at}-${actor}`;
    turnFor(request, run, key, at).rejections.push(rejection);
  }
  return [...threads.values()].sort((a, b) => a.at - b.at);
}
