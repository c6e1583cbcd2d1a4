/** What floats beside the selection: the offer to ask, the box to ask in, and a suggestion's buttons. */

import { type EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  showTooltip,
  type Tooltip,
  type TooltipView,
  tooltips,
} from "@codemirror/view";
import { type ComponentChild, render, type VNode } from "preact";
import { KeyHint } from "../commands/KeyHint";
import { PromptBox } from "../parts/PromptBox";
import type { Plan } from "../plan/plan";
import { askAbout, decide } from "../plan/requests";
import type { Span } from "../preview/marks";
import { anchors, mapSpan } from "./anchors";
import { currentSuggestion } from "./suggestion/markup";

const setAsking = StateEffect.define<Span | null>();

/** The selection that the open box asks about. It follows edits while the person words the request. */
const asking = StateField.define<Span | null>({
  create: () => null,
  update(value, transaction) {
    const set = transaction.effects.find((effect) => effect.is(setAsking));
    if (set) return set.value;
    if (!value || transaction.isUserEvent("select.pointer") || transaction.isUserEvent("input")) return null;
    return mapSpan(value, transaction.changes);
  },
  provide: (field) =>
    EditorView.decorations.from(field, (span) =>
      span && span.from < span.to
        ? Decoration.set(Decoration.mark({ class: "asking" }).range(span.from, span.to))
        : Decoration.none,
    ),
});

export function openAskBox(view: EditorView): void {
  const { from, to } = view.state.selection.main;
  view.dispatch({ effects: [setAsking.of({ from, to }), EditorView.scrollIntoView(to, { yMargin: 80 })] });
}

function AskBox({ plan }: { plan: Plan }): VNode {
  const { view } = plan;
  const close = (): void => {
    view.dispatch({ effects: setAsking.of(null) });
    view.focus();
  };
  const send = (text: string): void => {
    const span = view.state.field(asking);
    if (!span) return;
    askAbout(plan, span, text);
    view.dispatch({ selection: { anchor: span.to } });
    close();
  };
  const empty = view.state.selection.main.empty;
  return (
    <PromptBox
      label="Ask about the selection"
      placeholder={empty ? "What should go here?" : "What should change here?"}
      draft={plan.draft("ask")}
      action="Ask ↵"
      onSend={send}
      onCancel={close}
      takesFocus
    />
  );
}

/** The editor keeps a popover for as long as its `create` stays the same function. `shift` moves it left. */
function popover(className: string, shift: number, content: () => ComponentChild): Tooltip["create"] {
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

export function popovers(plan: Plan): Extension {
  const settle = (verdict: "accept" | "reject") => (): void => {
    const suggestion = currentSuggestion(plan.view.state);
    if (suggestion) decide(plan, verdict, [suggestion.id]);
  };
  const askBox = popover("ask-box", 235, () => <AskBox plan={plan} />);
  const askOffer = popover("offer", 60, () => (
    <button type="button" class="flat" onClick={() => openAskBox(plan.view)}>
      Ask the agent <KeyHint command="ask" />
    </button>
  ));
  const verdicts = popover("offer", 60, () => (
    <>
      <button type="button" class="flat accept" onClick={settle("accept")}>
        Accept <KeyHint command="accept" />
      </button>
      <button type="button" class="flat reject" onClick={settle("reject")}>
        Reject <KeyHint command="reject" />
      </button>
    </>
  ));

  function choose(state: EditorState): Tooltip | null {
    if (state.readOnly) return null;
    const span = state.field(asking);
    if (span) return { pos: Math.max(span.from, span.to - 1), create: askBox };
    const { main } = state.selection;
    const suggestion = currentSuggestion(state);
    const atEdge = main.empty && (main.head === suggestion?.from || main.head === suggestion?.to);
    if (suggestion && !suggestion.damaged && !atEdge)
      return { pos: main.head, above: true, create: verdicts };
    return main.empty ? null : { pos: main.head, above: main.head < main.anchor, create: askOffer };
  }

  return [
    asking,
    showTooltip.compute(["selection", asking, anchors], choose),
    tooltips({
      tooltipSpace({ scrollDOM }) {
        const { top, bottom, left, right } = scrollDOM.getBoundingClientRect();
        return { top, bottom, left: left + 12, right: right - 12 };
      },
    }),
  ];
}
