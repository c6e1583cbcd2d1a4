/** Offers the agents' names after an @, and paths after that or a backtick. It only completes text: the channel reads the order. */

import { type Signal, useSignal } from "@preact/signals";
import type { TextareaHTMLAttributes, VNode } from "preact";
import { useId, useRef } from "preact/hooks";
import type { Plan } from "../../plan/plan";
import { agentStatuses, shortStatus } from "../../store/agents";
import type { Who } from "../../store/records";
import { Avatar } from "../../ui/Avatar";
import { isComposing } from "../../ui/PromptBox";
import { codeParts } from "../code/parts";

type Offer = { name: string; about?: string; who?: Who; completed?: string };

export type Mentions = { list: VNode | null; field: TextareaHTMLAttributes<HTMLTextAreaElement> };

function offers(plan: Plan, typed: string): Offer[] {
  const agents = agentStatuses(plan.records)
    .filter(({ agent }) => agent.takes_orders)
    .map(
      (status): Offer => ({
        name: status.who.name,
        about: `${status.agent.role} · ${shortStatus(status)}`,
        who: status.who,
      }),
    );
  const all: Offer = {
    name: "all",
    about: "every agent",
    who: { name: "@", kind: "agent", colour: "var(--soft)" },
  };
  return [...agents, ...(agents.length > 1 ? [all] : [])].filter(({ name }) =>
    name.toLowerCase().startsWith(typed.toLowerCase()),
  );
}

/** A box whose words are never an order has no `names`. */
export function useMentions(plan: Plan, draft: Signal<string>, names = true): Mentions {
  const area = useRef<HTMLTextAreaElement | null>(null);
  /** Where the person last typed; null once they have left that place. */
  const caret = useSignal<number | null>(null);
  const chosen = useSignal(0);
  const id = useId();
  const before = caret.value === null ? "" : draft.value.slice(0, caret.value);
  // A name may hold spaces. The list closes once no name starts so.
  const typed = /(?:^|\s)@([^\n@]*)$/u.exec(before)?.[1];
  const agents = names && typed !== undefined ? offers(plan, typed) : [];
  const paths = (before && codeParts.value?.pathOffers(before)) || [];
  const shown: Offer[] = [...agents, ...paths];
  const current = shown[chosen.value % shown.length];
  const close = (): void => {
    caret.value = null;
  };

  function take({ name, completed }: Offer): void {
    const start = completed ?? `${before.slice(0, before.lastIndexOf("@"))}@${name} `;
    draft.value = start + draft.value.slice(before.length).trimStart();
    close();
    // Set here and now, or the next key would land before the caret had moved.
    if (area.current) area.current.value = draft.value;
    area.current?.setSelectionRange(start.length, start.length);
  }

  function onKeyDownCapture(event: KeyboardEvent): void {
    if (!current || isComposing(event)) return;
    const step = { ArrowDown: 1, ArrowUp: shown.length - 1 }[event.key];
    // Enter after a whole name sends, as in "pause @ada".
    const partial = current.completed || current.name.length > (typed?.length ?? 0);
    if (step !== undefined) chosen.value += step;
    else if (!event.shiftKey && (event.key === "Tab" || (event.key === "Enter" && partial))) take(current);
    else if (event.key === "Escape") close();
    else {
      if (/^(Arrow|Home|End|Enter)/.test(event.key)) close();
      return;
    }
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  const list = current && (
    <div id={id} class="mentions" role="listbox" aria-label={agents.length > 0 ? "Agents" : "Paths"}>
      {shown.map((offer, index) => (
        <div
          key={index}
          id={`${id}-${index}`}
          class="row"
          role="option"
          tabIndex={-1}
          aria-selected={offer === current}
          onMouseDown={(event) => {
            event.preventDefault();
            take(offer);
          }}
        >
          {offer.who && <Avatar who={offer.who} />}
          {offer.who ? <b class="clip">{offer.name}</b> : <span class="clip">{offer.name}</span>}
          <span class="soft grow clip">{offer.about}</span>
        </div>
      ))}
    </div>
  );
  return {
    list: list ?? null,
    field: {
      "aria-autocomplete": "list",
      "aria-controls": current && id,
      "aria-activedescendant": current && `${id}-${shown.indexOf(current)}`,
      onKeyDownCapture,
      onBlur: close,
      onClick: close,
      onInputCapture({ currentTarget }): void {
        area.current = currentTarget;
        draft.value = currentTarget.value;
        caret.value = currentTarget.selectionStart;
        chosen.value = 0;
      },
    },
  };
}
