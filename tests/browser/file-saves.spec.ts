/** Text goes both ways between the page and the plan's file. */

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import { button, expectAccessible, giveTask, openApproval, panel, typeAfter } from "./controls";
import { editor, expect, saved, select } from "./fixture";
import { DRAFT, fileLabel, NAME, saveState, test } from "./synced";

const saveCards = (page: Page): Locator =>
  panel(page).getByRole("article").filter({ hasText: "Changed in retries.md" });

async function approve(page: Page): Promise<void> {
  await (await openApproval(page)).getByRole("button", { name: /^Approve/ }).click();
  await expect(button(page, "Reopen")).toBeVisible();
}

test("typing reaches the file by the time the page says so", async ({ page, file }) => {
  await expect(fileLabel(page)).toHaveText(`${NAME}main`);
  await expect(saveState(page)).toHaveText("Saved to retries.md");
  expect(await file.git("status", "--porcelain")).toBe("");

  await typeAfter(page, "30 seconds", ", then drop them");
  await saved(page);
  expect(await file.read()).toBe(DRAFT.replace("30 seconds", "30 seconds, then drop them"));
  await expect(saveCards(page)).toHaveCount(0);
  await expectAccessible(page);
});

test("a seat that only syncs is no agent, and the page says how to bring one", async ({ page, file }) => {
  const command = `planseat start --file ${NAME} --sync --agent NAME`;
  await expect(page.getByRole("contentinfo")).toContainText("No agent has joined");
  await expect(page.getByRole("banner").getByRole("img")).toHaveCount(1);
  await expect(panel(page)).toContainText(command);
  await giveTask(page, "Add a risk");
  await expect(panel(page).getByRole("status")).toContainText(command);

  const agent = await file.seatAgent();
  expect((await agent.next("agent.request")).payload.text).toBe("Add a risk");
  await expect(page.getByRole("contentinfo")).toContainText("Claude is working");
  await page.getByRole("tab", { name: "Agents" }).click();
  await expect(panel(page).getByRole("article")).toHaveCount(1);
  await saved(page);
});

test("a save is marked, leaves the caret alone, and can be undone and redone", async ({ page, file }) => {
  await select(page, "table first", "after");
  await file.edit("Redis", "a Postgres table");
  await expect(editor(page).locator(".from-file")).toHaveText("a Postgres table");
  await expect(saveCards(page).locator("del")).toHaveText("Redis");
  await expect(button(page, "Changes since I last looked")).toBeVisible();
  await expect(button(page, "Approve")).toBeVisible();
  await page.keyboard.type(" of all");
  const typed = DRAFT.replace("table first", "table first of all");
  await file.holds(typed.replace("Redis", "a Postgres table"));
  await expect(editor(page).locator(".from-file")).toHaveCount(0);
  await expectAccessible(page);

  await button(saveCards(page), "Undo").click();
  await file.holds(typed);
  await button(saveCards(page), "Redo").click();
  await file.holds(typed.replace("Redis", "a Postgres table"));
  await page.keyboard.press("ControlOrMeta+z");
  await file.holds(typed);
});

test("a save above the screen does not move what is on it", async ({ page, file }) => {
  const notes = Array.from({ length: 80 }, (_, index) => `\nNote ${index}.\n`).join("");
  await file.save(DRAFT + notes.slice(0, 60));
  await expect(editor(page)).toContainText("Note 4.");
  await editor(page).focus();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.insertText(notes.slice(60));
  await file.holds(DRAFT + notes);
  const note = editor(page).getByText("Note 75.");
  await expect(note).toBeInViewport();
  const before = await note.boundingBox();

  await file.edit("## Steps", "A new paragraph.\n\nAnd another.\n\n## Steps");
  await expect(saveCards(page)).toContainText("And another.");
  await expect.poll(async () => (await note.boundingBox())?.y).toBeCloseTo(before?.y ?? 0, -1);
});

test("saves in a row share a card, which undoes the last or all", async ({ page, file }) => {
  const withWords = (words: string): string => DRAFT.replace("first.", `first. ${words}`);
  for (const words of ["Then", "Then the", "Then the worker", "Then the worker follows"]) {
    await file.save(withWords(words));
    await expect(editor(page)).toContainText(words);
  }
  await expect(saveCards(page)).toHaveCount(1);
  await expect(saveCards(page)).toContainText("4 saves");

  await button(saveCards(page), "Undo the last").click();
  await file.holds(withWords("Then the worker"));
  await button(saveCards(page), "Undo all").click();
  await file.holds(DRAFT);
  await page.reload();
  await button(saveCards(page), "Redo").click();
  await file.holds(withWords("Then the worker follows"));

  await file.edit("Redis", "NATS");
  await expect(saveCards(page)).toHaveCount(2);
});

test("an agent's save is the run of its request", async ({ page, file }) => {
  const agent = await file.seatAgent();
  await giveTask(page, "Wait longer");
  await agent.next("agent.request");
  await file.edit("30 seconds", "60 seconds");
  const card = panel(page).getByRole("article").filter({ hasText: "Wait longer" });
  await expect(card).toContainText("Claudeedited retries.md");
  await expect(card).toContainText("to review");
  await expect(saveCards(page)).toHaveCount(0);
  await button(card, "Undo").click();
  await file.holds(DRAFT);
});

test("what a save contests is a suggestion from the file, and the rest lands", async ({ page, file }) => {
  await select(page, "Redis");
  await button(page, "Lock").click();
  await saved(page);
  await file.save(DRAFT.replace("Redis", "NATS").replace("One PR", "Two PRs"));
  const card = panel(page).getByRole("article").filter({ hasText: "suggests from retries.md" });
  await expect(card.locator("ins")).toHaveText("NATS");
  await expect(saveCards(page).locator("ins")).toHaveText("Two PRs");
  await file.holds(DRAFT.replace("One PR", "Two PRs"));
  await button(card, "Accept").click();
  await file.holds(DRAFT.replace("Redis", "NATS").replace("One PR", "Two PRs"));
});

test("the card of an old buffer's save quotes only what landed", async ({ page, file }) => {
  await select(page, "Redis");
  await button(page, "Lock").click();
  await typeAfter(page, "30 seconds", " or more");
  await file.holds(DRAFT.replace("30 seconds", "30 seconds or more"));
  await file.save(DRAFT.replace("Redis", "NATS").replace("One PR", "Two PRs"));
  await expect(saveCards(page).locator("ins")).toHaveText("Two PRs");
  await expect(saveCards(page)).not.toContainText("{");
});

test("a proposal that a save outdated can be used once the save's is decided", async ({ page, file }) => {
  await (await file.seatAgent()).suggest("30", "60");
  await file.edit("30 seconds", "10 seconds");
  await button(panel(page), "Use the proposal").click();
  await expect(page.locator(".notice")).toContainText("Decide on that one first");
  await button(panel(page), "Reject").click();
  await button(panel(page), "Use the proposal").click();
  await file.holds(DRAFT.replace("30", "60"));
});

test("Ctrl+Z leaves the text whole after a save has taken the typing back", async ({ page, file }) => {
  await typeAfter(page, "One", " small");
  await file.holds(DRAFT.replace("One", "One small"));
  await file.save(DRAFT);
  await expect(editor(page)).not.toContainText("small");
  await page.keyboard.press("Control+z");
  await page.keyboard.type("!");
  await expect(editor(page)).toContainText("!");
  await saved(page);
  await expect.poll(async () => (await file.read()).includes("!")).toBe(true);
  expect((await file.read()).replace("!", "")).toBe(DRAFT);
});

test("on an approved plan ticks land, and amendments are decided without reopening", async ({
  page,
  file,
}) => {
  await approve(page);
  const ticked = DRAFT.replace("[ ] Add", "[x] Add");
  const amended = ticked.replace("Redis", "NATS").replace("One PR", "Two PRs");
  await file.save(amended);
  const banner = page.getByRole("status").filter({ hasText: "in retries.md." });
  await expect(banner).toContainText("2 amendments");
  await expect(fileLabel(page)).toContainText("amended");
  await expect(page.getByRole("banner")).toContainText("v1 · building · 1 of 2");
  await expect(editor(page).getByRole("checkbox").first()).toBeChecked();
  await expectAccessible(page);

  await button(banner, "Show").click();
  await button(editor(page), "Accept").first().click();
  await expect(banner).toContainText("1 amendment in");
  await expect(page.getByRole("banner")).toContainText("v2 · building");
  expect(await file.read()).toBe(amended);

  await button(panel(page), "Reject").click();
  await file.holds(ticked.replace("Redis", "NATS"));
  await expect(banner).toHaveCount(0);
  await saved(page);
  await expect(button(page, "Reopen")).toBeVisible();
});

test("a replaced plan and its successor link to each other, and the list shows the file", async ({
  page,
  home,
  file,
}) => {
  await file.save("# Billing\n\nInvoices go out monthly, by email.\n");
  await expect(page.getByRole("main")).toContainText("What you change here does not reach the file");
  await expect(fileLabel(page)).toHaveCount(0);
  await page.getByRole("link", { name: "Open the newer plan" }).click();
  await expect(editor(page)).toContainText("Invoices");
  await expect(saveState(page)).toHaveText("Saved to retries.md");
  await page.getByRole("link", { name: "Open the earlier plan" }).click();
  await expect(editor(page)).toContainText("Redis");

  const channel = JSON.parse(await readFile(join(home.folder, "home", "channel.json"), "utf8"));
  await page.goto(`${channel.url}/#token=${channel.token}`);
  await expect(page.getByRole("link", { name: /^Billing/ })).toContainText(NAME);
  await expect(page.getByRole("link", { name: /^Retries/ })).not.toContainText(NAME);
});
