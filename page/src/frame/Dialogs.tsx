import type { VNode } from "preact";
import { Palette } from "../features/commands/Palette";
import { RestoreDialog } from "../features/history/History";
import { ApproveDialog } from "../features/review/ApproveDialog";
import { NoteDialog, SendDialog } from "../features/review/Sending";
import { UndoDialog } from "../features/review/UndoDialog";
import type { Plan } from "../plan/plan";
import { closeDialog, layout } from "../store/layout";
import { notify } from "../ui/Notices";
import { onDemand } from "../ui/on-demand";

const ShareDialog = onDemand(
  async () => (await import("../features/team/ShareDialog")).ShareDialog,
  () => {
    notify("Sharing cannot be shown. Reload the page when the server is back.");
    closeDialog();
  },
);

const KeySheet = onDemand(
  async () => (await import("../features/commands/KeySheet")).KeySheet,
  () => {
    notify("The keys cannot be shown. Reload the page when the channel is back.");
    closeDialog();
  },
);

export function Dialogs({ plan }: { plan: Plan }): VNode | null {
  const dialog = layout.dialog.value;
  switch (dialog?.name) {
    case "palette":
      return <Palette plan={plan} />;
    case "keys":
      return <KeySheet />;
    case "share":
      return <ShareDialog plan={plan} />;
    case "approve":
      return <ApproveDialog plan={plan} problem={dialog.problem} />;
    case "undo":
      return <UndoDialog plan={plan} choice={dialog.choice} later={dialog.later} />;
    case "send":
      return <SendDialog plan={plan} />;
    case "note":
      return <NoteDialog plan={plan} />;
    case "restore":
      return <RestoreDialog plan={plan} version={dialog.version} />;
    default:
      return null;
  }
}
