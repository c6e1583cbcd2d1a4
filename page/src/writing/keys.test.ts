import { foldEffect, foldedRanges } from "@codemirror/language";
import { EditorState } from "@codemirror/state";
import { expect, test } from "vitest";
import { Writer } from "../../testing/writer";
import { needsTab } from "../editor/ghost";
import { markdownView } from "../preview/setup";

test.each<[string, string[], string]>([
  ["1. one‸\n2. two", ["Enter", "Tab", "type:sub"], "1. one\n   1. sub‸\n2. two"],
  ["1. one‸\n1. two", ["Enter"], "1. one\n1. ‸\n1. two"],
  ["8. a‸\n9. b\n   - c", ["Enter"], "8. a\n9. ‸\n10. b\n    - c"],
  ["- a‸", ["Enter", "Enter", "type:b"], "- a\n\nb‸"],
  ["1. a‸\n2. b", ["Enter", "Enter", "type:c"], "1. a\n\nc‸\n\n2. b"],
  ["1. a\n   - b‸\n2. c", ["Enter", "Enter"], "1. a\n   - b\n2. ‸\n3. c"],
  ["- a‸", ["Enter", "type:-", "type: ", "type:b"], "- a\n- b‸"],
  ["1. a‸", ["Enter", "type:2.", "type: ", "type:b"], "1. a\n2. b‸"],
  ["- [x] a‸", ["Enter", "type:- [ ] b"], "- [x] a\n- [ ] b‸"],
  ["1. [ ] a‸", ["Enter", "type:2. [x] b"], "1. [ ] a\n2. [x] b‸"],
  ["- a‸", ["Enter", "type:- [ ] b"], "- a\n- [ ] b‸"],
  ["- [ ] a‸", ["Enter", "type:[b] c"], "- [ ] a\n- [ ] [b] c‸"],
  ["```\n- -‸\n```", ["type: "], "```\n- - ‸\n```"],
  ["- [x] a‸", ["Enter"], "- [x] a\n- [ ] ‸"],
  ["- [x] ‸a", ["Enter"], "- [ ] \n- [x] ‸a"],
  ["- a‸\n\n- b", ["Enter"], "- a\n\n- ‸\n\n- b"],
  ["- **a‸ b**", ["Enter"], "- **a**\n- ‸**b**"],
  ["- **a‸**", ["Enter"], "- **a**\n- ‸"],
  ["- [a](u‸rl) b", ["Enter"], "- [a](url)\n- ‸b"],
  ["- a‸", ["Shift-Enter"], "- a\n  ‸"],
  ["- a⟦b\n- c⟧d", ["Enter"], "- a\n- ‸d"],
  ["> - a‸", ["Enter", "Tab"], "> - a\n>   - ‸"],
  ["> a‸", ["Enter", "Enter", "type:b"], "> a\n\nb‸"],
  ["## ‸Title", ["Enter"], "\n## ‸Title"],
  ["```py\ndef a():\n    b‸\n```", ["Enter"], "```py\ndef a():\n    b\n    ‸\n```"],
  ["- ```go\n  {\n  \tb‸\n  ```", ["Enter", "Tab"], "- ```go\n  {\n  \tb\n  \t\t‸\n  ```"],
  ["```\n⟦a\n    b⟧\n```", ["Tab", "Shift-Tab", "Shift-Tab"], "```\n⟦a\nb⟧\n```"],
  ["1. a\n2. b‸\n   - c\n3. d", ["Tab"], "1. a\n   1. b‸\n      - c\n2. d"],
  ["1. a\n2. b‸\n   - c\n3. d", ["Tab", "Shift-Tab"], "1. a\n2. b‸\n   - c\n3. d"],
  ["1. a\n   1. b‸\n   2. c\n2. d", ["Shift-Tab"], "1. a\n2. b‸\n   1. c\n3. d"],
  ["- a\n- ⟦b\n- c⟧\n- d", ["Tab"], "- a\n  - ⟦b\n  - c⟧\n- d"],
  ["- a\n\t- b\n\t- c‸", ["Tab"], "- a\n\t- b\n      - c‸"],
  ["1. a\n- b‸", ["Tab"], "1. a\n   - b‸"],
  ["- a‸", ["Tab", "Shift-Tab"], "- a‸"],
  ["Text‸", ["Tab", "Tab"], "Text‸"],
  ["1. a\n2. ‸\n3. b", ["Backspace", "Backspace"], "1. a‸\n2. b"],
  ["## ‸Title", ["Backspace"], "‸Title"],
  ["1. a\n⟦2. b\n⟧3. c", ["Backspace"], "1. a\n‸2. c"],
  ["> a‸\n>\n> b", ["Delete", "Delete"], "> a‸b"],
  ["- a\n  ‸b", ["Backspace"], "- a‸b"],
  ["a‸\n- b", ["Delete"], "a‸b"],
  ["```\n‸a\n```", ["Backspace"], "```\n‸a\n```"],
  ["```\na‸\n```", ["Delete"], "```\na‸\n```"],
  ["```\n‸\na\n```", ["Backspace"], "```\n‸a\n```"],
  ["a\n\n```js\n‸\n```\n\nb", ["Backspace"], "a\n\n‸\n\nb"],
  ["```\ncode\n```\n\n‸b", ["Backspace", "Backspace", "Backspace"], "```\ncod‸\n```\nb"],
  ["```\ncode\n```\n‸\nb", ["Backspace", "Backspace"], "```\ncod‸\n```\n\nb"],
  ["a‸\n\n```js\ncode\n```", ["Delete", "Delete", "Delete"], "a\n```js\n‸ode\n```"],
  ["```js‸\n\nText", ["Enter"], "```js\n‸\n```\n\nText"],
  ["```js‸\n\n```\nb\n```", ["Enter"], "```js\n‸\n```\n\n```\nb\n```"],
  ["```js‸\na\n```\n\n```\nb\n```", ["Enter"], "```js\n‸\na\n```\n\n```\nb\n```"],
  ["- ~~~‸\n- b", ["Enter", "type:a", "Enter", "type:~~~"], "- ~~~\n  a\n  ~~~‸\n- b"],
  ["‸", ["type:```a", "Enter", "type:    b", "Enter", "type:```", "Enter", "type:c"], "```a\n    b\n```\nc‸"],
  ["```\n    a‸", ["Enter", "type:```"], "```\n    a\n```‸"],
  ["````\n‸\n````", ["type:```"], "````\n```‸\n````"],
  ["1. a‸\n2. d", ["Enter", "Tab", "type:- b", "Enter", "type:c"], "1. a\n   - b\n   - c‸\n2. d"],
  ["- a‸", ["Enter", "type:  - b", "Enter", "type:  - c"], "- a\n  - b\n  - c‸"],
  ["- a‸", ["Enter", "type:    - b", "Enter", "type:    - c"], "- a\n    - b\n    - c‸"],
  ["1. a‸\n2. d", ["Enter", "type:  - b", "Enter", "type:  - c"], "1. a\n   - b\n   - c‸\n2. d"],
  ["- a‸", ["Enter", "Tab", "type:1. b"], "- a\n  1. b‸"],
  ["- «a→b‸» c", ["Enter"], "- «a→b\n- ‸» c"],
  ["1. «a→b» c‸\n2. d", ["Enter", "Tab"], "1. «a→b» c\n   1. ‸\n2. d"],
  ["- a\n«→- b‸\n»- c", ["Tab"], "- a\n«→  - b‸\n»- c"],
  ["- a\n«→- b\n»- c‸", ["Tab"], "- a\n«→- b\n»  - c‸"],
  ["1. a\n«2. b→2. c‸»", ["Enter"], "1. a\n«2. b→2. c\n3. ‸»"],
  ["- ‸", ["paste:- a"], "- a‸"],
  ["- x\n  - ‸", ["paste:- a\n  - b\n- c\n"], "- x\n  - a\n    - b\n  - c‸"],
  ["1. a\n2. ‸\n3. b", ["paste:- x\n  - y\n- z\n"], "1. a\n2. x\n   - y\n3. z‸\n4. b"],
  ["8. a\n9. ‸\n   - b", ["paste:* x\n* y"], "8. a\n9. x\n10. y‸\n    - b"],
  ["- [x] a\n- [ ] ‸", ["paste:1. x\n   y\n2. [x] z"], "- [x] a\n- [ ] x\n  y\n- [x] z‸"],
  ["- ‸", ["paste:1. x\n2. y"], "1. x\n2. y‸"],
  ["1. a ‸\n2. b", ["paste:x\n\ny\nz"], "1. a x\n\n   y\n   z‸\n2. b"],
  ["- ‸", ["paste:x\n```\n# y\n```\n\n## Z\nw"], "- x\n  ```\n  # y\n  ```\n\n## Z\nw‸"],
  ["- a‸", ["paste:x\n  y\n- z"], "- ax\n  y\n- z‸"],
  ["- a‸", ["paste:\n\nx"], "- a\n\nx‸"],
  ["> a‸", ["paste:b\n\nc"], "> ab\n>\n> c‸"],
  ["- ```\n  ‸\n  ```", ["paste:a\n  b"], "- ```\n  a\n    b‸\n  ```"],
  ["```\n‸\n```", ["paste:```js\na\n```"], "````\n```js\na\n```‸\n````"],
  ["a **b⟦c** d⟧e", ["type:X"], "a **bX‸**e"],
  ["a⟦ b **c⟧ d**", ["Backspace"], "a‸ **d**"],
  ["**a⟦b** c **d⟧e**", ["Backspace"], "**a‸e**"],
  ["a **⟦b⟧** c", ["Backspace"], "a ‸ c"],
  ["a ⟦b [c⟧d](url)", ["type:X"], "a X‸[d](url)"],
  ["a ⟦b [c⟧ d](url)", ["type:X"], "a X‸ [d](url)"],
  ["⟦- a\n⟧- b", ["type:X"], "- X‸\n- b"],
  ["a⟦b\n\n```\nc⟧d\n```", ["Backspace"], "a‸\n```\nd\n```"],
])("%j with %j gives %j", (before, steps, after) => {
  expect(String(Writer.of(before).does(...steps))).toBe(after);
});

test.each([
  ["a **b⟦c** d⟧", "**c** d"],
  ["⟦a [b ⟧c](url)", "a [b](url) "],
  ["**a ⟦b⟧**", "b"],
  ["**a⟦** b⟧", " b"],
])("copying %j gives %j", (sample, text) => {
  expect(Writer.of(sample).copied()).toBe(text);
});

test.each(["# A\n\nhidden‸\n# B", "# A\n\nhidden\n‸# B", "⟦# A\n\nhidden\n⟧# B"])(
  "Backspace in %j only unfolds",
  (sample) => {
    const writer = Writer.of(sample);
    writer.dispatch({ effects: foldEffect.of({ from: 3, to: 11 }) });
    expect(String(writer.does("Backspace"))).toBe(sample);
    expect(foldedRanges(writer.state).size).toBe(0);
  },
);

test.each([
  ["| a |\n|---|\n| ‸ |", true],
  ["| a‸ |\n|---|", true],
  ["- a\n- [ ] ‸", true],
  ["- a‸", false],
  ["Text‸", false],
])("in %j, Tab has other work than taking a ghost: %j", (sample, isNeeded) => {
  const { state } = Writer.of(sample);
  expect(state.facet(needsTab).some((test) => test(state))).toBe(isNeeded);
});

test.each<[string[], string]>([
  [["type:```", "Enter", "type:x", "Enter", "type:```", "Enter", "type:after"], "```\nx\n```\nafter‸"],
  [["type:- a", "Enter", "type:  - b", "Enter", "type:- c"], "- a\n  - b\n- c‸"],
  [["type:## ", "Backspace"], "##‸"],
])("in the source view, %j gives just %j", (steps, after) => {
  const writer = Writer.on(EditorState.create({ extensions: markdownView({ source: true }) }));
  expect(String(writer.does(...steps))).toBe(after);
});
