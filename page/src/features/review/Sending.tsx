/** Ending a round: sending the review, and getting it to an agent that has no seat. */

import type { VNode } from "preact";
import type { Plan } from "../../plan/plan";
import { closeDialog, openDialog } from "../../store/layout";
import { commandLine, joinByFile } from "../../store/permissions";
import { Dialog } from "../../ui/Dialog";
import { CommandLine } from "../../ui/Notices";
import { PromptBox } from "../../ui/PromptBox";
import { pluralize } from "../../ui/words";
import { addComment, sendReview, unsentCount } from "./comments";

/** A live agent sees edits as they are made, so with one there is nothing to send but comments. */
export function SendButton({ plan }: { plan: Plan }): VNode | null {
  const count = unsentCount(plan);
  if (count === 0 && (plan.records.approved.value || !plan.records.seatless.value)) return null;
  const label = `Send ${count > 0 ? pluralize(count, "comment") : "review"}`;
  return (
    <button type="button" class="for-askers" aria-label={label} onClick={() => openDialog("send")}>
      <span class="wide">{label}</span>
      <span class="narrow">Send {count > 0 && count}</span>
    </button>
  );
}

const NOTE = "Note on the whole plan";

type NoteBoxProps = {
  plan: Plan;
  placeholder: string;
  action: string;
  mayBeEmpty?: boolean;
  onSend(note: string): void;
};

/** Both dialogs share one draft, so a note begun in one can be finished in the other. */
function NoteBox({ plan, onSend, ...box }: NoteBoxProps): VNode {
  const send = (note: string): void => {
    closeDialog();
    onSend(note);
  };
  return <PromptBox {...box} label={NOTE} draft={plan.draft("note")} onSend={send} takesFocus />;
}

export function SendDialog({ plan }: { plan: Plan }): VNode {
  const count = unsentCount(plan);
  const approved = plan.records.approved.value;
  const send = (note: string): void => sendReview(plan, { note: note || undefined });
  return (
    <Dialog title="Send your review" onClose={closeDialog}>
      {approved ? (
        <p class="soft">The agent gets {count > 0 ? <b>{pluralize(count, "comment")}</b> : "your note"}.</p>
      ) : (
        <p class="soft">
          The agent gets {count > 0 && <b>{pluralize(count, "comment")}, </b>}the wording that you changed,
          the suggestions that you rejected and your locks, all at once.
        </p>
      )}
      <NoteBox
        plan={plan}
        placeholder="A note on the whole plan, if you like"
        action="Send"
        onSend={send}
        mayBeEmpty={!approved || count > 0}
      />
    </Dialog>
  );
}

export function NoteDialog({ plan }: { plan: Plan }): VNode {
  return (
    <Dialog title={NOTE} onClose={closeDialog}>
      <NoteBox
        plan={plan}
        placeholder="It goes to the agent with your comments"
        action="Add the note"
        onSend={(note) => addComment(plan, null, note)}
      />
    </Dialog>
  );
}

/** Shown for as long as something waits for an agent that will only come when it is told to. */
export function Handoff({ plan }: { plan: Plan }): VNode | null {
  const open = [...plan.records.requests.value.values()].filter(({ open }) => open);
  if (open.length === 0) return null;
  const queued = open.some(({ state }) => state === "queued");
  return (
    <div class="handoff" role="status">
      {queued ? (
        <p>
          <b>Ready for your agent.</b> Unless it is already waiting for you, hand it this command:
        </p>
      ) : (
        <p>
          <b>Your agent has read it.</b> If no answer comes, hand it this command again:
        </p>
      )}
      <CommandLine
        command={(queued && joinByFile(plan)) || commandLine(plan, `revise ${plan.address.artifact}`)}
      />
    </div>
  );
}
