/**
 * Writes markdown as HTML, from the same syntax tree that the editor draws. The result has no classes
 * or styles: what needs more than a tag has a `data-` attribute, and `ui/markdown` finishes it.
 */

import type { SyntaxNode } from "@lezer/common";
import { frontMatterEnd } from "./front-matter";
import { escaped, type HtmlOptions, InlineWriter } from "./inline-html";
import { ALERT, labelOf, statusOf, unescaped } from "./spelling";
import { markdownParser, readable } from "./syntax";

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  for (let child = node.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

class Writer extends InlineWriter {
  document(top: SyntaxNode): string {
    top.cursor().iterate(({ name, node, type }) => {
      const isDefinition = name === "LinkReference" || name === "Footnote";
      const label = isDefinition && node.firstChild && labelOf(this.read(node.firstChild));
      if (label && !this.definitions.has(label)) this.definitions.set(label, node);
      return type.is("BlockContext");
    });
    // The first time only finds out which definitions are used.
    if (this.definitions.size > 0) this.withFootnotes(top);
    return this.withFootnotes(top);
  }

  private withFootnotes(top: SyntaxNode): string {
    const body = this.blocks(top);
    let notes = "";
    // A footnote may refer to another, which joins the list meanwhile.
    for (const [index, note] of this.notes.entries())
      notes += `<li data-anchor="footnote:${index + 1}">${this.blocks(note, true)}</li>`;
    return notes ? `${body}<ol data-kind="footnotes">${notes}</ol>` : body;
  }

  private blocks(parent: SyntaxNode, tight = false, from = 0): string {
    const blocks = childrenOf(parent).filter(({ to }) => to > from);
    return blocks.map((block) => this.block(block, tight, Math.max(from, block.from))).join("");
  }

  private block(node: SyntaxNode, tight: boolean, from: number): string {
    const paragraph = (html: string): string =>
      tight && node.prevSibling?.name !== "Paragraph" ? html : `<p>${html}</p>`;
    if (node.name.includes("Heading")) return this.heading(node);
    switch (node.name) {
      case "Paragraph":
        return paragraph(this.content(node, from));
      case "Task": {
        const box = node.firstChild ?? node;
        const kind = statusOf(this.read(box));
        return paragraph(`<span data-task="${kind}"></span>${this.content(node, box.to)}`);
      }
      case "Blockquote": {
        const alert = ALERT.exec(this.read(node).split("\n", 1)[0] ?? "");
        if (!alert) return `<blockquote>${this.blocks(node)}</blockquote>`;
        const inside = this.blocks(node, false, node.from + alert[0].length + 1);
        return `<blockquote data-kind="${alert[1]?.toLowerCase()}"><b>${alert[1]}</b>${inside}</blockquote>`;
      }
      case "BulletList":
      case "OrderedList":
        return this.list(node);
      case "HorizontalRule":
        return "<hr>";
      case "FencedCode":
      case "CodeBlock":
        return this.code(node);
      case "MathBlock":
        return `<p>${this.formula(node)}</p>`;
      case "Table":
        return this.table(node);
      case "LinkReference":
      case "Footnote":
        // `[todo]: later` is someone's words.
        return this.used.has(node.from) ? "" : `<p>${escaped(this.unquoted(node))}</p>`;
      case "HTMLBlock":
      case "CommentBlock":
      case "ProcessingInstructionBlock":
        return `${this.raw(this.unquoted(node))}\n`;
      default:
        return "";
    }
  }

  private heading(node: SyntaxNode): string {
    const marks = node.getChildren("HeaderMark");
    const [open, close] = node.name.startsWith("ATX") ? marks : [undefined, marks[0]];
    const tag = `h${node.name.at(-1)}`;
    const words = this.text.slice(node.from, close?.from ?? node.to).replace(/\n[\s>]*$/, "");
    return `<${tag}>${this.content(node, open?.to, node.from + words.length)}</${tag}>`;
  }

  private list(node: SyntaxNode): string {
    const items = node.getChildren("ListItem");
    const blocksOf = (item: SyntaxNode): SyntaxNode[] => item.getChildren("Block");
    // A line with more marks than the quotes around the list belongs to a quote inside it.
    const quotes =
      this.text.slice(this.text.lastIndexOf("\n", node.from) + 1, node.from).split(">").length - 1;
    const gap = new RegExp(`\\n(?:[ \\t]*>){0,${quotes}}[ \\t]*\\n`);
    const endOf = (block: SyntaxNode): number =>
      block.from + this.read(block).replace(/\n[\s>]*$/, "").length;
    const hasGap = (blocks: SyntaxNode[]): boolean =>
      blocks.some((block, index) => {
        const above = blocks[index - 1];
        return above && gap.test(this.text.slice(endOf(above), block.from));
      });
    const tight = !hasGap(items) && !items.map(blocksOf).some(hasGap);
    const html = items.map((item) => `<li>${this.blocks(item, tight)}</li>`).join("");
    if (node.name === "BulletList") return `<ul>${html}</ul>`;
    const start = Number.parseInt(this.read(items[0]?.firstChild ?? node), 10);
    return `<ol${start === 1 ? "" : ` start="${start}"`}>${html}</ol>`;
  }

  private code(node: SyntaxNode): string {
    const info = node.getChild("CodeInfo");
    const named = info ? (unescaped(this.read(info)).split(/\s/, 1)[0] ?? "") : "";
    // One that is still arriving is no diagram or formula yet.
    const isOpen = node.getChildren("CodeMark").length < 2 && /^(?:mermaid|math)$/i.test(named);
    const lines = node.getChildren("CodeText").map((part) => this.read(part));
    const before = this.text.slice(this.text.lastIndexOf("\n", node.from) + 1, node.from);
    const indent = node.name === "FencedCode" && node.parent?.type.isTop ? before.length : 0;
    const code = escaped(lines.join("").replace(new RegExp(`^ {0,${indent}}`, "gm"), ""));
    if (named === "math" && !isOpen) return `<p><span data-math="display">${code}</span></p>`;
    return `<pre${named && !isOpen ? ` data-language="${escaped(named)}"` : ""}><code>${code}</code></pre>`;
  }

  private table(node: SyntaxNode): string {
    const dashes = this.read(node.getChild("TableDelimiter") ?? node).match(/:?-+:?/g) ?? [];
    const sides = dashes.map((it) => (it.endsWith(":") ? (it[0] === ":" ? "center" : "right") : ""));
    const row = (line: SyntaxNode, tag: string): string => {
      // An empty cell has no node, so the columns are counted by their pipes.
      const cells: string[] = [];
      let column = 0;
      for (const child of childrenOf(line)) {
        if (child.name === "TableCell") cells[column] = this.content(child);
        else if (child.from > line.from) column++;
      }
      const cell = (side: string, index: number): string =>
        `<${tag}${side && ` align="${side}"`}>${cells[index] ?? ""}</${tag}>`;
      return `<tr>${sides.map(cell).join("")}</tr>`;
    };
    const head = node.getChildren("TableHeader").map((line) => row(line, "th"));
    const body = node.getChildren("TableRow").map((line) => row(line, "td"));
    return `<table><thead>${head.join("")}</thead><tbody>${body.join("")}</tbody></table>`;
  }
}

export function toHtml(text: string, options: HtmlOptions): string {
  // Each change keeps the length, so that positions stay those of the text.
  const source = text.replace(/^\ufeff|\r(?=\n)/g, " ");
  const lines = source.split("\n");
  const end = frontMatterEnd(lines);
  const front = source.slice(source.indexOf("\n"), source.lastIndexOf("\n", end - 1)).trim();
  const tree = markdownParser.parse("\n".repeat(end) + lines.map(readable).join("\n").slice(end));
  const body = new Writer(source, options).document(tree.topNode);
  return end > 0 ? `<pre data-language="yaml"><code>${escaped(front)}</code></pre>${body}` : body;
}

/** Only what can stand inside a line is drawn. The marks of headings, lists and other blocks stay text. */
export function toInlineHtml(text: string, options: HtmlOptions): string {
  const writer = new Writer(text, options);
  const blocks = childrenOf(inlineParser.parse(text.split("\n").map(readable).join("\n")).topNode);
  const [before, after] = [/^\s*/.exec(text)?.[0], text.trim() && text.slice(text.trimEnd().length)];
  return before + blocks.map((block) => writer.content(block)).join("<br>") + after;
}

const inlineParser = markdownParser.configure({
  remove: [
    ...["LinkReference", "IndentedCode", "FencedCode", "Blockquote", "HorizontalRule", "BulletList"],
    ...["OrderedList", "ATXHeading", "HTMLBlock", "SetextHeading", "Table", "MathBlock", "Footnote"],
  ],
});
