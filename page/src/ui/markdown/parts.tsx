/** The parts of drawn markdown that are more than a tag. Each is `aria-busy` until it has its final look. */

import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { headingIndex, openable } from "../../text/markdown/spelling";
import { lazyModule } from "../on-demand";
import { showDiagram } from "./diagram";
import { embeds, type Token } from "./embeds";
import { type ImageRequest, showImage } from "./image";

const katex = lazyModule(() => import("./katex"));

/** An element that `fill` looks after, in place of Preact. */
function Frame(props: {
  class: string;
  fill(frame: HTMLElement, signal: AbortSignal): void;
  inputs: unknown[];
}): VNode {
  const frame = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    const shown = new AbortController();
    if (frame.current) props.fill(frame.current, shown.signal);
    return () => shown.abort();
  }, props.inputs);
  return <span ref={frame} class={props.class} />;
}

export function Formula({ tex, display }: { tex: string; display: boolean }): VNode {
  const loaded = katex.use();
  function fill(frame: HTMLElement): void {
    frame.ariaBusy = loaded === undefined ? "true" : null;
    if (loaded) loaded.typeset(frame, tex, display);
    else frame.textContent = tex;
  }
  return (
    <Frame class={display ? "md-math md-display" : "md-math"} fill={fill} inputs={[tex, display, loaded]} />
  );
}

export function Figure(request: ImageRequest): VNode {
  return (
    <Frame class="md-image" fill={(frame) => showImage(frame, request)} inputs={Object.values(request)} />
  );
}

export function Code({ code, language }: { code: string; language: string }): VNode {
  const [coloured, setColoured] = useState<{ code: string; tokens: Token[] | null }>();
  useLayoutEffect(() => {
    embeds.colour?.(code, language).then(
      (tokens) => setColoured({ code, tokens }),
      () => {},
    );
  }, [code, language]);
  const { layOut } = embeds;
  if (language.toLowerCase() === "mermaid" && layOut) {
    const fill = (frame: HTMLElement, signal: AbortSignal): void =>
      showDiagram(frame, { source: code, layOut, signal });
    return <Frame class="md-diagram" fill={fill} inputs={[code]} />;
  }
  const tokens = coloured?.code === code ? coloured.tokens : null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls, so the keys must reach it.
    <pre tabIndex={0}>
      <code>{tokens?.map(({ text, classes }) => <span class={classes}>{text}</span>) ?? code}</code>
    </pre>
  );
}

/** The browser must never follow one itself, least of all over the token in the page's hash. */
function followAnchor(event: MouseEvent, anchor: string): void {
  event.preventDefault();
  const root = (event.currentTarget as Element).closest(".prose");
  const headings = [...(root?.querySelectorAll("h1, h2, h3, h4, h5, h6") ?? [])];
  const titles = headings.map(({ textContent }) => textContent ?? "");
  const target =
    root?.querySelector(`[data-anchor="${CSS.escape(anchor)}"]`) ?? headings[headingIndex(titles, anchor)];
  if (target) target.scrollIntoView({ block: "center" });
  else embeds.follow?.(anchor);
}

export function Link({
  url,
  title,
  children,
}: {
  url: string;
  title: string;
  children: ComponentChildren;
}): VNode {
  const address = openable(url);
  if (address) {
    return (
      <a href={address} title={title || url} target="_blank" rel="noopener noreferrer">
        {children}
      </a>
    );
  }
  if (!url.startsWith("#")) {
    return (
      <span class={url && "md-link-inert"} title={url}>
        {children}
      </span>
    );
  }
  return (
    <a href={url} onClick={(event) => followAnchor(event, url.slice(1))}>
      {children}
    </a>
  );
}
