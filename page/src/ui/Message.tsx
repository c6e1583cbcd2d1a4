/** What a person or an agent has said. */

import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { Prose } from "./words";

/** Once a seat offers code, this is a view that also draws references. */
export const messageView = signal<(props: { text: string }) => VNode>(Prose);

/** Words that stand in no button, and so may hold links and blocks of code. */
export function Message({ text }: { text: string }): VNode {
  const View = messageView.value;
  return <View text={text} />;
}
