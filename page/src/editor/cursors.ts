/** Other people's carets and selections. */

import { type Extension, type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import type { Who } from "../plan/records";
import type { Cursor } from "../wire";
import { Label } from "./label";

type Visitor = { session: number; who: Who; cursor: Cursor | null };

/** In the editor's own units. `null` forgets everyone. */
export const cursorMoved = StateEffect.define<Visitor | null>();

function draw({ who, cursor }: Visitor): Range<Decoration>[] {
  if (!cursor) return [];
  const { anchor, head } = cursor;
  const caret = Decoration.widget({
    widget: new Label({ class: "visitor", hint: who.name, colour: who.colour }),
    side: 1,
  }).range(head);
  if (anchor === head) return [caret];
  const selection = Decoration.mark({
    class: "visitor-selection",
    attributes: { style: `--who:${who.colour}` },
  });
  return [caret, selection.range(Math.min(anchor, head), Math.max(anchor, head))];
}

export const cursors: Extension = StateField.define<Visitor[]>({
  create: () => [],
  update(value, { changes, effects }) {
    let visitors = value;
    if (!changes.empty && visitors.length > 0) {
      visitors = visitors.map(({ cursor, ...visitor }) => ({
        ...visitor,
        cursor: cursor && { anchor: changes.mapPos(cursor.anchor, 1), head: changes.mapPos(cursor.head, 1) },
      }));
    }
    for (const effect of effects) {
      if (!effect.is(cursorMoved)) continue;
      const moved = effect.value;
      visitors = moved ? visitors.filter(({ session }) => session !== moved.session) : [];
      if (moved?.cursor) visitors.push(moved);
    }
    return visitors;
  },
  provide: (field) =>
    EditorView.decorations.from(field, (visitors) => Decoration.set(visitors.flatMap(draw), true)),
});
