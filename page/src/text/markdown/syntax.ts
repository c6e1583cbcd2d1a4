/** The one parser for plans and messages: GitHub's markdown, and what plans need beyond it. */

import { GFM, type LeafBlockParser, type MarkdownConfig, parser } from "@lezer/markdown";
import { bareLinks, cjkEmphasis, footnotes, math, tildes } from "./extensions";

/** Inline parsing is quadratic at worst, so a line is plain text past this many characters. */
const PARSED_LINE = 10_000;
/** Walks over the tree recurse, so a line opens at most this many quotes and lists. */
const NESTING = /^(?:[ \t]*(?:>|[-+*] |\d{1,9}[.)] )){64}/;
/** The line under a table's header. */
export const DIVIDER = /^(?=[^|]*\|)(?=.*--)[\s>|:-]+$/;
/** Bounds the cost of a keystroke in a wall of text, and the worst case of inline parsing. */
const PARSED_PARAGRAPH = 10_000;
const TASK_BOX = /^\[[ xX~/>?-]\]\*?(?=[ \t])/;
const INNER_BRACKETS = /^\[(?:[\w. -]|\[[\w. -]*\])*\](?![([])(?=.*\][([])/;
const SPACED_IMAGE =
  /^!\[([^\]\n]*)\]\(([^\s<>()"][^<>()"\n]* [^<>()"\n]*\.(?:png|jpe?g|gif|webp|avif|svg))\)/i;

/** Rewrites what the parser would misread or choke on, at the same length. */
export function readable(text: string): string {
  // It knows no divider with spaces after the last pipe.
  if (text.endsWith(" ") && DIVIDER.test(text)) return text.replace(/\|( +)$/, "$1|");
  if (text.length < 64) return text;
  const parsed = NESTING.exec(text)?.[0].length ?? PARSED_LINE;
  return text.length > parsed ? text.slice(0, parsed).padEnd(text.length, " x") : text;
}

/** In place of GitHub's rule, which knows neither marks such as `[-]` nor the star of an optional task. */
const taskBoxes: MarkdownConfig = {
  parseBlock: [
    {
      name: "TaskList",
      leaf(context, { content }): LeafBlockParser | null {
        const width = TASK_BOX.exec(content)?.[0].length;
        if (!width || context.parentType().name !== "ListItem") return null;
        return {
          nextLine: () => false,
          finish(_, leaf): boolean {
            const [from, words] = [leaf.start, leaf.start + width];
            const inline = context.parser.parseInline(leaf.content.slice(width), words);
            const children = [context.elt("TaskMarker", from, words), ...inline];
            context.addLeafElement(leaf, context.elt("Task", from, from + leaf.content.length, children));
            return true;
          },
        };
      },
    },
  ],
};

/** `![Login](login page.png)` is not CommonMark, but people and agents write it. */
const spacedImages: MarkdownConfig = {
  parseInline: [
    {
      name: "SpacedImage",
      before: "Image",
      parse(context, next, from): number {
        const found = next === 33 ? SPACED_IMAGE.exec(context.slice(from, from + 500)) : null;
        if (!found) return -1;
        const label = from + 2 + (found[1]?.length ?? 0);
        const to = from + found[0].length;
        return context.addElement(
          context.elt("Image", from, to, [
            context.elt("LinkMark", from, from + 2),
            context.elt("LinkMark", label, label + 1),
            context.elt("LinkMark", label + 1, label + 2),
            context.elt("URL", label + 2, to - 1),
            context.elt("LinkMark", to - 1, to),
          ]),
        );
      },
    },
  ],
};

/** The parser would take the brackets in `[app/[id].tsx](…)` for the link, and a link cannot hold another. */
const innerBrackets: MarkdownConfig = {
  parseInline: [
    {
      name: "InnerBrackets",
      before: "Link",
      parse(context, next, from): number {
        const found =
          next === 91 && context.hasOpenLink && INNER_BRACKETS.exec(context.slice(from, from + 200));
        return found ? from + found[0].length : -1;
      },
    },
  ],
};

/** `{~~` that belongs to no suggestion is plain text, and so is the `~~}` after it. */
const lookalikes: MarkdownConfig = {
  parseInline: [
    {
      name: "Lookalike",
      before: "Strikethrough",
      parse: (context, next, at) =>
        (next === 123 || next === 126) && ["{~~", "~~}"].includes(context.slice(at, at + 3)) ? at + 3 : -1,
    },
  ],
};

/** A table may start right under one line with pipes, which is how a replaced header is read. */
const restartedTables: MarkdownConfig = {
  parseBlock: [
    {
      name: "RestartedTable",
      endLeaf: (context, line, leaf) =>
        line.next === 124 &&
        !leaf.content.includes("\n") &&
        !DIVIDER.test(line.text) &&
        DIVIDER.test(context.peekLine()),
    },
  ],
};

const boundedParagraphs: MarkdownConfig = {
  parseBlock: [
    {
      name: "BoundedParagraph",
      // A table is a leaf too, but its cells are parsed one by one.
      endLeaf: (_context, line, leaf) => leaf.content.length > PARSED_PARAGRAPH && line.next !== 124,
    },
  ],
};

export const markdownParser = parser.configure([
  GFM,
  math,
  footnotes,
  cjkEmphasis,
  bareLinks,
  taskBoxes,
  spacedImages,
  innerBrackets,
  lookalikes,
  tildes,
  restartedTables,
  boundedParagraphs,
]);
