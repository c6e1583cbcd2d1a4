/** An order: the person's words, what was sent to whom, and each agent's thread. */

import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Plan } from "../../plan/plan";
import { updateOrder } from "../../plan/requests";
import { showPanel } from "../../store/layout";
import { isCardDone, isHeld, type OrderThreads, type PartThread } from "../../store/orders";
import { clockTime } from "../../time";
import { MessageRow, StatePill } from "../../ui/Byline";
import { truncate, Words } from "../../ui/words";
import type { OrderRecord, Part } from "../../wire";
import { About, ThreadCard } from "./ThreadCard";

const THINKING_MS = 3_000;

/** Counts on this page's clock, which may differ from the channel's. */
function Splitting({ planner }: { planner: string }): VNode {
  const [slow, setSlow] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSlow(true), THINKING_MS);
    return () => clearTimeout(timer);
  }, []);
  return <>{slow ? `${planner} is still thinking…` : `Splitting it with ${planner}…`}</>;
}

function Account({ order }: { order: OrderRecord }): VNode {
  return (
    <p class="account grow" aria-live="polite">
      {order.account.join(" ")} {order.planner && <Splitting planner={order.planner} />}
    </p>
  );
}

type PartProps = { plan: Plan; order: OrderRecord; part: Part; children: ComponentChildren };

/** Words that are not simply the person's can be read here, so that nothing goes out unseen. */
function Assignment({ plan, order, part, children }: PartProps): VNode {
  const own = order.parts.every(({ text }) => text === part.text) && order.text.includes(part.text);
  const address = (
    <>
      To <b>{part.agent ? plan.who(part.agent).name : "the next primary"}</b>
      {part.angle && ` · ${part.angle}`}
    </>
  );
  return (
    <>
      <div class="row top assignment">
        {part.angle ? (
          <details class="grow">
            <summary title="What it was told">{address}</summary>
            <Words text={part.text} />
          </details>
        ) : (
          <span class="grow clip">{address}</span>
        )}
        {children}
      </div>
      {!part.angle && !own && <Words text={part.text} />}
    </>
  );
}

function PartItem({
  plan,
  order,
  part,
  thread,
  continues,
}: { plan: Plan; order: OrderRecord } & PartThread): VNode {
  // The account of an order with one part already says who has it.
  const opening = (controls: ComponentChildren): VNode =>
    order.parts.length === 1 ? (
      <div class="row top assignment">
        <Account order={order} />
        {controls}
      </div>
    ) : (
      <Assignment plan={plan} order={order} part={part}>
        {controls}
      </Assignment>
    );
  if (thread) return <ThreadCard plan={plan} thread={thread} opening={opening} />;
  if (continues) return <article class="card">{opening(null)}</article>;
  const { state } = part;
  const stateLabel = state.kind === "held" ? `until ${clockTime(state.until)}` : "dropped";
  return <article class="card">{opening(<StatePill state={stateLabel} />)}</article>;
}

function Controls({ plan, card: { order, parts } }: { plan: Plan; card: OrderThreads }): VNode {
  const held = order.parts.some(isHeld);
  const queued = parts.filter(({ thread }) => thread?.turns[0]?.request?.state === "queued").length;
  const edit = (): void => {
    plan.draft("composer").value = `${plan.draft("composer").value}\n${order.text}`.trim();
    showPanel("Activity", ".composer textarea");
  };
  return (
    <>
      {held && (
        <button
          type="button"
          class="for-editors flat small"
          onClick={() => updateOrder(plan, "release", order)}
        >
          Send now
        </button>
      )}
      {(held || order.planner || queued > 1) && (
        <button
          type="button"
          class="for-editors flat small"
          onClick={() => updateOrder(plan, "cancel", order)}
        >
          Cancel
        </button>
      )}
      {order.is_work && !order.planner && order.parts.every(({ state }) => state.kind === "dropped") && (
        <button type="button" class="for-editors flat small" onClick={edit}>
          Edit
        </button>
      )}
    </>
  );
}

export function OrderCard({ plan, card }: { plan: Plan; card: OrderThreads }): VNode {
  const { order, parts } = card;
  const request = parts[0]?.thread?.turns[0]?.request;
  return (
    <section class={`card order${isCardDone(card) ? " done" : ""}`} aria-label={`Order ${order.number}`}>
      {request?.quote && <About plan={plan} request={request} />}
      {order.section && <q dir="auto">Section: {truncate(order.section, 180)}</q>}
      <MessageRow who={plan.who(order.from)} text={order.text}>
        <Controls plan={plan} card={card} />
      </MessageRow>
      {parts.length !== 1 && <Account order={order} />}
      {parts.map((each, index) => (
        <PartItem key={index} plan={plan} order={order} {...each} />
      ))}
    </section>
  );
}
