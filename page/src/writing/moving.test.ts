import { expect, test } from "vitest";
import { Writer } from "../../testing/writer";

test.each([
  ["⟦## B\n\nb\n\n## ⟧C", "## B\n\nb\n\n", "‸## C"],
  ["a\n\n## ⟦B\n\nb\n\n## ⟧C", "## B\n\nb\n\n", "a\n\n‸## C"],
  ["a\n\n## ⟦B\n\nb⟧", "## B\n\nb", "a\n\n‸"],
  ["## ⟦B⟧\n\nb", "B", "## ‸\n\nb"],
  ["1. a\n⟦2. b\n3. ⟧c\n4. d", "2. b\n", "1. a\n‸2. c\n3. d"],
  ["1. a\n2. ⟦b\n3. ⟧c\n4. d", "2. b\n", "1. a\n‸2. c\n3. d"],
  ["1. a\n2. ⟦b\n3. c⟧\n4. d", "2. b\n3. c\n", "1. a\n‸2. d"],
  ["- p\n  1. ⟦a\n  2. ⟧b", "  1. a\n", "- p\n‸  1. b"],
  ["- [ ] ⟦a\n- [x] ⟧b", "- [ ] a\n", "‸- [x] b"],
  ["- **⟦a**\n- **⟧b**", "- **a**\n", "‸- **b**"],
  ["- ⟦a\n  b⟧\n- c", "a\n  b", "- ‸\n- c"],
  ["- ⟦a\n  ⟧b", "a\n  ", "- ‸b"],
  ["⟦- a\n- ⟧", "- a\n- ", "‸"],
  ["- a⟦b\n- ⟧c", "b\n- ", "- a‸c"],
])("cutting %j takes %j and leaves %j", (before, clipboard, after) => {
  const writer = Writer.of(before);
  expect([writer.copied(), String(writer.does("cut"))]).toEqual([clipboard, after]);
});

test.each([
  ["## ‸A", "paste:## B\n\nb\n\n", "## B\n\nb\n\n‸## A"],
  ["## ‸A", "paste:## B\n\nb", "## B\n\nb\n\n‸## A"],
  ["## ‸A", "paste:b\n\n", "b\n\n‸## A"],
  ["## ‸A", "paste:b ", "## b ‸A"],
  ["1. a\n2. c\n3. ‸d", "paste:2. b\n", "1. a\n2. c\n3. b\n‸4. d"],
  ["‸1. a\n2. b", "paste:3. c\n   - x\n4. d", "1. c\n   - x\n2. d\n‸3. a\n4. b"],
  ["9. ‸a\n   - x", "paste:- b\n", "9. b\n‸10. a\n    - x"],
  ["- p\n  1. ‸a", "paste:2. b\n", "- p\n  1. b\n‸  2. a"],
  ["- [ ] ‸a", "paste:- [x] b\n", "- [x] b\n‸- [ ] a"],
  ["> - ‸a", "paste:* b\n", "> - b\n‸> - a"],
  ["1. a\n2. c\n‸", "paste:2. b\n", "1. a\n2. c\n3. b\n‸"],
  ["1. ⟦a\n2. ⟧b", "Delete", "‸1. b"],
  ["1. ⟦a\n2. ⟧b", "type:X", "1. X‸\n2. b"],
  ["1. ⟦a\n2. ⟧b", "paste:X", "1. X‸\n2. b"],
  ["## ⟦A\n\n## ⟧B", "paste:# C", "# C\n\n‸## B"],
])("%j with %j gives %j", (before, step, after) => {
  expect(String(Writer.of(before).does(step))).toBe(after);
});

test("an item that is dragged leaves the numbers in order", () => {
  const writer = Writer.of("1. ⟦a\n2. ⟧b\n3. c");
  const changes = [writer.state.selection.main, { from: 13, insert: writer.copied() }];
  writer.dispatch({ changes, userEvent: "move.drop" });
  expect(String(writer)).toBe("1. b\n2. a\n‸3. c");
});
