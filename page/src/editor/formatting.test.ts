import { EditorState, type StateCommand } from "@codemirror/state";
import { expect, test } from "vitest";
import { insertLink, toggleCheckbox, toggleInline, toggleLinePrefix } from "./formatting";

/** `<` and `>` mark the selection. */
function run(command: StateCommand, marked: string): string {
  const selection = { anchor: marked.indexOf("<"), head: marked.indexOf(">") - 1 };
  let state = EditorState.create({ doc: marked.replace(/[<>]/g, ""), selection });
  command({
    state,
    dispatch(transaction) {
      state = transaction.state;
    },
  });
  const { from, to } = state.selection.main;
  return `${state.sliceDoc(0, from)}<${state.sliceDoc(from, to)}>${state.sliceDoc(to)}`;
}

test.each<[string, StateCommand, string]>([
  ["a <word >here", toggleInline("**"), "a **<word>** here"],
  ["a **<word>** here", toggleInline("**"), "a <word> here"],
  ["a **<word>** here", toggleInline("*"), "a ***<word>*** here"],
  ["wo<>rd", toggleInline("`"), "`wo<>rd`"],
  ["<docs>", insertLink, "[docs](<>)"],
  ["# Ti<>tle", toggleLinePrefix("## "), "## Ti<>tle"],
  ["- o<ne\n\n- tw>o", toggleLinePrefix("1. "), "1. o<ne\n\n2. tw>o"],
  ["  * it<>em", toggleLinePrefix("- "), "  it<>em"],
  ["- [ ] it<>em", toggleCheckbox, "- [x] it<>em"],
])("formats %j", (before, command, after) => {
  expect(run(command, before)).toBe(after);
});
