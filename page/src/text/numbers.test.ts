import { expect, test } from "vitest";
import { apply, docOf } from "../../testing/random";
import { doubledNumbers } from "./numbers";
import { transform } from "./op";

test.each([
  ["😎\n3. c", [2, "4", -1, 3], [2, "5", -1, 3], "😎\n5. c"],
  ["> 9) c", [2, "10", -1, 3], [2, "10", -1, 3], "> 10) c"],
  ["2. c", ["2. a\n3", -1, 3], ["2. b\n3", -1, 3], "2. a\n2. b\n3. c"],
  ["3. c", ["4", -1, 3], [4, " 5"], "4. c 5"],
  ["3 days", ["4", -1, 5], ["5", -1, 5], "45 days"],
  ["In 3. c", [3, "4", -1, 3], [3, "5", -1, 3], "In 45. c"],
])("%j with %j and %j becomes %j", (base, mine, theirs, expected) => {
  const [mineAfter, theirsAfter] = transform(mine, theirs);
  const text = apply(apply(base, mine), theirsAfter);
  const [extra = { from: 0, to: 0 }] = doubledNumbers([mineAfter], theirsAfter, docOf(text));
  expect(text.slice(0, extra.from) + text.slice(extra.to)).toBe(expected);
});
