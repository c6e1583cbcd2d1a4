/** Turns copied HTML into markdown. It is parsed as data, with no DOM, so nothing in it runs or is fetched. */

import type { Element, ElementContent, Nodes, Root } from "hast";
import { fromHtml } from "hast-util-from-html";
import { type Handle, toMdast } from "hast-util-to-mdast";
import { gfmToMarkdown } from "mdast-util-gfm";
import { toMarkdown } from "mdast-util-to-markdown";
import { openable } from "../text/markdown/spelling";
import { UNSTORED } from "./embedded-images";

/** Converting more would stall the page. */
const LONGEST = 3_000_000;
/** With none of these, the clipboard's plain text says the same, and keeps its own line breaks. */
const MEANINGFUL = /^(?:a|b|strong|i|em|s|del|code|pre|h[1-6]|li|table|blockquote|img|hr|details)$/;
const UNSEEN = /^(?:head|meta|style|script|template|button|svg|iframe|video|audio|select|textarea)$/;
const CELL_BLOCK = /^(?:p|div|ul|ol|li|h[1-6]|blockquote)$/;
const MONOSPACE = /font-family:[^;]*(?:mono|courier|consolas|menlo|monaco)/i;
/** What follows a dollar sign that would open a formula. Prices need no backslash. */
const FORMULA = "(?=[^\\s$](?:[^$]*[^\\s$])?\\$(?!\\w))";
/** Google Docs writes its styles on spans. */
const SPAN_STYLES: [RegExp, string][] = [
  [MONOSPACE, "code"],
  [/font-weight:\s*(?:bold|[6-9]00)/, "strong"],
  [/font-style:\s*italic/, "em"],
  [/text-decoration[^;]*line-through/, "del"],
];

const isElement = (node: Nodes): node is Element => node.type === "element";
const styleOf = ({ properties }: Element): string => String(properties.style ?? "").replaceAll("&quot;", "");
const textOf = (node: Nodes): string =>
  node.type === "text" ? node.value : "children" in node ? node.children.map(textOf).join("") : "";
const element = (tagName: string, children: ElementContent[]): Element => ({
  type: "element",
  tagName,
  properties: {},
  children,
});

function some(node: Nodes, test: (element: Element) => boolean): boolean {
  return (
    (isElement(node) && test(node)) || ("children" in node && node.children.some((it) => some(it, test)))
  );
}

/** Editors and terminals copy one box of monospace text, coloured with spans. */
function isCode(node: Root | Element): boolean {
  if (
    isElement(node) &&
    (node.tagName === "pre" || (node.tagName !== "code" && MONOSPACE.test(styleOf(node))))
  )
    return true;
  const shown = node.children.filter(
    (it) => !(isElement(it) && UNSEEN.test(it.tagName)) && textOf(it).trim(),
  );
  return (
    shown.length > 0 &&
    shown.every((it) => isElement(it) && !MEANINGFUL.test(it.tagName.replace("pre", "")) && isCode(it))
  );
}

function addressOf(written: unknown): string | null {
  const url = openable(String(written ?? ""));
  const isRedirect = url?.startsWith("https://www.google.com/url?");
  return url && isRedirect ? openable(new URL(url).searchParams.get("q") ?? "") : url;
}

/** Markdown has no style that starts or ends with a space, so those go outside. */
function styled(tagName: string, children: ElementContent[]): ElementContent[] {
  const [first, last] = [children[0], children.at(-1)];
  const taken = (node: ElementContent | undefined, spaces: RegExp): ElementContent[] => {
    if (node?.type !== "text" || !spaces.test(node.value)) return [];
    node.value = node.value.replace(spaces, "");
    return [{ type: "text", value: " " }];
  };
  return [...taken(first, /^\s+/), element(tagName, children), ...taken(last, /\s$/)];
}

/** Some editors put a sub-list beside its item, and each item's words in a paragraph. */
function nested(children: ElementContent[]): ElementContent[] {
  const items: ElementContent[] = [];
  for (const child of children) {
    const last = items.findLast(isElement);
    if (isElement(child) && /^[ou]l$/.test(child.tagName) && last) last.children.push(child);
    else items.push(child);
  }
  return items;
}

/** A cell holds no blocks, so each becomes a line of it. The converter would run their words together. */
function cellLines(children: ElementContent[]): ElementContent[] {
  const lines: ElementContent[][] = [[]];
  const add = (node: ElementContent): void => {
    if (isElement(node) && CELL_BLOCK.test(node.tagName)) {
      lines.push([]);
      node.children.forEach(add);
      lines.push([]);
    } else lines.at(-1)?.push(node);
  };
  children.forEach(add);
  return lines
    .filter((line) => line.some((node) => isElement(node) || textOf(node).trim()))
    .flatMap((line, index) => (index > 0 ? [element("cell-break", []), ...line] : line));
}

/** What the converter should see of a node. `inherited` are the tags that it is inside already. */
function cleaned(node: ElementContent, inherited: readonly string[]): ElementContent[] {
  if (node.type === "text") return [{ ...node, value: node.value.replaceAll("\u00a0", " ") }];
  if (!isElement(node)) return [];
  const [{ tagName, properties }, style] = [node, styleOf(node)];
  if (UNSEEN.test(tagName) || properties.hidden || /display:\s*none/.test(style)) return [];
  const isBold = /^(?:b|strong|h[1-6]|th)$/.test(tagName) && !/font-weight:\s*(?:normal|400)/.test(style);
  const tags = [...inherited, isBold ? "strong" : tagName.replace(/^pre$/, "code").replace(/^i$/, "em")];
  let children = node.children.flatMap((child) => cleaned(child, tags));
  if (tagName === "span") {
    const wanted = SPAN_STYLES.filter(
      ([test, tag]) => test.test(style) && !tags.includes(tag) && !tags.includes("code"),
    );
    return textOf(node).trim() ? wanted.reduce((inner, [, tag]) => styled(tag, inner), children) : children;
  }
  // Google Docs wraps all that it copies in a `b` that is not bold.
  if (/^(?:b|strong)$/.test(tagName) && !isBold) return children;
  if (/^(?:b|strong|i|em|s|del)$/.test(tagName)) return styled(tagName, children);
  if (tagName === "br" && inherited.includes("table")) return [element("cell-break", [])];
  if (tagName === "u" || tagName === "mark") return children;
  if (tagName === "img") {
    const written = String(properties.src ?? "");
    const src = addressOf(written) ?? (written.startsWith(UNSTORED) ? written : UNSTORED);
    return [{ ...node, properties: { src, alt: properties.alt } }];
  }
  if (tagName === "a") {
    const href = addressOf(properties.href);
    if (/^[\s#¶]*$/.test(textOf(node)) && !some(node, (it) => it.tagName === "img")) return [];
    return href ? [{ ...node, properties: { href }, children }] : children;
  }
  if (tagName === "ul" || tagName === "ol") children = nested(children);
  if (tagName === "td" || tagName === "th") children = cellLines(children);
  if (tagName === "li" && children.filter((it) => isElement(it) && it.tagName === "p").length === 1)
    children = children.flatMap((it) => (isElement(it) && it.tagName === "p" ? it.children : it));
  return [{ ...node, children }];
}

/** A table without a header would get an empty one. */
function withHeaders(node: Nodes): void {
  const firstRow = (parent: Element): Element | undefined =>
    parent.tagName === "tr" ? parent : parent.children.filter(isElement).map(firstRow).find(Boolean);
  if (isElement(node) && node.tagName === "table")
    for (const cell of firstRow(node)?.children.filter(isElement) ?? []) cell.tagName = "th";
  if ("children" in node) node.children.forEach(withHeaders);
}

const HANDLERS: Record<string, Handle> = {
  "cell-break": () => ({ type: "html", value: "<br>" }),
  details(state, node) {
    const summary = node.children.find((it) => isElement(it) && it.tagName === "summary");
    const title = (summary ? textOf(summary) : "Details").replace(/\s+/g, " ").trim();
    const escaped = title.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    const body = state.all({ ...node, children: node.children.filter((it) => it !== summary) });
    const tags = (value: string): ReturnType<typeof state.toFlow> => state.toFlow([{ type: "html", value }]);
    return [
      ...tags(`<details>\n<summary>${escaped}</summary>`),
      ...state.toFlow(body),
      ...tags("</details>"),
    ];
  },
};

/** Null where the clipboard's plain text is the better paste. */
export function markdownOf(html: string): string | null {
  if (html.length > LONGEST) return null;
  const root = fromHtml(html);
  if (isCode(root)) return null;
  const page = element(
    "div",
    root.children.filter(isElement).flatMap((node) => cleaned(node, [])),
  );
  if (!some(page, ({ tagName }) => MEANINGFUL.test(tagName))) return null;
  withHeaders(page);
  const tree = toMdast({ type: "root", children: [page] }, { handlers: HANDLERS });
  const markdown = toMarkdown(tree, {
    bullet: "-",
    rule: "-",
    unsafe: [{ character: "$", after: FORMULA, inConstruct: "phrasing" }],
    extensions: [gfmToMarkdown({ tablePipeAlign: false })],
    // Items stay together, unless one has several paragraphs.
    join: [
      (left, right, parent) =>
        parent.type === "list" ||
        (parent.type === "listItem" && left.type === "paragraph" && right.type === "list")
          ? 0
          : undefined,
    ],
  });
  // An underscore inside a word is no markup, and names in code are full of them.
  return markdown.replace(/(?<=[\p{L}\p{N}])\\_(?=[\p{L}\p{N}])/gu, "_").trim() || null;
}
