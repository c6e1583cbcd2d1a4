import { EditorState } from "@codemirror/state";
import { expect, test } from "vitest";
import { Random, seeds } from "../../testing/random";
import { headingsOf, outlineLines } from "./headings";

const stateOf = (doc: string): EditorState => EditorState.create({ doc, extensions: outlineLines });

test("headings are found outside front matter and fences, without their syntax", () => {
  const doc =
    "---\ntitle: x\n# comment\n---\n# The `plan` #\n````md\n```\n# no\n````\n## **[Steps](x)**\nRisks\n---\n";
  const headings = headingsOf(stateOf(doc));
  expect(headings.map(({ level, text }) => `${level} ${text}`)).toEqual(["1 The plan", "2 Steps", "2 Risks"]);
  expect(headings.map(({ end }) => end)).toEqual([doc.length, doc.indexOf("Risks"), doc.length]);
});

test("after any edits the outline is what a fresh reading gives", () => {
  const pieces = ["# ", "#", "\n", "\n", "word", "```", "---", "="];
  for (const seed of seeds(500)) {
    const random = new Random(seed);
    let state = stateOf("# A\ntext\n## B\n");
    for (let step = 0; step < 30; step++) {
      const from = random.below(state.doc.length + 1);
      const to = Math.min(state.doc.length, from + random.below(2) * random.below(6));
      state = state.update({ changes: { from, to, insert: pieces[random.below(pieces.length + 1)] } }).state;
    }
    expect(headingsOf(state), `seed ${seed}`).toEqual(headingsOf(stateOf(state.doc.toString())));
  }
});
