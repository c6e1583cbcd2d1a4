/** One card of the activity panel: a thread's requests, with the work and the answers that followed. */

import { useSignal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { Avatar } from "../parts/Avatar";
import { PromptBox } from "../parts/PromptBox";
import { Age } from "../parts/time";
import { clipped, Words } from "../parts/words";
import type { Plan } from "../plan/plan";
import type { Who } from "../plan/records";
import { continueThread, takeBack } from "../plan/requests";
import { awaitsAnswer, isSettled, isUnanswered, type Thread, type Turn } from "../plan/threads";
import type { Outcome, RequestKind, RequestRecord, Time } from "../wire";
import { RunItem, runState } from "./RunItem";
import { SuggestionItem } from "./SuggestionItem";

const ASKED: Record<RequestKind, string> = {
  edit: "asked for a change",
  chat: "asked",
  task: "gave a task",
  breakdown: "asked for tasks",
  relayed: "passes on your words",
  raised: "raises this itself",
};

const ANSWERED: Record<Outcome, string> = {
  changed: "made a change",
  answered: "answered",
  "needs-input": "needs your answer",
  declined: "declined",
  warning: "warns",
};

type BylineProps = { who: Who; did: string; state?: string; at?: Time; children?: ComponentChildren };

export function Byline({ who, did, state, at, children }: BylineProps): VNode {
  return (
    <div class="row byline">
      <Avatar who={who} />
      <b class="clip">{who.name}</b>
      <span class="soft grow clip">{did}</span>
      {state ? (
        <span class={`pill ${state === "working" ? "busy" : ""}`}>{state}</span>
      ) : at ? (
        <Age at={at} />
      ) : null}
      {children}
    </div>
  );
}

function Request({
  plan,
  request,
  stateShown,
}: {
  plan: Plan;
  request: RequestRecord;
  stateShown: boolean;
}): VNode {
  const { kind, quote, section, text, state, number, thread } = request;
  const pushed = kind === "relayed" || kind === "raised";
  const who = plan.who(pushed ? (request.agent ?? request.from) : request.from);
  const did = number === thread || pushed ? ASKED[kind] : "replied";
  const about = number === thread && (quote || (section && `Section: ${section}`));
  return (
    <>
      <Byline
        who={who}
        did={did}
        at={request.at}
        state={stateShown && state !== "answered" ? state : undefined}
      />
      {about && <q dir="auto">{clipped(about, 180)}</q>}
      <div class="row top">
        <p class="grow">
          <Words text={text} />
        </p>
        {isUnanswered(request) && (
          <button type="button" class="flat small" onClick={() => takeBack(plan, request)}>
            {pushed ? "Dismiss" : "Take back"}
          </button>
        )}
      </div>
    </>
  );
}

function TurnView({ plan, turn: { request, runs, suggestions } }: { plan: Plan; turn: Turn }): VNode {
  const [run, first, reply] = [runs.at(-1), suggestions[0], request?.reply];
  const notes = request && isUnanswered(request) ? request.notes.slice(-3) : [];
  const actor = run?.actor ?? request?.agent ?? first?.actor ?? null;
  // A mark that came with the starting draft has only the name in its trailer.
  const who: Who =
    actor || !first ? plan.who(actor) : { name: first.author, kind: "agent", colour: "var(--accent)" };
  let did = run && !request ? "edited the plan" : "";
  if (reply && reply.outcome !== "changed" && !(reply.outcome === "answered" && (first || run))) {
    did = ANSWERED[reply.outcome];
  } else if (first) {
    did = "suggests";
  } else if (reply) {
    did = ANSWERED.changed;
  }
  return (
    <>
      {request && <Request plan={plan} request={request} stateShown={!run} />}
      {(run || first || reply || notes.length > 0) && (
        <Byline
          who={who}
          did={did}
          state={run && runState(run)}
          at={reply?.at ?? first?.at ?? notes.at(-1)?.at}
        />
      )}
      {notes.map(({ text, at }) => (
        <p key={`${at}${text}`} class="soft">
          <Words text={text} />
        </p>
      ))}
      {reply?.text && (
        <p class={reply.outcome === "warning" ? "caution" : ""}>
          <Words text={reply.text} />
        </p>
      )}
      {runs.map((each) => (
        <RunItem key={each.number} plan={plan} run={each} />
      ))}
      {suggestions.map((each) => (
        <SuggestionItem key={each.id} plan={plan} suggestion={each} />
      ))}
    </>
  );
}

function Answer({ plan, last }: { plan: Plan; last: RequestRecord }): VNode {
  const draft = plan.draft(`reply:${last.thread}`);
  const writing = useSignal(false);
  const outcome = last.reply?.outcome;
  const write = (open: boolean) => (): void => {
    writing.value = open;
  };
  const boxShown = writing.value || draft.value !== "" || outcome === "needs-input";
  return (
    <>
      <div class="row wraps answers">
        {last.reply?.choices.map((choice) => (
          <button
            key={choice}
            type="button"
            class="choice"
            onClick={() => continueThread(plan, last, choice)}
          >
            <Words text={choice} />
          </button>
        ))}
        {outcome === "warning" && (
          <button type="button" class="main" onClick={() => continueThread(plan, last, "Go ahead.", true)}>
            Confirm
          </button>
        )}
        {!boxShown && (
          <button type="button" class="flat small flush" onClick={write(true)}>
            Reply
          </button>
        )}
      </div>
      {boxShown && (
        <PromptBox
          label="Your reply"
          placeholder={outcome === "needs-input" ? "Your answer" : "Reply"}
          draft={draft}
          action="Send"
          onSend={(text) => continueThread(plan, last, text)}
          onCancel={write(false)}
          takesFocus={writing.value}
        />
      )}
    </>
  );
}

export function ThreadCard({ plan, thread }: { plan: Plan; thread: Thread }): VNode {
  const last = thread.turns.at(-1)?.request;
  const answering = plan.outgoing.value.some(
    ({ payload }) => "thread" in payload && payload.thread === last?.id,
  );
  const mood = awaitsAnswer(thread) ? " waiting" : isSettled(thread) ? " settled" : "";
  return (
    <article id={thread.key} class={`card${mood}`} tabIndex={-1}>
      {thread.turns.map((turn) => (
        <TurnView key={turn.request?.number} plan={plan} turn={turn} />
      ))}
      {last && !isUnanswered(last) && last.kind !== "breakdown" && !answering && (
        <Answer key={last.number} plan={plan} last={last} />
      )}
    </article>
  );
}
