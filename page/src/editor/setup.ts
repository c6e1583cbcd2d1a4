/** Puts the editor together. */

import { simplifySelection, standardKeymap } from "@codemirror/commands";
import { Compartment, EditorState, type Extension, type StateEffect } from "@codemirror/state";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import { anchors } from "./anchors";
import { authorship } from "./authorship";
import { cursors } from "./cursors";
import { outlineLines } from "./headings";
import { highlights } from "./highlights";
import { inputRules } from "./input";
import { suggestionCaret } from "./suggestion/caret";
import { suggestionClipboard } from "./suggestion/clipboard";
import { suggestionDrawing } from "./suggestion/drawing";
import { suggestionGuard } from "./suggestion/guard";
import { undoHistory } from "./undo/history";
import { TOP_MARGIN } from "./viewport";

const preview = new Compartment();
const freezing = new Compartment();

export const setPreview = (extension: Extension): StateEffect<unknown> => preview.reconfigure(extension);

export const freeze = (frozen: boolean): StateEffect<unknown> =>
  freezing.reconfigure(EditorState.readOnly.of(frozen));

/** Without it the page's policy blocks the editor's style sheet. */
export const styleNonce = (): Extension =>
  EditorView.cspNonce.of(document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.content ?? "");

/** Without a preview, which `setPreview` adds. */
export function editorExtensions(frozen: boolean, features: Extension): Extension {
  return [
    styleNonce(),
    EditorView.contentAttributes.of({ "aria-label": "Plan", spellcheck: "true", tabindex: "0" }),
    EditorView.editorAttributes.of({ class: "plan-editor" }),
    // The caret stays clear of any alert that floats over the foot of the text.
    EditorView.scrollMargins.of(() => ({
      top: TOP_MARGIN,
      bottom: 48 + (document.querySelector(".alerts")?.clientHeight ?? 0),
    })),
    placeholder("Write the plan here, or ask the agent for a first draft."),
    freezing.of(EditorState.readOnly.of(frozen)),
    preview.of([]),
    inputRules,
    anchors,
    authorship,
    outlineLines,
    suggestionDrawing(),
    suggestionCaret,
    suggestionClipboard,
    suggestionGuard,
    highlights,
    cursors,
    features,
    undoHistory,
    // Not the default keymap: its commands that copy or move lines would take markup along.
    keymap.of([...standardKeymap, { key: "Escape", run: simplifySelection }]),
  ];
}
