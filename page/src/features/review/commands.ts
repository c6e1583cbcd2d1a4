/** The commands of a review: comments, locks and history. */

import { anchors } from "../../editor/anchors";
import { type Command, inDraft, openTo } from "../../plan/command";
import type { Plan } from "../../plan/plan";
import { layout, openDialog, showPanel } from "../../store/layout";
import { mayAsk } from "../../store/permissions";
import { KEYS } from "../../ui/keys";
import { notify } from "../../ui/Notices";
import { NEEDS } from "../../wire";
import { closeComparison, compare, latestChanges, sinceLastLook, stepToChange } from "../history/comparison";
import { activeComment, stepToComment, updateComment } from "./comments";
import { lockLines, lockSection, selectionIsLocked, toggleLock } from "./locks";
import { openCommentBox, openSuggestBox } from "./popovers";

const hasComments = (plan: Plan): boolean => plan.view.state.field(anchors).comments.length > 0;
const unlocked = (plan: Plan): boolean => inDraft(plan) && !selectionIsLocked(plan.view.state);
const comparing = (): boolean => layout.comparison.value !== null;

const inGroup =
  (group: Command["group"]) =>
  (title: string, key: string | undefined, when: Command["when"], run: Command["run"]): Command => ({
    title,
    group,
    key,
    when,
    run,
  });
const review = inGroup("Review");
const history = inGroup("History");

function resolveCurrent(plan: Plan): void {
  const id = activeComment(plan, plan.view.state);
  if (id) updateComment(plan, "resolve", id);
  else notify("Put the caret in a comment's text first");
}

async function showThread(plan: Plan): Promise<void> {
  const { cardAtCaret, showCard } = await import("../activity/places");
  const key = cardAtCaret(plan, plan.view.state);
  if (key) showCard(key);
  else notify("No thread is about the text at the caret");
}

export const REVIEW_COMMANDS: Command[] = [
  ...openTo(NEEDS.comment, [
    review("Comment on the selection", KEYS.comment, undefined, openCommentBox),
    review("Suggest other words", "Mod-Alt-j", (plan) => !plan.records.done.value, openSuggestBox),
    review("Add a note on the whole plan", undefined, undefined, () => openDialog("note")),
    review("Resolve this comment", undefined, hasComments, resolveCurrent),
  ]),
  ...openTo(NEEDS.read, [
    review("Show the thread of this text", undefined, undefined, showThread),
    review("Next comment", "Alt-Shift-ArrowDown", hasComments, (plan) => stepToComment(plan, 1)),
    review("Previous comment", "Alt-Shift-ArrowUp", hasComments, (plan) => stepToComment(plan, -1)),
  ]),
  review("Send the review", "Mod-Alt-Enter", mayAsk, () => openDialog("send")),
  review("Lock or unlock", "Mod-Alt-k", inDraft, toggleLock),
  review("Lock this section", undefined, unlocked, lockSection),
  review("Lock these lines", undefined, unlocked, lockLines),

  history("Changes since I last looked", "Mod-Alt-v", undefined, (plan) => compare(sinceLastLook(plan))),
  history("Compare versions", undefined, undefined, (plan) => compare(latestChanges(plan))),
  history("Show the history", undefined, undefined, () => showPanel("History", "#tab-History")),
  history("Next change", KEYS.next, comparing, () => stepToChange(1)),
  history("Previous change", KEYS.previous, comparing, () => stepToChange(-1)),
  history("Back to the plan", "Escape", comparing, closeComparison),
];
