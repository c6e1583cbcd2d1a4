/** Tab, and Backspace at the start of a block's words. */

import type { StateCommand } from "@codemirror/state";
import type { KeyBinding } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { hidesSyntax } from "../preview/caret";
import { command, type Edit } from "./edit";
import { newLine } from "./enter";
import {
  checkboxOf,
  indentItems,
  itemOn,
  outdentItems,
  parentOf,
  renumberAfter,
  selectedItems,
  unlist,
} from "./lists";
import { unquote } from "./prefixes";
import { isVerbatim, point, type Source } from "./source";
import { fencesOf } from "./structure";

/** So many rows of a block are enough to tell how it is indented. */
const SAMPLE = 2_000;

/** Rows below the caret count last, since a fence that is not closed yet takes in the rest of the plan. */
function indentUnit(source: Source, code: SyntaxNode): string {
  const at = source.rowAt(source.selection.from).to;
  const usedIn = (from: number, to: number): string | undefined =>
    source
      .rows({ from, to: Math.min(to, from + SAMPLE) })
      .slice(1)
      .map(
        (row) =>
          /^(?:\t| {2,4})(?=\s*\S)/.exec(source.read({ from: source.wordsAt(row.from), to: row.to }))?.[0],
      )
      .find(Boolean);
  const info = code.getChild("CodeInfo");
  const language = info ? source.read(info) : "";
  const usual = /^(?:go|make)/i.test(language)
    ? "\t"
    : /^(?:py|rs|rust)/i.test(language)
      ? "    "
      : undefined;
  return usedIn(code.from, at) ?? usual ?? usedIn(at, code.to) ?? "  ";
}

function indentCode(edit: Edit, code: SyntaxNode, step: -1 | 1): void {
  const { source } = edit;
  const { selection, state } = source;
  const unit = indentUnit(source, code);
  const fences = fencesOf(source, code);
  for (const row of source.rows(source.selectedRows())) {
    if (row.from > code.to || fences.some(({ from }) => from === row.from)) continue;
    const from = source.wordsAt(row.from);
    const indent = /^(?:\t| +)/.exec(source.read({ from, to: row.to }))?.[0].length ?? 0;
    if (step < 0) edit.replace({ from, to: from + Math.min(indent, unit === "\t" ? 4 : unit.length) }, "");
    else if (selection.from < selection.to) edit.replace(point(from), row.to > from ? unit : "");
    else {
      const missing = source.lackingAt(from);
      const at = Math.max(state.selection.main.head, source.placeFor(from, row));
      edit.changes.push({ ...point(at), insert: missing + unit, caret: missing.length + unit.length });
    }
  }
}

/** Anywhere else it does nothing: an indent would not show in a paragraph, and two would make code of it. */
const tab = (step: -1 | 1): StateCommand =>
  command("indent", (edit, source) => {
    const leaf = source.leafAt(source.selection.from);
    if (leaf && fencesOf(source, leaf).length > 0) indentCode(edit, leaf, step);
    else (step > 0 ? indentItems : outdentItems)(edit, selectedItems(source));
  });

/** Takes off the innermost of a heading's marks, a checkbox, a level of a list, or a quote's mark. */
const removeMarker = command("delete", (edit, source) => {
  if (!source.state.facet(hidesSyntax)) return false;
  const { from: at, to } = source.selection;
  const [row, leaf, item] = [source.rowAt(at), source.leafAt(at), itemOn(source, at)];
  if (at < to || at === row.from || at !== source.wordsAt(at) || isVerbatim(leaf) || leaf?.name === "Table")
    return false;
  const container = source.containersAt(at).at(-1);
  edit.subject = at < row.to ? row : null;
  if (leaf?.name.startsWith("ATX")) edit.replace({ from: leaf.from, to: at }, "");
  else if (item && checkboxOf(source, item).from < at) edit.replace(checkboxOf(source, item), "");
  else if (item && parentOf(item) && at < row.to) outdentItems(edit, [item]);
  else if (item) {
    unlist(edit, item);
    renumberAfter(edit, item, -1);
  } else if (container?.name === "Blockquote" && (at === row.to || (leaf?.from ?? at) === at))
    unquote(edit, container, row);
  else return false;
});

export const blockKeys: readonly KeyBinding[] = [
  { key: "Enter", run: newLine(false), shift: newLine(true) },
  { key: "Tab", run: tab(1), shift: tab(-1) },
  { key: "Backspace", run: removeMarker, shift: removeMarker },
  { key: "Mod-Backspace", mac: "Alt-Backspace", run: removeMarker },
];
