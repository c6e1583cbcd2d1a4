/** Draws suggestions in running text: delimiters hidden, halves coloured, changed words picked out. */

import type { EditorState, Extension, Range } from "@codemirror/state";
import { Decoration, type DecorationSet, type EditorView } from "@codemirror/view";
import { anchors, type Suggestion, touches } from "../anchors";
import { atomic } from "../atomic";
import { Label } from "../label";
import { markupOf, type Span, type SuggestionMark } from "../marks";
import { drawnInView } from "../viewport";
import { currentSuggestion } from "./markup";
import { changedWords } from "./words";

const TAGS = { old: "del", new: "ins" } as const;
const hidden = Decoration.replace({});
const changedWord = Decoration.mark({ class: "changed-word" });
const damaged = Decoration.mark({ class: "damaged", attributes: { title: "This suggestion is damaged" } });

type Comparison = { old: string; new: string; words: ReturnType<typeof changedWords> };

function drawHalves(
  state: EditorState,
  mark: SuggestionMark,
  current: boolean,
  known: Comparison | undefined,
  out: Range<Decoration>[],
): Comparison {
  const read = (half: Span | null): string => (half ? state.sliceDoc(half.from, half.to) : "");
  const texts = { old: read(mark.old), new: read(mark.new) };
  const unchanged = known?.old === texts.old && known.new === texts.new;
  const words = unchanged ? known.words : changedWords(texts.old, texts.new);
  for (const side of ["old", "new"] as const) {
    const half = mark[side];
    if (!half) continue;
    if (/^\n*$/.test(texts[side])) {
      // A half of only line breaks, or of nothing, needs a sign to be seen.
      const widget = new Label({ tag: TAGS[side], class: "blank", text: texts[side] ? "¶" : "∅" });
      out.push(Decoration.widget({ widget, side: 1 }).range(half.from));
      continue;
    }
    const classes = `suggested${current ? " current" : ""}${words ? " by-word" : ""}`;
    out.push(Decoration.mark({ tagName: TAGS[side], class: classes }).range(half.from, half.to));
    for (const { from, to } of words?.[side] ?? [])
      out.push(changedWord.range(half.from + from, half.from + to));
  }
  return { ...texts, words };
}

const hide = (suggestions: readonly Suggestion[]): Range<Decoration>[] =>
  suggestions.flatMap((suggestion) =>
    suggestion.damaged ? [] : markupOf(suggestion).map(({ from, to }) => hidden.range(from, to)),
  );

export function suggestionDrawing(): Extension {
  let compared = new Map<string, Comparison>();

  function draw({ state, viewport }: EditorView): DecorationSet {
    const shown = state
      .field(anchors)
      .suggestions.filter((each) => touches(each, viewport.from, viewport.to));
    const current = currentSuggestion(state);
    const known = compared;
    compared = new Map();
    const out = hide(shown);
    for (const suggestion of shown) {
      const { id, from, to } = suggestion;
      if (!suggestion.damaged) {
        compared.set(id, drawHalves(state, suggestion, suggestion === current, known.get(id), out));
      } else if (from < to) {
        out.push(damaged.range(from, to));
      }
    }
    return Decoration.set(out, true);
  }

  return [
    drawnInView(draw, (state) => [state.field(anchors), currentSuggestion(state)]),
    atomic(({ state }) => Decoration.set(hide(state.field(anchors).suggestions), true)),
  ];
}
