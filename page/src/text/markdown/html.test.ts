import { expect, test } from "vitest";
import { toHtml, toInlineHtml } from "./html";

const html = (text: string, tags = false): string => toHtml(text, { tags }).replace(/^<p>(.*)<\/p>$/s, "$1");
const math = (tex: string, kind = "inline"): string => `<span data-math="${kind}">${tex}</span>`;

test.each([
  ["## *A* `<b>` &amp; \\*", "<h2><em>A</em> <code>&lt;b&gt;</code> &amp; *</h2>"],
  [
    "3. a\n3. b\n   - [x] c",
    '<ol start="3"><li>a</li><li>b<ul><li><span data-task="done"></span>c</li></ul></li></ol>',
  ],
  ["> [!TIP]\n> a\n> b", '<blockquote data-kind="tip"><b>TIP</b><p>a<br>b</p></blockquote>'],
  [
    "a | b\n-|-:\n| | `c \\| d` |",
    '<table><thead><tr><th>a</th><th align="right">b</th></tr></thead><tbody><tr><td></td><td align="right"><code>c | d</code></td></tr></tbody></table>',
  ],
  ["```mermaid\npie", "<pre><code>pie</code></pre>"],
  ['[a][r] [b]\n\n[R]: <x "y"> "z"', '<a href="x &quot;y&quot;" title="z">a</a> [b]'],
  ["[app/[id].tsx](a)", '<a href="a">app/[id].tsx</a>'],
  ["[a [b [c]]](d)", '<a href="d">a [b [c]]</a>'],
  ["https://bücher.example/a", '<a href="https://bücher.example/a">https://bücher.example/a</a>'],
  ["[todo]: later", "[todo]: later"],
  ["~a b~, ~~c~~ ~~~d~~~", "<s>a b</s>, <s>c</s> ~~~d~~~"],
  ["~5 to ~9 s, 1~2 or 3~4, ~/a (~/b)", "~5 to ~9 s, 1~2 or 3~4, ~/a (~/b)"],
  ["- a\n  > b\n  >\n- c", "<ul><li>a<blockquote><p>b</p></blockquote></li><li>c</li></ul>"],
  ["[Maße]\n\n[MASSE]: a", '<a href="a">Maße</a>'],
  ["**提示：**此", "<strong>提示：</strong>此"],
  ["见https://a.example/x，然后", '见<a href="https://a.example/x">https://a.example/x</a>，然后'],
  ["(http://localhost:80?a=1).", '(<a href="http://localhost:80?a=1">http://localhost:80?a=1</a>).'],
  ["$a_1 * b_2$, \\(c\\)", `${math("a_1 * b_2")}, ${math("c")}`],
  ["$$\na\n- b\n$$", math("\na\n- b\n", "display")],
  ["\\[ p = 1 \\]", math(" p = 1 ", "display")],
  ["\\[draft\\]", "[draft]"],
  [
    "a[^y] b![^x] c[^z]\n\n[^x]: One\n[^y]: Two",
    '<p>a<sup><a href="#footnote:1">1</a></sup> b!<sup><a href="#footnote:2">2</a></sup> c[^z]</p><ol data-kind="footnotes"><li data-anchor="footnote:1">Two</li><li data-anchor="footnote:2">One</li></ol>',
  ],
])("%j is written as %j", (text, expected) => {
  expect(html(text)).toBe(expected);
});

test.each(["$5 now and $10 later", "$5-$10", "$HOME/$USER", "$A:$(b)", "$5 here, or 10$ there"])(
  "%j is no formula",
  (text) => {
    expect(html(text)).toBe(text);
  },
);

test("only tags that are drawn get through, and only to be sanitised", () => {
  const text = "<kbd>a</kbd> Vec<T> <script>b</script><!-- c -->";
  expect(html(text, true)).toBe("<kbd>a</kbd> Vec&lt;T&gt; &lt;script&gt;b&lt;/script&gt;");
  expect(html("A <table> or<br></b>", true)).toBe("A &lt;table&gt; or<br>&lt;/b&gt;");
  expect(html(text)).not.toContain("<");
  expect(html("<div>\n<iframe src=a>\n</div>", true)).toBe("<div>\n&lt;iframe src=a>\n</div>\n");
});

test("in a line, the marks of blocks stay text", () => {
  expect(toInlineHtml(" - **a**\n# b", { tags: false })).toBe(" - <strong>a</strong><br># b");
  expect(toInlineHtml("a<br>b<BR/>`<br>`", { tags: false })).toBe("a<br>b<br><code>&lt;br&gt;</code>");
});

test.each([">".repeat(20_000), `${"*".repeat(4_000)}a${"*".repeat(4_000)}`, "$a \\(".repeat(4_000)])(
  "a flood leaves the rest drawn: %#",
  (flood) => {
    expect(html(`${flood}\n\n# After`)).toContain("<h1>After</h1>");
  },
  60_000,
);
