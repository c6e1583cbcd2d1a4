/** Highlights the text that a request or a comment is about, and that a run wrote. */

import { type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, type EditorView } from "@codemirror/view";
import type { RunNumber } from "../wire";
import { anchors, currentComment, touches } from "./anchors";
import type { Span } from "./marks";
import { marksIn, without } from "./suggestion/markup";
import { drawnInView } from "./viewport";

export const focusRun = StateEffect.define<RunNumber>();

/** The run whose changes were last asked for. */
const focusedRun = StateField.define<RunNumber | null>({
  create: () => null,
  update: (value, { effects }) => effects.find((effect) => effect.is(focusRun))?.value ?? value,
});

const asked = Decoration.mark({ class: "asked" });
const written = Decoration.mark({ class: "run-text" });
const writtenLit = Decoration.mark({ class: "run-text lit" });
const commented = Decoration.mark({ class: "commented" });
const commentedHere = Decoration.mark({ class: "commented current" });

function draw({ state, viewport }: EditorView): DecorationSet {
  const { requests, runs, comments } = state.field(anchors);
  const current = currentComment(state);
  // A suggestion's own colours say more than these would.
  const highlight = (span: Span, decoration: Decoration) =>
    touches(span, viewport.from, viewport.to)
      ? without(span, marksIn(state, span)).map(({ from, to }) => decoration.range(from, to))
      : [];
  return Decoration.set(
    [
      ...requests.flatMap((request) => highlight(request, asked)),
      ...runs.flatMap((run) => highlight(run, run.key === state.field(focusedRun) ? writtenLit : written)),
      ...comments.flatMap((comment) => highlight(comment, comment === current ? commentedHere : commented)),
    ],
    true,
  );
}

export const highlights: Extension = [
  focusedRun,
  drawnInView(draw, (state) => [state.field(anchors), state.field(focusedRun), currentComment(state)]),
];
