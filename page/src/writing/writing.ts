/** Everything for writing that the first frame does not need. */

import { type EditorState, type Extension, Prec } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import { finding } from "../editor/find";
import { needsTab } from "../editor/ghost";
import { steadyClicks } from "./clicks";
import { composingOverSelection } from "./composing";
import { openingFolds } from "./folds";
import { uploads } from "./images";
import { blockKeys } from "./keys";
import { emptyItem } from "./lists";
import { mending } from "./mending";
import { movingSuggestions } from "./moving";
import { nextStyles, stylingWhatIsTyped } from "./next-styles";
import { pasting } from "./paste";
import { asSeen } from "./phrase";
import { Source } from "./source";
import { placeOf, tableEditing } from "./table-editing";

export { openSearchPanel } from "@codemirror/search";
export { insertLink, toggleStyle } from "./formatting";
export { paste } from "./paste";
export { toggleCheckbox, toggleHeading, toggleList, toggleQuote } from "./prefixes";
export { addColumn, hasColumns, removeColumn } from "./table-columns";
export { fittedToCell, hasRow, removeRow } from "./table-editing";

export const isInstalled = (state: EditorState): boolean => state.field(nextStyles, false) !== undefined;

/** Filters run from the last to the first: folds are opened, then the edit is mended, styled, and guarded as any is. */
export const extension: Extension = [
  tableEditing,
  Prec.high(keymap.of(blockKeys)),
  needsTab.of((state) => placeOf(state) !== null || emptyItem(new Source(state)) !== undefined),
  stylingWhatIsTyped,
  mending,
  openingFolds,
  pasting,
  movingSuggestions,
  uploads,
  steadyClicks,
  composingOverSelection,
  finding(asSeen),
];
