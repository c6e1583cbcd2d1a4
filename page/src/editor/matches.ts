/** A query's matches. CodeMirror compares character by character, which takes a second in a huge plan. */

import type { SearchQuery } from "@codemirror/search";
import type { EditorState } from "@codemirror/state";
import type { Span } from "./marks";

const CHUNK_UNITS = 20_000;

/** Texts that match have the same loose form. Only a whole word's lower case has a final sigma. */
const loosely = (text: string): string => text.normalize("NFKD").toLowerCase().replaceAll("ς", "σ");

/** In order, from a position on. Lines that cannot hold one are passed over in bulk. */
export function* matchesOf(state: EditorState, query: SearchQuery, start = 0): Generator<Span> {
  const { doc } = state;
  const isPlain = !query.regexp && !query.search.includes("\n");
  const wanted = loosely(query.search);
  for (let from = start; from <= doc.length; ) {
    const to = isPlain ? doc.lineAt(Math.min(from + CHUNK_UNITS, doc.length)).to : doc.length;
    if (!isPlain || loosely(doc.sliceString(from, to)).includes(wanted)) {
      const cursor = query.getCursor(state, from, to);
      for (let match = cursor.next(); !match.done; match = cursor.next()) yield match.value;
    }
    from = to + 1;
  }
}
