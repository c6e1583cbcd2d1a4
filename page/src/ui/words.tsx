/** Small pieces of wording. */

import type { VNode } from "preact";
import type { MarkdownProps } from "./markdown/Markdown";
import { lazyModule } from "./on-demand";

export const pluralize = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function truncate(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most).replace(/\p{Surrogate}$/u, "")}…`;
}

export const markdown = lazyModule(() => import("./markdown/Markdown"));

function Drawn(props: MarkdownProps): VNode {
  const loaded = markdown.use();
  return loaded ? <loaded.Markdown {...props} /> : <span class="words">{props.text}</span>;
}

type WordsProps = Pick<MarkdownProps, "text" | "draw">;

/** A line of someone's words, with its emphasis, code and math. It may stand in a button. */
export const Words = (props: WordsProps): VNode => <Drawn {...props} as="inline" />;

/** The start of a passage of the plan, run together into a line. It may stand in a button. */
export const Quoted = (props: WordsProps): VNode => <Drawn {...props} as="quote" />;

/** Someone's words, drawn as the plan is. */
export const Prose = (props: WordsProps): VNode => <Drawn {...props} as="blocks" />;

/** Whether every word of a search occurs in the text, in any case and order. */
export function matchesAll(text: string, query: string): boolean {
  const haystack = text.toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => haystack.includes(word));
}

/** The count shows in a tab that is too narrow for the rest. */
export const tabTitle = (title: string, waiting: number): string =>
  `${waiting > 0 ? `(${waiting}) ` : ""}${title} · Planseat`;
