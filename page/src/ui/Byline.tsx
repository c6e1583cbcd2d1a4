/** The rows that say who is speaking on a card. */

import type { ComponentChildren, VNode } from "preact";
import type { Who } from "../store/records";
import { Avatar } from "./Avatar";
import { Message } from "./Message";

type RowProps = { who: Who; children?: ComponentChildren };

export function StatePill({ state }: { state: string }): VNode {
  return <span class={`pill${state === "working" ? " busy" : ""}`}>{state}</span>;
}

export function Byline({ who, did, children }: RowProps & { did: string }): VNode {
  return (
    <div class="row byline">
      <Avatar who={who} />
      <b class="clip">{who.name}</b>
      <span class="soft grow clip">{who.owner ? `(${who.owner}’s agent) ${did}` : did}</span>
      {children}
    </div>
  );
}

/** A person's words, beside their initial. */
export function MessageRow({ who, text, children }: RowProps & { text: string }): VNode {
  return (
    <div class="said">
      <Avatar who={who} label={who.name} />
      <div class="grow">
        {who.owner && <span class="soft signature">{`${who.name} (${who.owner}’s agent)`}</span>}
        <Message text={text} />
        <span class="row">{children}</span>
      </div>
    </div>
  );
}
