/** What is worth calling a person back to the page for. To add a kind, add a function to `SOURCES`. */

import type { Plan } from "../../plan/plan";
import { liveTurns } from "../../store/hosting";
import { may, servesMe } from "../../store/permissions";
import { type ActorId, NEEDS, type Outcome, type RequestRecord, type Time } from "../../wire";

export type News = {
  /** The same in every tab, and different for each event. */
  key: string;
  /** By the channel's clock. What is never fetched with earlier messages needs none. */
  at?: Time;
  /** Such as "Otto has a question". */
  headline: string;
  text: string;
  /** Work stands still until the person acts, so this is told before other news. */
  urgent: boolean;
  about: { request: RequestRecord } | { comment: string };
};

const ASKING: Partial<Record<Outcome, string>> = { "needs-input": "has a question", warning: "warns" };

/** On a team server, a person hears of their own threads, and of those that their agents began. */
function concernsMe(plan: Plan, from: ActorId): boolean {
  if (plan.records.access.value === null || from === plan.me) return true;
  return !plan.records.isPerson(from) && may(plan, NEEDS.ask) && servesMe(plan, from);
}

const myRequests = (plan: Plan): RequestRecord[] =>
  [...plan.records.requests.value.values()].filter(({ from }) => concernsMe(plan, from));

function answers(plan: Plan): News[] {
  return myRequests(plan).flatMap((request): News[] => {
    if (!request.reply) return [];
    const { by, outcome, text, at } = request.reply;
    const did = ASKING[outcome] ?? (outcome === "declined" ? "declined" : "answered");
    const headline = `${plan.who(by).name} ${did}`;
    return [
      { key: `answer-${request.number}`, at, headline, text, urgent: outcome in ASKING, about: { request } },
    ];
  });
}

function raisedPoints(plan: Plan): News[] {
  return myRequests(plan).flatMap((request): News[] => {
    const { kind, number, from, text, at } = request;
    if (kind !== "raised") return [];
    const headline = `${plan.who(from).name} raises a point`;
    return [{ key: `raised-${number}`, at, headline, text, urgent: false, about: { request } }];
  });
}

function agentsComments(plan: Plan): News[] {
  const comments = [...plan.records.comments.value.values()].filter(({ author }) => concernsMe(plan, author));
  return comments.flatMap((comment) =>
    [comment, ...comment.replies].flatMap(({ author, text, at }, index): News[] => {
      if (plan.who(author).kind !== "agent") return [];
      const key = `comment-${comment.id}-${index && comment.replies_from + index}`;
      const headline = `${plan.who(author).name} ${index === 0 ? "commented" : "replied"}`;
      return [{ key, at, headline, text, urgent: false, about: { comment: String(comment.id) } }];
    }),
  );
}

function failures(plan: Plan): News[] {
  return myRequests(plan).flatMap((request): News[] => {
    if (!request.failure) return [];
    const { by, cause: text, at } = request.failure;
    const headline = `${plan.who(by).name} could not answer`;
    return [{ key: `failure-${request.number}-${at}`, at, headline, text, urgent: true, about: { request } }];
  });
}

function permissions(plan: Plan): News[] {
  return liveTurns(plan.records).flatMap(({ seat, request: number, permissions }) => {
    const request = plan.records.requests.value.get(number);
    const headline = `${plan.who(seat).name} asks for permission`;
    return request
      ? permissions.map(({ id, title }) => ({
          key: id,
          headline,
          text: title,
          urgent: true,
          about: { request },
        }))
      : [];
  });
}

const SOURCES: ((plan: Plan) => News[])[] = [answers, raisedPoints, agentsComments, failures, permissions];

/** All that the records hold, old or new, the urgent first. */
export const allNews = (plan: Plan): News[] =>
  SOURCES.flatMap((source) => source(plan)).sort((a, b) => Number(b.urgent) - Number(a.urgent));
