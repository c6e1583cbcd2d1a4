import { useComputed, useSignal } from "@preact/signals";
import { Fragment, type VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { anchors } from "../../editor/anchors";
import { loadEarlier } from "../../plan/earlier";
import { stepToSuggestion } from "../../plan/navigation";
import type { Plan } from "../../plan/plan";
import { decideAll } from "../../plan/requests";
import { hostOf, standIn } from "../../store/hosting";
import { layout } from "../../store/layout";
import { cardsOf, isCardDone, workOn } from "../../store/orders";
import { joinByFile, may, mayAsk } from "../../store/permissions";
import { foldSaves } from "../../store/saves";
import { lastRequest } from "../../store/threads";
import { MessageRow, StatePill } from "../../ui/Byline";
import { IconButton } from "../../ui/Icon";
import { KeyHint } from "../../ui/KeyHint";
import { CommandLine } from "../../ui/Notices";
import { pluralize } from "../../ui/words";
import { NEEDS } from "../../wire";
import { NewAgents } from "../agents/Roles";
import { CommentCard, CommentDraftCards } from "../review/CommentCard";
import { stepToComment } from "../review/comments";
import { Composer } from "./Composer";
import { LastDecision } from "./LastDecision";
import { OrderCard } from "./OrderCard";
import { SavesCard } from "./SavesCard";
import { type AnyCard, FoldedCard, keyOf, threadsOn, WaitingList } from "./Summaries";
import { ThreadCard } from "./ThreadCard";

/** So many of the latest cards stay in view although they are done. */
const RECENT = 6;
/** In a longer list, only so many of them are not folded. */
const UNFOLDED = 3;

function ReviewBar({ plan }: { plan: Plan }): VNode | null {
  const count = plan.records.suggestions.value.size;
  if (count < 2) return null;
  return (
    <div class="row review-bar">
      <span class="grow clip soft">
        {pluralize(count, plan.records.approved.value ? "amendment" : "suggestion")}
      </span>
      <IconButton name="up" label="Previous suggestion" onClick={() => stepToSuggestion(plan, -1)} />
      <IconButton name="down" label="Next suggestion" onClick={() => stepToSuggestion(plan, 1)} />
      <button type="button" class="for-editors small" onClick={() => decideAll(plan, "accept")}>
        Accept all
      </button>
      <button type="button" class="for-editors small" onClick={() => decideAll(plan, "reject")}>
        Reject all
      </button>
    </div>
  );
}

function CommentBar({ plan }: { plan: Plan }): VNode | null {
  const count = useComputed(() => plan.snapshot.value?.field(anchors).comments.length ?? 0).value;
  if (count < 2) return null;
  return (
    <div class="row review-bar">
      <span class="grow clip soft">{pluralize(count, "comment")} in the text</span>
      <IconButton name="up" label="Previous comment" onClick={() => stepToComment(plan, -1)} />
      <IconButton name="down" label="Next comment" onClick={() => stepToComment(plan, 1)} />
    </div>
  );
}

function Welcome({ plan }: { plan: Plan }): VNode {
  if (!mayAsk(plan)) {
    return (
      <div class="welcome">
        <h2>This plan was shared with you</h2>
        <p>
          You see each change as it is made.{" "}
          {may(plan, NEEDS.edit)
            ? "Edit it as you would any document, or select some text to comment on it."
            : may(plan, NEEDS.comment)
              ? "Select some text to comment on it."
              : "Its owner can let you comment or edit."}
        </p>
      </div>
    );
  }
  const joining = joinByFile(plan);
  const isAlone = plan.records.seatless.value && !standIn(plan.records);
  if (isAlone && joining) {
    return (
      <div class="welcome">
        <h2>This page edits {plan.file.shortName}</h2>
        <p>What you type here is saved to the file, and what anyone saves to the file shows here.</p>
        {hostOf(plan.records)?.agents.some(({ problem }) => !problem) && (
          <p>Ask something below, and Planseat offers to have one of your agents answer.</p>
        )}
        <p>No agent has joined. To bring one from a terminal, have it run this in the repository:</p>
        <CommandLine command={joining} />
        <p>When the plan is right, approve it.</p>
      </div>
    );
  }
  if (isAlone) {
    return (
      <div class="welcome">
        <h2>Review this plan in your own time</h2>
        <p>
          Edit it as you would any document. Select some text to comment on it, or to lock it against the
          agent.
        </p>
        <p>
          Send your review when you are done. When the next version comes, you can read just what changed.
        </p>
        <p>When the plan is right, approve it.</p>
      </div>
    );
  }
  return (
    <div class="welcome">
      <h2>Work on this plan together</h2>
      <p>Edit it as you would any document. The agent sees each change.</p>
      <p>
        Select some text and press <KeyHint command="ask" /> to ask for a change. It comes back as a
        suggestion that you accept or reject.
      </p>
      <p>When the plan is right, approve it.</p>
    </div>
  );
}

function Predecessor({ plan }: { plan: Plan }): VNode | null {
  const page = plan.records.plan.value?.predecessor;
  if (!page?.startsWith("/p/")) return null;
  return (
    <p class="card done soft">
      <span>
        {plan.file.shortName} held another plan before this one. <a href={page}>Open the earlier plan</a>
      </span>
    </p>
  );
}

function Cards({ plan, threads }: { plan: Plan; threads: AnyCard[] }): VNode {
  const list = useRef<HTMLDivElement>(null);
  const atEnd = useRef(true);
  /** They stay in view, and whole, although they are done. */
  const visited = useRef(new Set<string>());
  const shutOut = plan.connection.status.value === "denied";
  const showAll = useSignal(false);
  // A card stays to say what came of an undo, or to offer an outdated proposal.
  const recent = plan.actions.recent.value;
  const isOver = (card: AnyCard): boolean => {
    if ("saves" in card) return !card.saves.some(({ number }) => recent.has(number));
    return "replies" in card ? !card.open : isCardDone(card) && !workOn(card).some((key) => recent.has(key));
  };
  const wanted = layout.wantedCard.value;
  if (wanted) visited.current.add(wanted);
  // An answer settles its thread, perhaps an old one, before it has been read.
  const answeredAt = (card: AnyCard): number =>
    Math.max(0, ...threadsOn(card).map((thread) => lastRequest(thread)?.reply?.at ?? 0));
  const lastAnswer = Math.max(1, ...threads.map(answeredAt));
  const isInUse = (card: AnyCard): boolean =>
    !isOver(card) ||
    answeredAt(card) === lastAnswer ||
    visited.current.has(keyOf(card)) ||
    threadsOn(card).some(({ key }) => plan.draft(`reply:${key}`).peek() !== "");
  const shown = threads.filter(
    (thread, index) => showAll.value || index >= threads.length - RECENT || isInUse(thread),
  );
  const older = threads.length > RECENT ? threads.slice(0, -UNFOLDED) : [];
  const folded = new Set(older.filter((card) => !isInUse(card)));
  const { messages, runs, orders, rejections } = plan.records.earlier.value;
  const hidden = shown.length < threads.length;
  const unsent = plan.outgoing.value.flatMap(({ kind, payload }) =>
    kind === "ask.request" || kind === "agent.request" || kind === "order.send" || kind === "comment.add"
      ? payload
      : [],
  );

  // The list follows new cards, unless the person has scrolled up to read.
  useLayoutEffect(() => {
    if (atEnd.current || unsent.some((payload) => !("thread" in payload && payload.thread)))
      list.current?.scrollTo(0, list.current.scrollHeight);
  }, [threads, unsent.length]);
  useLayoutEffect(() => {
    if (wanted === null) return;
    const card = list.current?.querySelector<HTMLElement>(".wanted + *");
    if (card) card.tabIndex = -1;
    card?.scrollIntoView({ block: "nearest" });
    card?.focus({ preventScroll: true });
    layout.wantedCard.value = null;
  }, [wanted]);

  return (
    <div
      ref={list}
      class="cards"
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        atEnd.current = scrollHeight - scrollTop - clientHeight < 24;
      }}
    >
      {(hidden || messages + runs + orders + rejections > 0) && (
        <button
          type="button"
          class="flat"
          onClick={() => {
            atEnd.current = false;
            showAll.value = true;
            if (!hidden) loadEarlier(plan);
          }}
        >
          Show earlier
        </button>
      )}
      <Predecessor plan={plan} />
      {shown.map((thread) => (
        <Fragment key={keyOf(thread)}>
          {keyOf(thread) === wanted && <span class="wanted" hidden />}
          {folded.has(thread) ? (
            <FoldedCard plan={plan} card={thread} />
          ) : "replies" in thread ? (
            <CommentCard plan={plan} comment={thread} />
          ) : "saves" in thread ? (
            <SavesCard plan={plan} card={thread} />
          ) : "order" in thread ? (
            <OrderCard plan={plan} card={thread} />
          ) : (
            <ThreadCard plan={plan} thread={thread} />
          )}
        </Fragment>
      ))}
      {unsent.map(({ id, text }) => (
        <article key={id} class="card">
          <MessageRow who={plan.who(plan.me)} text={text}>
            <StatePill state="not sent yet" />
          </MessageRow>
        </article>
      ))}
      <CommentDraftCards plan={plan} />
      {threads.length + unsent.length === 0 && !plan.records.approved.value && !shutOut && (
        <Welcome plan={plan} />
      )}
    </div>
  );
}

/** Tells a screen reader of the latest answer, wherever the focus is. */
function LatestAnswer({ plan }: { plan: Plan }): VNode {
  const latest = useComputed(() => {
    const answered = [...plan.records.requests.value.values()].filter(({ reply }) => reply);
    const last = answered.sort((a, b) => (a.reply?.at ?? 0) - (b.reply?.at ?? 0)).at(-1);
    return last?.reply ? `${plan.who(last.reply.by).name} replied to message ${last.number}` : "";
  });
  return (
    <span class="unseen" aria-live="polite">
      {latest}
    </span>
  );
}

export function Activity({ plan }: { plan: Plan }): VNode {
  const threads = useComputed(() =>
    foldSaves(
      [
        ...cardsOf(plan.threads.value, plan.records.orders.value.values()),
        ...plan.records.comments.value.values(),
      ].sort((a, b) => a.at - b.at),
      plan.records,
    ),
  ).value;
  return (
    <>
      <ReviewBar plan={plan} />
      <CommentBar plan={plan} />
      <NewAgents plan={plan} />
      {threads.length > RECENT && <WaitingList plan={plan} cards={threads} />}
      <Cards plan={plan} threads={threads} />
      <LastDecision plan={plan} />
      <LatestAnswer plan={plan} />
      <Composer plan={plan} />
    </>
  );
}
