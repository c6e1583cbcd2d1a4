/** Washes over the text that a request is about, and that a run wrote. */

import { type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, type EditorView } from "@codemirror/view";
import type { Span } from "../preview/marks";
import type { RunNumber } from "../wire";
import { anchors, touches } from "./anchors";
import { marksIn, without } from "./suggestion/markup";
import { drawnInView } from "./viewport";

export const spotlightRun = StateEffect.define<RunNumber>();

/** The run whose changes were last asked for. */
const spotlight = StateField.define<RunNumber | null>({
  create: () => null,
  update: (value, { effects }) => effects.find((effect) => effect.is(spotlightRun))?.value ?? value,
});

const asked = Decoration.mark({ class: "asked" });
const written = Decoration.mark({ class: "run-text" });
const writtenLit = Decoration.mark({ class: "run-text lit" });

function draw({ state, viewport }: EditorView): DecorationSet {
  const { requests, runs } = state.field(anchors);
  // A suggestion's own colours say more than these would.
  const wash = (span: Span, decoration: Decoration) =>
    touches(span, viewport.from, viewport.to)
      ? without(span, marksIn(state, span)).map(({ from, to }) => decoration.range(from, to))
      : [];
  return Decoration.set(
    [
      ...requests.flatMap((request) => wash(request, asked)),
      ...runs.flatMap((run) => wash(run, run.key === state.field(spotlight) ? writtenLit : written)),
    ],
    true,
  );
}

export const highlights: Extension = [
  spotlight,
  drawnInView(draw, (state) => [state.field(anchors), state.field(spotlight)]),
];
