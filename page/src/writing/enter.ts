/** What Enter does in each kind of block. */

import type { StateCommand } from "@codemirror/state";
import type { SyntaxNode } from "@lezer/common";
import { contains } from "../editor/marks";
import { hidesSyntax } from "../preview/caret";
import { command, type Edit } from "./edit";
import { asWrapper, contentOf, flattened, parseInline, proseIn } from "./inline";
import {
  checkboxOf,
  counted,
  emptyItem,
  isList,
  itemOn,
  itemsOf,
  markerOf,
  markOf,
  moveItem,
  outdentItems,
  parentOf,
  quotesAround,
  renumberAfter,
  stepOf,
  unlist,
} from "./lists";
import { unquote } from "./prefixes";
import { isBlank, isVerbatim, leadOf, point, type Source } from "./source";
import { fencesOf } from "./structure";
import { mended } from "./wrappers";

/** Puts a break at the caret. An address, an image or a delimiter is not cut in two, and styles go on below. */
function split(edit: Edit, insert: string): void {
  const { source } = edit;
  const { state, selection } = source;
  let at = selection.from;
  for (const node of proseIn(source, selection).flatMap((prose) => flattened(parseInline(prose)))) {
    const wrapper = asWrapper(node);
    if (at <= node.from || node.to <= at || (wrapper && contains(contentOf(wrapper), point(at)))) continue;
    at = wrapper && at < wrapper.open.to ? node.from : node.to;
  }
  const from = at === selection.from ? state.selection.main.head : source.text.place(at, -1);
  const spaces = state.sliceDoc(from, state.doc.lineAt(from).to).search(/\S|$/);
  edit.changes.push(mended(source, { from, to: from + spaces, insert }).change);
}

function addRowAbove(edit: Edit, position: number): void {
  const { source } = edit;
  const row = source.rowAt(position);
  const outer = source.containersAt(position).findLast(({ from }) => from < row.from);
  edit.replace(point(row.from), `${source.prefixIn(outer).trimEnd()}\n`);
}

/** The fence that code still lacks. One that it seems to have may be that of a block further down. */
function missingFence(source: Source, code: SyntaxNode): string | undefined {
  const [opening, closing] = code.getChildren("CodeMark");
  if (!opening) return undefined;
  const fence = source.read(opening);
  if (!closing) return fence;
  const end = code.parent?.type.isTop ? source.text.length : (code.parent ?? code).to;
  const rest = source.state.sliceDoc(source.rowAt(opening.to).to, end);
  const later = rest.match(new RegExp(`^[ \\t>]*(?:(?:[-*+]|\\d+[.)]) +)?${fence}+[^\`\\n]*$`, "gm")) ?? [];
  return later.length > 0 && later.length % 2 === 0 ? fence : undefined;
}

function inVerbatim(edit: Edit, leaf: SyntaxNode): void {
  const { source } = edit;
  const at = source.selection.from;
  const [row, words] = [source.rowAt(at), source.wordsAt(at)];
  const [isFirst, isLast] = fencesOf(source, leaf).map(({ from }) => from === row.from);
  const isWhole = isFirst || /^(?:HorizontalRule|LinkReference)$/.test(leaf.name);
  const prefix = source.prefixAt(at);
  const indent = /^[ \t]*/.exec(source.read({ from: words, to: row.to }))?.[0] ?? "";
  if (at <= leaf.from && leaf.name !== "FrontMatter") addRowAbove(edit, at);
  else if (isLast && at <= words + indent.length) edit.replace(point(row.from), `${prefix}\n`);
  else if (isLast) edit.write(point(row.to), `\n${prefix}`);
  else if (isWhole) {
    const [start, fence] = [`\n${leadOf(source, leaf.from)}`, missingFence(source, leaf)];
    edit.replace(point(row.to), fence ? start + start + fence : start).caret = start.length;
  } else if (at < words) edit.write(point(words), `\n${prefix}`);
  else {
    const kept = row.from <= leaf.from ? leadOf(source, leaf.from) : prefix + indent.slice(0, at - words);
    const { head } = source.state.selection.main;
    edit.changes.push({ ...point(head), insert: `\n${kept}`, caret: kept.length + 1 });
  }
}

/** The caret gets a blank row on each side, or what is typed there would join the blocks beside it. */
export function standApart(edit: Edit, blank: string): void {
  const { source } = edit;
  const row = source.rowAt(source.selection.from);
  const [above, below] = [source.above(row), source.below(row)].map((it) => it && !isBlank(it.text));
  if (above) edit.replace(point(row.from), `${blank}\n`);
  edit.replace(point(row.to), below ? `\n${blank}` : "").caret = 0;
}

function isLoose(source: Source, item: SyntaxNode): boolean {
  const second = itemsOf(item.parent)[1];
  return second !== undefined && isBlank(source.above(second)?.text ?? "-");
}

function leaveList(edit: Edit, item: SyntaxNode): void {
  unlist(edit, item);
  renumberAfter(edit, item, -1);
  standApart(edit, leadOf(edit.source, markOf(item).from).trimEnd());
}

function addItem(edit: Edit, item: SyntaxNode): void {
  const { source } = edit;
  const at = source.selection.from;
  const [row, mark, checkbox] = [source.rowAt(at), markOf(item), checkboxOf(source, item)];
  const [lead, marker] = [leadOf(source, mark.from), markerOf(source, item)];
  const gap = source.read({ from: mark.to, to: checkbox.from }) + (checkbox.from < checkbox.to ? "[ ] " : "");
  const between = `\n${isLoose(source, item) ? `${lead.trimEnd()}\n` : ""}${lead}`;
  const next = counted(marker, stepOf(source, item));
  renumberAfter(edit, item, 1);
  if (item.from >= row.from && at <= source.wordsAt(at)) {
    // The words keep their tick, and the new item goes above.
    edit.replace(point(mark.from), marker + gap + between);
    moveItem(edit, item, next);
    edit.subject = row;
    return;
  }
  split(edit, between + next + gap);
  for (const later of source.rows({ from: at, to: item.to }).slice(1))
    if (!isBlank(later.text)) edit.shift(later, quotesAround(item), next.length - marker.length);
}

/** Code or a paragraph further down would go with a new item, though it belongs to this one. */
function startsItem(source: Source, leaf: SyntaxNode): boolean {
  if (leaf.name === "Table") return false;
  let next = leaf.nextSibling;
  while (next?.name === "QuoteMark") next = next.nextSibling;
  const isAtStart =
    itemOn(source, source.selection.from) && source.selection.from <= source.wordsAt(leaf.from);
  return !next || isList(next) || Boolean(isAtStart);
}

/** The end of the block, if it cannot be split at the caret. In a table the caret is outside the cells. */
function unsplitEnd(source: Source, leaf: SyntaxNode): number | undefined {
  const at = source.selection.from;
  const closing = leaf.getChildren("HeaderMark")[1];
  const isWhole =
    leaf.name === "Table" || leaf.name.startsWith("Setext") || (closing && at >= closing.from - 1);
  return isWhole ? source.rowAt(leaf.to).to : undefined;
}

function inWords(edit: Edit, leaf: SyntaxNode): void {
  const { source } = edit;
  const at = source.selection.from;
  const [end, insert] = [unsplitEnd(source, leaf), `\n${source.prefixAt(at)}`];
  if (at <= source.wordsAt(end === undefined ? at : leaf.from)) addRowAbove(edit, at);
  else if (end !== undefined) edit.write(point(end), insert);
  else split(edit, insert);
  if (leaf.name.startsWith("ATX")) edit.subject = source.rowAt(at);
}

function newRow(edit: Edit, source: Source, isSoft: boolean): void {
  const at = source.selection.from;
  const [row, leaf] = [source.rowAt(at), source.leafAt(at)];
  const [container, outer] = source.containersAt(at).reverse();
  const emptied = isSoft ? undefined : emptyItem(source);
  if (leaf && isVerbatim(leaf)) inVerbatim(edit, leaf);
  else if (emptied && parentOf(emptied)) outdentItems(edit, [emptied]);
  else if (emptied) leaveList(edit, emptied);
  else if (container?.name === "ListItem" && !isSoft && leaf && startsItem(source, leaf))
    addItem(edit, container);
  else if (leaf) inWords(edit, leaf);
  else if (container?.name === "Blockquote" && !isSoft && container.to <= row.to) {
    unquote(edit, container, row);
    standApart(edit, source.prefixIn(outer).trimEnd());
  } else edit.write(point(row.to), `\n${source.prefixIn(container)}`);
}

/**
 * A selection is deleted first, as one step with the new row. A soft one stays in its item or quote.
 * In the source view it is only a line break.
 */
export function newLine(isSoft: boolean): StateCommand {
  const atCaret = command("input", (edit, source) => newRow(edit, source, isSoft));
  return ({ state, dispatch }) => {
    if (!state.readOnly && !state.facet(hidesSyntax)) {
      dispatch(state.update(state.replaceSelection("\n"), { userEvent: "input", scrollIntoView: true }));
      return true;
    }
    if (state.readOnly || state.selection.main.empty) return atCaret({ state, dispatch });
    const cleared = state.update(state.replaceSelection(""), { userEvent: "delete.selection" });
    if (!cleared.docChanged || cleared.state.selection.main.empty === false) dispatch(cleared);
    else
      atCaret({
        state: cleared.state,
        dispatch: ({ changes, newSelection: selection }) =>
          dispatch(
            state.update({
              changes: cleared.changes.compose(changes),
              selection,
              userEvent: "input",
              scrollIntoView: true,
            }),
          ),
      });
    return true;
  };
}
