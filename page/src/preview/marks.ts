import { Facet } from "@codemirror/state";

/** UTF-16 offsets into the editor's document, end excluded. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

/** An open suggestion. Whatever of `from`..`to` lies outside the halves is markup. */
export interface SuggestionMark extends Span {
  readonly id: string;
  readonly old: Span | null;
  readonly new: Span | null;
}

/** The open suggestions in document order, at their places in the same state's document. */
export const suggestionMarks = Facet.define<readonly SuggestionMark[], readonly SuggestionMark[]>({
  combine: (lists) => lists[0] ?? [],
});
