/** What floats beside the selection: what can be done with it, the box to write in, and a suggestion's buttons. */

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
import { addComment, sendReview } from "../review/comments";
import { halfWritten, subjectOf } from "../review/half-written";
import { meansSection, selectionIsLocked, toggleLock } from "../review/locks";
import { may, mayAsk } from "../team/standing";
import { anchors, mapSpan } from "./anchors";
import { currentSuggestion } from "./suggestion/markup";

type Asking = Span & { purpose: "ask" | "comment" };

const setAsking = StateEffect.define<Asking | null>();

/** The selection that the open box asks about. It follows edits while the person words the request. */
const asking = StateField.define<Asking | null>({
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

export const selectionBoxOpen = (state: EditorState): boolean => state.field(asking) !== null;

function openBox(view: EditorView, { from, to }: Span, purpose: Asking["purpose"]): void {
  view.dispatch({
    effects: [setAsking.of({ from, to, purpose }), EditorView.scrollIntoView(to, { yMargin: 80 })],
  });
}

export function openAskBox(view: EditorView): void {
  openBox(view, view.state.selection.main, "ask");
}

/** With nothing selected, the comment is on the caret's line. */
export function openCommentBox(plan: Plan): void {
  const { state } = plan.view;
  const span = state.selection.main.empty
    ? state.doc.lineAt(state.selection.main.head)
    : state.selection.main;
  halfWritten(plan).subject.value = subjectOf(state, span);
  openBox(plan.view, span, "comment");
}

function closeBox(view: EditorView): void {
  view.dispatch({ effects: setAsking.of(null) });
  view.focus();
}

/** Hands the box's words on, with the span as it stands by then. */
const sending =
  ({ view }: Plan, send: (span: Span, text: string) => unknown) =>
  (text: string): void => {
    const span = view.state.field(asking);
    if (!span) return;
    send(span, text);
    view.dispatch({ selection: { anchor: span.to } });
    closeBox(view);
  };

function CommentBox({ plan }: { plan: Plan }): VNode {
  const { words, subject } = halfWritten(plan);
  const comment = (now: boolean) =>
    sending(plan, (span, text) => {
      subject.value = null;
      const id = addComment(plan, span, text);
      if (now) sendReview(plan, { ids: [id] });
    });
  return (
    <PromptBox
      label="Comment on the selection"
      placeholder={subject.peek()?.length ? "Your comment" : "A note on the whole plan"}
      draft={words}
      action="Comment ↵"
      onSend={comment(false)}
      other={mayAsk(plan) ? { action: "Send now", onSend: comment(true) } : undefined}
      onCancel={() => closeBox(plan.view)}
      takesFocus
    />
  );
}

function AskBox({ plan }: { plan: Plan }): VNode {
  const { view } = plan;
  const empty = view.state.selection.main.empty;
  return (
    <PromptBox
      label="Ask about the selection"
      placeholder={empty ? "What should go here?" : "What should change here?"}
      draft={plan.draft("ask")}
      action="Ask ↵"
      onSend={sending(plan, (span, text) => askAbout(plan, span, text))}
      other={{ action: "Comment", onSend: sending(plan, (span, text) => addComment(plan, span, text)) }}
      onCancel={() => closeBox(view)}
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
  const commentBox = popover("ask-box", 235, () => <CommentBox plan={plan} />);
  const offer = (locking: string): Tooltip["create"] =>
    popover("offer", 60, () => (
      <>
        <button type="button" class="for-askers flat" onClick={() => openAskBox(plan.view)}>
          Ask the agent <KeyHint command="ask" />
        </button>
        <button type="button" class="flat" onClick={() => openCommentBox(plan)}>
          Comment <KeyHint command="comment" />
        </button>
        <button type="button" class="for-editors flat" onClick={() => toggleLock(plan)}>
          {locking}
        </button>
      </>
    ));
  const [onLocked, onHeading, onLines] = [offer("Unlock"), offer("Lock section"), offer("Lock")];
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
    // A commenter's text is read-only too, but there is still something to offer.
    const edits = may(plan, "editor");
    if (edits ? state.readOnly : plan.records.approved.peek() || !may(plan, "commenter")) return null;
    const span = state.field(asking);
    if (span)
      return { pos: Math.max(span.from, span.to - 1), create: span.purpose === "ask" ? askBox : commentBox };
    const { main } = state.selection;
    const suggestion = currentSuggestion(state);
    const atEdge = main.empty && (main.head === suggestion?.from || main.head === suggestion?.to);
    if (edits && suggestion && !suggestion.damaged && !atEdge)
      return { pos: main.head, above: true, create: verdicts };
    if (main.empty) return null;
    const create = selectionIsLocked(state) ? onLocked : meansSection(state) ? onHeading : onLines;
    return { pos: main.head, above: main.head < main.anchor, create };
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
