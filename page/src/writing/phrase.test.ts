import { RegExpCursor } from "@codemirror/search";
import { expect, test } from "vitest";
import { sample } from "../../testing/sample";
import { asSeen } from "./phrase";

test.each([
  ["a b", "> a\n> b, a\n\nb", ["a\n> b"]],
  ["use redis now", "Use **Redis** now, use `redis` now", ["Use **Redis** now", "use `redis` now"]],
  ["the docs say", "[the docs](https://a.example) say", ["the docs](https://a.example) say"]],
  ["userid", "user_id `user*id` user*id*", ["user*id"]],
  ["a*b", "a\\*b", ["a\\*b"]],
  ["**a**", "**a**", ["**a**"]],
  ["café", "Café cafe\u0301", ["Café", "cafe\u0301"]],
  ["重试", "每分钟重\n试", ["重\n试"]],
  ["use redis", "use «Redis→Kafka»", ["use {~~Redis"]],
  ["id", "«a→b» id", ["id"]],
])("%j in %j finds %j", (words, text, found) => {
  const state = sample(text);
  const matches = [...new RegExpCursor(state.doc, asSeen.pattern(words), { ignoreCase: true })];
  const accepted = matches.filter((match) => asSeen.accepts(words, state, match));
  expect(accepted.map(({ from, to }) => state.sliceDoc(from, to))).toEqual(found);
});
