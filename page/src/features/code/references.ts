/** Where the seat's references lie in the editor's text, and how they are drawn. */

import { syntaxTree } from "@codemirror/language";
import {
  type EditorState,
  type Range,
  RangeSet,
  RangeValue,
  StateEffect,
  StateField,
} from "@codemirror/state";
import { Decoration, type DecorationSet, type EditorView, ViewPlugin } from "@codemirror/view";
import type { Span } from "../../editor/marks";
import type { Reference } from "../../wire";

export type Placed = Span & { readonly reference: Reference };

export type Look = "link" | "new" | "wrong";

/** Null for a reference that is drawn as any other text. */
export function lookOf({ is_wrong, status }: Reference): Look | null {
  if (is_wrong) return "wrong";
  if (status === "new") return "new";
  return status === "found" || status === "ambiguous" ? "link" : null;
}

class Held extends RangeValue {
  // What is typed at either end is no part of it.
  override startSide = 1;
  override endSide = -1;

  constructor(readonly reference: Reference) {
    super();
  }
}

export const setReferences = StateEffect.define<Placed[]>();

export const references = StateField.define<RangeSet<Held>>({
  create: () => RangeSet.empty,
  update(value, { changes, effects }) {
    const fresh = effects.find((effect) => effect.is(setReferences))?.value;
    if (fresh) {
      const ranges = fresh.map(({ from, to, reference }) => new Held(reference).range(from, to));
      return RangeSet.of(ranges, true);
    }
    let set = value;
    // Nothing is known of an edited reference until the seat has seen it again.
    changes.iterChangedRanges((filterFrom, filterTo) => {
      set = set.update({ filterFrom, filterTo, filter: (from, to) => to <= filterFrom || from >= filterTo });
    });
    return set.map(changes);
  },
});

export function referencesIn(state: EditorState, span: Span = { from: 0, to: state.doc.length }): Placed[] {
  const found: Placed[] = [];
  state.field(references, false)?.between(span.from, span.to, (from, to, { reference }) => {
    found.push({ from, to, reference });
  });
  return found.sort((a, b) => a.from - b.from);
}

/** A link's address is hidden, so its words stand for it. */
function drawnSpan(state: EditorState, placed: Placed): Span {
  if (!state.sliceDoc(Math.max(0, placed.from - 3), placed.from).includes("](")) return placed;
  const link = syntaxTree(state).resolveInner(placed.from, 1).parent;
  const [open, close] = link?.name === "Link" ? link.getChildren("LinkMark") : [];
  return open && close && open.to < close.from ? { from: open.to, to: close.from } : placed;
}

/** What follows the `#` of the link whose address is at this position. */
export function anchorAt(state: EditorState, position: number): string | undefined {
  const { name, from, to } = syntaxTree(state).resolveInner(position, 1);
  return name === "URL" ? state.sliceDoc(from, to).split("#")[1] : undefined;
}

/** The reference that is drawn at a position, or just beside it. */
export function referenceAt(state: EditorState, position: number): Placed | undefined {
  const near = referencesIn(state, state.doc.lineAt(position)).filter(({ reference }) => lookOf(reference));
  const within = (reach: number): Placed[] =>
    near.filter(
      (placed) => drawnSpan(state, placed).from - reach <= position && position < placed.to + reach * 2,
    );
  const here = [within(0), within(1)].find((found) => found.length > 0) ?? [];
  return here.find(({ reference }) => reference.is_wrong) ?? here[0];
}

const MARKS: Record<Look, Decoration> = {
  link: Decoration.mark({
    class: "reference reference-link",
    attributes: { role: "link", spellcheck: "false" },
  }),
  new: Decoration.mark({ class: "reference reference-new", attributes: { spellcheck: "false" } }),
  wrong: Decoration.mark({
    class: "reference reference-wrong",
    attributes: { "aria-invalid": "true", spellcheck: "false" },
  }),
};

function draw({ state, visibleRanges }: EditorView): DecorationSet {
  const marks: Range<Decoration>[] = [];
  for (const placed of visibleRanges.flatMap((range) => referencesIn(state, range))) {
    const look = lookOf(placed.reference);
    const { from, to } = drawnSpan(state, placed);
    if (look && from < to) marks.push(MARKS[look].range(from, to));
  }
  return Decoration.set(marks, true);
}

export const referenceDrawing = ViewPlugin.define(
  (view) => ({
    drawn: draw(view),
    update({ startState, state, viewportChanged }): void {
      const reparsed = syntaxTree(startState) !== syntaxTree(state);
      if (viewportChanged || reparsed || startState.field(references, false) !== state.field(references))
        this.drawn = draw(view);
    },
  }),
  { decorations: ({ drawn }) => drawn },
);
