/** Ending a round: sending the review, and getting it to an agent that has no seat. */

import type { VNode } from "preact";
import { closeDialog, openDialog } from "../frame/layout";
import { Dialog } from "../parts/Dialog";
import { CommandLine } from "../parts/Notices";
import { PromptBox } from "../parts/PromptBox";
import { counted } from "../parts/words";
import type { Plan } from "../plan/plan";
import { isUnanswered } from "../plan/threads";
import { commandLine } from "../team/standing";
import { addComment, sendReview, unsentCount } from "./comments";

/** A live agent sees edits as they are made, so with one there is nothing to send but comments. */
export function SendButton({ plan }: { plan: Plan }): VNode | null {
  const count = unsentCount(plan);
  if (plan.records.approved.value || (count === 0 && !plan.records.seatless.value)) return null;
  const label = `Send ${count > 0 ? counted(count, "comment") : "review"}`;
  return (
    <button type="button" class="for-askers" aria-label={label} onClick={() => openDialog("send")}>
      <span class="wide">{label}</span>
      <span class="narrow">Send {count > 0 && count}</span>
    </button>
  );
}

export function SendDialog({ plan }: { plan: Plan }): VNode {
  const count = unsentCount(plan);
  return (
    <Dialog title="Send your review" onClose={closeDialog}>
      <p class="soft">
        The agent gets {count > 0 && <b>{counted(count, "comment")}, </b>}the wording that you changed, the
        suggestions that you rejected and your locks, all at once.
      </p>
      <PromptBox
        label="Note on the whole plan"
        placeholder="A note on the whole plan, if you like"
        draft={plan.draft("note")}
        action="Send"
        onSend={(note) => {
          closeDialog();
          sendReview(plan, { note: note || undefined });
        }}
        mayBeEmpty
        takesFocus
      />
    </Dialog>
  );
}

export function NoteDialog({ plan }: { plan: Plan }): VNode {
  return (
    <Dialog title="Note on the whole plan" onClose={closeDialog}>
      <PromptBox
        label="Note on the whole plan"
        placeholder="It goes to the agent with your comments"
        draft={plan.draft("note")}
        action="Add the note"
        onSend={(note) => {
          closeDialog();
          addComment(plan, null, note);
        }}
        takesFocus
      />
    </Dialog>
  );
}

/** Shown for as long as something waits for an agent that will only come when it is told to. */
export function Handoff({ plan }: { plan: Plan }): VNode | null {
  if (![...plan.records.requests.value.values()].some(isUnanswered)) return null;
  return (
    <div class="handoff" role="status">
      <p>
        <b>Ready for your agent.</b> Unless it is already waiting for this review, hand it this command:
      </p>
      <CommandLine command={commandLine(plan, `revise ${plan.address.artifact}`)} />
    </div>
  );
}
