import { type ChangeSpec, EditorState, Transaction } from "@codemirror/state";
import { expect, test } from "vitest";
import { Random, seeds } from "../../../testing/random";
import { type Direction, nextStep, undoHistory } from "./history";

class Editor {
  private state: EditorState;
  private time = 0;

  constructor(doc: string) {
    this.state = EditorState.create({ doc, extensions: undoHistory });
  }

  get text(): string {
    return this.state.doc.toString();
  }

  change(changes: ChangeSpec, by: "me" | "them", pause = 1_000): void {
    this.time += pause;
    const annotations = [Transaction.time.of(this.time), Transaction.addToHistory.of(by === "me")];
    this.state = this.state.update({ changes, annotations, userEvent: "input.type" }).state;
  }

  /** Takes `before[old|new]after`, with any number of brackets, as an edit of the whole text. */
  edit(marked: string, by: "me" | "them", pause?: number): void {
    let extra = 0;
    const changes = Array.from(marked.matchAll(/\[(.*?)\|(.*?)\]/gs), (match) => {
      const [whole, old = "", insert = ""] = match;
      const from = match.index - extra;
      extra += whole.length - old.length;
      return { from, to: from + old.length, insert };
    });
    this.change(changes, by, pause);
  }

  step(direction: Direction): string {
    this.state = nextStep(this.state, direction)?.transaction.state ?? this.state;
    return this.text;
  }
}

test.each([
  ["the same word", "a [worker |]runs", "a [|worker ]runs", "a worker runs"],
  ["the same word, across a space", "a [worker |]runs", "a[| worker] runs", "a worker runs"],
  ["another word in the gap", "a [worker|] runs", "a [|job] runs", "a job runs"],
  ["my word replaced", "wait [30|45] s", "wait [45|60] s", "wait 60 s"],
  ["the same line", "- a\n[- b\n|]- c", "- a[|\n- b]\n- c", "- a\n- b\n- c"],
  ["my words deleted with the next space", "a[| and b] c", "a [and b |]c", "a c"],
  ["my words deleted with the space before", "a [|and b ]c", "a[ and b|] c", "a c"],
  ["my last word deleted with the next space", "a[| and b] c", "a and [b |]c", "a c"],
  ["my line deleted with the next break", "- a[|\n- b]\n- c", "- a\n[- b\n|]- c", "- a\n- c"],
  ["its paragraph deleted", "x\n\na [b |]c", "x[\n\na c|]", "x"],
  ["the next word replaced", "a [slow |]worker", "a [worker|job]", "a slow job"],
  ["words added after mine", "wait [30|45]", "wait 45[| s]", "wait 30 s"],
  ["another line in the gap", "- a\n[- b\n|]", "- a\n[|- c\n]", "- a\n- c\n- b\n"],
  ["a line added after mine", "- a[ b|]", "- a[|\n- c]", "- a b\n- c"],
  ["its item moved", "1. a [b|c] d\n2. e\n", "[1. a c d\n|][2|1]. e\n[|2. a c d\n]", "1. e\n2. a b d\n"],
])("undo after someone else's edit: %s", (_name, mine, theirs, undone) => {
  const editor = new Editor(mine.replace(/\[(.*?)\|.*?\]/gs, "$1"));
  editor.edit(mine, "me");
  editor.edit(theirs, "them");
  expect(editor.step("undo")).toBe(undone);
});

test("a word that came back is not doubled after it is deleted and undone once more", () => {
  const editor = new Editor("a worker runs");
  editor.edit("a [worker |]runs", "me");
  editor.edit("a [|worker ]runs", "them");
  editor.edit("a [worker |]runs", "me");
  expect([editor.step("undo"), editor.step("undo")]).toEqual(["a worker runs", "a worker runs"]);
});

test("typing without a pause is one step, also while someone else writes", () => {
  const editor = new Editor("x");
  editor.edit("x[|a]", "me");
  editor.edit("xa[|b]", "me");
  editor.edit("[|y ]xab", "them", 10);
  editor.edit("y xab[|c]", "me", 10);
  expect([editor.step("undo"), editor.step("undo")]).toEqual(["y xa", "y x"]);
});

test.each(seeds(200))("undo and redo take back and repeat only my own edits (seed %i)", (seed) => {
  const random = new Random(seed);
  const [own, other] = ["mine", "theirs"];
  const editor = new Editor(`${own}\n====\n${other}`);
  const halves = (): string[] => editor.text.split("\n====\n");
  for (let count = 0; count < 30; count++) {
    const [mine = "", theirs = ""] = halves();
    const isMine = random.below(2) === 0;
    const [start, { length }] = isMine ? [0, mine] : [editor.text.length - theirs.length, theirs];
    const from = random.below(length + 1);
    const to = from + random.below(Math.min(3, length - from) + 1);
    const insert = "ab c".slice(random.below(5));
    editor.change({ from: start + from, to: start + to, insert }, isMine ? "me" : "them", random.below(700));
  }
  const written = halves();
  for (let count = 0; count < 30; count++) editor.step("undo");
  expect(halves()).toEqual([own, written[1]]);
  for (let count = 0; count < 30; count++) editor.step("redo");
  expect(halves()).toEqual(written);
});
