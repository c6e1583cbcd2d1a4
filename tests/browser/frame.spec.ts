import type { Page } from "@playwright/test";
import type { PersonSignal } from "../../page/src/wire";
import { askAbout, button, commentBox, composer, expectAccessible, panel, typeAfter } from "./controls";
import { editor, expect, saved, select, sendSignals, test } from "./fixture";

const DRAFT = "# Retries for the webhook queue\n\nKeep failures in Redis.\n\nRetry five times.\n";

async function pictures(page: Page, name: string): Promise<void> {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: test.info().outputPath(`${name}-${colorScheme}.png`) });
  }
}

test("the second click of a double-click does not hit what the first one brought", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan(DRAFT);
  await agent.apply("five", "ten");
  const undo = button(panel(page), "Undo");
  await undo.click();
  const redo = button(panel(page), "Redo");
  await redo.hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  // An edit that is sent after the click shows that the click sent nothing.
  await typeAfter(page, "Redis", "!");
  await agent.sees(DRAFT.replace("Redis", "Redis!"));
  await redo.click();
  await expect(editor(page)).toContainText("ten times");
  await page.getByRole("banner").getByRole("button", { name: "Approve" }).dblclick();
  await expect(page.getByRole("dialog")).toBeVisible();
});

test("a button that comes under a resting pointer takes no click until it could be seen", async ({
  page,
  openPlan,
}) => {
  await page.clock.install();
  const agent = await openPlan(DRAFT);
  const [sent, arrived]: [string[], string[]] = [[], []];
  await page.exposeFunction("noteClick", (name: string) => sent.push(name));
  await page.evaluate(() =>
    addEventListener("click", ({ target }) => {
      const clicked = (target as Element).closest("button");
      if (clicked) Reflect.get(window, "noteClick")(clicked.textContent);
    }),
  );
  /** The second click is a single one, which comes right after the answer to the first. */
  async function clickAgain(name: string, within = panel(page)): Promise<void> {
    const control = button(within, name);
    await control.hover({ position: { x: 12, y: 10 } });
    await page.clock.pauseAt(await page.evaluate(() => Date.now() + 2_000));
    for (const _click of ["first", "second"]) {
      await page.mouse.down();
      await page.mouse.up();
      await expect(control).toHaveCount(0);
    }
    arrived.push(...(await page.locator("[data-arriving]").allTextContents()));
    await page.clock.resume();
  }
  await agent.apply("five", "ten");
  await clickAgain("Reviewed");
  await clickAgain("Undo");
  await agent.verb("run", { to: "all", payload: { run: "next", state: "working", steps: [], ranges: [] } });
  await clickAgain("Stop");
  await agent.join("Ada");
  await page.getByRole("tab", { name: "Agents" }).click();
  await clickAgain("Make helper", page.getByRole("article", { name: "Ada" }));
  await expect.poll(() => sent).toEqual(["Reviewed", "Undo", "Stop", "Agents", "Make helper"]);
  expect(arrived).toEqual(expect.arrayContaining(["Undo", "Reviewed"]));
  await expect(page.locator("[data-arriving]")).toHaveCount(0);
});

test("each unfinished comment keeps its own words, also over a reload", async ({ page, openPlan }) => {
  await openPlan(DRAFT);
  async function begin(quote: string, words: string): Promise<void> {
    await select(page, quote);
    await page.keyboard.press("ControlOrMeta+Alt+m");
    await expect(commentBox(page)).toHaveValue(words);
  }
  for (const quote of ["Redis", "five"]) {
    await begin(quote, "");
    await commentBox(page).fill(`Why ${quote}?`);
    await page.keyboard.press("Escape");
  }
  await page.reload();
  await expect(button(panel(page), "Continue")).toHaveCount(2);
  await begin("Redis", "Why Redis?");
  await page.keyboard.press("Enter");
  await button(panel(page), "Continue").click();
  await expect(commentBox(page)).toHaveValue("Why five?");
});

test("asking about locked text offers to unlock it, and Ctrl+Enter sends", async ({ page, openPlan }) => {
  const agent = await openPlan(DRAFT);
  await select(page, "Redis");
  await button(page, "Lock").click();
  await saved(page);
  await select(page, "Redis");
  await page.keyboard.press("ControlOrMeta+j");
  await page.keyboard.type("Use Postgres");
  await expect(page.getByText("This text is locked")).toBeVisible();
  await pictures(page, "locked");
  await button(page, "Unlock").click();
  await expect(page.getByText("This text is locked")).toBeHidden();
  await page.keyboard.press("ControlOrMeta+Enter");
  expect((await agent.next("ask.request")).payload).toMatchObject({ quote: "Redis", text: "Use Postgres" });
  await composer(page).fill("Why Redis?");
  await page.keyboard.press("ControlOrMeta+Enter");
  expect((await agent.next("ask.request")).payload).toMatchObject({ text: "Why Redis?" });
});

test("a comment, a reply and a task about locked text offer to unlock it too", async ({ page, openPlan }) => {
  const agent = await openPlan("# Plan\n\n## Storage\n\nKeep failures in Redis.\n\n## Steps\n\nRetry.\n");
  await askAbout(page, "Redis", "Why?");
  await agent.verb("respond", { request: (await agent.next("ask.request")).payload.id, text: "It is fast." });
  await select(page, "Redis");
  await button(page, "Lock").click();
  await saved(page);
  const offers = page.getByText("is locked, so the agent cannot change it");
  await composer(page).fill("Shorten the steps");
  await expect(offers).toHaveCount(0);
  await composer(page).fill("Shorten the storage section");
  await expect(offers).toHaveText(/^Text in “Storage”/);
  await button(panel(page), "Reply").click();
  await expect(offers).toHaveCount(2);
  await select(page, "failures");
  await page.keyboard.press("ControlOrMeta+Alt+m");
  await commentBox(page).fill("Which?");
  await expect(offers).toHaveCount(3);
  await page.keyboard.press("Enter");
  await expect(panel(page).getByRole("article").last()).toContainText(/Which\?.*is locked/);
  await pictures(page, "offers");
  await button(panel(page), "Unlock").first().click();
  await expect(offers).toHaveCount(0);
});

test("a person suggests other words, which change the plan only when accepted", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan(DRAFT);
  await select(page, "Redis");
  await button(page, "Suggest").click();
  await expect(page.getByRole("textbox", { name: "The new words" })).toBeFocused();
  await page.keyboard.type("Postgres");
  await pictures(page, "suggesting");
  await page.keyboard.press("Enter");
  await expect(editor(page).locator("ins")).toHaveText("Postgres");
  await expect(panel(page).getByRole("article")).not.toContainText("held back");
  await button(panel(page), "Accept").click();
  await agent.sees(DRAFT.replace("Redis", "Postgres"));
});

test("after fifty exchanges, what waits is first, and a thread and its text lead to each other", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan(DRAFT);
  await askAbout(page, "five times", "Is that enough?");
  const { payload } = await agent.next("ask.request");
  await agent.verb("respond", { request: payload.id, outcome: "needs-input", text: "How long may it take?" });
  const settled = Array.from({ length: 50 }, (_, id): PersonSignal[] => [
    { kind: "comment.add", payload: { id, text: `Remark ${id}.` } },
    { kind: "comment.resolve", payload: { id } },
  ]);
  await sendSignals(page, settled.flat());
  await agent.suggest("Redis", "Postgres");
  const waiting = page.getByRole("region", { name: "Waiting for you" }).getByRole("button");
  await expect(waiting).toHaveText([/Is that enough\?question/, /1 suggestion/]);
  const cards = panel(page).getByRole("article");
  await expect(cards).toHaveCount(7);
  await expectAccessible(page);
  for (const width of [2560, 1440]) {
    await page.setViewportSize({ width, height: 900 });
    await pictures(page, `long-${width}`);
  }
  const remark = cards.filter({ hasText: "Remark 45." });
  await remark.getByRole("button", { expanded: false }).click();
  await expect(button(remark, "Reopen")).toBeVisible();

  const question = cards.filter({ hasText: "How long" });
  await waiting.first().click();
  await expect(question).toBeFocused();
  await button(question, "five times").click();
  await expect(editor(page)).toBeFocused();
  await page.getByRole("tab", { name: "History" }).click();
  await button(page, "Its thread").click();
  await expect(question).toBeFocused();
});

test("the panel's width, the outline and the text's width are remembered", async ({ page, openPlan }) => {
  await openPlan(DRAFT);
  const divider = page.getByRole("separator", { name: "Width of the panel" });
  await divider.hover();
  await page.mouse.down();
  await page.mouse.move(1440 - 400, 300);
  await page.mouse.up();
  await divider.press("ArrowLeft");
  await button(page, "Outline").click();
  await button(page, "Wide text").click();
  await page.reload();
  await saved(page);
  expect((await panel(page).boundingBox())?.width).toBe(424);
  await expect(page.locator(".outline")).toBeHidden();
  expect((await editor(page).boundingBox())?.width).toBeGreaterThan(900);
});

test("a phone has the title, Undo, a way back, and a Find that covers nothing", async ({
  page,
  openPlan,
}) => {
  await page.setViewportSize({ width: 390, height: 760 });
  const agent = await openPlan(DRAFT);
  const title = page.getByRole("banner").getByRole("heading");
  expect(await title.evaluate((it) => it.scrollWidth <= it.clientWidth)).toBe(true);
  await expect(page.getByRole("link", { name: "Plans" })).toBeInViewport({ ratio: 1 });
  await typeAfter(page, "Redis", "!");
  await agent.sees(DRAFT.replace("Redis", "Redis!"));
  await button(page, "Undo your last change").click();
  await agent.sees(DRAFT);
  await select(page, "five");
  await expect(button(page, "Lock")).toBeInViewport({ ratio: 1 });
  await pictures(page, "phone");
  await page.keyboard.press("ControlOrMeta+f");
  await page.locator(".find input").first().fill("Retries");
  await expect(page.locator(".cm-searchMatch")).toHaveText("Retries");
  const [find, match] = [
    await page.locator(".find").boundingBox(),
    await page.locator(".cm-searchMatch").boundingBox(),
  ];
  expect(match?.y).toBeGreaterThan((find?.y ?? 0) + (find?.height ?? 0));
  await pictures(page, "find");
});
