/** The editor draws only what is on screen, so what is printed is the HTML export, or the text drawn as that is. */

import { cleanText } from "../editor/suggestion/markup";
import { element } from "../ui/element";
import { drawPaper } from "../ui/markdown/paper";
import { htmlOf } from "./export";
import type { Plan } from "./plan";

const LONGEST_WAIT_MS = 30_000;
const PREPARE_AFTER_MS = 1_500;
/** A longer plan is not drawn ahead, since that would hold up typing. */
const MOST_PREPARED = 100_000;
const COMES_LATE = /mermaid|\$\$|\\[([]|\$\S+\$|!\[|<\w+[ >]/;

let showing: { paper: Element; remove(): void } | null = null;

function show(paper: Element): Element {
  showing?.remove();
  paper.classList.add("paper", "printed");
  const release = drawPaper(document.body.appendChild(paper));
  const remove = (): void => {
    release();
    paper.remove();
    showing = null;
  };
  showing = { paper, remove };
  return paper;
}

function textAlone(plan: Plan): Element {
  const article = element("article", "");
  article.dataset.markdown = cleanText(plan.view.state);
  return element("div", "", article);
}

async function finished(paper: Element): Promise<void> {
  const end = performance.now() + LONGEST_WAIT_MS;
  do await new Promise((resolve) => setTimeout(resolve, 50));
  while (paper.querySelector("[aria-busy=true]") && performance.now() < end);
  await document.fonts.ready;
}

/** With its threads and decisions, unless the channel is away or lacks some of the text. */
export async function printPlan(plan: Plan): Promise<void> {
  const html = await htmlOf(plan);
  const body = html?.slice(html.indexOf("<main"), html.indexOf("</main>"));
  const exported = body && new DOMParser().parseFromString(body, "text/html").querySelector("main");
  const paper = show(exported || textAlone(plan));
  await finished(paper);
  if (showing?.paper === paper) print();
}

/**
 * For the browser's own Print, which waits for nothing. So the diagrams, images and math are drawn once
 * ahead, out of sight, and are at hand then. Gives the function that ends it.
 */
export function answerPrinting(plan: Plan): () => void {
  const listening = new AbortController();
  addEventListener("beforeprint", () => showing ?? show(textAlone(plan)), listening);
  addEventListener("afterprint", () => showing?.remove(), listening);
  const timer = setTimeout(async () => {
    const { doc } = plan.view.state;
    if (doc.length > MOST_PREPARED || !COMES_LATE.test(doc.toString())) return;
    const paper = textAlone(plan);
    paper.classList.add("paper");
    const release = drawPaper(paper);
    await finished(paper);
    release();
  }, PREPARE_AFTER_MS);
  return () => {
    listening.abort();
    clearTimeout(timer);
  };
}
