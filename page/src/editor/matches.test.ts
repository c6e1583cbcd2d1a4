import { SearchQuery } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { expect, test } from "vitest";
import { matchesOf } from "./matches";

const FILLER = "Nothing to see.\n".repeat(2_000);
const state = EditorState.create({ doc: ["", "Café cafe\u0301", "ΟΔΟΣ", "cafés\nand 😎", ""].join(FILLER) });

test.each([
  { search: "café" },
  { search: "Café", caseSensitive: true },
  { search: "CAFÉS", wholeWord: true },
  { search: "οδοσ" },
  { search: "😎" },
  { search: "see" },
  { search: "s\nand" },
  { search: "caf.s", regexp: true },
])(
  "%j finds what CodeMirror's own cursor does",
  (choices) => {
    const query = new SearchQuery({ ...choices, literal: true });
    const own = Array.from({ [Symbol.iterator]: () => query.getCursor(state) }, ({ from }) => from);
    expect(own.length).toBeGreaterThan(0);
    expect(Array.from(matchesOf(state, query), ({ from }) => from)).toEqual(own);
  },
  60_000,
);
