/** What floats beside the selection: what can be done with it, the box to write in, and a suggestion's buttons. */

import type { EditorState, Extension } from "@codemirror/state";
import type { EditorView, Tooltip } from "@codemirror/view";
import type { VNode } from "preact";
import type { Span } from "../../editor/marks";
import { asking, closeBox, openBox, popover, showPopovers } from "../../editor/popover";
import { currentSuggestion } from "../../editor/suggestion/markup";
import type { Verdict } from "../../plan/actions";
import type { Plan } from "../../plan/plan";
import { askAbout, decide } from "../../plan/requests";
import { may, mayAsk } from "../../store/permissions";
import { KeyHint } from "../../ui/KeyHint";
import { PromptBox } from "../../ui/PromptBox";
import { type Decision, NEEDS } from "../../wire";
import { useMentions } from "../activity/Mentions";
import { amending } from "../approved/parts";
import { beginComment, commentDraft } from "./comment-draft";
import { addComment, sendReview } from "./comments";
import { meansSection, selectionIsLocked, toggleLock } from "./locks";
import { UnlockOffer } from "./UnlockOffer";

export function openAskBox(view: EditorView): void {
  openBox(view, view.state.selection.main, "ask");
}

/** On an approved plan, the suggestion is an amendment. */
export function openSuggestBox({ view }: Plan): void {
  // Until the box has loaded, a key would replace the selection in the plan itself.
  view.contentDOM.blur();
  openBox(view, view.state.selection.main, "amend");
}

/** With nothing selected, the comment is on the caret's line. */
export function openCommentBox(plan: Plan): void {
  const { state } = plan.view;
  const span = state.selection.main.empty
    ? state.doc.lineAt(state.selection.main.head)
    : state.selection.main;
  beginComment(plan, span);
  openBox(plan.view, span, "comment");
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

const boxSubject = (state: EditorState): Span | null => state.field(asking);

function CommentBox({ plan }: { plan: Plan }): VNode {
  const { words, subject } = commentDraft(plan);
  const comment = (now: boolean) =>
    sending(plan, (span, text) => {
      subject.value = null;
      const id = addComment(plan, span, text);
      if (now) sendReview(plan, { ids: [id] });
    });
  const paths = useMentions(plan, words, false);
  return (
    <>
      <PromptBox
        field={paths.field}
        label="Comment on the selection"
        placeholder={subject.peek()?.length ? "Your comment" : "A note on the whole plan"}
        draft={words}
        action="Comment ↵"
        onSend={comment(false)}
        other={mayAsk(plan) ? { action: "Send now", reachesAgent: true, onSend: comment(true) } : undefined}
        onCancel={() => closeBox(plan.view)}
        takesFocus
      />
      <UnlockOffer plan={plan} about={boxSubject} />
      {paths.list}
    </>
  );
}

function AskBox({ plan }: { plan: Plan }): VNode {
  const { view } = plan;
  const empty = view.state.selection.main.empty;
  const mentions = useMentions(plan, plan.draft("ask"));
  return (
    <>
      <PromptBox
        field={mentions.field}
        label="Ask about the selection"
        placeholder={empty ? "What should go here?" : "What should change here?"}
        draft={plan.draft("ask")}
        action="Ask ↵"
        onSend={sending(plan, (span, text) => askAbout(plan, span, text))}
        other={{
          action: "Comment",
          reachesAgent: false,
          onSend: sending(plan, (span, text) => addComment(plan, span, text)),
        }}
        onCancel={() => closeBox(view)}
        takesFocus
      />
      <UnlockOffer plan={plan} about={boxSubject} />
      {mentions.list}
    </>
  );
}

function SuggestBox({ plan }: { plan: Plan }): VNode | null {
  const loaded = amending.use();
  if (loaded === null)
    return <p class="caution">This did not load. Reload the page when the channel is back.</p>;
  return loaded ? <loaded.AmendBox plan={plan} /> : null;
}

/** A plain accept would leave an outdated suggestion out, so that one has the choices of its card. */
function Verdicts({ plan }: { plan: Plan }): VNode {
  const decideHere = (verdict: Verdict, how?: Decision) => (): void => {
    const suggestion = currentSuggestion(plan.view.state);
    if (suggestion) decide(plan, verdict, [suggestion.id], how);
  };
  // The snapshot tells of a move from one suggestion to the next, for which the popover stays.
  const here = plan.snapshot.value && currentSuggestion(plan.view.state);
  if (here && plan.records.suggestions.value.get(here.id)?.outdated) {
    return (
      <>
        <button type="button" class="flat" onClick={decideHere("reject")}>
          Keep mine <KeyHint command="reject" />
        </button>
        <button type="button" class="flat accept" onClick={decideHere("accept", { force: true })}>
          Use the proposal
        </button>
      </>
    );
  }
  return (
    <>
      <button type="button" class="flat accept" onClick={decideHere("accept")}>
        Accept <KeyHint command="accept" />
      </button>
      <button type="button" class="flat reject" onClick={decideHere("reject")}>
        Reject <KeyHint command="reject" />
      </button>
    </>
  );
}

export function popovers(plan: Plan): Extension {
  const { approved } = plan.records;
  const box = (Box: typeof SuggestBox): Tooltip["create"] =>
    popover("ask-box", 235, () => <Box plan={plan} />);
  const boxes = { ask: box(AskBox), comment: box(CommentBox), amend: box(SuggestBox) };
  const offer = (locking: string): Tooltip["create"] =>
    popover("offer", 60, () => (
      <>
        <button type="button" class="for-askers flat" onClick={() => openAskBox(plan.view)}>
          Ask the agent <KeyHint command="ask" />
        </button>
        <button type="button" class="flat" onClick={() => openCommentBox(plan)}>
          Comment <KeyHint command="comment" />
        </button>
        {!plan.records.done.value && (
          <button type="button" class="flat" onClick={() => openSuggestBox(plan)}>
            {approved.value ? "Amend" : "Suggest"}
          </button>
        )}
        {!approved.value && (
          <button type="button" class="for-editors flat" onClick={() => toggleLock(plan)}>
            {locking}
          </button>
        )}
      </>
    ));
  const [onLocked, onHeading, onLines] = [offer("Unlock"), offer("Lock section"), offer("Lock")];
  const verdicts = popover("offer", 60, () => <Verdicts plan={plan} />);

  function choose(state: EditorState): Tooltip | null {
    const edits = may(plan, NEEDS.edit);
    const isOpen = may(plan, NEEDS.comment);
    const span = isOpen && state.field(asking);
    if (span) return { pos: Math.max(span.from, span.to - 1), create: boxes[span.purpose] };
    const { main } = state.selection;
    const suggestion = currentSuggestion(state);
    const atEdge = main.empty && (main.head === suggestion?.from || main.head === suggestion?.to);
    // An amendment has its card in the text.
    if (edits && !approved.peek() && suggestion && !suggestion.damaged && !atEdge)
      return { pos: main.head, above: true, create: verdicts };
    if (main.empty || !isOpen) return null;
    void amending.load();
    const create = selectionIsLocked(state) ? onLocked : meansSection(state) ? onHeading : onLines;
    return { pos: main.head, above: main.head < main.anchor, create };
  }

  return showPopovers(choose);
}
