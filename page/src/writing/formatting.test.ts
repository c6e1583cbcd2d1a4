import { Transaction } from "@codemirror/state";
import { expect, test } from "vitest";
import { Writer } from "../../testing/writer";
import { linkTo } from "./paste";

test.each<[string, string[], string]>([
  ["‸", ["bold", "type:hello there", "bold", "type: world"], "**hello there** world‸"],
  ["‸", ["italic", "type:hello there ", "italic", "type:world"], "*hello there* world‸"],
  ["a ‸", ["code", "type:hello there", "code", "type: world"], "a `hello there` world‸"],
  ["a ‸", ["bold", "italic", "type:b c", "bold", "type: d", "italic", "type: e"], "a ***b c** d* e‸"],
  ["a ‸", ["bold", "bold", "type:b"], "a b‸"],
  ["a ‸", ["bold", "type:b", "Backspace", "type:c"], "a **c‸**"],
  ["‸", ["bold", "type:ab c", "Backspace", "Backspace", "Backspace"], "**a‸**"],
  ["‸", ["type:中文", "bold", "type:粗", "bold", "type:字"], "中文**粗**字‸"],
  ["a word‸", ["bold", "bold"], "a word‸"],
  ["a ⟦word ⟧here", ["bold"], "a **⟦word⟧** here"],
  ["a **⟦word⟧** here", ["italic"], "a ***⟦word⟧*** here"],
  ["a ⟦**word**⟧ here", ["bold"], "a ⟦word⟧ here"],
  ["**one t‸wo three**", ["bold"], "one t‸wo three"],
  ["**one ⟦two⟧ three**", ["bold"], "**one** ⟦two⟧ **three**"],
  ["⟦a **b** c⟧", ["bold"], "**⟦a b c⟧**"],
  ["*a ⟦b* c⟧", ["bold"], "*a **⟦b*** **c⟧**"],
  ["_ab⟦c⟧d_", ["italic"], "*ab*⟦c⟧*d*"],
  ["⟦one,⟧two", ["bold"], "**⟦one**,⟧two"],
  ["⟦- [ ] one\n- two⟧", ["bold"], "- [ ] **⟦one**\n- **two⟧**"],
  ["⟦## Title\n\n> a\n> b\n\n```\nc\n```⟧", ["italic"], "## *⟦Title*\n\n> *a\n> b⟧*\n\n```\nc\n```"],
  ["⟦| a | b |\n|-|-|⟧", ["bold"], "| **⟦a** | **b⟧** |\n|-|-|"],
  ["see `a‸ b`", ["bold"], "see **`a‸ b`**"],
  ["[a ⟦b⟧](u)", ["bold"], "[a **⟦b⟧**](u)"],
  ["⟦a `b` **c**⟧", ["code"], "`⟦a b c⟧`"],
  ["⟦a`b⟧", ["code"], "``⟦a`b⟧``"],
  ["`a‸b`", ["code"], "a‸b"],
  ["```\na‸\n```", ["bold", "type:b"], "```\nab‸\n```"],
  ["use «Redis→Ka‸fka» now", ["bold"], "use «Redis→**Ka‸fka**» now"],
  ["⟦use «Redis→Kafka»⟧ now", ["bold"], "**⟦use «Redis→Kafka⟧»** now"],
  ["⟦use «Re⟧dis→Kafka» now", ["bold"], "**⟦use «Re⟧dis→Kafka»** now"],
  ["⟦one «→two»\n\nthree⟧", ["bold"], "**⟦one** «→**two**»\n\n**three⟧**"],
  ["⟦one«→ two»\n\nthree⟧", ["bold"], "**⟦one«→ two»**\n\n**three⟧**"],
  ["⟦one«→, two»\n\nuse «a→b»\n\nc⟧", ["bold"], "**⟦one«→, two»**\n\n**use «a→b»**\n\n**c⟧**"],
  ["⟦a\n\n«→One» two «three→»\n\nb⟧", ["bold"], "**⟦a**\n\n«→**One**» **two** «**three**→»\n\n**b⟧**"],
  ["⟦- one«→\n- two»\n- three⟧", ["bold"], "- **⟦one**«→\n- **two**»\n- **three⟧**"],
  ["⟦one.«→ Two.»\n\nthree⟧", ["bold", "bold"], "⟦one.«→ Two.»\n\nthree⟧"],
  ["⟦one «→two»\n\nthree⟧", ["bold", "bold"], "⟦one «→two»\n\nthree⟧"],
  ["«a→b» ‸", ["bold", "type:c d"], "«a→b» **c d‸**"],
  ["⟦docs⟧", ["link"], "[docs](‸)"],
  ["[do‸cs](url)", ["link"], "[docs](⟦url⟧)"],
  ["# Ti‸tle", ["heading"], "## Ti‸tle"],
  ["## Ti‸tle\ntext", ["heading"], "Ti‸tle\n\ntext"],
  ["Ti‸tle\n===", ["heading"], "## Ti‸tle"],
  ["## 1. St‸ep", ["heading", "heading"], "## 1. St‸ep"],
  ["«Old→New» ti‸tle", ["heading"], "## «Old→New» ti‸tle"],
  ["- o⟦ne\n  - sub\n- tw⟧o", ["numbers"], "1. o⟦ne\n   1. sub\n2. tw⟧o"],
  ["⟦a\nb⟧", ["checkboxes"], "- [ ] ⟦a\n- [ ] b⟧"],
  ["- a\n- b‸\n- c", ["bullets"], "- a\n\nb‸\n- c"],
  ["```\na‸\n```", ["bullets", "quote"], "> ```\n> a‸\n> ```"],
  ["> a‸\n>\n> b", ["quote"], "a‸\n\nb"],
  ["- [ ] it‸em", ["tick"], "- [x] it‸em"],
])("%j with %j gives %j", (before, steps, after) => {
  expect(String(Writer.of(before).does(...steps))).toBe(after);
});

test("a style for the next word outlasts an agent's edit, and undo takes back only the word", () => {
  const writer = Writer.of("One.\n\n‸").does("bold");
  const annotations = [Transaction.remote.of(true), Transaction.addToHistory.of(false)];
  writer.dispatch({ changes: { from: 0, insert: "Zero. " }, annotations, filter: false });
  expect(String(writer.does("type:a b"))).toBe("Zero. One.\n\n**a b‸**");
  expect(String(writer.does("undo"))).toBe("Zero. One.\n\n‸");
});

test.each([
  ["see ⟦the docs ⟧now", "see [the docs](https://a.example/\\(1\\))‸ now"],
  ["⟦a **b⟧ c**", "[a **b c**](https://a.example/\\(1\\))‸"],
  ["⟦https://b.example⟧", null],
  ["⟦a\n\nb⟧", null],
])("an address pasted over %j gives %j", (before, after) => {
  const writer = Writer.of(before);
  expect(linkTo("https://a.example/(1)")(writer) ? String(writer) : null).toBe(after);
});
