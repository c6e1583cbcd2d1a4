/** The languages that code may be in, and the classes that colour it. */

import { LanguageDescription, ParseContext } from "@codemirror/language";
import type { Parser } from "@lezer/common";
import { highlightCode, tagHighlighter, tags } from "@lezer/highlight";
import type { Token } from "../ui/markdown/embeds";

const MOST_COLOURED = 50_000;

export const highlighter = tagHighlighter([
  { tag: [tags.keyword, tags.operatorKeyword, tags.tagName], class: "md-tok-keyword" },
  { tag: [tags.string, tags.regexp, tags.attributeValue, tags.inserted], class: "md-tok-string" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.escape], class: "md-tok-value" },
  { tag: [tags.typeName, tags.className, tags.namespace, tags.standard(tags.name)], class: "md-tok-type" },
  {
    tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.macroName],
    class: "md-tok-call",
  },
  { tag: [tags.propertyName, tags.attributeName], class: "md-tok-property" },
  { tag: [tags.comment, tags.meta, tags.contentSeparator, tags.labelName], class: "md-tok-quiet" },
  { tag: tags.deleted, class: "md-tok-deleted" },
  { tag: [tags.heading, tags.strong], class: "md-tok-strong" },
  { tag: tags.emphasis, class: "md-tok-emphasis" },
  { tag: tags.strikethrough, class: "md-tok-struck" },
  { tag: tags.url, class: "md-tok-call" },
]);

/** The list of languages is loaded when the first fence names one. */
let languages: LanguageDescription[] | undefined;
let listing: Promise<void> | undefined;

export function listLanguages(): Promise<void> {
  listing ??= import("@codemirror/language-data").then((list) => {
    languages = list.languages;
  });
  return listing;
}

export function languageNamed(name: string): LanguageDescription | null {
  const found =
    LanguageDescription.matchLanguageName(languages ?? [], name, false) ??
    LanguageDescription.matchFilename(languages ?? [], `code.${name}`);
  // A sample of markdown would put its own headings and lists into the plan's tree.
  return found?.name === "Markdown" ? null : found;
}

export function codeParser(info: string): Parser | null {
  const name = /^[\w+#-]*/.exec(info)?.[0];
  if (!name || ["text", "mermaid", "math"].includes(name)) return null;
  if (!languages) return ParseContext.getSkippingParser(listLanguages());
  const found = languageNamed(name);
  return found && (found.support?.language.parser ?? ParseContext.getSkippingParser(found.load()));
}

/** For code outside the editor. */
export async function colour(code: string, language: string): Promise<Token[] | null> {
  if (!language || code.length > MOST_COLOURED) return null;
  await listLanguages();
  const support = await languageNamed(language)?.load();
  if (!support) return null;
  const tokens: Token[] = [];
  const put = (text = "\n", classes = ""): void => void tokens.push({ text, classes });
  highlightCode(code, support.language.parser.parse(code), highlighter, put, put);
  return tokens;
}
