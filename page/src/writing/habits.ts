/** Syntax that someone types out of habit, although Enter has already made it. */

import type { SyntaxNode } from "@lezer/common";
import type { Change, Edit } from "./edit";
import {
  contentColumn,
  counted,
  itemOn,
  itemsAfter,
  itemsOf,
  markerOf,
  markOf,
  moveItem,
  parentOf,
  renumberAfter,
  stepOf,
} from "./lists";
import { isBlank, isVerbatim, leadOf, type Source } from "./source";
import { fencesOf } from "./structure";

const SECOND_MARKER = /^(?:[-*+]|\d+[.)])( +\[ \])?( +)([-*+]|\d+[.)])$/;
const SECOND_BOX = /^(?:[-*+]|\d+[.)]) +(\[ \] (\[[ xX~/>?-]\]))$/;
const FENCE_AFTER_MARKER = /^(?:[-*+]|\d+[.)])(?: +\[ \])? +(```|~~~)$/;
/** An item that is indented further than this inside another is code. */
const MOST_INDENT = 3;

const isNumber = (marker: string): boolean => /\d/.test(marker);

/** A second marker on its row opens another item inside this one. */
const firstItemOn = (source: Source, at: number): SyntaxNode | undefined =>
  source.containersAt(at).find(({ name, from }) => name === "ListItem" && from >= source.rowAt(at).from);

const itemAbove = (item: SyntaxNode): SyntaxNode | undefined =>
  itemsOf(item.parent).findLast(({ from }) => from < item.from);

/** The column that an item goes to if `spaces` were typed before its marker, unless it stays in its own list. */
function nestedColumn(source: Source, item: SyntaxNode, spaces: number): number | undefined {
  const above = itemAbove(item);
  if (!above) return undefined;
  const inside = contentColumn(source, above);
  const typed = spaces - (inside - source.columnAt(markOf(above).to));
  const isDeeper = typed > source.columnAt(markOf(item).from);
  return isDeeper ? Math.min(Math.max(typed, inside), inside + MOST_INDENT) : undefined;
}

/** The item around this one whose list goes on with a typed marker. Any bullet would, so that counts only after code. */
function continuedItem(source: Source, item: SyntaxNode, typed: string): SyntaxNode | undefined {
  const followsCode = !itemAbove(item) && item.parent?.prevSibling?.name === "FencedCode";
  for (let outer = parentOf(item); outer; outer = parentOf(outer)) {
    const step = followsCode ? stepOf(source, outer) : 1;
    if ((followsCode || isNumber(typed)) && typed === counted(markerOf(source, outer), step)) return outer;
  }
  return undefined;
}

/** At the space after a marker that goes on with an outer list, the row goes to that list. */
function outerMarker(edit: Edit, at: number): boolean {
  const { source } = edit;
  const [row, item] = [source.rowAt(at), firstItemOn(source, at)];
  const parent = item && parentOf(item);
  if (!item || !parent) return false;
  const mark = markOf(item);
  const own = source.read(mark);
  const [, , spaces, second] = SECOND_MARKER.exec(source.read({ from: mark.from, to: at })) ?? [];
  // Spaces that were typed before a marker ask for a nested item.
  const isOnly =
    mark.to === at && !itemAbove(item) && source.columnAt(mark.from) === contentColumn(source, parent);
  const typed = isOnly ? own : spaces === " " && second !== own && second;
  const outer = typed && continuedItem(source, item, typed);
  if (!outer) return false;
  edit.write({ from: row.from, to: at }, `${leadOf(source, markOf(outer).from)}${typed} `);
  renumberAfter(edit, outer, 1);
  // The items that followed start a list of their own inside it.
  for (const [index, next] of itemsAfter(item).entries())
    moveItem(edit, next, markerOf(source, next).replace(/\d+/, String(index + 1)));
  return true;
}

/** At the space after a second marker or checkbox, one of them goes. What was typed decides the kind and the level. */
function secondMarker(edit: Edit, at: number): boolean {
  const { source } = edit;
  const [item, leaf] = [firstItemOn(source, at), source.leafAt(at)];
  // Five spaces after a marker start code, but only by chance.
  if (!item || (isVerbatim(leaf) && leaf?.name !== "CodeBlock")) return false;
  const written = { from: markOf(item).from, to: at };
  const [, boxes, typedBox] = SECOND_BOX.exec(source.read(written)) ?? [];
  const [, box = "", spaces = "", typed] = SECOND_MARKER.exec(source.read(written)) ?? [];
  if (boxes) edit.write({ from: at - boxes.length, to: at }, `${typedBox} `);
  if (!typed) return boxes !== undefined;
  const column = nestedColumn(source, item, spaces.length);
  if (column === undefined && isNumber(typed) === isNumber(markerOf(source, item))) {
    edit.write({ from: at - typed.length - spaces.length + 1, to: at }, "");
    return true;
  }
  const indent = column === undefined ? "" : " ".repeat(column - source.columnAt(written.from));
  edit.write(written, `${indent}${typed}${box} `);
  renumberAfter(edit, item, -1);
  return true;
}

/** A fence that is typed in a new item belongs to the item above. */
function openingFence(edit: Edit, at: number, sign: string): boolean {
  const { source } = edit;
  const item = itemOn(source, at);
  const above = item && item.to <= at ? itemAbove(item) : undefined;
  if (!item || !above) return false;
  const written = { from: markOf(item).from, to: at };
  const fence = FENCE_AFTER_MARKER.exec(source.read(written) + sign)?.[1];
  if (!fence) return false;
  edit.write(
    written,
    " ".repeat(Math.max(0, contentColumn(source, above) - source.columnAt(written.from))) + fence,
  );
  renumberAfter(edit, item, -1);
  return true;
}

/**
 * Enter indents a row of code like the one above. If every row down to the closing fence at `at` is deeper than that
 * by its item's indentation or more, then the indentation was typed as well, and only what was typed beyond it stays.
 */
function dropTypedIndent(edit: Edit, code: SyntaxNode, at: number): void {
  const { source } = edit;
  const { length } = source.prefixAt(at);
  const rows = source.rows({ from: code.from, to: at }).slice(1);
  let above = 0;
  const indents = rows
    .filter(({ text }) => !isBlank(text))
    .map((row) => {
      const from = source.wordsAt(row.from);
      const width = source.read({ from, to: row.to }).search(/[^ ]/);
      const meant = width - above - length;
      above = width;
      return { from, to: from + width - meant, meant };
    });
  if (length === 0 || indents.pop()?.meant !== 0 || indents.some(({ meant }) => meant < 0)) return;
  for (const indent of indents) edit.replace(indent, "");
}

/** A closing fence lines up with the opening one. If the block closes on the next row, that fence stands for it. */
function closingFence(edit: Edit, at: number, sign: string): boolean {
  const { source } = edit;
  const [row, code] = [source.rowAt(at), source.leafAt(at)];
  const opening = code?.name === "FencedCode" && code.from < row.from ? code.getChild("CodeMark") : null;
  const typed = { from: source.wordsAt(at), to: at };
  if (!code || !opening || source.read(typed).trimStart() + sign !== source.read(opening)) return false;
  const [, closing] = fencesOf(source, code);
  if (closing?.from === row.from) return false;
  if (closing && closing.from === source.below(row)?.from) {
    dropTypedIndent(edit, code, at);
    edit.replace({ from: row.from, to: closing.from }, "").caret = closing.text.length;
    return true;
  }
  const indent = Math.max(0, source.columnAt(opening.from) - source.columnAt(typed.from));
  if (!closing) edit.write(typed, " ".repeat(indent) + source.read(opening));
  return !closing;
}

/** Fills the edit in place of a character that is typed at the end of a row, if that calls for it. */
export function typedByHabit(edit: Edit, { from, to, insert }: Change): boolean {
  const { source } = edit;
  const at = source.positionOf(from);
  if (from < to || at < source.rowAt(at).to) return false;
  if (insert === " ") return outerMarker(edit, at) || secondMarker(edit, at);
  return /^[`~]$/.test(insert) && (closingFence(edit, at, insert) || openingFence(edit, at, insert));
}
