import type { Locator, Page } from "@playwright/test";
import { askAbout, button, clipboard, panel, typeAfter } from "./controls";
import { type Agent, editor, expect, saved, select, sendSignals, test, visit } from "./fixture";
import { watchForMarkup } from "./markup";
import { test as networkTest } from "./proxy";

const LINES = "Intro.\n\nAlpha beta\n\nEnd.\n";
const PARAGRAPHS = "Intro.\n\nAlpha beta\n\nGamma delta\n\nEnd.\n";

const green = (page: Page, text: string): Locator => editor(page).locator("ins", { hasText: text });
const red = (page: Page, text: string): Locator => editor(page).locator("del", { hasText: text });

/** One suggestion for all of `quote`, however much of it stays. */
async function replace(agent: Agent, quote: string, text: string): Promise<void> {
  const { revision, content } = await agent.read();
  const from = content.indexOf(quote);
  await agent.verb("suggest", { revision, range: [from, from + quote.length], text });
}

async function clickBeside(page: Page, text: Locator, side: "start" | "end", clickCount = 1): Promise<void> {
  await expect(text).toBeVisible();
  const { left, right, y, height } = await text.evaluate((it) => it.getBoundingClientRect().toJSON());
  await page.mouse.click(side === "end" ? right + 60 : left + 1, y + height / 2, { clickCount });
}

async function decide(page: Page, verdict: string): Promise<void> {
  await button(panel(page), verdict).click();
}

for (const [kind, quote, text] of [
  ["replaces a line", "Alpha beta", "Green line"],
  ["replaces a line and its break", "Alpha beta\n", "Green line\n"],
  ["adds a paragraph", "Alpha beta", "Alpha beta\n\nGreen line"],
] as const) {
  test(`what is typed at either end of a green line that ${kind} goes with it`, async ({
    page,
    openPlan,
  }) => {
    const agent = await openPlan(LINES);
    await (text.startsWith(quote) ? agent.suggest(quote, text) : replace(agent, quote, text));
    await clickBeside(page, green(page, "Green line"), "end");
    await page.keyboard.type(" one");
    await page.keyboard.press("End");
    await page.keyboard.type(" two");
    await clickBeside(page, green(page, "Green line"), "start");
    await page.keyboard.type("A ");
    await expect(editor(page).locator("ins")).toHaveText(["A Green line one two"]);
    await page.screenshot({ path: test.info().outputPath("typed.png") });
    await decide(page, "Reject");
    await agent.sees(LINES);
  });
}

test("what is typed on the lines around proposed lines stays the person's", async ({ page, openPlan }) => {
  const agent = await openPlan("First\nLast\n");
  await agent.suggest("First", "First\n# Green");
  await expect(green(page, "Green")).toBeVisible();
  await clickBeside(page, editor(page).getByText("Last"), "start");
  await page.keyboard.type("At ");
  await page.keyboard.press("Home");
  await page.keyboard.type("And ");
  await page.keyboard.press("ControlOrMeta+Home");
  await page.keyboard.press("End");
  await page.keyboard.type(" one");
  await decide(page, "Reject");
  await agent.sees("First one\nAnd At Last\n");
});

for (const [verdict, result] of [
  ["Accept", "Intro.\n\nMine\n\nSecond green\n\nEnd.\n"],
  ["Reject", PARAGRAPHS],
] as const) {
  test(`a triple click selects one green paragraph of several: ${verdict}`, async ({ page, openPlan }) => {
    const agent = await openPlan(PARAGRAPHS);
    await replace(agent, "Alpha beta\n\nGamma delta", "First green\n\nSecond green");
    await green(page, "First green").click({ clickCount: 3 });
    await page.screenshot({ path: test.info().outputPath("selected.png") });
    await page.keyboard.type("Mine");
    await decide(page, verdict);
    await agent.sees(result);
  });
}

test("Backspace and Delete between a red line and the green one below take nothing", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan(LINES);
  await replace(agent, "Alpha beta", "Green line");
  await clickBeside(page, green(page, "Green line"), "start");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("!");
  await clickBeside(page, red(page, "Alpha beta"), "end");
  await page.keyboard.type("?");
  await page.keyboard.press("Delete");
  await page.keyboard.type("A ");
  await expect(editor(page).locator("del, ins")).toHaveText(["Alpha beta!?", "A Green line"]);
});

test("a line that is cut and pasted keeps its suggestion, once", async ({ page, openPlan }) => {
  const agent = await openPlan("Use Redis now.\nRetry.\nEnd.");
  await agent.suggest("Redis", "Kafka");
  const markup = await watchForMarkup(page);
  await select(page, "now", "after");
  await expect(green(page, "Kafka")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+x");
  expect(await clipboard(page)).toBe("Use Redis now.");
  await agent.sees("Retry.\nEnd.");
  await select(page, "End.", "before");
  await page.keyboard.press("ControlOrMeta+v");
  await page.keyboard.press("ControlOrMeta+v");
  await decide(page, "Accept");
  await agent.sees("Retry.\nUse Kafka now.\nUse Redis now.\nEnd.");
  expect(await markup()).toBeNull();
});

test("undoing a cut brings back no markup of a suggestion that has been withdrawn", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan("Use Redis now. End.");
  await agent.suggest("Redis", "Kafka");
  const markup = await watchForMarkup(page);
  await select(page, "Use RedisKafka now.");
  await page.keyboard.press("ControlOrMeta+x");
  await page.keyboard.press("End");
  await page.keyboard.press("ControlOrMeta+v");
  await saved(page);
  await agent.verb("suggest", { withdraw: (await agent.read()).suggestions[0]?.id });
  await expect(editor(page).locator("ins")).toHaveCount(0);
  for (const _ of [1, 2]) await page.keyboard.press("ControlOrMeta+z");
  await agent.sees("Use Redis now. End.");
  expect(await markup()).toBeNull();
});

test("dragged text keeps its suggestion", async ({ page, openPlan }) => {
  const agent = await openPlan("Use Redis now.\n\nEnd.");
  await agent.suggest("Redis", "Kafka");
  await select(page, "Use RedisKafka now.");
  await green(page, "Kafka").hover();
  await page.mouse.down();
  const target = await editor(page)
    .locator(".cm-line")
    .last()
    .evaluate((it) => it.getBoundingClientRect().toJSON());
  // In small steps, or the editor takes it for a new selection.
  await page.mouse.move(target.left + 150, target.top + 10, { steps: 30 });
  await page.mouse.up();
  await expect(editor(page)).toHaveText("End.Use RedisKafka now.");
  await decide(page, "Accept");
  await agent.sees("\n\nEnd.Use Kafka now.");
});

networkTest(
  "a suggestion that is deleted and put back offline is drawn",
  async ({ page, startPlan, network }) => {
    const agent = await startPlan("Use Redis now.");
    await agent.suggest("Redis", "Kafka");
    await visit(page, await network.to(agent));
    const markup = await watchForMarkup(page);
    const release = network.holdSent();
    await select(page, "Use RedisKafka now");
    await page.keyboard.press("Backspace");
    await page.keyboard.press("ControlOrMeta+z");
    await expect(green(page, "Kafka")).toBeVisible();
    network.drop();
    release();
    await saved(page);
    await decide(page, "Accept");
    await agent.sees("Use Kafka now.");
    expect(await markup()).toBeNull();
  },
);

networkTest(
  "a suggestion that is withdrawn while it is being cut and pasted leaves no markup",
  async ({ page, startPlan, network }) => {
    const agent = await startPlan("Use Redis now. End.");
    await agent.suggest("Redis", "Kafka");
    await visit(page, await network.to(agent));
    const markup = await watchForMarkup(page);
    const release = network.holdSent();
    await select(page, "Use RedisKafka now.");
    for (const key of ["ControlOrMeta+x", "End", "ControlOrMeta+v"]) await page.keyboard.press(key);
    await expect(editor(page)).toHaveText("End.Use RedisKafka now.");
    await agent.verb("suggest", { withdraw: (await agent.read()).suggestions[0]?.id });
    await expect(editor(page)).toHaveText("End.Use Redis now.");
    release();
    await agent.sees(" End.Use Redis now.");
    expect(await markup()).toBeNull();
  },
);

test("commits of several operations are drawn, with no markup in between", async ({ page, openPlan }) => {
  const agent = await openPlan("Use Redis now.\n\nRetry hourly.\n");
  const markup = await watchForMarkup(page);
  await askAbout(page, "Redis", "Something durable");
  const request = (await agent.next("ask.request")).payload.id;
  await typeAfter(page, "now", " and then");
  await agent.verb("respond", { request, text: "This keeps a log.", replace: "Kafka" });
  await agent.verb("suggest", { revises: (await agent.read()).suggestions[0]?.id, text: "NATS" });
  await expect(editor(page).locator("ins")).toHaveText("NATS");
  const id = (await agent.read()).suggestions[0]?.id ?? "";
  await decide(page, "Accept");
  await agent.sees("Use NATS now and then.\n\nRetry hourly.\n");
  await sendSignals(page, [{ kind: "suggestion.reopen", payload: { id } }]);
  await expect(editor(page).locator("ins")).toHaveText("NATS");

  const { run } = await agent.verb<{ run: string }>("apply", { edits: [{ quote: "hourly", text: "daily" }] });
  await agent.suggest("daily", "weekly");
  await sendSignals(page, [{ kind: "run.undo", payload: { run } }]);
  await expect(editor(page)).toHaveText("Use RedisNATS now and then.Retry hourly.");
  await agent.suggest("then", "later");
  await sendSignals(page, [{ kind: "version.restore", payload: { version: "v1" } }]);
  await expect(editor(page)).toHaveText("Use RedisNATS now.Retry hourly.");
  expect(await markup()).toBeNull();
});

test("retyping a double-clicked full stop after a suggestion shows none of its markup", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan("Use Redis.\n");
  await agent.suggest("Redis", "Redis now");
  await expect(green(page, "now")).toBeVisible();
  const { right, y, height } = await green(page, "now").evaluate((it) => it.getBoundingClientRect().toJSON());
  await page.mouse.dblclick(right + 3, y + height / 2);
  await page.keyboard.type("!");
  await saved(page);
  expect(await agent.run("export")).toBe("Use Redis!\n");
});

test("a drag ends at the pointer when the agent withdraws a suggestion during it", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan("Use Redis for all of the jobs.\n");
  const { ids } = await agent.verb<{ ids: string[] }>("suggest", {
    edits: [{ quote: "Redis", text: "NATS" }],
  });
  await expect(green(page, "NATS")).toBeVisible();
  const { left, y, height } = await editor(page)
    .locator(".cm-line")
    .first()
    .evaluate((it) => it.getBoundingClientRect().toJSON());
  await page.mouse.move(left + 1, y + height / 2);
  await page.mouse.down();
  await agent.verb("suggest", { withdraw: ids[0] });
  await expect(green(page, "NATS")).toBeHidden();
  await page.mouse.move(left + 600, y + height / 2, { steps: 20 });
  await page.mouse.up();
  await page.keyboard.type("Done.");
  await saved(page);
  expect(await agent.run("export")).toBe("Done.\n");
});
