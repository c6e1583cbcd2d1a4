/** Writes the inside of a paragraph, a heading or a cell as HTML. */

import type { SyntaxNode } from "@lezer/common";
import { codeIn, plainText } from "./plain";
import { addressOf, LINE_BREAKS, labelOf, meaningOfEntity, tagName, unescaped, withScheme } from "./spelling";
import { HARD_BREAK, wrapBetween } from "./wrapping";

/** Walks over the tree recurse, and the browser's layout stalls on thousands of nested elements. */
const DEEPEST = 30;
const STYLES = new Map(Object.entries({ Emphasis: "em", StrongEmphasis: "strong", Strikethrough: "s" }));

export const escaped = (text: string): string =>
  text.replace(/[&<>"]/g, (sign) => `&${{ "&": "amp", "<": "lt", ">": "gt" }[sign] ?? "quot"};`);

export interface HtmlOptions {
  /** Lets the text's own tags through, so that the result must be sanitised. Otherwise they and its comments are text. */
  readonly tags: boolean;
  /** Puts each stretch of text in a `span` whose `data-at` says where it starts. */
  readonly located?: boolean;
}

export class InlineWriter {
  /** The `LinkReference` and the `Footnote` for each label. */
  readonly definitions = new Map<string, SyntaxNode>();
  /** Where the definitions start that something refers to. */
  readonly used = new Set<number>();
  /** The footnotes that were referred to, in order. */
  readonly notes: SyntaxNode[] = [];
  /** What stands for each line break that only wraps the present paragraph, by its position. */
  private joins = new Map<number, string>();
  private readonly drawnTags = new Set<number>();
  private inCell = false;

  constructor(
    readonly text: string,
    private readonly options: HtmlOptions,
  ) {}

  read({ from, to }: { from: number; to: number }): string {
    return this.text.slice(from, to);
  }

  /** A block's words between two positions, without the space around them. */
  content(block: SyntaxNode, from = block.from, to = block.to): string {
    const written = this.text.slice(from, to);
    const start = to - written.trimStart().length;
    this.joins = this.joinsIn(block);
    this.inCell = block.name === "TableCell";
    return this.children(block, start, start + written.trim().length, 0);
  }

  /** HTML as it was written. A comment goes, and a tag that is not drawn becomes text. */
  raw(html: string): string {
    if (!this.options.tags) return escaped(html);
    const shown = html.replace(/<!--(?:-?>|.*?-->)/gs, "");
    return shown.replace(/</g, (sign, at) => (tagName(shown.slice(at, at + 16)) ? sign : "&lt;"));
  }

  /** The lines of a node without the marks of the quotes that it lies in. */
  unquoted(node: SyntaxNode, from = node.from, to = node.to): string {
    let [text, at] = ["", from];
    for (const mark of node.getChildren("QuoteMark")) {
      text += this.text.slice(at, mark.from);
      at = mark.to;
    }
    return text + this.text.slice(at, to);
  }

  formula(node: SyntaxNode): string {
    const [open, close] = node.getChildren("MathMark");
    if (!open || !close) return escaped(this.read(node));
    const kind = /^(?:\$\$|\\\[)/.test(this.read(open)) ? "display" : "inline";
    return `<span data-math="${kind}">${escaped(this.unquoted(node, open.to, close.from))}</span>`;
  }

  private joinsIn({ from, to }: SyntaxNode): Map<number, string> {
    let at = this.text.lastIndexOf("\n", from) + 1;
    const lines = this.text.slice(at, to).split("\n");
    const wraps = lines.slice(0, -1).flatMap((line, index) => {
      at += line.length + 1;
      const wrap = HARD_BREAK.test(line) ? null : wrapBetween(line, lines[index + 1] ?? "");
      return wrap ? { ...wrap, at: at - 1 } : [];
    });
    const flows = wraps.some(({ midSentence }) => midSentence);
    return new Map(flows ? wraps.map(({ at, tight }) => [at, tight ? "" : " "]) : []);
  }

  private located(words: string, at: number): string {
    return this.options.located && words ? `<span data-at="${at}">${escaped(words)}</span>` : escaped(words);
  }

  private words(from: number, to: number): string {
    let [html, at] = ["", from];
    const lines = this.text.slice(from, to).split("\n");
    for (const [index, line] of lines.entries()) {
      const startsLine = /(?:^|\n)[ \t>]*$/.test(this.text.slice(Math.max(0, at - 80), at));
      const rest = startsLine ? line.replace(/^[ \t]+/, "") : line;
      const isLast = index === lines.length - 1;
      html += this.located(isLast ? rest : rest.trimEnd(), at + line.length - rest.length);
      at += line.length + 1;
      const isBroken = /<br ?\/?>$/i.test(this.text.slice(Math.max(0, at - 7), at - 1));
      if (!isLast && !isBroken) html += this.joins.get(at - 1) ?? "<br>";
    }
    return html;
  }

  /** As in the editor, a tag with no partner is text: someone is writing about a `<table>`. */
  private pairTags(parent: SyntaxNode): void {
    const open = new Map<string, number[]>();
    for (const tag of parent.getChildren("HTMLTag")) {
      const name = tagName(this.read(tag));
      if (!name) continue;
      const waiting = open.get(name) ?? [];
      open.set(name, waiting);
      if (name === "br" || name === "img") this.drawnTags.add(tag.from);
      else if (this.text[tag.from + 1] !== "/") waiting.push(tag.from);
      else for (const start of waiting.splice(-1)) this.drawnTags.add(start).add(tag.from);
    }
  }

  private children(parent: SyntaxNode, from: number, to: number, depth: number): string {
    let [html, at] = ["", from];
    this.pairTags(parent);
    for (let child = parent.firstChild; child && depth < DEEPEST; child = child.nextSibling) {
      if (child.from < from || child.to > to) continue;
      html += this.words(at, child.from) + this.node(child, depth + 1);
      at = child.to;
    }
    return html + this.words(at, to);
  }

  private node(node: SyntaxNode, depth: number): string {
    const { name, from, to, firstChild, lastChild } = node;
    const written = this.read(node);
    const style = STYLES.get(name);
    if (style && firstChild && lastChild)
      return `<${style}>${this.children(node, firstChild.to, lastChild.from, depth)}</${style}>`;
    switch (name) {
      case "InlineCode": {
        const code = codeIn(this.unquoted(node));
        const shown = this.inCell ? code.replaceAll("\\|", "|") : code;
        const at = written.indexOf(shown);
        return `<code>${at < 0 ? escaped(shown) : this.located(shown, from + at)}</code>`;
      }
      case "Escape":
        return this.words(from + 1, to);
      case "Entity":
        return escaped(meaningOfEntity(written));
      case "HardBreak":
        return "<br>";
      case "QuoteMark":
        return "";
      case "Comment":
        return this.raw(written);
      case "HTMLTag":
        // It is the only line break that a cell can hold, and there is nothing in it to sanitise.
        if (written.search(LINE_BREAKS) === 0) return "<br>";
        return this.drawnTags.has(from) ? this.raw(this.unquoted(node)) : escaped(written);
      case "Math":
        return this.formula(node);
      case "FootnoteReference":
        return this.footnote(node);
      case "URL":
      case "Autolink": {
        const url = name === "URL" ? written : written.slice(1, -1);
        if (node.parent && this.target(node.parent)) return escaped(url);
        return `<a href="${escaped(withScheme(url))}">${escaped(url)}</a>`;
      }
      case "Link":
      case "Image":
        return this.link(node, depth);
      default:
        return this.children(node, from, to, depth);
    }
  }

  private footnote(reference: SyntaxNode): string {
    const note = this.definitions.get(labelOf(this.read(reference)));
    if (!note) return this.words(reference.from, reference.to);
    this.used.add(note.from);
    const number = this.notes.indexOf(note) + 1 || this.notes.push(note);
    return `<sup><a href="#footnote:${number}">${number}</a></sup>`;
  }

  /** The address and title of a link or an image. Null for brackets that point nowhere. */
  private target(node: SyntaxNode): { url: string; title: string } | null {
    const [open, close, parenthesis] = node.getChildren("LinkMark");
    if (!open || !close || node.name === "Autolink") return null;
    const label = node.getChild("LinkLabel");
    const name = label && label.to - label.from > 2 ? label : { from: open.to - 1, to: close.to };
    const holder = parenthesis ? node : this.definitions.get(labelOf(this.read(name)));
    if (!holder) return null;
    this.used.add(holder.from);
    const url = holder.getChildren("URL").find(({ from }) => !parenthesis || from >= parenthesis.to);
    const title = holder.getChild("LinkTitle");
    return {
      url: url ? addressOf(this.read(url)) : "",
      title: title ? unescaped(this.read(title).slice(1, -1)) : "",
    };
  }

  private link(node: SyntaxNode, depth: number): string {
    const target = this.target(node);
    const [open, close] = node.getChildren("LinkMark");
    if (!target || !open || !close) return this.children(node, node.from, node.to, depth);
    const [url, title] = [escaped(target.url), target.title && ` title="${escaped(target.title)}"`];
    if (node.name === "Link")
      return `<a href="${url}"${title}>${this.children(node, open.to, close.from, depth)}</a>`;
    const description = plainText(this.text, node, (inner) => this.target(inner) !== null);
    return `<img src="${url}" alt="${escaped(description)}"${title}>`;
  }
}
