import type { Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import type { Direction } from "../editor/undo/history";
import { layout } from "../store/layout";
import type { Plan } from "./plan";

/** They work outside the text too, which is where the focus is after a click on a card. */
export function undoKeys({ actions }: Plan): Extension {
  const step = (direction: Direction) => (): boolean => {
    if (layout.comparison.value || document.activeElement?.matches("input, textarea")) return false;
    actions.step(direction);
    return true;
  };
  const scope = "editor page";
  return [
    keymap.of([
      { key: "Mod-z", scope, run: step("undo") },
      { key: "Mod-Shift-z", scope, run: step("redo") },
      { win: "Ctrl-y", linux: "Ctrl-y", scope, run: step("redo") },
    ]),
    // The browser's Edit menu.
    EditorView.domEventHandlers({
      beforeinput: ({ inputType }) =>
        (inputType === "historyUndo" && step("undo")()) || (inputType === "historyRedo" && step("redo")()),
    }),
  ];
}
