/** The language of a file, loaded when it is first needed. */

import { type Language, LanguageDescription } from "@codemirror/language";
import { signal } from "@preact/signals";

const loaded = signal<ReadonlyMap<string, Language>>(new Map());

const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** Code is shown without colours until its language has come, and if it never does. */
export const languageOf = (path: string): Language | undefined => loaded.value.get(nameOf(path));

export async function loadLanguage(path: string): Promise<void> {
  const name = nameOf(path);
  if (loaded.peek().has(name)) return;
  const support = await import("@codemirror/language-data")
    .then(({ languages }) => LanguageDescription.matchFilename(languages, name)?.load())
    .catch(() => undefined);
  if (support) loaded.value = new Map(loaded.peek()).set(name, support.language);
}
