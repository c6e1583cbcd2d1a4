/**
 * The plan as commands read it: rows and blocks without suggestion markup. Positions are the syntax tree's,
 * unless they are called places, which are the document's.
 */

import { ensureSyntaxTree, syntaxTree } from "@codemirror/language";
import { countColumn, type EditorState } from "@codemirror/state";
import type { SyntaxNode, Tree } from "@lezer/common";
import { contains, halvesOf, markupOf, type Span } from "../editor/marks";
import { delimitersIn, marksIn } from "../editor/suggestion/markup";
import { halfSeparator, ParserInput, type Row } from "../preview/parser-input";

/** How far past the selection the tree should reach, and how long a key waits for that. */
const AHEAD = 5_000;
const PARSE_MS = 100;
const PROSE = /^(?:Paragraph|Task|Table|(?:ATX|Setext)Heading\d)$/;

export const point = (at: number): Span => ({ from: at, to: at });

export const isBlank = (text: string): boolean => !/[^\s>]/.test(text);

/** Code, front matter and the like, in which nothing is markdown. */
export const isVerbatim = (leaf: SyntaxNode | undefined): boolean =>
  leaf !== undefined && !PROSE.test(leaf.name);

export class Source {
  readonly text: ParserInput;
  readonly selection: Span;
  private readonly tree: Tree;

  constructor(
    readonly state: EditorState,
    ahead = AHEAD,
  ) {
    const { main } = state.selection;
    this.text = new ParserInput(state);
    const [known, wanted] = [syntaxTree(state), Math.min(state.doc.length, main.to + ahead)];
    // Asking for more also has code parsed that was skipped while out of view.
    this.tree = known.length >= wanted ? known : (ensureSyntaxTree(state, wanted, PARSE_MS) ?? known);
    this.selection = this.spanOf(main);
  }

  positionOf(place: number): number {
    const { doc } = this.state;
    const line = doc.lineAt(place);
    let position = place;
    for (const mark of marksIn(this.state, { from: line.from, to: place })) {
      for (const { from, to } of markupOf(mark)) {
        const hidden = Math.min(to, place) - Math.max(from, line.from);
        if (hidden <= 0) continue;
        const divides = from === mark.old?.to && to === mark.new?.from && to <= place;
        position += (divides ? halfSeparator(doc, mark).length : 0) - hidden;
      }
    }
    return position;
  }

  spanOf({ from, to }: Span): Span {
    return { from: this.positionOf(from), to: this.positionOf(to) };
  }

  /** Where text for `owner` goes: inside the half of a suggestion that holds all of `owner`, and else outside. */
  placeFor(position: number, owner: Span): number {
    const line = this.state.doc.lineAt(position);
    const from = this.text.place(position, -1);
    // Markup at the end of a line has no text after it by which to find its far side.
    const to = position >= this.positionOf(line.to) ? line.to : this.text.place(position, 1);
    if (from === to) return from;
    const halfAround = (places: Span): Span | undefined =>
      marksIn(this.state, places)
        .flatMap(halvesOf)
        .find((half) => contains(half, places));
    const wanted = halfAround(this.text.span(owner));
    const places = [from, ...delimitersIn(this.state, { from, to }).map((delimiter) => delimiter.to)];
    if (position <= owner.from) places.reverse();
    return places.find((place) => halfAround(point(place)) === wanted) ?? to;
  }

  read({ from, to }: Span): string {
    return this.text.read(from, to);
  }

  /** Without the padding that stands in for markup. */
  rowAt(position: number): Row {
    const { from, to, text } = this.text.rowAt(position);
    const end = Math.max(from, Math.min(to, this.positionOf(this.state.doc.lineAt(from).to)));
    return { from, to: end, text: text.slice(0, end - from) };
  }

  above({ from }: Span): Row | undefined {
    const start = this.rowAt(from).from;
    return start > 0 ? this.rowAt(start - 1) : undefined;
  }

  below({ to }: Span): Row | undefined {
    const end = this.text.rowAt(to).to;
    return end < this.text.length ? this.rowAt(end + 1) : undefined;
  }

  rows({ from, to }: Span): Row[] {
    const rows: Row[] = [];
    for (let row: Row | undefined = this.rowAt(from); row && row.from <= to; row = this.below(row))
      rows.push(row);
    return rows;
  }

  /** A selection that ends at the start of a row leaves that row out. */
  selectedRows(): Span {
    const { from, to } = this.selection;
    const last = from < to && this.rowAt(to).from === to ? to - 1 : to;
    return { from: this.rowAt(from).from, to: this.rowAt(last).to };
  }

  columnAt(position: number): number {
    const row = this.rowAt(position);
    return countColumn(row.text, 4, position - row.from);
  }

  /** The blocks that touch a span, each before those inside it. */
  blocks(span: Span): SyntaxNode[] {
    const found: SyntaxNode[] = [];
    this.tree.iterate({
      from: span.from,
      to: span.to,
      enter({ type, node }): boolean {
        if (type.is("Block") && !type.isTop) found.push(node);
        return type.isTop || type.is("BlockContext");
      },
    });
    return found;
  }

  leaves(span: Span): SyntaxNode[] {
    return this.blocks(span).filter(({ type }) => !type.is("BlockContext"));
  }

  leafAt(position: number): SyntaxNode | undefined {
    return this.leaves(this.rowAt(position)).at(-1);
  }

  /** The quotes and list items that a row lies in, from the outermost. */
  containersAt(position: number): SyntaxNode[] {
    return this.blocks(this.rowAt(position)).filter(
      ({ name }) => name === "Blockquote" || name === "ListItem",
    );
  }

  /** Where the first row of a quote or an item has its content. */
  contentOf(container: SyntaxNode): number {
    const rest = this.read({ from: container.from, to: this.rowAt(container.from).to });
    const opening = /^\s*(?:> ?|(?:[-*+]|\d+[.)])(?:[ \t]{1,4}(?=\S)|[ \t])?)/.exec(rest);
    return container.from + (opening?.[0].length ?? 0);
  }

  /** What starts a further row inside a container. */
  prefixIn(container: SyntaxNode | undefined): string {
    if (!container) return "";
    const opening = this.read({ from: this.rowAt(container.from).from, to: this.contentOf(container) });
    return opening.replace(/\S$/, "$& ").replace(/[^\s>]/g, " ");
  }

  prefixAt(position: number): string {
    return this.prefixIn(this.containersAt(position).at(-1));
  }

  /** What words at the end of a blank row need before them, to be inside the item that goes on below. */
  lackingAt(position: number): string {
    const row = this.rowAt(position);
    if (position < row.to || !isBlank(row.text)) return "";
    const item = this.containersAt(position).findLast(({ name }) => name === "ListItem");
    return item ? this.prefixAt(position).slice(row.text.length) : "";
  }

  /** Where a row's words start: after its indentation, and the marks of its quotes, item, checkbox and heading. */
  wordsAt(position: number): number {
    const [row, leaf] = [this.rowAt(position), this.leafAt(position)];
    const opened = this.containersAt(position).findLast(({ from }) => from >= row.from);
    if (leaf && isVerbatim(leaf) && leaf.from < row.from)
      return row.from + Math.min(this.prefixAt(position).length, row.text.search(/[^\s>]|$/));
    if (leaf?.parent?.name === "Footnote" && leaf.from >= row.from) return leaf.from;
    const opening = leaf && leaf.from >= row.from ? leaf.firstChild : null;
    const isMarked = opening?.from === leaf?.from && /^(?:Task|Header)Mark/.test(opening?.name ?? "");
    const from = opening && isMarked ? opening.to : opened ? this.contentOf(opened) : row.from;
    return from + this.read({ from, to: row.to }).search(from === row.from ? /[^\s>]|$/ : /\S|$/);
  }
}

/** What starts a row beside a block that opens on this one, without the item's own indentation. */
export function leadOf(source: Source, position: number): string {
  return source.read({ from: source.rowAt(position).from, to: position }).replace(/[^\s>]/g, " ");
}
