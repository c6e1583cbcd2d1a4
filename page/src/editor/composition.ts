/** An input method loses its place if the text changes under it, so others' edits wait until it is done. */

import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

/** Phone keyboards compose for as long as the caret is in a word, so a pause counts as done. */
const LONGEST_PAUSE_MS = 4_000;
/** The editor reads the composed text just after the browser ends the composition. */
const READ_DELAY_MS = 60;

export function holdWhileComposing(inbox: { hold(): void; release(): void }): Extension {
  let timer: number | undefined;
  const releaseAfter = (delay: number): void => {
    clearTimeout(timer);
    timer = window.setTimeout(() => inbox.release(), delay);
  };
  return EditorView.domEventObservers({
    compositionupdate() {
      inbox.hold();
      releaseAfter(LONGEST_PAUSE_MS);
    },
    compositionend: () => releaseAfter(READ_DELAY_MS),
  });
}
