import { syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import { expect, test } from "vitest";
import { stateOf } from "../../testing/sample";
import type { Span } from "../editor/marks";
import { drawnWindow, moveWindow } from "./window";

const SECTION =
  "## Step\n\nSome *words*\non two lines.\n\n- one\n\n  more\n- two\n  1. deep\n\n| a | b |\n|---|---|\n| c | d |\n\n" +
  "````sh-like\n# no heading\n\n- no item\n```\n\nstill code\n````\n\n> quoted\n\nTitle\n=====\n\n";
const LONG = SECTION.repeat(1_000);

/** Nodes near the window's end are left out, since a region may cut them short. */
function nodesIn(state: EditorState, { from, to }: Span): string[] {
  const nodes: string[] = [];
  syntaxTree(state).iterate({
    from,
    to: to - SECTION.length,
    enter({ name, from, to }): void {
      if (name !== "Document" && name !== "BulletList") nodes.push(`${name} ${from}-${to}`);
    },
  });
  return nodes;
}

const lookAt = (state: EditorState, from: number): EditorState =>
  state.update({ effects: moveWindow.of({ from, to: from + 1_000 }) }).state;

test("wherever the window begins, a long plan reads there as it does when parsed whole", () => {
  const whole = stateOf(LONG, []);
  for (let offset = 0; offset < SECTION.length; offset++) {
    const state = lookAt(whole, 900 * SECTION.length + offset);
    const window = state.field(drawnWindow);
    expect(nodesIn(state, window), `offset ${offset}`).toEqual(nodesIn(whole, window));
    expect(nodesIn(state, { from: 10_000, to: 100_000 })).toEqual([]);
  }
}, 60_000);

test("regions follow edits inside them, above them and across them", () => {
  const at = 900 * SECTION.length;
  let state = lookAt(stateOf(LONG, []), at);
  for (const changes of [
    { from: at + 9, insert: "**bold** " },
    { from: 5 * SECTION.length, insert: SECTION },
    { from: at + SECTION.length, insert: LONG },
    { from: 0, to: at + SECTION.length },
  ]) {
    state = state.update({ changes }).state;
    const window = state.field(drawnWindow);
    expect(nodesIn(state, window).length).toBeGreaterThan(0);
    expect(nodesIn(state, window)).toEqual(nodesIn(stateOf(state.doc.toString(), []), window));
  }
}, 60_000);
