/** A read-only editor that draws a redline with the live preview, and folds what did not change. */

import { codeFolding, foldEffect, foldedRanges, foldState, unfoldEffect } from "@codemirror/language";
import { EditorState, type Range } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import { anchors, NO_ANCHORS } from "../../editor/anchors";
import { type Span, textWithHalf } from "../../editor/marks";
import { styleNonce } from "../../editor/setup";
import { suggestionDrawing } from "../../editor/suggestion/drawing";
import type { Plan } from "../../plan/plan";
import { element } from "../../preview/builder";
import { pluralize } from "../../ui/words";
import { lineCount, type Redline, unchangedStretches } from "./redline";

class Unchanged extends WidgetType {
  constructor(
    private readonly span: Span,
    private readonly lines: number,
  ) {
    super();
  }

  override eq(other: Unchanged): boolean {
    return other.span.from === this.span.from;
  }

  override get estimatedHeight(): number {
    return 40;
  }

  toDOM(view: EditorView): HTMLElement {
    const button = element("button", "flat", `Show ${pluralize(this.lines, "unchanged line")}`);
    button.addEventListener("click", () => {
      view.dispatch({ effects: unfoldEffect.of(this.span) });
      view.contentDOM.focus({ preventScroll: true });
    });
    return element("div", "unchanged", button);
  }
}

/** A fold's own placeholder would sit inside its first line, and take on that line's look. */
function foldRows(state: EditorState): DecorationSet {
  const rows: Range<Decoration>[] = [];
  foldedRanges(state).between(0, state.doc.length, (from, to) => {
    const widget = new Unchanged({ from, to }, lineCount(state.doc, { from, to }));
    rows.push(Decoration.replace({ widget, block: true }).range(from, to));
  });
  return Decoration.set(rows, true);
}

export function readerState(plan: Plan, redline: Redline, source: boolean): EditorState {
  const state = EditorState.create({
    doc: redline.doc,
    extensions: [
      styleNonce(),
      EditorState.readOnly.of(true),
      EditorView.editable.of(false),
      EditorView.contentAttributes.of({ "aria-label": "Compared text", tabindex: "0" }),
      EditorView.editorAttributes.of({ class: "plan-editor" }),
      EditorView.clipboardOutputFilter.of((_raw, now) => {
        const { main } = now.selection;
        return textWithHalf(now, main, "new") || textWithHalf(now, main, "old");
      }),
      // The text is a record of the past: not even a click on a checkbox changes it.
      EditorState.changeFilter.of(() => false),
      plan.preview(source),
      anchors.init(() => ({ ...NO_ANCHORS, suggestions: redline.marks })),
      suggestionDrawing(),
      codeFolding(),
      EditorView.decorations.compute([foldState], foldRows),
    ],
  });
  return state.update({ effects: unchangedStretches(redline).map((span) => foldEffect.of(span)) }).state;
}
