/** Popovers beside the selection, and the text that an open box is about. Features say what they hold. */

import { type EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  showTooltip,
  type Tooltip,
  type TooltipView,
  tooltips,
} from "@codemirror/view";
import { type ComponentChild, render } from "preact";
import { anchors, changesOf, mapSpan } from "./anchors";
import type { Span } from "./marks";

type Asking = Span & { purpose: "ask" | "comment" | "amend" };

const setAsking = StateEffect.define<Asking | null>();

/** The selection that the open box asks about. It follows edits while the person words the request. */
export const asking = StateField.define<Asking | null>({
  create: () => null,
  update(value, transaction) {
    const set = transaction.effects.find((effect) => effect.is(setAsking));
    if (set) return set.value;
    if (!value || transaction.isUserEvent("select.pointer") || transaction.isUserEvent("input")) return null;
    return mapSpan(value, changesOf(transaction));
  },
  provide: (field) =>
    EditorView.decorations.from(field, (span) =>
      span && span.from < span.to
        ? Decoration.set(Decoration.mark({ class: "asking" }).range(span.from, span.to))
        : Decoration.none,
    ),
});

export const selectionBoxOpen = (state: EditorState): boolean => state.field(asking) !== null;

export function openBox(view: EditorView, { from, to }: Span, purpose: Asking["purpose"]): void {
  view.dispatch({
    effects: [setAsking.of({ from, to, purpose }), EditorView.scrollIntoView(to, { yMargin: 80 })],
  });
}

export function closeBox(view: EditorView): void {
  view.dispatch({ effects: setAsking.of(null) });
  view.focus();
}

/** The editor keeps a popover for as long as its `create` stays the same function. `shift` moves it left. */
export function popover(className: string, shift: number, content: () => ComponentChild): Tooltip["create"] {
  return (): TooltipView => {
    const dom = Object.assign(document.createElement("div"), { className: `popover ${className}` });
    // A press on a button must not take the focus, and with it the selection, from the text.
    dom.addEventListener("mousedown", (event) => {
      if (!(event.target instanceof HTMLTextAreaElement)) event.preventDefault();
    });
    render(content(), dom);
    return { dom, offset: { x: -shift, y: 6 }, resize: false, destroy: () => render(null, dom) };
  };
}

const copy = StateEffect.define();

/** The selection has been copied. The next click is for the place to paste at, which a popover might cover. */
const copied = StateField.define<boolean>({
  create: () => false,
  update: (was, { effects, selection, newSelection }) =>
    !selection && !newSelection.main.empty && (was || effects.some((effect) => effect.is(copy))),
});

export function showPopovers(choose: (state: EditorState) => Tooltip | null): Extension {
  return [
    asking,
    copied,
    EditorView.domEventObservers({ copy: (_event, view) => view.dispatch({ effects: copy.of(null) }) }),
    showTooltip.compute(["selection", asking, anchors, copied], (state) =>
      state.field(copied) && !selectionBoxOpen(state) ? null : choose(state),
    ),
    tooltips({
      tooltipSpace({ scrollDOM }) {
        const { top, bottom, left, right } = scrollDOM.getBoundingClientRect();
        return { top, bottom, left: left + 12, right: right - 12 };
      },
    }),
  ];
}
