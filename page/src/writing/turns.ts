/** While a step waits for code to load, the keys that follow wait too, and then act where they were pressed. */

import { type EditorSelection, type Extension, Prec } from "@codemirror/state";
import { EditorView, runScopeHandlers } from "@codemirror/view";
import { isComposing } from "../ui/PromptBox";

/** Typing does not wait longer for a channel that is silent. */
const LONGEST_WAIT_MS = 3_000;
const EDITING = /^(?:Enter|Tab|Backspace|Delete)$/;
const MOVING = /^(?:Arrow|Page|Home$|End$|Escape$)/;

/** A selection stands for a click between two keys. */
type Turn = { step?: () => unknown; selection?: EditorSelection };

const turns: Turn[] = [];
let isActing = false;

async function takeTurns(view: EditorView): Promise<void> {
  for (let turn = turns[0]; turn; turn = turns[0]) {
    try {
      isActing = true;
      const { selection, step } = turn;
      if (selection && selection.main.to <= view.state.doc.length) view.dispatch({ selection });
      const waiting = step?.();
      isActing = false;
      if (waiting instanceof Promise)
        await Promise.race([waiting, new Promise((late) => setTimeout(late, LONGEST_WAIT_MS))]);
    } catch (error) {
      isActing = false;
      reportError(error);
    }
    turns.shift();
  }
}

export const isWaiting = (): boolean => turns.length > 0 && !isActing;

/** Runs a step now, or after those that wait. Later ones wait for the promise that it may return. */
export function inTurn(view: EditorView, step: () => unknown): true {
  if (turns.push({ step }) === 1) void takeTurns(view);
  return true;
}

/** One of the keys that waited may have opened Find. */
const findBox = (): Element | null => document.querySelector(".find input:focus");

export const holdingKeys: Extension = [
  Prec.highest(
    EditorView.domEventHandlers({
      keydown(event, view) {
        const moves =
          MOVING.test(event.key) || ((event.ctrlKey || event.metaKey) && /^[ayz]$/i.test(event.key));
        const waits = EDITING.test(event.key) || (moves && turns.slice(1).some(({ step }) => step));
        if (!isWaiting() || !waits || isComposing(event)) return false;
        return inTurn(
          view,
          () =>
            findBox()?.dispatchEvent(new KeyboardEvent("keydown", event)) ??
            runScopeHandlers(view, event, "editor"),
        );
      },
      beforeinput({ inputType, data }, view) {
        if (!isWaiting() || inputType !== "insertText" || !data) return false;
        return inTurn(view, () =>
          findBox()
            ? document.execCommand("insertText", false, data)
            : view.dispatch(view.state.replaceSelection(data), {
                userEvent: "input.type",
                scrollIntoView: true,
              }),
        );
      },
    }),
  ),
  EditorView.updateListener.of(({ changes, transactions, startState, state }) => {
    if (turns.length === 0) return;
    for (const turn of turns)
      turn.selection &&= turn.selection.main.to <= changes.length ? turn.selection.map(changes) : undefined;
    const [, next] = turns;
    if (!next || !isWaiting() || !changes.empty || !transactions.some((it) => it.isUserEvent("select")))
      return;
    next.selection ??= startState.selection;
    turns.push({ selection: state.selection });
  }),
];
