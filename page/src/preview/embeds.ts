/** Gives messages the plan's own images, diagrams, colours and headings. */

import type { EditorView } from "@codemirror/view";
import { highlightCode } from "@lezer/highlight";
import { embeds, type Token } from "../ui/markdown/embeds";
import { layOutInWorker } from "./diagram-queue";
import { highlighter } from "./highlight";
import type { ImageSource } from "./image";
import { languageNamed, listLanguages } from "./language";
import { follow } from "./links";

const MOST_COLOURED = 50_000;

async function colour(code: string, language: string): Promise<Token[] | null> {
  if (!language || code.length > MOST_COLOURED) return null;
  await listLanguages();
  const support = await languageNamed(language)?.load();
  if (!support) return null;
  const tokens: Token[] = [];
  const put = (text = "\n", classes = ""): void => void tokens.push({ text, classes });
  highlightCode(code, support.language.parser.parse(code), highlighter, put, put);
  return tokens;
}

export function shareEmbeds(view: EditorView, image: ImageSource): void {
  embeds.image = image;
  embeds.layOut = layOutInWorker;
  embeds.colour = colour;
  embeds.follow = (anchor) => follow(view, `#${anchor}`);
}
