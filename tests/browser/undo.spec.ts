import type { Locator, Page } from "@playwright/test";
import { button, commentOn, composer, inspect, panel, typeAfter } from "./controls";
import { editor, expect, saved, select, test } from "./fixture";

const undo = (page: Page): Promise<void> => page.keyboard.press("ControlOrMeta+z");
const redo = (page: Page): Promise<void> => page.keyboard.press("ControlOrMeta+Shift+Z");
const notice = (page: Page): Locator => page.locator(".notice");

async function retype(page: Page, old: string, text: string): Promise<void> {
  await select(page, old);
  await (text ? page.keyboard.type(text) : page.keyboard.press("Backspace"));
  await saved(page);
}

async function restore(page: Page, version: string): Promise<void> {
  await page.getByRole("tab", { name: "History" }).click();
  await button(page, `Restore ${version}`).click();
  await button(page.getByRole("dialog"), "Restore").click();
}

const showActivity = (page: Page): Promise<void> => page.getByRole("tab", { name: "Activity" }).click();

test("an undone run's card stays, says what it kept, and offers Redo", async ({ page, openPlan }) => {
  const rest = "\n\na\n\nb\n\nc\n\nd\n\ne\n\nf";
  const agent = await openPlan(`Wait 30 seconds.\n\nUse Redis.\n\nShip on Monday.${rest}`);
  const edits = Object.entries({ "30": "60", Redis: "Kafka", Monday: "Friday" });
  await agent.verb("apply", { edits: edits.map(([quote, text]) => ({ quote, text })) });
  // So many later cards would hide it, once it is done.
  for (const letter of "abcdef") await agent.apply(`\n\n${letter}`, `\n\n${letter.toUpperCase()}`);
  await retype(page, "60", "45");
  await retype(page, "Ship on Friday.", "");
  await button(panel(page), "Undo").first().click();
  await agent.sees(`Wait 45 seconds.\n\nUse Redis.\n\n${rest.toUpperCase()}`);
  const card = panel(page).getByRole("article").first();
  await expect(card).toContainText(
    /Undid 1 change.*Kept, because someone had rewritten it:.*45.*stays deleted/,
  );
  await expect(notice(page)).toContainText("Kept 2 passages");
  await expect(card.getByText("Undid 1 change")).toBeInViewport();
  await inspect(page, "undone");
  await button(card, "Redo").click();
  await agent.sees(`Wait 45 seconds.\n\nUse Kafka.\n\n${rest.toUpperCase()}`);
  await expect(card).toContainText("Redid 1 change");
});

test("an outdated suggestion offers both wordings", async ({ page, openPlan }) => {
  const agent = await openPlan("Wait 30 seconds.\n\nUse Redis.");
  await agent.suggest("30", "60");
  await agent.suggest("Redis", "Kafka");
  await retype(page, "30", "45");
  await expect(panel(page)).toContainText("Outdated: the text in or beside it has been rewritten");
  await inspect(page, "outdated");
  await button(panel(page), "Keep mine").click();
  await retype(page, "Redis", "NATS");
  const { content } = await agent.read();
  await button(panel(page), "Use the proposal").click();
  await agent.sees("Wait 45 seconds.\n\nUse Kafka.");
  await undo(page);
  await agent.sees(content);
});

test("the parts of a suggested move are decided together", async ({ page, openPlan }) => {
  const agent = await openPlan("- Drop the table\n- Back up the data\n");
  await agent.verb("suggest", {
    edits: [
      { quote: "- Drop the table\n", text: "" },
      { quote: "data\n", text: "data\n- Drop the table\n" },
    ],
  });
  await expect(panel(page)).toContainText("Part of a move");
  await button(panel(page), "Accept").first().click();
  await agent.sees("- Back up the data\n- Drop the table\n");
  await page.keyboard.press("ControlOrMeta+z");
  await expect(button(panel(page), "Accept")).toHaveCount(2);
});

test("the buttons beside an outdated suggestion are those of its card", async ({ page, openPlan }) => {
  const agent = await openPlan("Wait 30 seconds.\n");
  await agent.suggest("30", "60");
  await retype(page, "30", "45");
  const popover = page.locator(".popover");
  await expect(popover).toContainText("Keep mine");
  await button(popover, "Use the proposal").click();
  await agent.sees("Wait 60 seconds.\n");
});

test("a suggestion that is open again has its old place on its card", async ({ page, openPlan }) => {
  const agent = await openPlan("One.\n\nTwo.\n");
  await agent.verb("suggest", {
    edits: [
      { quote: "One", text: "First" },
      { quote: "Two", text: "Second" },
    ],
  });
  await button(panel(page), "Accept").first().click();
  await expect(panel(page).locator("ins")).toHaveText(["Second"]);
  await undo(page);
  await expect(panel(page).locator("ins")).toHaveText(["First", "Second"]);
  await expect(notice(page)).toHaveText("Reopened 1 suggestion.");
});

test("Accept all tells of an outdated suggestion, and its card still offers it", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan("Wait 30 seconds.\n\nUse Redis.");
  await agent.suggest("30", "60");
  await agent.suggest("Redis", "Kafka");
  await retype(page, "30", "45");
  await button(panel(page), "Accept all").click();
  await agent.sees("Wait 45 seconds.\n\nUse Kafka.");
  await expect(notice(page)).toContainText("Left out 1 outdated suggestion");
  await expect(panel(page)).toContainText("Accepted 1 suggestion. Left out 1 outdated.");
  await inspect(page, "left-out");
  await page.reload();
  await button(panel(page), "Use the proposal").click();
  await agent.sees("Wait 60 seconds.\n\nUse Kafka.");
  await expect(panel(page).getByRole("article")).toHaveCount(0);
});

test("a restore tells of the suggestion in its way, and Ctrl+Z brings both back", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan("Use Redis.");
  await retype(page, "Redis", "NATS");
  await agent.suggest("NATS", "Kafka");
  const { content } = await agent.read();
  await restore(page, "v1");
  await agent.sees("Use Redis.");
  await expect(notice(page)).toContainText("Left out 1 outdated suggestion");
  await expect(panel(page).getByRole("listitem").nth(1)).toContainText("v2Before an undo or restore");
  await inspect(page, "history");
  await showActivity(page);
  await button(panel(page), "Use the proposal").click();
  await expect(notice(page)).toContainText("The proposal has no place any more");
  await undo(page);
  await agent.sees(content);
  await expect(button(panel(page), "Accept")).toBeVisible();
  await redo(page);
  await agent.sees("Use Redis.");
});

test("Ctrl+Z takes decisions back in their order among the typing", async ({ page, openPlan }) => {
  const agent = await openPlan("Use Redis now.\n\nRetry hourly.\n\nEnd.");
  await agent.suggest("Redis", "Kafka");
  await agent.suggest("hourly", "daily");
  const texts = [(await agent.read()).content];
  for (const act of [
    () => typeAfter(page, "Kaf", "f"),
    () => button(panel(page), "Reject").first().click(),
    () => typeAfter(page, "End", "!"),
    () => button(panel(page), "Accept").click(),
  ]) {
    await act();
    await expect.poll(async () => (await agent.read()).content).not.toBe(texts.at(-1));
    await saved(page);
    texts.push((await agent.read()).content);
  }
  expect(texts.at(-1)).toBe("Use Redis now.\n\nRetry daily.\n\nEnd!.");
  for (const text of texts.slice(0, -1).reverse()) {
    await undo(page);
    await agent.sees(text);
  }
  await expect(panel(page)).not.toContainText("rejected");
  // Faster than the channel answers.
  await editor(page).evaluate((content) => {
    const key = { key: "Z", keyCode: 90, shiftKey: true, bubbles: true, cancelable: true };
    const modifier = /Mac/.test(navigator.platform) ? { metaKey: true } : { ctrlKey: true };
    for (const _ of [1, 2, 3, 4])
      content.dispatchEvent(new KeyboardEvent("keydown", { ...key, ...modifier }));
  });
  await agent.sees("Use Redis now.\n\nRetry daily.\n\nEnd!.");
});

test("decisions are taken back with the mouse, and not by Ctrl+Z in a message", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan("Use Redis now.\n\nRetry hourly.");
  await agent.suggest("Redis", "Kafka");
  await agent.suggest("hourly", "daily");
  const { content } = await agent.read();
  await button(panel(page), "Accept all").click();
  await agent.sees("Use Kafka now.\n\nRetry daily.");
  await composer(page).pressSequentially("x");
  await undo(page);
  await expect(composer(page)).toHaveValue("");
  await button(panel(page), "Undo the decision").click();
  await agent.sees(content);
  await button(panel(page), "Reject all").click();
  await agent.sees("Use Redis now.\n\nRetry hourly.");
  await undo(page);
  await agent.sees(content);
  await redo(page);
  await expect(button(panel(page), "Undo the rejection")).toHaveCount(2);
  await inspect(page, "rejected");
  await agent.apply("hourly", "weekly");
  await button(panel(page), "Undo the rejection").last().click();
  await expect(notice(page)).toContainText("its text has changed since");
  await button(panel(page), "Undo the rejection").first().click();
  await button(panel(page), "Accept").click();
  await agent.sees("Use Kafka now.\n\nRetry weekly.");
});

test("Ctrl+Z redoes the runs that were undone together", async ({ page, openPlan }) => {
  const agent = await openPlan("Use Redis.");
  await agent.apply("Redis", "Kafka");
  await agent.apply("Kafka", "NATS");
  await expect(button(panel(page), "Undo")).toHaveCount(2);
  await button(panel(page), "Undo").first().click();
  await button(page, "Undo both").click();
  await agent.sees("Use Redis.");
  await undo(page);
  await agent.sees("Use NATS.");
  await redo(page);
  await agent.sees("Use Redis.");
});

test("a deleted word that a restore brought back is never there twice", async ({ page, openPlan }) => {
  const agent = await openPlan("One worker runs.");
  await retype(page, "worker ", "");
  await restore(page, "v1");
  await agent.sees("One worker runs.");
  await undo(page);
  await agent.sees("One runs.");
  await undo(page);
  await agent.sees("One worker runs.");
});

test("Ctrl+Z leaves a word that the agent brought back, and goes on to earlier edits", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan("One worker runs. End.");
  await typeAfter(page, "End", "!");
  await retype(page, "worker ", "");
  await agent.apply("One runs", "One worker runs");
  await expect(editor(page)).toHaveText("One worker runs. End!.");
  await undo(page);
  await expect(notice(page)).toContainText("rewritten since");
  await undo(page);
  await agent.sees("One worker runs. End.");
});

test("Ctrl+Z finds an edit in a step that the agent has moved", async ({ page, openPlan }) => {
  const agent = await openPlan(
    "1. Back up the data\n2. Drop the old table\n3. Run the migration\n4. Tell the team\n",
  );
  await typeAfter(page, "Drop", " only");
  await saved(page);
  const steps = "2. Run the migration\n3. Tell the team\n4. Drop only the old table";
  await agent.apply("2. Drop only the old table\n3. Run the migration\n4. Tell the team", steps);
  await expect(editor(page)).toContainText(/team.*Drop only/);
  await undo(page);
  await agent.sees(`1. Back up the data\n${steps.replace(" only", "")}\n`);
});

const padlock = (page: Page): Locator => page.getByTitle("Locked as L1. Click to unlock");

const LOCKED = "# Plan\n\nIntro.\n\n## Rollout\n\n1. Ship to staff.\n2. Ship to all.\n\n## End\n\nDone.\n";
const WITHOUT = "# Plan\n\nIntro.\n\n## End\n\nDone.\n";

async function lockRollout(page: Page): Promise<void> {
  await select(page, "staff", "after");
  await page.keyboard.press("ControlOrMeta+Alt+k");
  await expect(padlock(page)).toBeVisible();
}

for (const way of ["a restore", "a run's Undo", "Delete"] as const) {
  test(`a lock and a comment that ${way} removed come back with their text`, async ({ page, openPlan }) => {
    const agent = await openPlan(WITHOUT);
    await agent.apply("## End", "## Rollout\n\n1. Ship to staff.\n2. Ship to all.\n\n## End");
    await lockRollout(page);
    await commentOn(page, "staff", "Which?");
    const marks = [padlock(page), editor(page).locator(".commented")];
    for (const mark of marks) await expect(mark).toBeVisible();
    if (way === "a restore") await restore(page, "v1");
    else if (way === "a run's Undo") await button(panel(page), "Undo").click();
    else {
      await select(page, "Intro.", "after");
      for (const _ of [1, 2, 3, 4, 5]) await page.keyboard.press("Shift+ArrowDown");
      await page.keyboard.press("Shift+End");
      await page.keyboard.press("Delete");
    }
    await expect(editor(page)).not.toContainText("Ship");
    await saved(page);
    for (const mark of marks) await expect(mark).toHaveCount(0);
    await undo(page);
    await agent.sees(LOCKED);
    for (const mark of marks) await expect(mark).toBeVisible();
    await expect(editor(page).locator(".commented")).toHaveText("staff");
    await expect(agent.apply("all", "some")).rejects.toThrow(/LOCKED.*L1/);
  });
}

test("a step that is added at the end of a locked section is shown locked", async ({ page, openPlan }) => {
  const agent = await openPlan(LOCKED);
  await lockRollout(page);
  await typeAfter(page, "to all.", "\nWatch it.");
  await saved(page);
  await expect(agent.apply("Watch", "See")).rejects.toThrow(/LOCKED.*L1/);
  await select(page, "Watch");
  await expect(button(page, "Unlock")).toBeVisible();
  await expect(page.getByRole("navigation").getByRole("button").first()).toHaveText("Rolloutlocked");
});

test("a line that is cut and pasted keeps its comment and its lock", async ({ page, openPlan }) => {
  const agent = await openPlan("Ship to staff.\n\nWatch it.\n\nEnd.\n");
  await commentOn(page, "staff", "Which?");
  await select(page, "Ship");
  await button(page, "Lock").click();
  await expect(padlock(page)).toBeVisible();
  await select(page, "Ship to staff.");
  await page.keyboard.press("ControlOrMeta+x");
  await saved(page);
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.press("ControlOrMeta+v");
  await agent.sees("\n\nWatch it.\n\nEnd.\nShip to staff.");
  await expect(editor(page).locator(".commented")).toHaveText("staff");
  await expect(padlock(page)).toBeVisible();
  await expect(agent.apply("Ship", "Send")).rejects.toThrow(/LOCKED.*L1/);
});
