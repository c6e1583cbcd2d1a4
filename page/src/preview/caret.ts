/** Where the person is editing, which is the only place where syntax shows. */

import { type EditorSelection, type EditorState, StateEffect, StateField } from "@codemirror/state";
import { EditorView, ViewPlugin } from "@codemirror/view";
import { contains, type Span } from "./marks";

interface Caret {
  readonly focused: boolean;
  /** While a button is down the selection stays put, so that text does not move under the pointer. */
  readonly pressed: boolean;
  readonly selection: EditorSelection;
}

export const setCaret = StateEffect.define<{ focused: boolean } | { pressed: boolean }>();

const pointer = ViewPlugin.define(
  (view) => {
    const listening = new AbortController();
    const release = (): void => {
      if (view.state.field(caret).pressed) view.dispatch({ effects: setCaret.of({ pressed: false }) });
    };
    for (const event of ["mouseup", "dragend", "keydown"]) {
      window.addEventListener(event, release, { signal: listening.signal });
    }
    return { destroy: () => listening.abort() };
  },
  {
    eventObservers: {
      mousedown(event, view): void {
        if (event.button === 0) view.dispatch({ effects: setCaret.of({ pressed: true }) });
      },
    },
  },
);

export const caret: StateField<Caret> = StateField.define<Caret>({
  create: (state) => ({ focused: false, pressed: false, selection: state.selection }),
  update(was, transaction): Caret {
    let now = was;
    for (const effect of transaction.effects) if (effect.is(setCaret)) now = { ...now, ...effect.value };
    const selection = now.pressed ? now.selection.map(transaction.changes) : transaction.newSelection;
    return selection.eq(now.selection) ? now : { ...now, selection };
  },
  provide: () => [pointer, EditorView.focusChangeEffect.of((_state, focused) => setCaret.of({ focused }))],
});

/** The selections that show syntax. Without focus only a range does, such as a match being found. */
export function editedSpans(state: EditorState): readonly Span[] {
  const { focused, selection } = state.field(caret);
  return focused ? selection.ranges : selection.ranges.filter((range) => !range.empty);
}

export function isEdited(state: EditorState, span: Span): boolean {
  return editedSpans(state).some((range) => contains(span, range));
}
