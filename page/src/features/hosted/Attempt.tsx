/** A hosted agent at a request: its steps and words as they come, what it asks to do, or why it failed. */

import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Plan } from "../../plan/plan";
import { hostOf, type LiveTurn, liveTurn, liveTurns, standIn } from "../../store/hosting";
import { showPanel } from "../../store/layout";
import { servesMe } from "../../store/permissions";
import { AfterAWhile } from "../../ui/Banner";
import { Byline, StatePill } from "../../ui/Byline";
import { Steps } from "../../ui/Steps";
import { Prose, Words } from "../../ui/words";
import type { ActorId, Miss, Permission, RequestKind, RequestRecord } from "../../wire";
import { choose } from "./choose";
import "./hosted.css";

type RequestProps = { plan: Plan; request: RequestRecord };

const DOING: Partial<Record<RequestKind, string>> = { build: "is building", check: "is checking" };
/** Most agents have come by then. */
const PATIENCE_MS = 4_000;
/** A card can appear where the last one was, under a pointer that is still clicking. */
const READING_MS = 400;

function PermissionCard({ plan, seat, asked }: { plan: Plan; seat: ActorId; asked: Permission }): VNode {
  const { id, title, detail } = asked;
  const card = useRef<HTMLElement>(null);
  const [fresh, setFresh] = useState(true);
  useEffect(() => {
    card.current?.scrollIntoView({ block: "nearest" });
    const timer = setTimeout(() => setFresh(false), READING_MS);
    return () => clearTimeout(timer);
  }, []);
  const answer = (allow: boolean): void => choose(plan, seat, { do: "permit", id, allow });
  return (
    <section ref={card} class="permission" aria-label={`${plan.who(seat).name} asks for permission`}>
      <p>
        <b>May it do this?</b> {title !== detail && <Words text={title} />}
      </p>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls, so the keyboard must reach it. */}
      {detail && <pre tabIndex={0}>{detail}</pre>}
      <div class="row for-editors">
        <button type="button" class="main" disabled={fresh} onClick={() => answer(true)}>
          {asked.lasts ? "Always allow" : "Allow once"}
        </button>
        <button type="button" disabled={fresh} onClick={() => answer(false)}>
          Deny
        </button>
      </div>
    </section>
  );
}

function Working({ plan, request, turn }: RequestProps & { turn: LiveTurn }): VNode {
  const { seat, is_starting, steps, words, permissions } = turn;
  const end = useRef<HTMLDivElement>(null);
  // The list follows the words while their end is in view.
  useEffect(() => {
    const [last, list] = [end.current, end.current?.closest(".cards")];
    const below = last && list && last.getBoundingClientRect().bottom - list.getBoundingClientRect().bottom;
    if (below && below > -24 && below < 120) last.scrollIntoView({ block: "nearest" });
  }, [words, steps.length]);
  const doing = DOING[request.kind] ?? "is answering";
  const did = permissions.length > 0 ? "asks you" : is_starting ? "is starting" : doing;
  return (
    <div ref={end} class="run">
      <Byline who={plan.who(seat)} did={did}>
        <button
          type="button"
          class="for-editors small"
          onClick={() => plan.send({ kind: "request.stop", payload: { id: request.id } })}
        >
          Stop
        </button>
      </Byline>
      <Steps steps={steps} />
      {words && (
        <p>
          <Prose text={words} />
        </p>
      )}
      {permissions.map((asked) => (
        <PermissionCard key={asked.id} plan={plan} seat={seat} asked={asked} />
      ))}
    </div>
  );
}

function Failed({ plan, request, failure: { by, cause } }: RequestProps & { failure: Miss }): VNode {
  const card = useRef<HTMLDivElement>(null);
  useEffect(() => card.current?.scrollIntoView({ block: "nearest" }), []);
  return (
    <div ref={card} class="run">
      <Byline who={plan.who(by)} did="could not answer">
        <StatePill state="failed" />
      </Byline>
      <p class="caution" role="alert">
        <Words text={cause} />
      </p>
      {servesMe(plan, by) && (
        <div class="row for-editors">
          <button
            type="button"
            onClick={() => plan.send({ kind: "request.retry", payload: { id: request.id } })}
          >
            Try again
          </button>
          <button type="button" class="flat" onClick={() => showPanel("Agents")}>
            Other agents
          </button>
        </div>
      )}
    </div>
  );
}

/** Above the work, so that a build can be allowed and stopped by someone who watches its diff. */
export function Ongoing({ plan }: { plan: Plan }): VNode {
  const cards = liveTurns(plan.records).map((turn) => {
    const request = plan.records.requests.value.get(turn.request);
    return (
      request && (
        <div key={turn.seat} class="card ongoing">
          <Working plan={plan} request={request} turn={{ ...turn, words: "", steps: turn.steps.slice(-1) }} />
        </div>
      )
    );
  });
  return <>{cards}</>;
}

export function Attempt({ plan, request }: RequestProps): VNode | null {
  const [turn, host, other] = [
    liveTurn(plan.records, request.number),
    hostOf(plan.records),
    standIn(plan.records),
  ];
  if (request.failure) return <Failed plan={plan} request={request} failure={request.failure} />;
  if (turn) return <Working plan={plan} request={request} turn={turn} />;
  if (!other || !host?.later.includes(request.number)) return null;
  const takeOver = (): void => choose(plan, host.seat, { do: "take_over", request: request.number });
  return (
    <AfterAWhile milliseconds={PATIENCE_MS}>
      <div class="row for-editors">
        <button type="button" class="flat flush" onClick={takeOver}>
          Let {other.title} answer now
        </button>
      </div>
    </AfterAWhile>
  );
}
