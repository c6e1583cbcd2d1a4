/** Keeps the commands for writing out of the first load. They come right after the first frame. */

import { type Extension, Prec, StateEffect } from "@codemirror/state";
import { EditorView, ViewPlugin } from "@codemirror/view";
import { clipboardOf } from "../ui/clipboard";
import { notify } from "../ui/Notices";
import { holdingKeys, inTurn, isWaiting } from "./turns";

export type Writing = typeof import("./writing");

let loaded: Writing | undefined;

/** Undefined until they have come. */
export const writing = (): Writing | undefined => loaded;

async function install(view: EditorView): Promise<void> {
  if (!loaded) await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  loaded = await import("./writing").catch(() => undefined);
  if (!loaded)
    notify("The keys for lists, tables and styles could not be loaded. Reload when the channel is back.");
  else if (!loaded.isInstalled(view.state))
    view.dispatch({ effects: StateEffect.appendConfig.of(loaded.extension) });
}

/** Runs one of the commands, in its turn among the keys. */
export function write(view: EditorView, run: (commands: Writing) => unknown): true {
  return inTurn(view, () => loaded && run(loaded));
}

export const loadingWriting: Extension = [
  holdingKeys,
  // The editor gets a new state, and so new plugins, whenever the channel sends the whole text.
  ViewPlugin.define((view) => {
    queueMicrotask(() => inTurn(view, () => install(view)));
    return {};
  }),
  Prec.highest(
    EditorView.domEventHandlers({
      paste({ clipboardData }, view) {
        if (!isWaiting() || !clipboardData) return false;
        const clipboard = clipboardOf(clipboardData);
        return inTurn(view, () =>
          loaded ? loaded.paste(view, clipboard) : view.dispatch(view.state.replaceSelection(clipboard.text)),
        );
      },
    }),
  ),
];
