import { expect, test } from "vitest";
import { Writer } from "../../testing/writer";

function typed(sample: string, text: string): string {
  const steps = text.split("\n").flatMap((line) => ["Enter", `type:${line}`]);
  return String(Writer.of(sample).does(...steps.slice(1)));
}

test.each([
  "1. one\n   - s1\n   - s2\n2. two",
  "1. one\n   - s1\n     - s2\n2. two",
  "1. one\n   1. s1\n   2. s2\n2. two",
  "- one\n  ```sh\n  ls\n  ```\n- two",
  "1. one\n   ```py\n   if a:\n       b\n   c\n   ```\n2. two",
])("%j comes out as it was typed", (text) => {
  expect(typed("‸", text)).toBe(`${text}‸`);
});

test.each([
  ["‸", "1. one\n```sh\nls\n```\n2. two", "1. one\n   ```sh\n   ls\n   ```\n2. two‸"],
  ["- a‸", "\n```\n  b\n```", "- a\n  ```\n    b\n  ```‸"],
  ["1. a‸\n2. c", "\n```\nls\n```\n2. b", "1. a\n   ```\n   ls\n   ```\n2. b‸\n3. c"],
  ["1. a\n   - x‸\n   - y\n2. c", "\n2. b", "1. a\n   - x\n2. b‸\n   - y\n3. c"],
  ["1. a\n   1. x‸", "\n2. y", "1. a\n   1. x\n   2. y‸"],
])("in %j, typing %j gives %j", (sample, text, after) => {
  expect(typed(sample, text)).toBe(after);
});
