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

/** From the start of one word to the start of another, or `along` that. */
async function drag(page: Page, first: string, last: string, along = 0): Promise<void> {
  const [from, to] = [await spotOf(page, first, 0), await spotOf(page, last, along)];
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

const LIST = steps("alpha one", "beta two\n   - sub x\n   - sub y", "gamma three", "delta four");

async function selectLine(page: Page, word: string): Promise<void> {
  const { x, y } = await spotOf(page, word, 0.5);
  await page.mouse.click(x, y, { clickCount: 3 });
}

for (const way of ["cut and pasted", "dragged"] as const) {
  test(`a step that is ${way} keeps its comment and lock through undo and redo`, async ({
    page,
    openPlan,
  }) => {
    const agent = await openPlan(LIST);
    const moved = steps("gamma three", "alpha one", "beta two\n   - sub x\n   - sub y", "delta four");
    const expectAttached = async (text: string): Promise<void> => {
      await agent.sees(text);
      await expect(editor(page).locator(".commented")).toHaveText("three");
      await expect(agent.apply("gamma", "omega")).rejects.toThrow(/LOCKED.*L1/);
    };
    await commentOn(page, "three", "Which?");
    await selectLine(page, "gamma");
    await press(page, "ControlOrMeta+Alt+k");
    await expect(page.getByTitle("Locked as L1")).toBeVisible();
    await selectLine(page, "gamma");
    if (way === "dragged") {
      const [from, to] = [await spotOf(page, "gamma", 0.5), await spotOf(page, "alpha", 0)];
      await page.mouse.move(from.x, from.y);
      await page.mouse.down();
      await page.mouse.move(from.x, from.y - 8, { steps: 8 });
      await page.mouse.move(to.x, to.y, { steps: 8 });
      await page.mouse.up();
    } else {
      await press(page, "ControlOrMeta+x");
      await clickAt(page, "alpha", 0);
      await press(page, "ControlOrMeta+v");
    }
    await expectAttached(moved);
    const times = (key: string): string[] => Array<string>(way === "dragged" ? 1 : 2).fill(key);
    await press(page, ...times("ControlOrMeta+z"));
    await expectAttached(LIST);
    await press(page, ...times("ControlOrMeta+Shift+Z"));
    await expectAttached(moved);
    await agent.apply("alpha", "first");
  });
}

test("the buttons beside a selection make way once it is copied", async ({ page, openPlan }) => {
  await openPlan(LIST);
  const offer = page.locator(".popover");
  await selectLine(page, "sub x");
  await expect(offer).toBeVisible();
  await press(page, "ControlOrMeta+c");
  await expect(offer).toBeHidden();
  await press(page, "Shift+ArrowLeft");
  await expect(offer).toBeVisible();
  await press(page, "ControlOrMeta+c", "ControlOrMeta+j");
  await expect(page.getByRole("textbox", { name: "Ask about the selection" })).toBeFocused();
});

for (const [text, first, last] of [
  ["甲乙**丙丁**戊己", "丁", "戊"],
  ["甲乙**丙丁**戊己", "丙", "丁"],
  ["分析`结果`和[日志](other.md)。", "果", "日"],
  ["1. alpha\n2. beta\n3. gamma", "beta", null],
  ["```js\nfirst\nsecond\n```\n\nAfter text.", "second", "After"],
  ["| Name | Val |\n| --- | --- |\n| aa | one |\n| bb | two |", "one", "bb"],
] as const) {
  test(`an input method replaces from ${first} in ${JSON.stringify(text)} as a letter does`, async ({
    page,
    openPlan,
  }) => {
    const draft = `Intro\n\n${text}`;
    const agent = await openPlan(draft);
    await awaitWriting(page);
    await (last ? drag(page, first, last, 1) : selectLine(page, first));
    await page.keyboard.type("Q");
    await expect.poll(async () => (await agent.read()).content).toContain("Q");
    const typed = (await agent.read()).content;
    // This brings the selection back too.
    await press(page, "ControlOrMeta+z");
    await agent.sees(draft);
    const keyboard = await page.context().newCDPSession(page);
    for (const text of ["x", "xi", "xin"]) {
      const caret = { selectionStart: text.length, selectionEnd: text.length };
      await keyboard.send("Input.imeSetComposition", { text, ...caret });
    }
    await keyboard.send("Input.insertText", { text: "新" });
    await agent.sees(typed.replace("Q", "新"));
    await press(page, "ControlOrMeta+z");
    await agent.sees(draft);
  });
}
