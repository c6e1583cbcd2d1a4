/** Selecting and moving text with a real mouse, over syntax that shows and hides. */

import type { Page } from "@playwright/test";
import { button, commentOn, panel } from "./controls";
import { editor, expect, saved, select, test } from "./fixture";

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
  test(`${clicks} clicks in ${JSON.stringify(line)} select what was pointed at`, async ({
    page,
    openPlan,
  }) => {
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

async function clickAt(page: Page, word: string, along: number): Promise<void> {
  const { x, y } = await spotOf(page, word, along);
  await page.mouse.click(x, y);
}

async function press(page: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}

/** From the start of one word to the start of another. */
async function drag(page: Page, first: string, last: string): Promise<void> {
  const [from, to] = [await spotOf(page, first, 0), await spotOf(page, last, 0)];
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y, { steps: 4 });
  await page.mouse.up();
}

const sections = (...names: string[]): string =>
  `Intro\n\n${names.map((name) => `## ${name}\n\nIts text.\n`).join("\n")}`;
const steps = (...names: string[]): string =>
  `Intro\n\n${names.map((name, index) => `${index + 1}. ${name}\n`).join("")}`;
const tasks = (...names: string[]): string => `Intro\n\n${names.map((name) => `- [ ] ${name}\n`).join("")}`;

for (const [name, plan, rows] of [
  ["a section", sections, 4],
  ["a step", steps, 1],
  ["a task", tasks, 1],
] as const) {
  test(`${name} is moved with the keys, and back with the mouse`, async ({ page, openPlan }) => {
    const agent = await openPlan(plan("One", "Two", "Three"));
    await awaitWriting(page);
    await clickAt(page, "Two", 1);
    await press(page, "Home", ...Array<string>(rows).fill("Shift+ArrowDown"), "ControlOrMeta+x");
    await agent.sees(plan("One", "Three"));
    await clickAt(page, "One", 1);
    await press(page, "Home", "ControlOrMeta+v");
    await agent.sees(plan("Two", "One", "Three"));
    await drag(page, "Two", "One");
    await press(page, "ControlOrMeta+x");
    await clickAt(page, "Three", 0);
    await press(page, "ControlOrMeta+v");
    await agent.sees(plan("One", "Two", "Three"));
  });
}

test("a step that gets another number keeps its comment, lock and suggestion", async ({ page, openPlan }) => {
  const agent = await openPlan(steps("One", "Ship to staff on Friday", "Three", "Four"));
  await agent.suggest("Friday", "Monday");
  await commentOn(page, "staff", "Which?");
  await select(page, "Ship");
  await button(page, "Lock").click();
  await saved(page);
  await drag(page, "Ship", "Three");
  await press(page, "ControlOrMeta+x");
  await agent.sees(steps("One", "Three", "Four"));
  await clickAt(page, "Four", 0);
  await press(page, "ControlOrMeta+v");
  await expect(editor(page).locator(".commented")).toHaveText("staff");
  await button(panel(page), "Accept").click();
  await agent.sees(steps("One", "Three", "Ship to staff on Monday", "Four"));
  await expect(agent.apply("Ship", "Send")).rejects.toThrow(/LOCKED.*L1/);
});

test("a step that is cut as a line leaves the numbers in order", async ({ page, openPlan }) => {
  const agent = await openPlan(steps("One", "Two", "Three", "Four"));
  await awaitWriting(page);
  await editor(page).getByText("Two").click({ clickCount: 3 });
  await press(page, "ControlOrMeta+x");
  await agent.sees(steps("One", "Three", "Four"));
  await press(page, "ControlOrMeta+End", "ControlOrMeta+v");
  await agent.sees(steps("One", "Three", "Four", "Two"));
  await clickAt(page, "Four", 1);
  await press(page, "ControlOrMeta+x");
  await clickAt(page, "One", 1);
  await press(page, "ControlOrMeta+v");
  await agent.sees(steps("Four", "One", "Three", "Two"));
  await press(page, "ControlOrMeta+z");
  await agent.sees(steps("One", "Three", "Two"));
});
