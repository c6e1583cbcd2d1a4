/** Puts the editor together. */

import {
  history,
  historyKeymap,
  indentWithTab,
  simplifySelection,
  standardKeymap,
} from "@codemirror/commands";
import { markdownKeymap } from "@codemirror/lang-markdown";
import { Compartment, EditorState, type Extension, Prec, type StateEffect } from "@codemirror/state";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import { commandKeymap } from "../commands/commands";
import { landmarks } from "../outline/headings";
import type { Plan } from "../plan/plan";
import { markdownView } from "../preview";
import { anchors } from "./anchors";
import { authorship } from "./authorship";
import { cursors } from "./cursors";
import { finding } from "./find";
import { highlights } from "./highlights";
import { inputRules } from "./input";
import { margin } from "./margin";
import { popovers } from "./popovers";
import { suggestionDrawing } from "./suggestion/drawing";
import { suggestionGuard } from "./suggestion/guard";
import { settledStaysSettled } from "./suggestion/undo";

const look = new Compartment();
const freezing = new Compartment();

export const lookOf = (plan: Plan, source: boolean): Extension =>
  markdownView({ source, image: (path) => plan.fetchImage(path) });

export const showSource = (plan: Plan, source: boolean): StateEffect<unknown> =>
  look.reconfigure(lookOf(plan, source));

export const freeze = (frozen: boolean): StateEffect<unknown> =>
  freezing.reconfigure(EditorState.readOnly.of(frozen));

/** Without it the page's policy blocks the editor's style sheet. */
export const styleNonce = (): Extension =>
  EditorView.cspNonce.of(document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.content ?? "");

/** Without a look, which `showSource` adds. */
export function editorExtensions(plan: Plan): Extension {
  return [
    styleNonce(),
    EditorView.contentAttributes.of({ "aria-label": "Plan", spellcheck: "true", tabindex: "0" }),
    EditorView.editorAttributes.of({ class: "plan-editor" }),
    // The caret stays clear of any alert that floats over the foot of the text.
    EditorView.scrollMargins.of(() => ({
      top: 24,
      bottom: 48 + (document.querySelector(".alerts")?.clientHeight ?? 0),
    })),
    placeholder("Write the plan here, or ask the agent for a first draft."),
    freezing.of(EditorState.readOnly.of(plan.frozen.peek())),
    look.of([]),
    inputRules,
    anchors,
    authorship,
    landmarks,
    suggestionDrawing(),
    suggestionGuard,
    settledStaysSettled,
    highlights,
    cursors,
    margin(plan),
    popovers(plan),
    finding(),
    plan.ghostwriter.extension,
    history(),
    Prec.high(keymap.of(commandKeymap(plan))),
    // Not the default keymap: its commands that copy or move lines would take markup along.
    keymap.of([
      ...markdownKeymap,
      ...standardKeymap,
      ...historyKeymap,
      indentWithTab,
      { key: "Escape", run: simplifySelection },
    ]),
  ];
}
