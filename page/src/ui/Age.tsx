import type { VNode } from "preact";
import { age } from "../time";
import type { Time } from "../wire";

export function Age({ at }: { at: Time }): VNode {
  return (
    <time class="soft age" dateTime={new Date(at).toISOString()}>
      {age(at)}
    </time>
  );
}
