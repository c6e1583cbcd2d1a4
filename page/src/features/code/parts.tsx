/** What the rest of the page shows of the repository's code. It is empty unless a seat offers that code. */

import { type ReadonlySignal, signal } from "@preact/signals";
import type { VNode } from "preact";
import type { Span } from "../../editor/marks";
import type { CodePlace } from "../../wire";

/** `completed` takes the place of all the text before the caret. */
export type PathOffer = { name: string; completed: string };

/** Where lines are now, or where they were if their text has `changed`. */
export type Located = { place: CodePlace; changed: boolean };

export type CodeParts = {
  tab: VNode;
  count: VNode;
  caution: VNode;
  /** Where the plan's wrong references are. */
  wrong: ReadonlySignal<readonly Span[]>;
  open(place: CodePlace): void;
  locate(place: CodePlace): Located;
  pathOffers(beforeCaret: string): PathOffer[];
};

export const codeParts = signal<CodeParts | null>(null);

export const placeLabel = ({ path, lines: [first, last] }: CodePlace): string =>
  `${path}:${first}${last > first ? `-${last}` : ""}`;

/** The lines that a comment or a question is about. */
export function PlaceLink(props: { place: CodePlace }): VNode {
  const parts = codeParts.value;
  const { place, changed } = parts?.locate(props.place) ?? { ...props, changed: false };
  return (
    <button type="button" class="excerpt code-place" disabled={!parts} onClick={() => parts?.open(place)}>
      <q>
        {placeLabel(place)}
        {changed && " (changed since)"}
      </q>
    </button>
  );
}
