/** Syntax that someone types out of habit, although Enter has already made it. */

import type { SyntaxNode } from "@lezer/common";
import type { Change, Edit } from "./edit";
import { contentColumn, itemsOf, markerOf, markOf, renumberAfter } from "./lists";
import { isVerbatim, type Source } from "./source";
import { fencesOf } from "./structure";

const SECOND_MARKER = /^(?:[-*+]|\d+[.)])( +\[ \])?( +)([-*+]|\d+[.)])$/;
const SECOND_BOX = /^(?:[-*+]|\d+[.)]) +(\[ \] (\[[ xX~/>?-]\]))$/;
/** An item that is indented further than this inside another is code. */
const MOST_INDENT = 3;

const isNumber = (marker: string): boolean => /\d/.test(marker);

/** The column that an item goes to if `spaces` were typed before its marker, unless it stays in its own list. */
function nestedColumn(source: Source, item: SyntaxNode, spaces: number): number | undefined {
  const above = itemsOf(item.parent).findLast(({ from }) => from < item.from);
  if (!above) return undefined;
  const inside = contentColumn(source, above);
  const typed = spaces - (inside - source.columnAt(markOf(above).to));
  const isDeeper = typed > source.columnAt(markOf(item).from);
  return isDeeper ? Math.min(Math.max(typed, inside), inside + MOST_INDENT) : undefined;
}

/** At the space after a second marker or checkbox, one of them goes. What was typed decides the kind and the level. */
function secondMarker(edit: Edit, at: number): boolean {
  const { source } = edit;
  const row = source.rowAt(at);
  const item = source.containersAt(at).find(({ name, from }) => name === "ListItem" && from >= row.from);
  const leaf = source.leafAt(at);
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
  return insert === " " ? secondMarker(edit, at) : /^[`~]$/.test(insert) && closingFence(edit, at, insert);
}
