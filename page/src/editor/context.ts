import type { EditorState } from "@codemirror/state";
import { LINE_BREAKS } from "../text/markdown/spelling";
import type { Span } from "./marks";
import { cleanText } from "./suggestion/markup";

const CONTEXT_UNITS = 28;

/** A few whole words from one side of a change, which tell it from others like it. */
export function context(state: EditorState | null, mark: Span | undefined, side: -1 | 1): string {
  if (!state || !mark) return "";
  const edge = side < 0 ? mark.from : mark.to;
  const line = state.doc.lineAt(edge);
  const [from, to] =
    side < 0
      ? [Math.max(line.from, edge - CONTEXT_UNITS), edge]
      : [edge, Math.min(line.to, edge + CONTEXT_UNITS)];
  const text = cleanText(state, { from, to })
    .replace(LINE_BREAKS, " ")
    .replace(/[*`#|]|\p{Surrogate}/gu, "");
  if (side < 0) return from > line.from ? `…${text.replace(/^\S*\s/, "")}` : text;
  return to < line.to ? `${text.replace(/\s\S*$/, "")}…` : text;
}
