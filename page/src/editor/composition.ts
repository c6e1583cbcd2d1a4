/** An input method loses its place if the text changes under it, so others' edits wait until it is done. */

import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

/** Phone keyboards compose for as long as the caret is in a word, so there a pause counts as done. */
const LONGEST_PAUSE_MS = 4_000;
/** Text in these scripts is still to be converted, on a phone too. */
const UNCONVERTED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Bopomofo}]/u;
/** The editor reads the composed text just after the browser ends the composition. */
const READ_DELAY_MS = 60;

export function holdWhileComposing(inbox: { hold(): void; release(): void }): Extension {
  let timer: number | undefined;
  const releaseAfter = (delay: number): void => {
    clearTimeout(timer);
    timer = window.setTimeout(() => inbox.release(), delay);
  };
  return EditorView.domEventObservers({
    compositionupdate({ data }) {
      inbox.hold();
      clearTimeout(timer);
      if (matchMedia("(pointer: coarse)").matches && !UNCONVERTED.test(data)) releaseAfter(LONGEST_PAUSE_MS);
    },
    compositionend: () => releaseAfter(READ_DELAY_MS),
    blur: () => releaseAfter(READ_DELAY_MS),
  });
}
