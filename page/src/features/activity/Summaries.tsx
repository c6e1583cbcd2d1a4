/** Cards in one line each: those that are settled, and the list of those that wait for the person. */

import type { VNode } from "preact";
import type { Plan } from "../../plan/plan";
import type { Card } from "../../store/orders";
import { may } from "../../store/permissions";
import type { Saves } from "../../store/saves";
import { lastRequest, type Thread } from "../../store/threads";
import { Age } from "../../ui/Age";
import { Icon } from "../../ui/Icon";
import { pluralize, truncate, Words } from "../../ui/words";
import { type CommentRecord, NEEDS } from "../../wire";
import { showCard } from "./places";

export type AnyCard = Card | CommentRecord | Saves;

const SUMMARY_UNITS = 120;

export const keyOf = (card: AnyCard): string => ("replies" in card ? `comment-${card.id}` : card.key);

export function threadsOn(card: AnyCard): Thread[] {
  if ("order" in card) return card.parts.flatMap(({ thread }) => thread ?? []);
  return "turns" in card ? [card] : [];
}

function subjectOf(plan: Plan, card: AnyCard): string {
  if ("replies" in card) return card.text;
  if ("saves" in card) return `Changed in ${plan.file.shortName.value}`;
  if ("order" in card) return card.order.text;
  const { request, runs = [], suggestions = [], rejections = [] } = card.turns[0] ?? {};
  const { name } = plan.who((runs[0] ?? suggestions[0] ?? rejections[0])?.actor ?? null);
  return request?.text || `${name} ${runs.length > 0 ? "edited the plan" : "suggested a change"}`;
}

function Subject({ plan, card }: { plan: Plan; card: AnyCard }): VNode {
  return (
    <span class="grow clip" dir="auto">
      <Words text={truncate(subjectOf(plan, card).replace(/\s+/g, " "), SUMMARY_UNITS)} />
    </span>
  );
}

/** What a card wants of the person, if anything. */
function wantOf(plan: Plan, card: AnyCard): string | null {
  if ("replies" in card) {
    const last = card.replies.at(-1) ?? card;
    return card.open && last.author !== plan.me ? "comment" : null;
  }
  if (!may(plan, NEEDS.decide)) return null;
  const threads = threadsOn(card);
  const turns = threads.flatMap((thread) => thread.turns);
  const suggestions = turns.flatMap((turn) => turn.suggestions).length;
  if (threads.some((thread) => lastRequest(thread)?.awaits_answer)) return "question";
  if (threads.some((thread) => lastRequest(thread)?.open && lastRequest(thread)?.failure)) return "failed";
  if (turns.some(({ runs }) => runs.some((run) => run.awaits_review))) return "to review";
  return suggestions > 0 ? pluralize(suggestions, "suggestion") : null;
}

/** The cards keep their order, so that none moves while it is read. This leads to those that wait. */
export function WaitingList({ plan, cards }: { plan: Plan; cards: AnyCard[] }): VNode | null {
  const waiting = cards.map((card) => ({ card, want: wantOf(plan, card) })).filter(({ want }) => want);
  if (waiting.length === 0) return null;
  return (
    <section class="waiting-list" aria-label="Waiting for you">
      <h2>
        Waiting for you <span class="count">{waiting.length}</span>
      </h2>
      {waiting.map(({ card, want }) => (
        <button key={keyOf(card)} type="button" class="row flat" onClick={() => showCard(keyOf(card))}>
          <Subject plan={plan} card={card} />
          <span class="pill busy">{want}</span>
        </button>
      ))}
    </section>
  );
}

export function FoldedCard({ plan, card }: { plan: Plan; card: AnyCard }): VNode {
  return (
    <article class="card done folded">
      <button type="button" class="row flat" aria-expanded={false} onClick={() => showCard(keyOf(card))}>
        <Icon name="check" />
        <Subject plan={plan} card={card} />
        <Age at={card.at} />
      </button>
    </article>
  );
}
