/** A comment with its replies, in the activity panel. */

import type { EditorState } from "@codemirror/state";
import { useComputed, useSignal } from "@preact/signals";
import { type ComponentChildren, Fragment, type VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { anchors } from "../../editor/anchors";
import type { Span } from "../../editor/marks";
import { selectionBoxOpen } from "../../editor/popover";
import { loadEarlierUntil } from "../../plan/earlier";
import { reveal } from "../../plan/navigation";
import type { Plan } from "../../plan/plan";
import { layout } from "../../store/layout";
import { may, mayAsk } from "../../store/permissions";
import { Age } from "../../ui/Age";
import { Byline, MessageRow, StatePill } from "../../ui/Byline";
import { Confirm } from "../../ui/Dialog";
import { IconButton } from "../../ui/Icon";
import { Message } from "../../ui/Message";
import { notify } from "../../ui/Notices";
import { PromptBox } from "../../ui/PromptBox";
import { Quoted } from "../../ui/words";
import { type CommentRecord, NEEDS, type ReplyChange } from "../../wire";
import { useMentions } from "../activity/Mentions";
import { oneLine, RejectionItem, SuggestionItem, Wording } from "../activity/SuggestionItem";
import { FindingByline } from "../approved/parts";
import { PlaceLink } from "../code/parts";
import { commentDraft, detachComment, discardComment, findSubject, type Subject } from "./comment-draft";
import { activeComment, sendReview, showComment, updateComment } from "./comments";
import { openCommentBox } from "./popovers";
import { UnlockOffer } from "./UnlockOffer";

type CardProps = { plan: Plan; comment: CommentRecord };

const anchorOf = (state: EditorState, { id }: CommentRecord): Span | undefined =>
  state.field(anchors).comments.find(({ key }) => key === String(id));

function Small({ run, children }: { run(): unknown; children: ComponentChildren }): VNode {
  return (
    <button type="button" class="flat small" onClick={run}>
      {children}
    </button>
  );
}

function Quote({ plan, comment }: CardProps): VNode | null {
  const gone = useComputed(() => {
    const anchor = plan.snapshot.value ? anchorOf(plan.snapshot.value, comment) : undefined;
    return anchor !== undefined && anchor.from === anchor.to;
  }).value;
  if (!comment.quote) return null;
  const quote = (
    <q dir="auto">
      {gone ? (
        <s>
          <Quoted text={comment.quote} />
        </s>
      ) : (
        <Quoted text={comment.quote} />
      )}
      {gone && " (no longer in the plan)"}
    </q>
  );
  if (!comment.open) return quote;
  return (
    <button type="button" class="excerpt" title="Show in the plan" onClick={() => showComment(plan, comment)}>
      {quote}
    </button>
  );
}

function CommentState({ plan, comment: { state, author, at, request } }: CardProps): VNode {
  // Whether the agent has it concerns only those who could send it.
  if (state === "unsent") return mayAsk(plan) ? <StatePill state="not sent" /> : <Age at={at} />;
  return state === "sent" && request === null && plan.who(author).kind === "agent" ? (
    <Age at={at} />
  ) : (
    <StatePill state={state} />
  );
}

/** One that is still a suggestion can be decided here. */
function ChangeForComment({ plan, change }: { plan: Plan; change: ReplyChange }): VNode {
  const id = change.suggestion ?? "";
  const [suggestion, rejection] = [
    plan.records.suggestions.value.get(id),
    plan.records.rejections.value.get(id),
  ];
  if (suggestion) return <SuggestionItem plan={plan} suggestion={suggestion} />;
  if (rejection) return <RejectionItem plan={plan} rejection={rejection} />;
  return (
    <div class="suggestion rejection">
      <span class="excerpt" dir="auto">
        <Wording old={oneLine(change.old)} proposed={oneLine(change.new)} />
      </span>
    </div>
  );
}

export function CommentCard({ plan, comment }: CardProps): VNode {
  const { id, author, range, text, replies, state, verdict } = comment;
  const card = useRef<HTMLElement>(null);
  const opened = useSignal<"reply" | "edit" | null>(null);
  const deleting = useSignal(false);
  const drafts = { reply: plan.draft(`comment-reply:${id}`), edit: plan.draft(`comment-edit:${id}`) };
  const paths = useMentions(plan, drafts.reply, false);
  const frozen = !may(plan, NEEDS.comment);
  // A box with words in it is open, also after a reload.
  const writing = frozen
    ? null
    : (opened.value ?? (drafts.edit.value ? "edit" : drafts.reply.value && "reply"));
  const here = useComputed(
    () => plan.snapshot.value && activeComment(plan, plan.snapshot.value) === String(id),
  ).value;
  const unsaved = plan.outgoing.value.flatMap(({ kind, payload }) =>
    kind === "comment.reply" && payload.id === id ? payload.text : [],
  );
  useEffect(() => {
    if (here) card.current?.scrollIntoView({ block: "nearest" });
  }, [here]);

  function open(what: "reply" | "edit"): void {
    if (what === "edit") drafts.edit.value = text;
    opened.value = what;
  }

  function box(what: "reply" | "edit"): VNode {
    const close = (): void => {
      drafts[what].value = "";
      opened.value = null;
      card.current?.focus();
    };
    const save = (words: string): void => {
      plan.send({ kind: `comment.${what}`, payload: { id, text: words } });
      close();
    };
    const sendNow = (words: string): void => {
      save(words);
      sendReview(plan, { ids: [id] });
    };
    return (
      <PromptBox
        field={what === "reply" ? paths.field : undefined}
        label={what === "edit" ? "Your comment" : "Your reply to the comment"}
        placeholder={what === "edit" ? "Your comment" : "Reply"}
        draft={drafts[what]}
        action={what === "edit" ? "Save" : "Reply"}
        onSend={save}
        other={mayAsk(plan) ? { action: "Send now", reachesAgent: true, onSend: sendNow } : undefined}
        onCancel={close}
        takesFocus={opened.value === what}
      >
        <Small run={close}>Cancel</Small>
      </PromptBox>
    );
  }

  const resolved = state === "resolved";
  const standing = (
    <>
      {resolved && !frozen && <Small run={() => updateComment(plan, "reopen", id)}>Reopen</Small>}
      <CommentState plan={plan} comment={comment} />
    </>
  );
  const maySend = mayAsk(plan) && (state === "unsent" || (verdict !== null && comment.request === null));
  return (
    <article ref={card} class={`card comment${resolved ? " done" : ""}${here ? " here" : ""}`} tabIndex={-1}>
      {verdict ? (
        <FindingByline plan={plan} comment={comment} verdict={verdict}>
          {standing}
        </FindingByline>
      ) : (
        <Byline who={plan.who(author)} did={range || comment.code ? "commented" : "on the whole plan"}>
          {standing}
        </Byline>
      )}
      <Quote plan={plan} comment={comment} />
      {comment.code && <PlaceLink place={comment.code} />}
      {writing === "edit" ? box("edit") : <Message text={text} />}
      {comment.replies_from > 0 && (
        <Small
          run={() => loadEarlierUntil(plan, () => !plan.records.comments.value.get(String(id))?.replies_from)}
        >
          Show earlier replies
        </Small>
      )}
      {replies.map((reply, index) => (
        <Fragment key={index}>
          <MessageRow who={plan.who(reply.author)} text={reply.text} />
          {reply.changes.map((change, place) => (
            <ChangeForComment key={place} plan={plan} change={change} />
          ))}
        </Fragment>
      ))}
      {unsaved.map((words, index) => (
        <MessageRow key={index} who={plan.who(plan.me)} text={words}>
          <StatePill state="saving" />
        </MessageRow>
      ))}
      {writing === "reply" && box("reply")}
      {(writing || maySend) && <UnlockOffer plan={plan} about={(state) => anchorOf(state, comment)} />}
      {paths.list}
      {!writing && !resolved && (
        <div class="row actions for-commenters">
          <Small run={() => open("reply")}>Reply</Small>
          <Small run={() => updateComment(plan, "resolve", id)}>{verdict ? "Dismiss" : "Resolve"}</Small>
          {maySend && (
            <Small run={() => sendReview(plan, { ids: [id] })}>
              {verdict ? "Send to the agent" : "Send now"}
            </Small>
          )}
          <span class="grow" />
          {author === plan.me && (
            <>
              <IconButton name="edit" label="Edit the comment" onClick={() => open("edit")} />
              <IconButton
                name="trash"
                label="Delete the comment"
                onClick={() => {
                  deleting.value = true;
                }}
              />
            </>
          )}
        </div>
      )}
      {deleting.value && (
        <Confirm
          title="Delete this comment?"
          keep="Keep it"
          action="Delete"
          danger
          onConfirm={() => updateComment(plan, "delete", id)}
          onClose={() => {
            deleting.value = false;
          }}
        >
          <p class="soft">
            It goes for good{comment.replies_from + replies.length > 0 && ", with its replies"}. Resolving it
            keeps it instead.
          </p>
        </Confirm>
      )}
    </article>
  );
}

type DraftProps = { plan: Plan; words: string; subject: Subject | null };

function DraftCard({ plan, words, subject }: DraftProps): VNode {
  function resume(): void {
    const span = subject && findSubject(plan.view.state, subject);
    if (!span) {
      if (subject) detachComment(plan, { words, subject });
      notify("Its text is no longer in the plan. Select other text and comment: your words will be there.");
      layout.panelOpen.value = false;
      return;
    }
    reveal(plan, span.from, "nearest");
    plan.view.dispatch({ selection: { anchor: span.from, head: span.to } });
    openCommentBox(plan);
  }
  return (
    <article class="card comment comment-draft">
      <Byline who={plan.who(plan.me)} did="began a comment" />
      {subject?.start && (
        <q dir="auto">
          <Quoted text={subject.start} />
        </q>
      )}
      <Quoted text={words} />
      <div class="row actions">
        <Small run={resume}>Continue</Small>
        <Small run={() => discardComment(plan, subject)}>Discard</Small>
      </div>
    </article>
  );
}

/** What was left in the comment box when it closed, or when the page did. */
export function CommentDraftCards({ plan }: { plan: Plan }): VNode {
  const { words, subject, others } = commentDraft(plan);
  const boxOpen = useComputed(() => plan.snapshot.value && selectionBoxOpen(plan.snapshot.value)).value;
  return (
    <>
      {others.value.map((begun, index) => (
        <DraftCard key={index} plan={plan} {...begun} />
      ))}
      {!boxOpen && words.value.trim() && (
        <DraftCard plan={plan} words={words.value} subject={subject.value} />
      )}
    </>
  );
}
