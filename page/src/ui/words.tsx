/** Small pieces of wording. */

import type { ComponentChild, VNode } from "preact";

export const pluralize = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function truncate(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most).replace(/\p{Surrogate}$/u, "")}…`;
}

/** `draw` is given each stretch of plain text, and where that starts. */
type WordsProps = { text: string; draw?(part: string, start: number): ComponentChild };

/** Someone's words, with `code` and **bold** drawn as such. Everything stays text. */
export function Words({ text, draw = (part) => part }: WordsProps): VNode {
  let end = 0;
  const parts = text.split(/(`[^`\n]+`|\*\*[^*\n]+\*\*)/).map((part, index) => {
    const start = end;
    end += part.length;
    if (index % 2 === 0) return draw(part, start);
    return part.startsWith("`") ? (
      <code>{draw(part.slice(1, -1), start + 1)}</code>
    ) : (
      <b>{draw(part.slice(2, -2), start + 2)}</b>
    );
  });
  return (
    <span class="words" dir="auto">
      {parts}
    </span>
  );
}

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
