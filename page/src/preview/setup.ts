/**
 * The live preview: the plan's markdown, drawn as a document over text that stays editable.
 * Nothing here changes the text, except for a tick in a checkbox.
 */

import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { scrollAnchoring } from "./anchoring";
import { caret, hidesSyntax } from "./caret";
import { drawing, drawPreview } from "./drawing";
import { drawSource } from "./highlight";
import { type ImageSource, imageSource } from "./image";
import { planLanguage } from "./language";
import { followingLinks } from "./links";
import { spanningLines } from "./spanning";
import { sidewaysScrolling } from "./wide";
import "./preview.css";

interface MarkdownViewOptions {
  /** Highlighted monospace source, with nothing drawn. */
  source: boolean;
  /** Fetches an image by the path that the plan gives for it, percent-decoded; null when there is none. */
  image?: ImageSource;
}

const sourceView: Extension = [drawing(drawSource), EditorView.contentAttributes.of({ class: "md-source" })];

const preview: Extension = [
  drawing(drawPreview),
  spanningLines,
  followingLinks,
  sidewaysScrolling,
  hidesSyntax.of(true),
  EditorView.perLineTextDirection.of(true),
  EditorView.contentAttributes.of({ class: "md-preview" }),
];

/** The plan's language, typography and live preview. */
export function markdownView({ source, image }: MarkdownViewOptions): Extension {
  return [
    planLanguage,
    caret,
    scrollAnchoring,
    EditorView.lineWrapping,
    image ? imageSource.of(image) : [],
    source ? sourceView : preview,
  ];
}
