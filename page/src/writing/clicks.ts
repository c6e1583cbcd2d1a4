/** A click shows the syntax at the caret, which moves the words. A second or third click hides it again first. */

import type { Extension } from "@codemirror/state";
import { ViewPlugin } from "@codemirror/view";
import { caret, setCaret } from "../preview/caret";

export const steadyClicks: Extension = ViewPlugin.define(
  (view) => ({
    atFirstClick: view.state.field(caret),
    update({ changes, docChanged }): void {
      const { atFirstClick } = this;
      if (docChanged) this.atFirstClick = { ...atFirstClick, selection: atFirstClick.selection.map(changes) };
    },
  }),
  {
    eventObservers: {
      mousedown({ button, detail }, view): void {
        if (detail < 2) this.atFirstClick = view.state.field(caret);
        else if (button === 0)
          view.dispatch({ effects: setCaret.of({ ...this.atFirstClick, pressed: true }) });
      },
    },
  },
);
