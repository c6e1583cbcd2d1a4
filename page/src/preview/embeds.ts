/** Gives messages the plan's own images, diagrams, colours and headings. */

import type { EditorView } from "@codemirror/view";
import { embeds } from "../ui/markdown/embeds";
import { colour } from "./colours";
import { layOutInWorker } from "./diagram-queue";
import type { ImageSource } from "./image";
import { follow } from "./links";

export function shareEmbeds(view: EditorView, image: ImageSource): void {
  embeds.image = image;
  embeds.layOut = layOutInWorker;
  embeds.colour = colour;
  embeds.follow = (anchor) => follow(view, `#${anchor}`);
}
