/** Draws markdown outside the editor's text: messages, HTML and math in the plan, and the export. */

import { type ComponentChild, h, render, type VNode } from "preact";
import { useMemo } from "preact/hooks";
import { toHtml, toInlineHtml } from "../../text/markdown/html";
import { drawnTag, tagName } from "../../text/markdown/spelling";
import { lazyModule } from "../on-demand";
import { embeds } from "./embeds";
import type { ImageSource } from "./image";
import { Code, Figure, Formula, Link } from "./parts";
import "./markdown.css";

export interface MarkdownProps {
  text: string;
  /**
   * `blocks` is the whole of markdown. `inline` draws only what can stand in a line, and `quote` runs
   * the blocks together into one. Those two may stand in a button, and so hold no links or pictures.
   */
  as: "blocks" | "inline" | "quote";
  /** It is given each stretch of plain text, and where that starts. */
  draw?(part: string, start: number): ComponentChild;
  image?: ImageSource;
}

const sanitiser = lazyModule(() => import("./sanitiser"));
const KEPT_IN_A_LINE = /^(?:b|br|code|em|i|kbd|mark|s|strong|sub|sup|u)$/;
const QUOTE_UNITS = 180;

/** Only for HTML that `text/markdown` wrote all of. A template's content runs and loads nothing. */
function parsed(html: string): DocumentFragment {
  return Object.assign(document.createElement("template"), { innerHTML: html }).content;
}

function convert(
  root: DocumentFragment,
  { as, draw, image = embeds.image }: MarkdownProps,
): ComponentChild[] {
  let room = as === "quote" ? QUOTE_UNITS : Number.POSITIVE_INFINITY;
  const fitted = (words: string): string => {
    const before = room;
    room -= words.length;
    return room >= 0 ? words : `${words.slice(0, before).replace(/\p{Surrogate}$/u, "")}…`;
  };
  const inside = (parent: Node): ComponentChild[] => [...parent.childNodes].map(one);

  function one(node: Node): ComponentChild {
    if (room < 0) return null;
    if (!(node instanceof HTMLElement)) return fitted(node.textContent ?? "");
    const { at, math, task, language } = node.dataset;
    const get = (name: string): string => node.getAttribute(name) ?? "";
    const tag = drawnTag(node.localName);
    if (at && draw) return draw(node.textContent ?? "", Number(at));
    if (math) return <Formula tex={node.textContent ?? ""} display={math === "display" && as === "blocks"} />;
    if (as !== "blocks") {
      if (tag === "img") return <span data-address={get("src")}>{fitted(get("alt") || "Image")}</span>;
      if (tag === "a" && !get("href").endsWith(node.textContent ?? ""))
        return <span data-address={get("href")}>{inside(node)}</span>;
      if (tag === "br" && as === "quote") return " ";
      if (KEPT_IN_A_LINE.test(tag)) return h(tag, null, inside(node));
      const gap = /^t[dh]$/.test(tag) && node.nextSibling ? " · " : " ";
      return /^(?:a|span)$/.test(tag) ? inside(node) : [inside(node), gap];
    }
    if (task)
      return (
        <input
          type="checkbox"
          class={`md-checkbox md-task-${task.replace(/\W/g, "")}`}
          aria-label="Done"
          checked={task === "done"}
          disabled
        />
      );
    if (tag === "img")
      return <Figure source={image} url={get("src")} description={get("alt")} width={get("width")} />;
    if (tag === "pre") return <Code code={node.textContent ?? ""} language={language ?? ""} />;
    if (tag === "a") return h(Link, { url: get("href"), title: get("title"), children: inside(node) });
    const attributes = [...node.attributes].filter(({ name }) => name !== "src" && name !== "href");
    const props = Object.fromEntries(attributes.map(({ name, value }) => [name, name === "open" || value]));
    const drawn = h(tag, props, inside(node));
    return tag === "table" ? h("div", { class: "md-scrolling", tabIndex: 0 }, drawn) : drawn;
  }
  // One paragraph flows with what stands beside it.
  const only = root.childNodes.length === 1 && root.firstChild?.nodeName === "P" ? root.firstChild : root;
  return inside(only);
}

/** A quote may hold rows of a table without its header. */
const withoutPipes = (text: string): string =>
  text.replace(/^ *\|(.*)\| *$/gm, (_row, cells: string) =>
    /^[\s|:-]+$/.test(cells)
      ? ""
      : cells
          .split(/(?<!\\)\|/)
          .join("·")
          .trim(),
  );

export function Markdown(props: MarkdownProps): VNode {
  const { text, as, draw } = props;
  const hasTags = useMemo(
    () => as !== "inline" && text.match(/<!--|<\/?\w+[\s/>]/g)?.some((tag) => tag === "<!--" || tagName(tag)),
    [text, as],
  );
  const loaded = hasTags ? sanitiser.use() : null;
  const root = useMemo(() => {
    const options = { tags: Boolean(loaded), located: draw !== undefined };
    const source = as === "quote" ? withoutPipes(text.slice(0, 20 * QUOTE_UNITS)) : text;
    const html = (as === "inline" ? toInlineHtml : toHtml)(source, options);
    return (loaded?.sanitised ?? parsed)(html);
  }, [text, as, loaded, !draw]);
  const content = useMemo(() => convert(root, props), [root, draw, props.image]);
  return (
    <span
      class={as === "inline" ? "words" : "words prose"}
      dir="auto"
      aria-busy={loaded === undefined || undefined}
    >
      {content}
    </span>
  );
}

/** For callers outside Preact. Null takes it away again. */
export function drawInto(frame: Element, props: MarkdownProps | null): void {
  render(props && <Markdown {...props} />, frame);
}
