/** What a person or an agent has said. */

import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { Words } from "./words";

/** Once a seat offers code, this is a view that also draws references. */
export const messageView = signal<(props: { text: string }) => VNode>(Words);

/** Words that stand in no button, and so may hold links and blocks of code. */
export function Message({ text }: { text: string }): VNode {
  const View = messageView.value;
  const parts = text.split(/\n{0,2}^```[^`\n]*\n([\s\S]*?)\n```[ \t]*$\n{0,2}/m);
  return (
    <>
      {parts.map((part, index) =>
        index % 2 === 0 ? (
          part && <View key={index} text={part} />
        ) : (
          <code key={index} class="words block">
            {part}
          </code>
        ),
      )}
    </>
  );
}
