/** Groups requests, and the runs and suggestions made for them, into the cards of the activity panel. */

import type { RequestNumber, RequestRecord, RunRecord, SuggestionRecord, Time } from "../wire";
import { isOpenRequest, type RecordStore } from "./records";

/** A request and what came of it. Work that nobody asked for has no request. */
export type Turn = { request?: RequestRecord; runs: RunRecord[]; suggestions: SuggestionRecord[] };

export type Thread = { key: string; turns: Turn[]; at: Time };

export const awaitsReview = ({ state, reviewed }: RunRecord): boolean => state !== "working" && !reviewed;

const threadKey = (request: RequestRecord): string => `request-${request.thread}`;

/** The agent's last word is a question or a warning. */
export function awaitsAnswer({ turns }: Thread): boolean {
  const outcome = turns.at(-1)?.request?.reply?.outcome;
  return outcome === "needs-input" || outcome === "warning";
}

export function isThreadDone(thread: Thread): boolean {
  const open = ({ request, runs, suggestions }: Turn): boolean =>
    (request !== undefined && isOpenRequest(request)) ||
    suggestions.length > 0 ||
    runs.some(({ reviewed }) => !reviewed);
  return !awaitsAnswer(thread) && !thread.turns.some(open);
}

/** Oldest first. A card keeps its place as its thread grows, so that nothing moves under the pointer. */
export function threadsOf({ requests, runs, suggestions }: RecordStore): Thread[] {
  const threads = new Map<string, Thread>();
  const addTurn = (key: string, at: Time, request?: RequestRecord): Turn => {
    const turn: Turn = { request, runs: [], suggestions: [] };
    const thread = threads.get(key) ?? { key, turns: [], at };
    thread.turns.push(turn);
    threads.set(key, thread);
    return turn;
  };

  const byRequest = new Map<RequestNumber | null, Turn>();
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
  for (const suggestion of suggestions.value.values()) {
    const { request, run, author, at } = suggestion;
    // Those that were made in one stroke share a card.
    const key = `suggested-${at}-${author}`;
    const turn = byRequest.get(request) ?? byRun.get(run) ?? threads.get(key)?.turns[0] ?? addTurn(key, at);
    turn.suggestions.push(suggestion);
  }
  return [...threads.values()].sort((a, b) => a.at - b.at);
}
