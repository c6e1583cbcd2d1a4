/** The way from a thread to its text, and from the text to its card. */

import type { EditorState } from "@codemirror/state";
import { anchors, touches } from "../../editor/anchors";
import { type Heading, headingsOf } from "../../editor/headings";
import type { Span } from "../../editor/marks";
import { currentSuggestion } from "../../editor/suggestion/markup";
import { reveal, showHeading } from "../../plan/navigation";
import type { Plan } from "../../plan/plan";
import { layout, showPanel } from "../../store/layout";
import { cardsOf } from "../../store/orders";
import type { Turn } from "../../store/threads";
import { notify } from "../../ui/Notices";
import type { RequestRecord } from "../../wire";
import { activeComment } from "../review/comments";

/** A settled request has no place in the text any more, so its quote is looked for. */
function passageOf({ view: { state }, records }: Plan, { number, quote }: RequestRecord): Span | undefined {
  const { requests, suggestions, runs } = state.field(anchors);
  const anchor =
    requests.find(({ key }) => key === number) ??
    suggestions.find(({ id }) => records.suggestions.value.get(id)?.request === number) ??
    runs.find(({ key }) => records.runs.value.get(key)?.request === number);
  if (anchor || !quote) return anchor;
  const from = state.doc.toString().indexOf(quote);
  return from < 0 ? undefined : { from, to: from + quote.length };
}

const headingOf = (plan: Plan, { section }: RequestRecord): Heading | undefined =>
  section ? headingsOf(plan.view.state).find(({ text }) => text === section) : undefined;

/** The passage that a request is about, or else its section. */
export function subjectOf(plan: Plan, request: RequestRecord): Span | undefined {
  const heading = headingOf(plan, request);
  return passageOf(plan, request) ?? (heading && { from: heading.from, to: heading.end });
}

export function showRequest(plan: Plan, request: RequestRecord): void {
  const [passage, heading] = [passageOf(plan, request), headingOf(plan, request)];
  if (passage) reveal(plan, passage.from, "nearest");
  else if (heading) showHeading(plan, heading);
  else notify("That text has been rewritten since.");
}

/** The key of the card that draws a thread, which is its order's if it has one. */
export function cardOfThread(plan: Plan, key: string): string {
  const order = cardsOf(plan.threads.value, plan.records.orders.value.values()).find(
    (card) => "order" in card && card.parts.some(({ thread }) => thread?.key === key),
  );
  return order?.key ?? key;
}

/** The key of the latest card that is about the text at the caret. */
export function cardAtCaret(plan: Plan, state: EditorState): string | undefined {
  const comment = activeComment(plan, state);
  if (comment) return `comment-${comment}`;
  const { head } = state.selection.main;
  const anchored = state.field(anchors);
  const suggestion = currentSuggestion(state)?.id;
  const [requests, runs] = [anchored.requests, anchored.runs].map(
    (spans) => new Set(spans.filter((span) => touches(span, head)).map(({ key }) => key)),
  );
  const isMarked = (turn: Turn): boolean =>
    Boolean(turn.request && requests?.has(turn.request.number)) ||
    turn.runs.some(({ number }) => runs?.has(number)) ||
    turn.suggestions.some(({ id }) => id === suggestion);
  const isQuoted = ({ request }: Turn): boolean => {
    const quote = request?.quote;
    if (!quote) return false;
    return state.sliceDoc(Math.max(0, head - quote.length), head + quote.length).includes(quote);
  };
  const threads = plan.threads.value;
  const thread =
    threads.findLast(({ turns }) => turns.some(isMarked)) ??
    threads.findLast(({ turns }) => turns.some(isQuoted));
  return thread && cardOfThread(plan, thread.key);
}

export function showCard(key: string): void {
  showPanel("Activity");
  layout.wantedCard.value = key;
}
