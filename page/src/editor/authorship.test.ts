import { EditorState } from "@codemirror/state";
import { expect, test } from "vitest";
import { Random, seeds } from "../../testing/random";
import { authorship, mainAuthor, writtenBy } from "./authorship";

test("every character stays credited to whoever typed it", () => {
  for (const seed of seeds(300)) {
    const random = new Random(seed);
    // Each actor types only its own name, and the starting draft is dots.
    let state = EditorState.create({ doc: "......", extensions: authorship });
    for (let step = 0; step < 25; step++) {
      const actor = "ab"[random.below(2)] as string;
      const from = random.below(state.doc.length + 1);
      const to = Math.min(state.doc.length, from + random.below(3));
      const changes = { from, to, insert: actor.repeat(random.below(4)) };
      state = state.update({ changes, annotations: writtenBy.of(actor) }).state;
    }
    const credited = Array.from(
      { length: state.doc.length },
      (_, from) => mainAuthor(state, { from, to: from + 1 }) ?? ".",
    );
    expect(credited.join(""), `seed ${seed}`).toBe(state.doc.toString());
  }
});
