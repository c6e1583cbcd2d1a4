/** Ranges that the caret and the ends of a selection stay out of. */

import { type Extension, RangeSet, type RangeValue } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

type Ranges = RangeSet<RangeValue>;

/**
 * CodeMirror keeps the sets that it got at the start of a drag until its end, although others may edit meanwhile.
 * So it gets a set that looks the ranges up whenever it is asked.
 */
export function atomic(rangesOf: (view: EditorView) => Ranges): Extension {
  return EditorView.atomicRanges.of((view) => {
    const between: Ranges["between"] = (from, to, visit) => rangesOf(view).between(from, to, visit);
    return Object.assign(Object.create(RangeSet.empty), { between });
  });
}
