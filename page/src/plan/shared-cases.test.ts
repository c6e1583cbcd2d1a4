/** What the page works out for itself after each key, on the cases that `plan/tests/rules/shared_cases.rs` runs too. */

import { expect, test } from "vitest";
import { sample } from "../../testing/sample";
import cases from "../../testing/shared-cases.json";
import { headingsOf } from "../editor/headings";
import { cleanText } from "../editor/suggestion/markup";
import { changedWords } from "../editor/suggestion/words";
import { titleOf } from "./title";

test.each(cases.plans)(
  "the clean text, headings and title: $name",
  ({ text, clean, headings, withProposed, title }) => {
    const state = sample(text);
    const found = headingsOf(state);
    expect(cleanText(state)).toBe(clean ?? text);
    // The page's outline also lists the headings that a suggestion adds.
    expect(found.map(({ level, text }) => [level, text])).toEqual(withProposed ?? headings);
    expect(titleOf(null, found)).toBe(title);
  },
);

test.each(cases.words)("the changed words of $old", ({ old, new: proposed, removed, added }) => {
  const changed = changedWords(old, proposed);
  expect(changed?.old.map(({ from, to }) => old.slice(from, to))).toEqual(removed);
  expect(changed?.new.map(({ from, to }) => proposed.slice(from, to))).toEqual(added);
});
