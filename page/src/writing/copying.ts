/** What the clipboard gets of a selection: markdown that can stand by itself. */

import type { EditorState } from "@codemirror/state";
import { contains, type Span } from "../editor/marks";
import { cleanText } from "../editor/suggestion/markup";
import { hidesSyntax } from "../preview/caret";
import { leadOf, Source } from "./source";
import { cellsAt, codeAround, fencesOf } from "./structure";
import { tableAt, wholeRows } from "./whole-rows";
import { balanced } from "./wrappers";

/** Lines of one block of code go without the indentation of its item or quote. */
function asCode(source: Source, { from, to }: Span, text: string): string | undefined {
  const code = codeAround(source, from);
  if (!code || to > code.to || (to === code.to && fencesOf(source, code).length > 1)) return undefined;
  const [{ length }, words] = [source.prefixAt(from), source.wordsAt(from)];
  const prefix = new RegExp(`\\n[ >]{0,${length}}`, "g");
  return text.slice(Math.max(0, words - from)).replace(prefix, "\n");
}

/** A selection that goes into code, or comes out of it, gets the fence that it lacks. */
function withFences(source: Source, { from, to }: Span, text: string): string {
  const [upper, lower] = [codeAround(source, from), codeAround(source, to)];
  let whole = text;
  if (upper && from < upper.to) {
    const opening =
      leadOf(source, upper.from) + source.read({ from: upper.from, to: source.rowAt(upper.from).to });
    const indent = source.read({ from: source.rowAt(from).from, to: Math.min(from, source.wordsAt(from)) });
    whole = `${opening}\n${indent}${whole}`;
  }
  const closing = lower && fencesOf(source, lower)[1];
  if (!closing || to >= closing.to) return whole;
  const isRowLeftOut = to >= closing.from || to <= source.wordsAt(to);
  return `${isRowLeftOut ? whole.replace(/\n.*$/, "") : whole}\n${closing.text}`;
}

const withOuterPipes = (line: string): string =>
  line.replace(/^[ >]*(?=[^ >|])/, "$&| ").replace(/(?<=[^ |]|\\\|) *$/, " |");

/** Words from several cells get their outer pipes, and keep their columns if they come from several rows. */
function asCells(source: Source, span: Span, text: string): string | undefined {
  const table = tableAt(source, span.from);
  if (!table || span.to > table.to + 1 || contains(span, table)) return undefined;
  const cells = cellsAt(source, span.from);
  if (cells.some((cell) => contains(cell, span))) return undefined;
  const column = text.includes("\n") ? cells.findIndex(({ to }) => span.from <= to) : 0;
  return "|  ".repeat(Math.max(0, column)) + text.split("\n").map(withOuterPipes).join("\n");
}

export function copied(text: string, state: EditorState): string {
  const { main } = state.selection;
  if (!state.facet(hidesSyntax)) return text;
  const source = new Source(state);
  if (main.empty) return asCode(source, source.rowAt(source.selection.from), text) ?? text;
  const places = wholeRows(source, main, true);
  const [span, words] = [source.spanOf(places), balanced(source, places, (it) => cleanText(state, it))];
  if (span.to <= source.rowAt(span.from).to && !tableAt(source, span.from)) return words;
  return asCode(source, span, words) ?? asCells(source, span, words) ?? withFences(source, span, words);
}
