import { expect, test } from "vitest";
import { sample } from "../../testing/sample";
import { addColumn, removeColumn } from "./table-columns";

test.each([
  [
    addColumn,
    "| a | b |\n|---|--:|\n| c‸ | d |\n\nx | y",
    "| a |  | b |\n|---|---|--:|\n| c |  | d |\n\nx | y",
  ],
  [addColumn, "a | b‸\n--|--\nc", "a | b|  |\n--|--|---|\nc"],
  [addColumn, "> | a‸ |\n> |---|", "> | a |  |\n> |---|---|"],
  [addColumn, "| a‸ |\n|---|\n| «b→c» |", null],
  [addColumn, "a‸ | b", null],
  [removeColumn, "| a‸ | b |\n|---|--:|\n| c \\| e | d |", "| b |\n|--:|\n| d |"],
  [removeColumn, "a | b‸\n--|--\nc | d", "|a \n|--\n|c "],
  [removeColumn, "| a‸ |\n|---|", null],
])("%o in %j gives %j", (command, before, after) => {
  let text: string | null = null;
  command({
    state: sample(before),
    dispatch({ newDoc }) {
      text = newDoc.toString();
    },
  });
  expect(text).toBe(after);
});
