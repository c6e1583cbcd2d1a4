import type { VNode } from "preact";
import type { Who } from "../store/records";

/** Without a `label` it stands beside the name, and screen readers pass over it. */
export function Avatar({ who, label }: { who: Who; label?: string }): VNode {
  return (
    <span
      class={`who ${who.kind}`}
      style={{ background: who.colour }}
      role="img"
      title={label}
      aria-label={label}
      aria-hidden={!label}
    >
      {[...who.name][0]?.toUpperCase()}
    </span>
  );
}
