/** Who wrote each stretch of the text. What nobody is named for came with the starting draft. */

import {
  Annotation,
  type EditorState,
  type Range,
  RangeSet,
  RangeValue,
  StateField,
  type Text,
} from "@codemirror/state";
import type { RangeMap } from "../text/mapping";
import { toUnits } from "../text/offsets";
import type { ActorId, Stretch } from "../wire";
import { recordsArrived } from "./anchors";
import type { Span } from "./marks";

/** Names the author of someone else's edit. */
export const writtenBy = Annotation.define<ActorId>();

/** Stands for this page's person, whose actor the editor need not know. */
export const MYSELF = "";

class Author extends RangeValue {
  override startSide = 1;
  override endSide = -1;

  constructor(readonly actor: ActorId) {
    super();
  }
}

function credit(set: RangeSet<Author>, from: number, to: number, actor: ActorId): RangeSet<Author> {
  const add: Range<Author>[] = [];
  let [start, end] = [from, to];
  set.between(from, to, (otherFrom, otherTo, other) => {
    if (other.actor === actor) {
      [start, end] = [Math.min(start, otherFrom), Math.max(end, otherTo)];
      return;
    }
    if (otherFrom < from) add.push(other.range(otherFrom, from));
    if (otherTo > to) add.push(other.range(to, otherTo));
  });
  add.push(new Author(actor).range(start, end));
  return set.update({ add, sort: true, filter: () => false, filterFrom: from, filterTo: to });
}

function fromStretches(stretches: Stretch[], toLocal: RangeMap, doc: Text): RangeSet<Author> {
  const ranges: Range<Author>[] = [];
  let position = 0;
  for (const [length, actor] of stretches) {
    const [from, to] = toLocal([position, position + length], "closed");
    position += length;
    if (actor && from < to) ranges.push(new Author(actor).range(toUnits(doc, from), toUnits(doc, to)));
  }
  return RangeSet.of(ranges, true);
}

export const authorship = StateField.define<RangeSet<Author>>({
  create: () => RangeSet.empty,
  update(value, transaction) {
    for (const effect of transaction.effects) {
      if (effect.is(recordsArrived) && effect.value.records.authorship) {
        return fromStretches(effect.value.records.authorship, effect.value.toLocal, transaction.newDoc);
      }
    }
    let set = value.map(transaction.changes);
    transaction.changes.iterChangedRanges((_fromA, _toA, from, to) => {
      if (from < to) set = credit(set, from, to, transaction.annotation(writtenBy) ?? MYSELF);
    });
    return set;
  },
});

/** Whoever wrote the most of a stretch, leaving the starting draft aside. */
export function mainAuthor(state: EditorState, { from, to }: Span): ActorId | undefined {
  const shares = new Map<ActorId, number>();
  state.field(authorship).between(from, to, (start, end, { actor }) => {
    const share = Math.min(end, to) - Math.max(start, from);
    if (share > 0) shares.set(actor, (shares.get(actor) ?? 0) + share);
  });
  return [...shares].sort((a, b) => b[1] - a[1])[0]?.[0];
}
