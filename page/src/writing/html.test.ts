import { expect, test } from "vitest";
import { markdownOf } from "./html";

const span = (style: string, text: string): string =>
  `<span style="white-space:pre-wrap;${style}">${text}</span>`;

test.each([
  [
    '<h2>Title<a href="https://a.example/#t"></a></h2><p>See <a href="https://a.example/x">the <b>docs</b></a>, max_age and 2*3.</p>',
    "## Title\n\nSee [the **docs**](https://a.example/x), max_age and 2\\*3.",
  ],
  [
    "<ol><li>a<ul><li><input type=checkbox checked> b</li></ul></li><li>c</li></ol>",
    "1. a\n   - [x] b\n2. c",
  ],
  [
    "<table><tr><td>a</td><td>b|c</td></tr><tr><td>1</td><td>2<br>3</td></tr></table>",
    "| a | b\\|c |\n| - | - |\n| 1 | 2<br>3 |",
  ],
  [
    "<table><tr><td><p>a</p></td><td>b</td></tr><tr><td><p>2</p> <p>3</p></td><td>x<ul><li>4</li><li><b>5</b></li></ul></td></tr></table>",
    "| a | b |\n| - | - |\n| 2<br>3 | x<br>4<br>**5** |",
  ],
  ['<p>Run:</p><pre><code class="language-sh">a *b*\n  c</code></pre>', "Run:\n\n```sh\na *b*\n  c\n```"],
  [
    `<b style="font-weight:normal" id="docs-internal-guid-1"><p>${span("font-weight:400", "plain ")}${span("font-weight:700", "bold")}</p><ul><li><p>a</p></li><ul><li><p>b</p></li></ul></ul></b>`,
    "plain **bold**\n\n- a\n  - b",
  ],
  [
    '<a href="javascript:alert(1)">a</a> <b>b </b>c<script>d</script><img src="file:///a.png">',
    "a **b** c![](unstored:)",
  ],
  [
    '<div style="font-family: Menlo, monospace; white-space: pre"><div><span style="font-weight: bold">a</span></div></div>',
    null,
  ],
  [
    "<p>a</p><details><summary>Why &lt;b&gt;</summary>Because.<p>So</p></details>b",
    "a\n\n<details>\n<summary>Why &lt;b></summary>\n\nBecause.\n\nSo\n\n</details>\n\nb",
  ],
  ["<p><b>Set</b> $x$ for $5 or $10, <code>$y$</code></p>", "**Set** \\$x$ for $5 or $10, `$y$`"],
  ["<html><body><pre>$ ls <b>a_b</b></pre></body></html>", null],
  ["<meta charset=utf-8><span>only *words*</span>", null],
])("%s gives %j", (html, markdown) => {
  expect(markdownOf(html)).toBe(markdown);
});
