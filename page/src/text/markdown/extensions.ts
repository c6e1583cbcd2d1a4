/** Math, footnotes, bare links, tildes, and emphasis in Chinese, Japanese and Korean. */

import { tags } from "@lezer/highlight";
import {
  type DelimiterType,
  type Element,
  InlineContext,
  type Line,
  type MarkdownConfig,
} from "@lezer/markdown";

const CJK =
  /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\u3000-\u303f\uff00-\uffef]/u;
const BARE_URL =
  /^(?:https?:\/\/|www\.)[\w\u00c0-\u024f-]+(?:\.[\w\u00c0-\u024f-]+)*(?::\d+)?(?:[/?#][^\s<“”‘’…\u3001-\u3003\u3008-\u301f\uff01-\uff0f\uff1a-\uff1f]*)?/;
const LONGEST_INLINE = 2_000;
/** Tight on the inside, and not followed by what would make it a price or a shell's variable. */
const DOLLARS = /^\$(?![\s$])((?:\\.|[^\\$`\n])*?(?:\\.|[^\s\\$`(]))\$(?![\w${(])/;
const WRAPPED_MATH = /^(?:\$`([^`]+)`\$|\$\$((?:\\.|[^\\$`])+)\$\$|\\\(([^`]+?)\\\))/s;
const BRACKETED_MATH = /^\\\[((?:(?!\\\])[^`])+)\\\][.,]?[ \t]*(?:\n|$)/;
const TEX_SIGN = /[\\^_=+<>]/;
/** What closes a block of math, by the line that opens it. */
export const MATH_FENCES = new Map([
  ["$$", "$$"],
  ["\\[", "\\]"],
]);
const FOOTNOTE = /^\[\^[^\s[\]]{1,100}\]/;

/** The length of the formula that a text starts with, and of each of its delimiters. */
function formulaAt(text: string, before: string): [length: number, mark: number] | null {
  const wrapped = WRAPPED_MATH.exec(text);
  if (wrapped) return [wrapped[0].length, 2];
  // Anywhere else, and around plain words, these are escaped brackets.
  const bracketed = /^[\s>]?$/.test(before) ? BRACKETED_MATH.exec(text)?.[1] : undefined;
  if (bracketed && TEX_SIGN.test(bracketed)) return [bracketed.length + 4, 2];
  const tex = /[\w$]/.test(before) ? undefined : DOLLARS.exec(text)?.[1];
  const isPrice = tex && /^[\d.,]+[kKmM]?\W.*[a-z]{2} /.test(tex) && !TEX_SIGN.test(tex);
  return tex && !isPrice ? [tex.length + 2, 1] : null;
}

export const math: MarkdownConfig = {
  defineNodes: [
    { name: "Math", style: tags.monospace },
    { name: "MathBlock", block: true, style: tags.monospace },
    { name: "MathMark", style: tags.processingInstruction },
  ],
  parseInline: [
    {
      name: "Math",
      before: "Escape",
      parse(context, next, from): number {
        if (next !== 36 && next !== 92) return -1;
        const found = formulaAt(context.slice(from, from + LONGEST_INLINE), context.slice(from - 1, from));
        if (!found) return -1;
        const [to, mark] = [from + found[0], found[1]];
        const marks = [context.elt("MathMark", from, from + mark), context.elt("MathMark", to - mark, to)];
        return context.addElement(context.elt("Math", from, to, marks));
      },
    },
  ],
  parseBlock: [
    {
      name: "MathBlock",
      before: "FencedCode",
      // A blank line ends it too, so that one which is still being typed does not swallow the plan.
      parse(context, line): boolean {
        const rest = (): string => line.text.slice(line.pos).trimEnd();
        const closing = MATH_FENCES.get(rest());
        if (!closing) return false;
        const from = context.lineStart + line.pos;
        const marks: Element[] = [context.elt("MathMark", from, from + 2)];
        const isInside = (): boolean => (line as Line & { depth: number }).depth >= context.depth;
        while (context.nextLine() && rest() && isInside()) {
          marks.push(...line.markers);
          if (!rest().endsWith(closing)) continue;
          const to = context.lineStart + line.pos + rest().length;
          marks.push(context.elt("MathMark", to - 2, to));
          context.nextLine();
          break;
        }
        context.addElement(context.elt("MathBlock", from, context.prevLineEnd(), marks));
        return true;
      },
    },
  ],
};

function footnoteLabel(line: Line): string | undefined {
  const label = line.next === 91 ? FOOTNOTE.exec(line.text.slice(line.pos))?.[0] : undefined;
  return label && line.text[line.pos + label.length] === ":" ? label : undefined;
}

export const footnotes: MarkdownConfig = {
  defineNodes: [
    { name: "FootnoteReference", style: tags.labelName },
    { name: "FootnoteLabel", style: tags.labelName },
    {
      name: "Footnote",
      block: true,
      composite(_context, line): boolean {
        if (line.next < 0) return true;
        if (line.indent < line.baseIndent + 4) return false;
        line.moveBaseColumn(line.baseIndent + 4);
        return true;
      },
    },
  ],
  parseInline: [
    {
      name: "FootnoteReference",
      before: "Link",
      parse(context, next, from): number {
        // After an exclamation mark it would be taken for an image.
        const at = next === 33 ? from + 1 : from;
        const label = context.char(at) === 91 ? FOOTNOTE.exec(context.slice(at, at + 103))?.[0] : undefined;
        if (!label || context.char(at + label.length) === 40) return -1;
        return context.addElement(context.elt("FootnoteReference", at, at + label.length));
      },
    },
  ],
  parseBlock: [
    {
      name: "Footnote",
      before: "FencedCode",
      parse(context, line): false | null {
        const label = footnoteLabel(line);
        if (!label) return false;
        const from = context.lineStart + line.pos;
        context.startComposite("Footnote", line.pos);
        context.addElement(context.elt("FootnoteLabel", from, from + label.length));
        line.moveBase(line.skipSpace(line.pos + label.length + 1));
        return null;
      },
      endLeaf: (_context, line) => footnoteLabel(line) !== undefined,
    },
  ],
};

/** These scripts put no space after punctuation, and CommonMark would then not close `**提示：**此`. */
export const cjkEmphasis: MarkdownConfig = {
  parseInline: [
    {
      name: "CjkEmphasis",
      before: "Emphasis",
      parse(context, next, from): number {
        if (next !== 42) return -1;
        let to = from;
        while (context.char(to) === 42) to++;
        const [before, after] = [context.slice(from - 1, from), context.slice(to, to + 1)];
        if (!CJK.test(before + after)) return -1;
        return context.addDelimiter(
          InlineContext.emphasisAsterisk,
          from,
          to,
          /\S/.test(after),
          /\S/.test(before),
        );
      },
    },
  ],
};

const SINGLE_TILDE: DelimiterType = { resolve: "Strikethrough", mark: "StrikethroughMark" };

/**
 * GitHub strikes text out between single tildes too, and never between three. Here a single one must be
 * at the edge of a word, since `10~20` is a range.
 */
export const tildes: MarkdownConfig = {
  parseInline: [
    {
      name: "Tildes",
      before: "Strikethrough",
      parse(context, next, from): number {
        if (next !== 126) return -1;
        let to = from;
        while (context.char(to) === 126) to++;
        if (to - from > 1) return to - from === 2 ? -1 : to;
        const [before, after] = [context.slice(from - 1, from), context.slice(to, to + 1)];
        const isEdge = (outside: string, inside: string): boolean =>
          /\S/.test(inside) && !/[\p{L}\p{N}]/u.test(outside);
        // `(~/.config)` is a path.
        const closes = after !== "/" && isEdge(after, before);
        return context.addDelimiter(SINGLE_TILDE, from, to, isEdge(before, after), closes);
      },
    },
  ],
};

/** Without the punctuation that ends the sentence around it. */
function trimmed(url: string): string {
  const count = (sign: string): number => url.split(sign).length;
  const ending = url.endsWith(")") && count(")") > count("(") ? /\)$/ : /(?:[?!.,:*_~'"]|(?:&\w+)?;)$/;
  return ending.test(url) ? trimmed(url.replace(ending, "")) : url;
}

/** The parser's own rule runs on through CJK punctuation, and knows neither `localhost` nor a query after the host. */
export const bareLinks: MarkdownConfig = {
  parseInline: [
    {
      name: "BareLink",
      before: "Autolink",
      parse(context, next, from): number {
        if ((next !== 104 && next !== 119) || /\w/.test(context.slice(from - 1, from))) return -1;
        const url = BARE_URL.exec(context.slice(from, from + LONGEST_INLINE))?.[0];
        if (!url || context.hasOpenLink) return -1;
        return context.addElement(context.elt("URL", from, from + trimmed(url).length));
      },
    },
  ],
};
