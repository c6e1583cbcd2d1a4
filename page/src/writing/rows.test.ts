import { expect, test } from "vitest";
import { Writer } from "../../testing/writer";

const HEAD = "| N | V |\n|---|---|\n";
const [A, B, C] = ["| a | 1 |\n", "| b | 2 |\n", "| c | 3 |\n"];
const inItem = (lines: string): string => `1. a\n   ~~~\n${lines}~~~\n2. b`;

test.each([
  [inItem("⟦   ls\n   ⟧pwd\n   "), "ls\n", inItem("   ‸pwd\n   ")],
  [inItem("   ⟦ls\n⟧     pwd\n   "), "ls\n", inItem("   ‸  pwd\n   ")],
  [inItem("   ls\n   ⟦pwd\n   ⟧"), "pwd\n", inItem("   ls\n   ‸")],
  [inItem("   l⟦s\n     p⟧wd\n   "), "s\n  p", inItem("   l‸wd\n   ")],
  ["> ~~~\n⟦> a\n> ⟧b\n> ~~~", "a\n", "> ~~~\n> ‸b\n> ~~~"],
  [`${HEAD}${A}⟦| b | 2 |\n| ⟧c | 3 |`, B, `${HEAD}${A}| ‸c | 3 |`],
  [`${HEAD}| ⟦b | 2⟧ |\n${C}`, B, `${HEAD}| ‸c | 3 |\n`],
  [`${HEAD}${A}| ⟦b | 2⟧ |\n\nx`, B, `${HEAD}${A}‸\nx`],
  [`${HEAD}${A}| **⟦b** | **2⟧** |`, "| **b** | **2** |", `${HEAD}| a | 1 |‸`],
  [`${HEAD}| a⟦b | 1⟧2 |`, "| b | 1 |", `${HEAD}| a‸ | 2 |`],
  ["N | V\n-|-\n⟦b | 2\n⟧c | 3", B, "N | V\n-|-\n‸c | 3"],
  ["| N |\n|---|\n| ⟦a⟧ |", "a", "| N |\n|---|\n| ‸ |"],
  [`x\n\n| ⟦N | V |\n|---|---|\n| a | 1⟧ |\n\ny`, `${HEAD}| a | 1 |`, "x\n\n‸\n\ny"],
  [`⟦x\n\n${HEAD}| a | 1⟧ |\n\ny`, `x\n\n${HEAD}| a | 1 |`, "‸\n\ny"],
])("cutting %j takes %j and leaves %j", (before, clipboard, after) => {
  const writer = Writer.of(before);
  expect([writer.copied(), String(writer.does("cut"))]).toEqual([clipboard, after]);
});

test.each([
  ["⟦x\n\n```js\na⟧\nb\n```", "x\n\n```js\na\n```"],
  ["⟦x\n\n```js\na\n⟧b\n```", "x\n\n```js\na\n```"],
  ["```js\na\n⟦b\n```\n\ny⟧", "```js\nb\n```\n\ny"],
  ["```js\n⟦a\n```\n\n~~~\nb⟧\n~~~", "```js\na\n```\n\n~~~\nb\n~~~"],
  ["⟦```js\na\n```⟧", "```js\na\n```"],
  ["```js\n⟦a\nb⟧\n```", "a\nb"],
  [`${HEAD}| a | ⟦1 |\n| b⟧ | 2 |`, "|  | 1 |\n| b |"],
])("copying %j gives %j", (sample, text) => {
  expect(Writer.of(sample).copied()).toBe(text);
});

test.each([
  [inItem("⟦   ls\n   ⟧pwd\n   "), "Backspace", inItem("   ‸pwd\n   ")],
  [inItem("⟦   ls\n   ⟧pwd\n   "), "type:x", inItem("   x‸\n   pwd\n   ")],
  [inItem("⟦   ls\n   ⟧pwd\n   "), "paste:x\ny", inItem("   x\n   y\n   ‸pwd\n   ")],
  [inItem("   ⟦ls\n   ⟧"), "paste:x\n", inItem("   x\n   ‸")],
  [inItem("   pwd\n   ‸"), "paste:ls\n", inItem("   pwd\n   ls\n   ‸")],
  [inItem("‸   pwd\n   "), "paste:ls\n", inItem("   ls\n   ‸pwd\n   ")],
  [`${HEAD}‸${A}`, `paste:${B}`, `${HEAD}${B}‸${A}`],
  [`${HEAD}| ‸a | 1 |`, `paste:${B}`, `${HEAD}${B}| ‸a | 1 |`],
  [`${HEAD}| a | 1‸ |\n${C}`, `paste:${B}`, `${HEAD}${A}| b | 2 |‸\n${C}`],
  [`${HEAD}| ‸ |  |`, `paste:${B}`, `${HEAD}| b | 2‸ |`],
  [`${HEAD}| ‸ |  |`, `paste:${B}${C}`, `${HEAD}${B}| c | 3 |‸`],
  [`${HEAD}| ⟦a | 1 |\n| ⟧c | 3 |`, `paste:${B}`, `${HEAD}| b | 2 |‸\n| c | 3 |`],
  [`| ‸N | V |\n|---|---|\n${A}`, `paste:${B}`, `${HEAD}| b | 2 |‸\n${A}`],
  ["| N | V | W |\n|-|-|-|\n| a | ‸ |  |", "paste:| b | 2 |", "| N | V | W |\n|-|-|-|\n| a | b | 2‸ |"],
  ["x‸\ny", `paste:${HEAD}| a | 1 |`, `x\n\n${HEAD}| a | 1 |‸\n\ny`],
  ["1. a‸\n2. b", "paste:3. c\n", "1. a\n2. c‸\n3. b"],
  ["1. a‸\n   - x\n2. b", "paste:3. c", "1. a\n   - x\n2. c‸\n3. b"],
  ["1. a\n   - x‸", "paste:3. c\n", "1. a\n   - x\n   - c‸"],
  ["1. see ‸", "paste:3. c", "1. see 3. c‸"],
  ["1. a\n2. ⟦b\n3. ⟧c", "paste:7. x\n8. y\n", "1. a\n2. x\n3. y\n‸4. c"],
  ["1. ⟦a\n2. b⟧\n3. c", "paste:7. x\n", "1. x‸\n2. c"],
  ["1. a\n⟦2. b\n⟧\nEnd", "paste:7. x\n", "1. a\n2. x\n‸\nEnd"],
  ["‸Before", "paste:> q\n", "> q\n\n‸Before"],
  ["‸Before", "paste:> q", "> q‸\n\nBefore"],
  ["‸Before", "paste:- a\n", "- a\n\n‸Before"],
  ["‸Before", "paste:line\n", "line\n‸Before"],
  ["a‸b", "paste:```\nc\n```", "a\n\n```\nc\n```‸\n\nb"],
  ["x‸\n> a\n>\n> b", "Delete", "x‸a\n\n> b"],
  ["x⟦y\n\n> a⟧b\n>\n> c", "Delete", "x‸b\n\n> c"],
])("%j with %j gives %j", (before, step, after) => {
  expect(String(Writer.of(before).does(step))).toBe(after);
});

test("a table's row that is dragged moves whole, with its suggestion", () => {
  const writer = Writer.of(`${HEAD}${A}| ⟦b | «2→x» |\n| ⟧c | 3 |`);
  const changes = [writer.state.selection.main, { from: HEAD.length + 2, insert: writer.copied() }];
  writer.dispatch({ changes, userEvent: "move.drop" });
  expect(writer.state.doc.toString()).toMatch(
    /\|\n\| b \| \{~~2~>x~~\}\S+ \S+ \|\n\| a \| 1 \|\n\| c \| 3 \|$/,
  );
});
