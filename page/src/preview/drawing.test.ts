import { describe, expect, test } from "vitest";
import { decorationsOf, sample, shown } from "../../testing/sample";
import { openable } from "../text/markdown/spelling";
import { headingAt } from "./links";

const TABLE = "| a | b |\n|---|--:|\n";

describe("syntax", () => {
  test.each([
    ["## Title ##", "Title"],
    ["## Ti‸tle", "## Title"],
    ["Title\n===", "Title\n"],
    ["**a** _b_ ~~c~~ `d`", "a b c d"],
    ["**a‸** _b_", "**a** b"],
    ["H~2~O x^2^ :smile:", "H~2~O x^2^ :smile:"],
    ["\\*a\\*", "*a*"],
    ["[a](https://a.example) <https://b.example>", "a https://b.example"],
    ["[a][r] [r] [b] x[0]\n\n[R]: /r", "a r [b] x[0]\n\n[R]: /r"],
    ["> [!NOTE]\n> a\n> > b", "NOTE\na\nb"],
    ["- a\n  - [x] b\n\n    c\n1. d", "◦a\n◦b\n\nc\n◦d"],
    ["-‸ a\n- b", "- a\n◦b"],
    ["- ‸a", "◦a"],
    ["- a\n\n  ```js\n    b\n  ```", "◦a\n\njs\n  b\n"],
    ["```\n**a**‸\n```", "```\n**a**\n```"],
    ["<script>alert(1)</script>", "<script>alert(1)</script>"],
    ["a<br>b <kbd>c</kbd> Vec<T><!-- d -->", "a◦b c Vec<T>◦"],
    ["a <kbd>c‸</kbd>", "a <kbd>c</kbd>"],
    ["$a$ for $5 or $6\n\n$$\nb\n$$", "◦ for $5 or $6\n\n◦"],
    ["a[^n] b[^m]\n\n[^n]: c", "a◦ b[^m]\n\n◦c"],
    ["<details>\n<summary>a</summary>\n\nb\n\n</details>\n\nc", "◦\n\nc"],
    ["<details>\n<summary>a</summary>\n\nb‸\n\n</details>", "◦\n\nb\n\n"],
    ["<details>\n<summary>a</summary>\n\n«b→c»\n\n</details>", "◦\n\nbc\n\n"],
    ["![a](b c.png) ![d](<e f.png>)", "◦ ◦"],
  ])("%j shows as %j", (text, expected) => {
    expect(shown(sample(text))).toBe(expected);
  });

  test.each([
    ["1. a\n1. b\n   1) c\n   1) d\n1. e", "1. 2. 1) 2) 3."],
    ["7. a\n«8. b→8. c»\n9. d", "7. 8. 8. 9."],
  ])("%j is numbered %j", (text, numbers) => {
    const markers = decorationsOf(sample(text)).flatMap(({ widget }) =>
      widget && "label" in widget ? widget.label : [],
    );
    expect(markers.join(" ")).toBe(numbers);
  });

  test("Chinese punctuation neither spoils bold nor joins a bare link", () => {
    const state = sample("**提示：**此操作见https://a.example/x，然后重试。");
    expect(shown(state, "md-strong")).toBe("提示：");
    expect(shown(state, "md-link")).toBe("https://a.example/x");
  });

  test("a right-to-left line is set from the right, whatever its marker", () => {
    const lines = decorationsOf(sample("- [x] שלום\n- hello שלום")).filter(({ from, to }) => from === to);
    expect(lines.map(({ attributes }) => attributes.dir)).toEqual(["rtl", undefined]);
  });
});

describe("front matter", () => {
  test("holds lists and values of several lines, and the text after it is markdown", () => {
    const state = sample("---\ntags:\n  - a\n\nnote: |\n  # b\n---\n# Title\n```\n---\n```");
    expect(shown(state, "md-front-key")).toBe("tags / note ");
    expect(shown(state, "md-heading")).toBe("Title");
    expect(shown(state, "md-listing")).toBe(" / --- / ");
  });

  test.each(["---\nJust text\n---", "---\na: b\n\n# Never closed", "\n---\na: b\n---"])(
    "%j is not",
    (text) => {
      expect(shown(sample(text), "md-front")).toBe("");
    },
  );
});

describe("tables", () => {
  test.each([
    ["| c \\| d | `e` |", "c | d / e"],
    ["| `c \\| d` | e |", "c | d / e"],
    ["c | d", "c / d"],
    ["|   | d |", "  / d"],
    ["| c | d | e |", "c / d | e"],
    ["| c  ‸ | d |", "c   / d"],
    ["| c | d |‸", "c / d |"],
  ])("the row %j has the cells %j", (row, cells) => {
    expect(shown(sample(TABLE + row), "md-cell")).toBe(`a / b / ${cells}`);
  });

  test("columns are aligned as the divider says, in a quote too", () => {
    expect(shown(sample("> | a | b |\n> |---|--:|\n> | c | d |"), "md-cell-end")).toBe("b / d");
  });
});

describe("hard-wrapped paragraphs", () => {
  const long = "Deliveries that fail are dropped today, and nobody hears about";
  const chinese = "失败的投递现在会被直接丢弃，而且没有任何人会收到相关的";

  test.each([
    [`${long}\nit.`, `${long}◦it.`],
    [`> - ${long}\n>   it.`, `◦${long}◦it.`],
    [`${chinese}\n通知。`, `${chinese}通知。`],
  ])("%j flows", (text, expected) => {
    expect(shown(sample(text))).toBe(expected);
  });

  test.each(["Short\nlines", `${long}  \nit.`, `${long} it.\nA new fact.`, `${long}\nOwner: Ada`])(
    "%j keeps its break",
    (text) => {
      expect(shown(sample(text))).toBe(text);
    },
  );

  test("a break that was just typed stays", () => {
    const changes = { from: long.length, insert: "\n" };
    expect(shown(sample(`${long}it`).update({ changes, userEvent: "input" }).state)).toBe(`${long}\nit`);
  });
});

describe("diagrams", () => {
  test("the source is folded away until the caret enters", () => {
    expect(shown(sample("```mermaid\npie\n```\n‸"))).toBe("mermaid◦\n");
    expect(shown(sample("```mermaid‸\npie\n```\n"))).toBe("```mermaid\npie\n```\n");
  });
});

describe("links", () => {
  test.each([
    "javascript:alert(1)",
    " JaVa\tScript:alert(1)",
    "data:text/html,a",
    "file:///a",
    "//a.example",
    "a.md",
  ])("%j never opens", (url) => {
    expect(openable(url)).toBeNull();
  });

  test("anchors find headings as they do on GitHub", () => {
    const state = sample("# A `b`: c!\n## Same\n## Same\n## 目标");
    const lines = ["a-b-c", "same", "same-1", "%E7%9B%AE%E6%A0%87", "none"].map((anchor) => {
      const position = headingAt(state, anchor);
      return position === null ? null : state.doc.lineAt(position).number;
    });
    expect(lines).toEqual([1, 2, 3, 4, null]);
  });
});

describe("bad input", () => {
  test.each([
    ["quotes", ">".repeat(100_000)],
    ["items", "- ".repeat(50_000)],
    ["emphasis", `${"*".repeat(4_000)}a${"*".repeat(4_000)}`],
    ["unmatched emphasis", "a* _b\n".repeat(20_000)],
    ["brackets", "[a](".repeat(25_000)],
    ["nested images", `${"![".repeat(1_500)}a${"](b)".repeat(1_500)}`],
    ["pipes", `${"|a".repeat(4_000)}\n${"|-".repeat(4_000)}`],
    ["lists", Array.from({ length: 200 }, (_, depth) => `${"  ".repeat(depth)}- a`).join("\n")],
  ])(
    "a flood of %s leaves the rest of the plan drawn",
    (_name, flood) => {
      expect(shown(sample(`${flood}\n\n# After`), "md-heading")).toBe("After");
    },
    60_000,
  );
});
