/** Where the person is editing, which is the only place where syntax shows. */

import { type EditorSelection, type EditorState, Facet, StateEffect, StateField } from "@codemirror/state";
import { ViewPlugin } from "@codemirror/view";
import { contains, type Span } from "../editor/marks";

interface Caret {
  readonly focused: boolean;
  /** While a button is down the rest stays put, so that text does not move under the pointer. */
  readonly pressed: boolean;
  readonly selection: EditorSelection;
}

/** False in the source view, where all of the syntax is there to be edited. */
export const hidesSyntax = Facet.define<boolean, boolean>({ combine: (values) => values.includes(true) });

export const setCaret = StateEffect.define<Partial<Caret>>();

/** Reports focus and the pointer. CodeMirror drops its own focus effect if a transaction overtakes it. */
const reporting = ViewPlugin.define((view) => {
  const listening = new AbortController();
  const { signal } = listening;
  const report = (pressed?: boolean): void => {
    if (signal.aborted) return;
    const was = view.state.field(caret);
    const isDown = pressed ?? was.pressed;
    const now = { focused: isDown ? was.focused : view.hasFocus, pressed: isDown };
    if (now.focused !== was.focused || now.pressed !== was.pressed)
      view.dispatch({ effects: setCaret.of(now) });
  };
  view.contentDOM.addEventListener("mousedown", (event) => report(event.button === 0), {
    signal,
    capture: true,
  });
  for (const event of ["mouseup", "dragend", "keydown"]) {
    window.addEventListener(event, () => report(false), { signal });
  }
  return {
    update(): void {
      if (view.hasFocus !== view.state.field(caret).focused) queueMicrotask(report);
    },
    destroy: () => listening.abort(),
  };
});

export const caret: StateField<Caret> = StateField.define<Caret>({
  create: (state) => ({ focused: false, pressed: false, selection: state.selection }),
  update(was, transaction): Caret {
    let now = was;
    for (const effect of transaction.effects) if (effect.is(setCaret)) now = { ...now, ...effect.value };
    const selection = now.pressed ? now.selection.map(transaction.changes) : transaction.newSelection;
    return selection.eq(now.selection) ? now : { ...now, selection };
  },
  provide: () => reporting,
});

/** The selections that show syntax. Without focus only a range does, such as a match being found. */
export function editedSpans(state: EditorState): readonly Span[] {
  const { focused, selection } = state.field(caret);
  return focused ? selection.ranges : selection.ranges.filter((range) => !range.empty);
}

export function isEdited(state: EditorState, span: Span): boolean {
  return editedSpans(state).some((range) => contains(span, range));
}
