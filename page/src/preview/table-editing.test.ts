import type { EditorView } from "@codemirror/view";
import { expect, test } from "vitest";
import { sample } from "../../testing/sample";
import { tableKeys } from "./table-editing";

const HEAD = "| a | b |\n|---|---|\n";

/** The text and caret after a key, or null if the table leaves the key to the editor. */
function press(key: string, text: string): string | null {
  let state = sample(text);
  const binding = tableKeys.find((candidate) => key.endsWith(candidate.key ?? ""));
  const command = key.startsWith("Shift-") ? binding?.shift : binding?.run;
  const dispatch = (transaction: { state: typeof state }): void => {
    state = transaction.state;
  };
  if (!command?.({ state, dispatch } as EditorView)) return null;
  const { head } = state.selection.main;
  return `${state.sliceDoc(0, head)}‸${state.sliceDoc(head)}`;
}

test.each([
  ["Tab", `${HEAD}| ‸c | d |`, `${HEAD}| c | d‸ |`],
  ["Tab", "| a | b‸ |\n|---|---|\n| c | d |", `${HEAD}| c‸ | d |`],
  ["Tab", `${HEAD}| c | d‸ |`, `${HEAD}| c | d |\n| ‸ |  |`],
  ["Shift-Tab", `${HEAD}| c‸ | d |`, "| a | b‸ |\n|---|---|\n| c | d |"],
  ["Enter", "> | a‸ | b |\n> |---|---|", "> | a | b |\n> |---|---|\n> | ‸ |  |"],
  ["Enter", `${HEAD}| ‸ |  |`, `${HEAD}\n‸`],
  ["Enter", `${HEAD}| c | d |‸`, null],
  ["Backspace", `${HEAD}| c | ‸d |`, `${HEAD}| c | ‸d |`],
  ["Backspace", `${HEAD}| c | d‸ |`, null],
  ["Delete", `${HEAD}| c‸ | d |`, `${HEAD}| c‸ | d |`],
  ["Tab", "a‸ | b", null],
])("%s in %j gives %j", (key, before, after) => {
  expect(press(key, before)).toBe(after);
});
