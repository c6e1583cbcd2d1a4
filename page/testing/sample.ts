/** For tests: an editor state from a sample, and what a reader would see of it. */

import { ensureSyntaxTree } from "@codemirror/language";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import { type DecorationSet, EditorView } from "@codemirror/view";
import { changesOf, mapSuggestion } from "../src/editor/anchors";
import { markupOf, type Span, type SuggestionMark, suggestionMarks } from "../src/editor/marks";
import { setCaret } from "../src/preview/caret";
import { draw, drawPreview } from "../src/preview/drawing";
import { markdownView } from "../src/preview/setup";
import { moveWindow } from "../src/preview/window";

const SHORTHAND = /«([^»→]*)→([^»]*)»/;

export const setMarks = StateEffect.define<readonly SuggestionMark[]>();

/** The app's suggestion marks, without the records that they come from. */
const marks = StateField.define<readonly SuggestionMark[]>({
  create: () => [],
  update: (was, transaction) =>
    transaction.effects.find((effect) => effect.is(setMarks))?.value ??
    (transaction.docChanged ? was.map((mark) => mapSuggestion(mark, changesOf(transaction))) : was),
  provide: (field) => suggestionMarks.from(field),
});

export function parsed(state: EditorState): EditorState {
  ensureSyntaxTree(state, state.doc.length, Number.POSITIVE_INFINITY);
  return state.update({}).state;
}

export function stateOf(doc: string, open: readonly SuggestionMark[]): EditorState {
  const extensions = [
    EditorState.lineSeparator.of("\n"),
    marks.init(() => open),
    markdownView({ source: false }),
  ];
  const effects = moveWindow.of({ from: 0, to: doc.length });
  return parsed(EditorState.create({ doc, extensions }).update({ effects }).state);
}

/** In a sample `«old→new»` is a suggestion, either half of which may be empty, and `‸` is the caret. */
export function sample(text: string): EditorState {
  const open: SuggestionMark[] = [];
  let doc = text;
  for (let found = SHORTHAND.exec(doc); found; found = SHORTHAND.exec(doc)) {
    const [, old = "", proposed = ""] = found;
    const id = `s_${open.length}`;
    const body = old && proposed ? `{~~${old}~>${proposed}~~}` : old ? `{--${old}--}` : `{++${proposed}++}`;
    const written = `${body}{>>id:${id} by:A_b|*c<<}`;
    const from = doc.slice(0, found.index).replace("‸", "").length;
    const end = from + body.length - 3;
    open.push({
      id,
      from,
      to: from + written.length,
      old: old ? { from: from + 3, to: from + 3 + old.length } : null,
      new: proposed ? { from: end - proposed.length, to: end } : null,
    });
    doc = doc.slice(0, found.index) + written + doc.slice(found.index + found[0].length);
  }
  const anchor = doc.indexOf("‸");
  const state = stateOf(doc.replace("‸", ""), open);
  return anchor < 0
    ? state
    : state.update({ selection: { anchor }, effects: setCaret.of({ focused: true, pressed: false }) }).state;
}

export interface Drawn extends Span {
  readonly hides: boolean;
  readonly className: string;
  readonly attributes: Record<string, string>;
  readonly widget: object | undefined;
}

export function decorationsOf(state: EditorState): Drawn[] {
  const { decorations, boxes, stacks } = draw(state, [{ from: 0, to: state.doc.length }], drawPreview);
  const spanning = state
    .facet(EditorView.decorations)
    .filter((set): set is DecorationSet => typeof set !== "function");
  const drawn: Drawn[] = [];
  for (const set of [decorations, boxes, stacks, ...spanning]) {
    for (const cursor = set.iter(); cursor.value; cursor.next()) {
      const { from, to, value } = cursor;
      const { attributes = {}, widget } = value.spec;
      const className = `${value.spec.class ?? ""} ${attributes.class ?? ""}`;
      drawn.push({ from, to, hides: value.point && from < to, className, attributes, widget });
    }
  }
  return drawn;
}

/** The text that shows, whole or under each mark of a class. A widget in place of text is `◦`. */
export function shown(state: EditorState, className?: string): string {
  const drawn = decorationsOf(state);
  const units = state.doc.toString().split("");
  for (const { from, to } of state.facet(suggestionMarks).flatMap(markupOf)) units.fill("", from, to);
  for (const { from, to, widget } of drawn.filter(({ hides }) => hides)) {
    units.fill("", from, to);
    if (widget) units[from] = "◦";
  }
  if (!className) return units.join("");
  return drawn
    .filter((decoration) => decoration.className.split(" ").includes(className))
    .map(({ from, to }) => units.slice(from, from === to ? state.doc.lineAt(from).to : to).join(""))
    .join(" / ");
}
