import { expect, test } from "vitest";
import { hunksOf } from "./rows";

const shown = (diff: string): string[][] =>
  hunksOf(`--- a/x\n+++ b/x\n${diff}`).hunks.map((rows) =>
    rows.map((it) => `${it.line}${it.sign}${it.text}`),
  );

test("a removed row takes the nearest line that is left, or its own in a deleted file", () => {
  expect(
    shown("@@ -1,2 +1,2 @@\n--- a\n+++ b\n c\n@@ -9,2 +9,1 @@\n d\n-e\n\\ No newline at end of file\n"),
  ).toEqual([
    ["1--- a", "1+++ b", "2 c"],
    ["9 d", "9-e"],
  ]);
  expect(shown("@@ -1,2 +0,0 @@\n-a\n-b\n")).toEqual([["1-a", "2-b"]]);
});
