/** Selecting and moving text with a real mouse, over syntax that shows and hides. */

import type { Page } from "@playwright/test";
import { editor, expect, select, test } from "./fixture";

type Spot = { x: number; y: number };

/** Where a word is drawn now. `along` is 0 at its start, and 1 at its end. */
async function spotOf(page: Page, word: string, along: number): Promise<Spot> {
  await expect(editor(page)).toContainText(word);
  return editor(page).evaluate(
    async (content, { word, along }) => {
      await document.fonts.ready;
      const walker = document.createTreeWalker(content, NodeFilter.SHOW_TEXT);
      while (walker.nextNode() && !walker.currentNode.nodeValue?.includes(word));
      const [range, start] = [new Range(), walker.currentNode.nodeValue?.indexOf(word) ?? 0];
      range.setStart(walker.currentNode, start);
      range.setEnd(walker.currentNode, start + word.length);
      const { left, width, top, height } = range.getBoundingClientRect();
      return { x: left + 1 + (width - 2) * along, y: top + height / 2 };
    },
    { word, along },
  );
}

/** Keys are held until the commands for writing have come, so one that acts shows that they are there. */
async function awaitWriting(page: Page): Promise<void> {
  await select(page, "Intro", "after");
  await page.keyboard.press("ControlOrMeta+f");
  await expect(page.locator(".find")).toBeVisible();
  await page.keyboard.press("Escape");
}

for (const [line, clicks, result] of [
  ["### Add the six retry queue", 2, "### Add the X retry queue"],
  ["Say **one two six ten** now", 2, "Say **one two X ten** now"],
  ["Say ***`a b six c`*** now", 2, "Say ***`a b X c`*** now"],
  ["Say [one two six ten](other.md) now", 2, "Say [one two X ten](other.md) now"],
  ["| a | b |\n|-|-|\n| ***~~one six~~*** | ten |", 3, "| a | b |\n|-|-|\n| X | ten |"],
] as const) {
  test(`${clicks} clicks in ${JSON.stringify(line)} select what was pointed at`, async ({ page, openPlan }) => {
    const agent = await openPlan(`Intro\n\n${line}`);
    await awaitWriting(page);
    const { x, y } = await spotOf(page, "six", 0.3);
    await page.mouse.move(x, y);
    for (let clickCount = 1; clickCount <= clicks; clickCount++) {
      await page.mouse.down({ clickCount });
      await page.mouse.up({ clickCount });
      if (clickCount === 1) await expect(editor(page).locator(".md-syntax").first()).toBeVisible();
    }
    await page.keyboard.type("X");
    await agent.sees(`Intro\n\n${result}`);
  });
}
