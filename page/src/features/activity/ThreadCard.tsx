/** One card of the activity panel: a thread's requests, with the work and the answers that followed. */

import { useSignal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { loadEarlierUntil } from "../../plan/earlier";
import type { Plan } from "../../plan/plan";
import { continueThread, takeBack } from "../../plan/requests";
import { may, mayAsk, servesMe } from "../../store/permissions";
import type { Who } from "../../store/records";
import { isThreadDone, lastRequest, type Thread, type Turn } from "../../store/threads";
import { Age } from "../../ui/Age";
import { Byline, MessageRow, StatePill } from "../../ui/Byline";
import { Message } from "../../ui/Message";
import { PromptBox } from "../../ui/PromptBox";
import { Quoted, Words } from "../../ui/words";
import {
  type MessageNumber,
  NEEDS,
  type RequestKind,
  type RequestRecord,
  type SuggestionRecord,
} from "../../wire";
import { PlaceLink } from "../code/parts";
import { Attempt } from "../hosted";
import { UnlockOffer } from "../review/UnlockOffer";
import { useMentions } from "./Mentions";
import { showRequest, subjectOf } from "./places";
import { RunItem, runState } from "./RunItem";
import { RejectionItem, SuggestionItem } from "./SuggestionItem";

/** How a thread that the agent opened says whose words it holds. */
const PUSHED: Partial<Record<RequestKind, string>> = {
  relayed: "passes on your words",
  raised: "raises this itself",
};

/** `children` is the button that continues the thread, if this turn has it. */
type TurnProps = { plan: Plan; turn: Turn; children: ComponentChildren };

/** Draws a thread's first request in place of the person's words, around its state and buttons. */
type Opening = { opening?: (controls: ComponentChildren) => VNode };

/** The text that a request is about, which leads to it. */
export function About({ plan, request }: { plan: Plan; request: RequestRecord }): VNode | null {
  const about = request.quote || (request.section && `Section: ${request.section}`);
  if (!about) return null;
  return (
    <button type="button" class="excerpt" title="Show in the plan" onClick={() => showRequest(plan, request)}>
      <q dir="auto">
        <Quoted text={about} />
      </q>
    </button>
  );
}

function Request({ plan, turn: { request, runs }, children, opening }: TurnProps & Opening): VNode | null {
  if (!request) return null;
  const { kind, text, state, number, thread } = request;
  const pushed = PUSHED[kind];
  // A run has a state and a Stop of its own.
  const stateLabel = runs.length === 0 && state !== "answered" && !request.failure && (
    <StatePill state={state} />
  );
  const withdraw = request.open && !runs.some((run) => run.state === "working") && (
    <button type="button" class="for-editors flat small" onClick={() => takeBack(plan, request)}>
      {pushed ? "Dismiss" : "Take back"}
    </button>
  );
  if (opening && number === thread) return opening([stateLabel, withdraw]);
  return (
    <>
      {number === thread && <About plan={plan} request={request} />}
      {request.code && <PlaceLink place={request.code} />}
      {pushed ? (
        <>
          <Byline who={plan.who(request.agent ?? request.from)} did={pushed}>
            {children}
            {withdraw}
          </Byline>
          <Message text={text} />
        </>
      ) : (
        <MessageRow who={plan.who(request.from)} text={text}>
          {stateLabel}
          {withdraw}
        </MessageRow>
      )}
    </>
  );
}

/** A part of a save is the person's suggestion too, but it has the file's name where theirs would be. */
function isHeldBack({ records }: Plan, suggestion: SuggestionRecord | undefined): boolean {
  if (!suggestion || !records.isPerson(suggestion.actor) || records.approved.value) return false;
  return !suggestion.author.startsWith(records.who(suggestion.actor).name);
}

function actionLabel(plan: Plan, { request, runs, suggestions, rejections }: Turn): string {
  const file = plan.file.shortName.value;
  const outcome = request?.reply?.outcome;
  if (outcome === "needs-input") return "has a question";
  if (outcome === "warning") return "warns";
  if (outcome === "declined") return "declined";
  const from = isHeldBack(plan, suggestions[0]) ? ` from ${file}` : "";
  if (suggestions.some(({ from_file }) => from_file)) return `amended ${file}`;
  if (suggestions.length > 0)
    return plan.records.approved.value ? "proposes an amendment" : `suggests${from}`;
  if (runs.some((run) => run.in_file)) return `edited ${file}`;
  if (runs.some((run) => run.words_added + run.words_removed > 0)) return "edited";
  if (rejections.length > 0) return "suggested";
  if (request?.superseded) return "withdrew its suggestion";
  return outcome === "changed" ? "made a change" : (outcome ?? "");
}

function Response({ plan, turn, children }: TurnProps): VNode | null {
  const { request, runs, suggestions, rejections } = turn;
  const [run, first, reply] = [runs.at(-1), suggestions[0], request?.reply];
  const notes = request?.open ? request.notes.slice(-3) : [];
  const at = run?.at ?? reply?.at ?? first?.at ?? rejections[0]?.at ?? notes.at(-1)?.at;
  if (at === undefined) return null;
  const actor = run?.actor ?? reply?.by ?? request?.agent ?? (first ?? rejections[0])?.actor ?? null;
  // A mark that came with the starting draft has only the name in its trailer.
  const who: Who =
    actor || !first ? plan.who(actor) : { name: first.author, kind: "agent", colour: "var(--accent)" };
  // A question goes last, next to the means of answering it.
  const asks = reply?.outcome === "needs-input" || reply?.outcome === "warning";
  const said = reply?.text && (
    <p class={reply.outcome === "warning" ? "caution" : ""}>
      <Message text={reply.text} />
    </p>
  );
  return (
    <>
      <Byline who={who} did={actionLabel(plan, turn)}>
        {children}
        {run ? <StatePill state={runState(run)} /> : <Age at={at} />}
      </Byline>
      {notes.map(({ text, at }) => (
        <p key={`${at}${text}`} class="soft">
          <Words text={text} />
        </p>
      ))}
      {!asks && said}
      {runs.map((each) => (
        <RunItem key={each.number} plan={plan} run={each} />
      ))}
      {isHeldBack(plan, first) && (
        <p class="soft">This part of a save was held back, and the plan keeps its own text.</p>
      )}
      {first?.reason && first.reason !== reply?.text && <Message text={first.reason} />}
      {suggestions.map((each) => (
        <SuggestionItem key={each.id} plan={plan} suggestion={each} />
      ))}
      {rejections.map((each) => (
        <RejectionItem key={each.id} plan={plan} rejection={each} />
      ))}
      {asks && said}
    </>
  );
}

/** The ready answers to an agent's question or warning. */
function Answers({ plan, last }: { plan: Plan; last: RequestRecord }): VNode | null {
  if (!last.reply?.choices.length && last.reply?.outcome !== "warning") return null;
  return (
    <div class="row wraps answers">
      {last.reply?.choices.map((choice) => (
        <button key={choice} type="button" class="choice" onClick={() => continueThread(plan, last, choice)}>
          <Words text={choice} />
        </button>
      ))}
      {last.reply?.outcome === "warning" && (
        <button type="button" class="main" onClick={() => continueThread(plan, last, "Go ahead.", true)}>
          Confirm
        </button>
      )}
    </div>
  );
}

/** Offered while a thread's first request is older than what the page has loaded. */
function EarlierTurns({ plan, thread }: { plan: Plan; thread: MessageNumber }): VNode | null {
  const { requests, earlier } = plan.records;
  if (requests.value.has(thread)) return null;
  const load = (): void => loadEarlierUntil(plan, () => earlier.value.messages < thread);
  return (
    <button type="button" class="flat small" onClick={load}>
      Show earlier messages
    </button>
  );
}

export function ThreadCard({ plan, thread, opening }: { plan: Plan; thread: Thread } & Opening): VNode {
  const writing = useSignal(false);
  const write = (open: boolean): void => {
    writing.value = open;
  };
  const last = lastRequest(thread);
  const answering = plan.outgoing.value.some(
    ({ payload }) => "thread" in payload && payload.thread === last?.id,
  );
  // What an agent raised can be answered before the agent has said more.
  const raised = last?.kind === "raised" && last.open;
  const heard = last?.agent ? may(plan, NEEDS.ask) && servesMe(plan, last.agent) : mayAsk(plan);
  const takesReply = last?.kind === "breakdown" ? last.awaits_answer : raised || !last?.open;
  const open = last && heard && takesReply && !answering ? last : null;
  const draft = plan.draft(`reply:${thread.key}`);
  const paths = useMentions(plan, draft, false);
  const asks = open?.awaits_answer && open.reply?.outcome === "needs-input";
  const boxShown = writing.value || draft.value !== "" || asks;
  const stateClass = last?.awaits_answer || last?.failure ? " waiting" : isThreadDone(thread) ? " done" : "";
  const replyButton = (turn: Turn): VNode | null =>
    turn.request === open && !boxShown ? (
      <button type="button" class="flat small" onClick={() => write(true)}>
        Reply
      </button>
    ) : null;

  // A new answer on an older card comes into view, unless the person is busy in the list.
  const card = useRef<HTMLElement>(null);
  const seen = useRef(last?.reply?.at);
  useEffect(() => {
    const fresh = last?.reply && last.reply.at !== seen.current;
    seen.current = last?.reply?.at;
    if (fresh && !card.current?.closest(".cards")?.matches(":hover, :focus-within")) {
      card.current?.lastElementChild?.scrollIntoView({ block: "nearest" });
    }
  }, [last?.reply?.at]);

  return (
    <article ref={card} class={`card${stateClass}`}>
      {last && <EarlierTurns plan={plan} thread={last.thread} />}
      {thread.turns.map((turn) => (
        <div key={turn.request?.number} class="turn">
          <Request plan={plan} turn={turn} opening={opening}>
            {raised && replyButton(turn)}
          </Request>
          <Response plan={plan} turn={turn}>
            {!raised && replyButton(turn)}
          </Response>
          {turn.request?.open && <Attempt plan={plan} request={turn.request} />}
        </div>
      ))}
      {open?.awaits_answer && <Answers plan={plan} last={open} />}
      {open && boxShown && (
        <PromptBox
          field={paths.field}
          label="Your reply"
          placeholder={asks ? "Your answer" : "Reply"}
          draft={draft}
          action="Send"
          onSend={(text) => {
            write(false);
            continueThread(plan, open, text);
          }}
          onCancel={() => write(false)}
          takesFocus={writing.value}
        />
      )}
      {open && boxShown && (
        <UnlockOffer plan={plan} about={() => subjectOf(plan, thread.turns[0]?.request ?? open)} />
      )}
      {paths.list}
    </article>
  );
}
