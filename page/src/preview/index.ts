import { markdownLanguage } from "@codemirror/lang-markdown";
import { Language } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { GFM, parser } from "@lezer/markdown";

export { type Span, type SuggestionMark, suggestionMarks } from "./marks";

export interface MarkdownViewOptions {
  /** Highlighted monospace source, with nothing drawn. */
  source: boolean;
  /** Fetches an image by the path that the plan gives for it; null when there is none. */
  image?: (path: string) => Promise<Blob | null>;
}

/** The plan's language, typography and live preview. */
export function markdownView(_options: MarkdownViewOptions): Extension {
  return [
    new Language(markdownLanguage.data, parser.configure(GFM), [], "markdown"),
    EditorView.lineWrapping,
  ];
}
