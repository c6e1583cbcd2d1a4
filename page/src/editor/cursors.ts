/** Other people's carets and selections. */

import { type Extension, type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import type { Who } from "../store/records";
import type { Cursor } from "../wire";
import { Label } from "./label";

type Peer = { session: number; who: Who; cursor: Cursor | null };

/** In the editor's own units. `null` forgets everyone. */
export const cursorMoved = StateEffect.define<Peer | null>();

function draw({ who, cursor }: Peer): Range<Decoration>[] {
  if (!cursor) return [];
  const { anchor, head } = cursor;
  const caret = Decoration.widget({
    widget: new Label({ class: "peer", hint: who.name, colour: who.colour }),
    side: 1,
  }).range(head);
  if (anchor === head) return [caret];
  const selection = Decoration.mark({
    class: "peer-selection",
    attributes: { style: `--who:${who.colour}` },
  });
  return [caret, selection.range(Math.min(anchor, head), Math.max(anchor, head))];
}

export const cursors: Extension = StateField.define<Peer[]>({
  create: () => [],
  update(value, { changes, effects }) {
    let peers = value;
    if (!changes.empty && peers.length > 0) {
      peers = peers.map(({ cursor, ...peer }) => ({
        ...peer,
        cursor: cursor && { anchor: changes.mapPos(cursor.anchor, 1), head: changes.mapPos(cursor.head, 1) },
      }));
    }
    for (const effect of effects) {
      if (!effect.is(cursorMoved)) continue;
      const moved = effect.value;
      peers = moved ? peers.filter(({ session }) => session !== moved.session) : [];
      if (moved?.cursor) peers.push(moved);
    }
    return peers;
  },
  provide: (field) =>
    EditorView.decorations.from(field, (peers) => Decoration.set(peers.flatMap(draw), true)),
});
