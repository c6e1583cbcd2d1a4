/** Watches the editor for a suggestion's markup, which must not be drawn even for a moment. */

import type { Page } from "@playwright/test";
import { editor } from "./fixture";

/** Gives a function for the text that had markup in it, if any has since this call. */
export async function watchForMarkup(page: Page): Promise<() => Promise<string | null>> {
  const seen = await editor(page).evaluateHandle((content) => {
    const first: { text: string | null } = { text: null };
    new MutationObserver(() => {
      const text = content.textContent ?? "";
      if (/[{}]|~>|id:s/.test(text)) first.text ??= text;
    }).observe(content, { subtree: true, childList: true, characterData: true });
    return first;
  });
  return () => seen.evaluate(({ text }) => text);
}
