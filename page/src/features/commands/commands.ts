/** Every command, once: the keymap, the palette and the sheet of keys are all made from this list. */

import { unfoldAll } from "@codemirror/language";
import type { StateCommand } from "@codemirror/state";
import type { KeyBinding } from "@codemirror/view";
import { toggleCurrentFold } from "../../editor/margin";
import { type Command, inDraft, openTo } from "../../plan/command";
import { copyPlan, downloadHtml, downloadPlan } from "../../plan/export";
import { decideCurrent, stepToSuggestion } from "../../plan/navigation";
import type { Plan } from "../../plan/plan";
import { decideAll, reopen } from "../../plan/requests";
import { ghostWanted, outlineShown, sourceView, theme, wideText } from "../../preferences";
import { followLinkAtCaret } from "../../preview/links";
import { layout, openDialog, showPanel } from "../../store/layout";
import { may, mayAsk, mayShare } from "../../store/permissions";
import { KEYS } from "../../ui/keys";
import { notify } from "../../ui/Notices";
import { NEEDS } from "../../wire";
import { type Writing, write, writing } from "../../writing/load";
import { showFileProblem } from "../file/FileLabel";
import { REVIEW_COMMANDS } from "../review/commands";
import { openAskBox } from "../review/popovers";

const hasSuggestions = (plan: Plan): boolean => plan.records.suggestions.value.size > 0;

type Choice = (commands: Writing) => StateCommand;

const format = (title: string, key: string | undefined, choose: Choice): Command => ({
  title,
  group: "Format",
  key,
  inText: true,
  when: inDraft,
  run: ({ view }) => write(view, (commands) => choose(commands)(view)),
});

const inTable = (title: string, applies: "hasColumns" | "hasRow", choose: Choice): Command => ({
  ...format(title, undefined, choose),
  when: ({ view }) => writing()?.[applies](view.state) ?? false,
});

const review = (title: string, key: string | undefined, run: Command["run"]): Command => ({
  title,
  group: "Review",
  key,
  when: hasSuggestions,
  run,
});

const chooseTheme = (title: string, choice: typeof theme.value): Command => ({
  title,
  group: "View",
  when: () => theme.value !== choice,
  run() {
    theme.value = choice;
  },
});

export function toggleSource(): void {
  sourceView.value = !sourceView.value;
}

export function toggleOutline(): void {
  outlineShown.value = !outlineShown.value;
}

export function toggleWideText(): void {
  wideText.value = !wideText.value;
}

export function toggleGhost(): void {
  ghostWanted.value = !ghostWanted.value;
}

export const COMMANDS: Command[] = [
  {
    title: "Ask about the selection",
    group: "Agent",
    key: KEYS.ask,
    when: mayAsk,
    run: ({ view }) => openAskBox(view),
  },
  {
    title: "Write to the agent",
    group: "Agent",
    key: "Mod-.",
    run: () => showPanel("Activity", ".composer textarea"),
  },
  { title: "Turn ghost text off", group: "Agent", when: () => ghostWanted.value, run: toggleGhost },
  { title: "Turn ghost text on", group: "Agent", when: () => !ghostWanted.value, run: toggleGhost },

  ...openTo(NEEDS.read, [
    review("Next suggestion", KEYS.next, (plan) => stepToSuggestion(plan, 1)),
    review("Previous suggestion", KEYS.previous, (plan) => stepToSuggestion(plan, -1)),
  ]),
  { ...review("Accept this suggestion", KEYS.accept, (plan) => decideCurrent(plan, "accept")), inText: true },
  { ...review("Reject this suggestion", KEYS.reject, (plan) => decideCurrent(plan, "reject")), inText: true },
  review("Accept all suggestions", undefined, (plan) => decideAll(plan, "accept")),
  review("Reject all suggestions", undefined, (plan) => decideAll(plan, "reject")),
  ...REVIEW_COMMANDS,

  { title: "Redo", group: "Plan", when: inDraft, run: ({ actions }) => actions.step("redo") },
  { title: "Approve the plan", group: "Plan", when: inDraft, run: () => openDialog("approve") },
  { title: "Reopen the plan", group: "Plan", when: (plan) => !inDraft(plan), run: reopen },
  {
    title: "Share the plan",
    group: "Plan",
    when: mayShare,
    run: () => openDialog("share"),
  },
  ...openTo(NEEDS.read, [
    { title: "Follow the link", group: "Plan", key: "Alt-Enter", run: ({ view }) => followLinkAtCaret(view) },
    {
      title: "Find and replace",
      group: "Plan",
      key: "Mod-f",
      run: ({ view }) => write(view, (it) => it.openSearchPanel(view)),
    },
    { title: "Copy the plan", group: "Plan", run: copyPlan },
    { title: "Download the plan", group: "Plan", run: downloadPlan },
    { title: "Export as HTML, with its review", group: "Plan", run: downloadHtml },
    { title: "Go to the list of plans", group: "Plan", run: () => location.assign("/") },
    {
      title: "Print",
      group: "Plan",
      key: "Mod-p",
      run: async (plan) => (await import("../../plan/printing")).printPlan(plan),
    },
  ]),

  { title: "Commands and sections", group: "View", key: KEYS.palette, run: () => openDialog("palette") },
  { title: "Keyboard shortcuts", group: "View", key: "Mod-/", run: () => openDialog("keys") },
  { title: "Switch source view", group: "View", key: "Mod-\\", run: toggleSource },
  { title: "Hide or show the outline", group: "View", run: toggleOutline },
  { title: "Widen or narrow the text", group: "View", run: toggleWideText },
  { title: "Resize the panel", group: "View", run: () => showPanel(layout.tab.value, ".divider") },
  {
    title: "Fold or unfold this section",
    group: "View",
    key: "Mod-;",
    run: ({ view }) => toggleCurrentFold(view),
  },
  { title: "Unfold all sections", group: "View", run: ({ view }) => unfoldAll(view) },
  chooseTheme("Use the light theme", "light"),
  chooseTheme("Use the dark theme", "dark"),
  chooseTheme("Follow the system's theme", "system"),

  format("Bold", "Mod-b", (it) => it.toggleStyle("StrongEmphasis")),
  format("Italic", "Mod-i", (it) => it.toggleStyle("Emphasis")),
  format("Code", "Mod-e", (it) => it.toggleStyle("InlineCode")),
  format("Strikethrough", "Mod-Shift-x", (it) => it.toggleStyle("Strikethrough")),
  format("Link", "Mod-Shift-l", (it) => it.insertLink),
  ...[1, 2, 3].map((level) =>
    format(`Heading ${level}`, `Mod-Alt-${level}`, (it) => it.toggleHeading(level)),
  ),
  format("Numbered list", "Mod-Shift-7", (it) => it.toggleList("numbers")),
  format("Bulleted list", "Mod-Shift-8", (it) => it.toggleList("bullets")),
  format("Checklist", "Mod-Shift-9", (it) => it.toggleList("checkboxes")),
  format("Quote", "Mod-Shift-.", (it) => it.toggleQuote),
  format("Tick or untick", "Mod-Shift-u", (it) => it.toggleCheckbox),
  inTable("Add a column to the table", "hasColumns", (it) => it.addColumn),
  inTable("Remove this column of the table", "hasColumns", (it) => it.removeColumn),
  inTable("Remove this row of the table", "hasRow", (it) => it.removeRow),
];

/** While a comparison covers the editor, nothing acts on the text behind it. */
export function isAvailable({ group, needs, when }: Command, plan: Plan): boolean {
  const onlyLooks = group === "History" || group === "View";
  if (layout.comparison.value && !onlyLooks) return false;
  if (!may(plan, needs ?? (onlyLooks ? NEEDS.read : NEEDS.edit))) return false;
  return when?.(plan) ?? true;
}

/** The scope `page` holds the keys that also work while the focus is outside the text. */
export function commandKeymap(plan: Plan, commands = COMMANDS): KeyBinding[] {
  const bound = commands
    .filter(({ key }) => key)
    .map(
      (command): KeyBinding => ({
        key: command.key,
        scope: command.inText ? "editor" : "editor page",
        run() {
          if (!isAvailable(command, plan)) return false;
          command.run(plan);
          return true;
        },
      }),
    );
  const save = (): boolean => {
    if (plan.file.problem.value) showFileProblem(plan);
    else if (plan.connection.status.value !== "online")
      notify("Nothing can be saved while the page is offline");
    else notify("Edits are saved as you type");
    return true;
  };
  return [...bound, { key: "Mod-s", scope: "editor page", run: save }];
}
