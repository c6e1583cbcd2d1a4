/** What plans need beyond GitHub's markdown. */

import { ParseContext } from "@codemirror/language";
import { tags } from "@lezer/highlight";
import type { LeafBlockParser, MarkdownConfig } from "@lezer/markdown";
import { DIVIDER, ParserInput } from "./parser-input";

const FRONT_MATTER_ROWS = 400;
const FRONT_MATTER_OPEN = /^---\s*$/;
const FRONT_MATTER_CLOSE = /^(?:---|\.\.\.)\s*$/;
/** A `key:` at the start of a line of YAML. */
export const FRONT_MATTER_KEY = /^[^\s#:-][^:]*:(?=\s|$)/;
/** Bounds the cost of a keystroke in a wall of text, and the worst case of inline parsing. */
const PARSED_PARAGRAPH = 10_000;
const TASK_BOX = /^\[[ xX~/>?-]\]\*?(?=[ \t])/;
const SPACED_IMAGE =
  /^!\[([^\]\n]*)\]\(([^\s<>()"][^<>()"\n]* [^<>()"\n]*\.(?:png|jpe?g|gif|webp|avif|svg))\)/i;

/** Where the front matter's closing line starts. A rule above ordinary text is not front matter. */
function frontMatterEnd(text: ParserInput): number | null {
  let row = text.rowAt(0);
  let keyed = false;
  for (let count = 0; count < FRONT_MATTER_ROWS && row.to < text.length; count++) {
    row = text.rowAt(row.to + 1);
    if (FRONT_MATTER_CLOSE.test(row.text)) return keyed ? row.from : null;
    keyed ||= FRONT_MATTER_KEY.test(row.text);
    if (!keyed && !row.text.startsWith("#")) return null;
  }
  return null;
}

const frontMatter: MarkdownConfig = {
  defineNodes: [{ name: "FrontMatter", block: true, style: tags.meta }],
  parseBlock: [
    {
      name: "FrontMatter",
      before: "HorizontalRule",
      parse(context, line): boolean {
        const state = ParseContext.get()?.state;
        if (context.lineStart > 0 || !state || !FRONT_MATTER_OPEN.test(line.text)) return false;
        const end = frontMatterEnd(new ParserInput(state));
        if (end === null) return false;
        while (context.lineStart < end && context.nextLine());
        context.addElement(context.elt("FrontMatter", 0, context.lineStart + line.text.length));
        context.nextLine();
        return true;
      },
    },
  ],
};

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

export const planSyntax: MarkdownConfig[] = [
  frontMatter,
  taskBoxes,
  spacedImages,
  lookalikes,
  restartedTables,
  boundedParagraphs,
];
