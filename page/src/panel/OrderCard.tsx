/** An order: the person's words, what was sent to whom, and each agent's thread. */

import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { showPanel } from "../frame/layout";
import { clockTime } from "../parts/time";
import { clipped, Words } from "../parts/words";
import { isCardSettled, isHeld, type OrderThreads, type PartThread, tellOrder } from "../plan/orders";
import type { Plan } from "../plan/plan";
import type { OrderRecord, Part } from "../wire";
import { Said, StatePill } from "./Byline";
import { ThreadCard } from "./ThreadCard";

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

type PartProps = { plan: Plan; order: OrderRecord; part: Part; children: ComponentChildren };

/** Words that are not the person's own are shown, so that nothing goes out unseen. */
function Assignment({ plan, order, part, children }: PartProps): VNode {
  const who = plan.who(part.agent);
  const whole = order.parts.every(({ text }) => text === part.text) && order.text.includes(part.text);
  return (
    <>
      <div class="row assignment">
        <span class="grow clip">
          <span class="soft">To</span> <b>{part.agent ? who.name : "the next primary"}</b>
          {part.angle && <span class="soft"> · {part.angle}</span>}
        </span>
        {children}
      </div>
      {part.angle ? (
        <details>
          <summary>What it was told</summary>
          <Words text={part.text} />
        </details>
      ) : (
        !whole && <Words text={part.text} />
      )}
    </>
  );
}

function PartItem({ plan, order, part, thread }: { plan: Plan; order: OrderRecord } & PartThread): VNode {
  const assignment = (controls: ComponentChildren): VNode => (
    <Assignment plan={plan} order={order} part={part}>
      {controls}
    </Assignment>
  );
  if (thread) return <ThreadCard plan={plan} thread={thread} opening={assignment} />;
  const { state } = part;
  const standing = state.kind === "held" ? `held until ${clockTime(state.until)}` : "dropped";
  return <article class="card">{assignment(<StatePill state={standing} />)}</article>;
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
        <button type="button" class="flat small" onClick={() => tellOrder(plan, "release", order)}>
          Send now
        </button>
      )}
      {(held || order.planner || queued > 1) && (
        <button type="button" class="flat small" onClick={() => tellOrder(plan, "cancel", order)}>
          Cancel
        </button>
      )}
      {order.is_work && !order.planner && order.parts.every(({ state }) => state.kind === "dropped") && (
        <button type="button" class="flat small" onClick={edit}>
          Edit
        </button>
      )}
    </>
  );
}

export function OrderCard({ plan, card }: { plan: Plan; card: OrderThreads }): VNode {
  const { order, parts } = card;
  return (
    <section
      class={`card order${isCardSettled(card) ? " settled" : ""}`}
      aria-label={`Order ${order.number}`}
    >
      {order.section && <q dir="auto">Section: {clipped(order.section, 180)}</q>}
      <Said who={plan.who(order.from)} text={order.text}>
        <Controls plan={plan} card={card} />
      </Said>
      <p class="account" aria-live="polite">
        {order.account.join(" ")} {order.planner && <Splitting planner={order.planner} />}
      </p>
      {parts.map((each, index) => (
        <PartItem key={index} plan={plan} order={order} {...each} />
      ))}
    </section>
  );
}
