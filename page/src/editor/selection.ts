/** Keeps the person's caret and selection with their own block when someone else edits. */

import { type ChangeSet, EditorSelection, type EditorState } from "@codemirror/state";
import { goesWith } from "../text/moves";
import { toCodePoints, toUnits } from "../text/offsets";
import type { Move } from "../wire";

/** Undefined where the editor's own mapping is right. */
function besideNewLines({ doc }: EditorState, changes: ChangeSet, caret: number): number | undefined {
  const line = doc.lineAt(caret);
  let place: number | undefined;
  changes.iterChanges((from, to, fromB, toB, inserted) => {
    if (to !== caret || from < line.from || inserted.lines === 1) return;
    if (from < to) place = fromB + inserted.line(1).length;
    else if (caret === line.from && line.length > 0) place = toB;
  });
  return place;
}

/** `moves` are in code points. Undefined where the editor's own mapping is right. */
export function selectionAfter(
  state: EditorState,
  changes: ChangeSet,
  moves: Move[],
): EditorSelection | undefined {
  const { doc } = state;
  const { anchor, head, from, to, empty } = state.selection.main;
  const after = moves.length > 0 ? changes.apply(doc) : doc;
  const follow = (position: number): number | undefined => {
    const point = toCodePoints(doc, position);
    const move = moves.find(({ from: [start, end] }) => {
      if (point < start || end < point) return false;
      if (!empty) return position === from ? point < end : start < point;
      return goesWith([start, end], doc.sliceString(toUnits(doc, start), toUnits(doc, end)), point);
    });
    return move && toUnits(after, move.to[0] + point - move.from[0]);
  };
  if (empty) {
    const caret = follow(head) ?? besideNewLines(state, changes, head);
    return caret === undefined ? undefined : EditorSelection.single(caret);
  }
  const [movedAnchor, movedHead] = [follow(anchor), follow(head)];
  if (movedAnchor === undefined && movedHead === undefined) return undefined;
  const moved = EditorSelection.single(
    movedAnchor ?? changes.mapPos(anchor),
    movedHead ?? changes.mapPos(head),
  );
  // Its ends may have gone different ways, and typing would then replace what lies between them now.
  const isSame = after.slice(moved.main.from, moved.main.to).eq(doc.slice(from, to));
  return isSame ? moved : EditorSelection.single(moved.main.head);
}
