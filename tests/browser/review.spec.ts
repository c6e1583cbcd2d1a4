import type { Locator, Page } from "@playwright/test";
import {
  button,
  clipboard,
  commentBox,
  commentOn,
  expectAccessible,
  openApproval,
  panel,
  runCommand,
  typeAfter,
} from "./controls";
import { capture, editor, expect, saved, select, test, visit } from "./fixture";

const DRAFT = `# Retries

## Context

Failed deliveries 🔥 are dropped today.

## Approach

Keep failures in Redis. Retry every minute.

## Rollout

Ship it to everyone.
`;

const changes = (page: Page): Locator => page.getByRole("region", { name: "Changes" });
const outline = (page: Page): Locator => page.getByRole("navigation").getByRole("button");
const card = (page: Page, text: string): Locator =>
  panel(page).getByRole("article").filter({ hasText: text });

async function send(page: Page, label: string, note = ""): Promise<void> {
  await button(page, label).click();
  await page.getByRole("textbox", { name: "Note on the whole plan" }).fill(note);
  await page.keyboard.press("Enter");
  await expect(panel(page)).toContainText("Ready for your agent");
}

test("three rounds with no seat, and a restart of the channel between them", async ({ page, home }) => {
  const { artifact, url } = await capture(home, DRAFT, "--title", "Webhook retries");
  const revise = (): Promise<string> => home.planseat("revise", artifact);
  async function nextRound(text: string): Promise<void> {
    await page.goto("about:blank");
    await home.planseat("serve", "--stop");
    await capture(home, text, "--artifact", artifact, "--splice");
    await visit(page, url);
    await button(page, "Changes since I last looked").click();
  }

  await visit(page, url);
  await expect(page.getByRole("banner")).toContainText("Webhook retriesv1 · draft");
  await commentOn(page, "Redis", "Not another server.");
  await select(page, "Context");
  await button(page, "Lock section").click();
  await expect(outline(page)).toHaveText(["Contextlocked", "Approach1 comment", "Rollout"]);
  await typeAfter(page, "Ship it", " slowly");
  await send(page, "Send 1 comment", "Say how we would roll back.");
  await button(page, "Copy the command").click();
  expect(await clipboard(page)).toBe(`planseat revise ${artifact}`);
  expect(await revise()).toMatch(/Ship it slowly.*roll back.*> Redis.*Not another server.*L1: lines 3-5/s);

  const kept = DRAFT.replace(/## Context.*today\./s, "[[planseat:keep L1]]");
  const second = kept.replace("Redis", "Postgres");
  await nextRound(second);
  await expect(changes(page).locator("del, ins")).toHaveText(["Redis", "Postgres"]);
  await button(page, "Done").click();
  await expect(button(page, "Changes since v2")).toBeVisible();
  await expect(panel(page)).not.toContainText("Ready for your agent");
  await expect(editor(page).locator(".commented")).toHaveText("Postgres");
  await button(card(page, "Not another server."), "Resolve").click();
  await commentOn(page, "every minute", "Back off.");
  await send(page, "Send 1 comment");
  expect(await revise()).toMatch(/> every minute.*Back off\./s);

  await nextRound(second.replace("minute", "hour").replace("everyone.", "everyone. A flag turns it off."));
  await expect(changes(page).getByRole("status")).toHaveText("2 changes");
  await expect(changes(page).locator("del")).toHaveText("minute");
  await page.keyboard.press("Escape");
  const dialog = await openApproval(page);
  await expect(dialog.getByRole("listitem")).toHaveText([/roll back/, /Back off/]);
  for (const text of ["roll back", "Back off"]) {
    await button(dialog.getByRole("listitem").filter({ hasText: text }), "Resolve").click();
  }
  await expect(dialog.getByRole("listitem")).toHaveCount(0);
  await button(dialog, "Approve").click();
  await expect(page.getByRole("banner")).toContainText("v4 · approved");
  expect(await revise()).toContain("The plan is approved.");
  expect(await home.planseat("show", artifact)).toBe(
    DRAFT.replace("Redis", "Postgres")
      .replace("minute", "hour")
      .replace("to everyone.", "slowly to everyone. A flag turns it off."),
  );
});

test("two runs that change three words and re-wrap a paragraph show as three changes", async ({
  page,
  openPlan,
}) => {
  const wrapped = "The worker claims the rows that are due, fifty at a time, and\nsends each one again.";
  const agent = await openPlan(`${DRAFT}\n## Worker\n\n${wrapped}\n\n## Alerts\n\nPage someone.\n`);
  await typeAfter(page, "dropped", " silently");
  await saved(page);
  await agent.verb("apply", {
    edits: [
      { quote: "Redis", text: "Postgres" },
      { quote: "minute", text: "hour" },
    ],
  });
  const rewrapped = wrapped.replace("\n", " ").replace("due, ", "due,\n");
  await agent.verb("apply", {
    edits: [
      { quote: wrapped, text: rewrapped },
      { quote: "someone", text: "nobody" },
    ],
  });
  await expect(editor(page)).toContainText("nobody");

  await button(page, "Changes since I last looked").click();
  await expect(changes(page).getByRole("status")).toHaveText("3 changes");
  await expect(changes(page).locator("ins")).toHaveText(["Postgres", "hour", "nobody"]);
  await expect(changes(page)).not.toContainText("The worker claims");
  await button(page, "Show 8 unchanged lines").click();
  await expect(changes(page)).toContainText("The worker claims");
  await page.keyboard.type("read-only");
  await page.keyboard.press("Alt+ArrowUp");
  await expect(changes(page).getByRole("status")).toHaveText("3 of 3 changes");
  await expect(changes(page).locator("ins.current")).toHaveText("nobody");
  await button(page, "Edit here").click();
  await page.keyboard.type("almost ");
  await expect(editor(page)).toContainText("Page almost nobody.");
  await saved(page);
  expect((await agent.read()).content).not.toContain("read-only");

  await page.reload();
  await saved(page);
  await runCommand(page, "since I last looked");
  await expect(changes(page).getByRole("status")).toHaveText("No changes");
});

test("the outline counts forty comments in sixty sections, and next and previous reach each", async ({
  page,
  openPlan,
}) => {
  const sections = Array.from({ length: 60 }, (_, index) => `## Part ${index}\n\nWords of part ${index}.\n`);
  const agent = await openPlan(`# Long\n\n${sections.join("\n")}`);
  // The last two are on the same words.
  const parts = Array.from({ length: 40 }, (_, index) => Math.floor(Math.min(index, 38) * 1.5));
  for (const [index, part] of parts.entries()) {
    await agent.verb("comment", { quote: `of part ${part}.`, text: `Remark ${index}.` });
  }
  await expect(outline(page).filter({ hasText: "1 comment" })).toHaveCount(38);
  await expect(outline(page).filter({ hasText: "2 comments" })).toHaveText("Part 572 comments");
  for (const part of [57, 30, 3, 0]) {
    await outline(page).nth(part).click();
    await page.keyboard.press("ControlOrMeta+;");
  }
  await expect(editor(page)).not.toContainText("Words of part 3.");
  for (const [index, part] of parts.entries()) {
    await page.keyboard.press("Alt+Shift+ArrowDown");
    await expect(editor(page).locator(".commented.current")).toHaveText(`of part ${part}.`);
    if (index >= 38) await expect(panel(page).locator(".here")).toContainText(`Remark ${index}.`);
  }
  for (const _ of [38, 37]) await page.keyboard.press("Alt+Shift+ArrowUp");
  await expect(panel(page).locator(".here")).toContainText("Remark 37.");
  await expect(panel(page).locator(".here")).toBeInViewport();
});

test("a comment is a thread that can be edited, sent alone and resolved, and outlasts its text", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan(DRAFT);
  await commentOn(page, "every minute", "Too often?");
  await commentOn(page, "everyone", "Later.");
  const thread = card(page, "every minute");
  await button(thread, "Edit the comment").click();
  await page.keyboard.type(" <b>Say why.</b>\n");
  await button(thread, "Send now").click();
  const { payload } = await agent.next("agent.request");
  expect(payload.comments).toMatchObject([{ quote: "every minute", text: "Too often? <b>Say why.</b>" }]);
  await expect(button(page, "Send 1 comment")).toBeVisible();

  await agent.verb("comment", {
    reply_to: (payload.comments as { id: string }[])[0]?.id,
    text: "It is cheap.",
  });
  await expect(page).toHaveTitle(/^\(1\)/);
  await button(thread, "Reply").click();
  await page.keyboard.type("Drop it.\n");
  await expect(thread).toContainText(/not sent.*often\? Say why\..*It is cheap\..*Drop it\./);
  await agent.apply(" Retry every minute.", "");
  await expect(thread).toContainText("every minute (no longer in the plan)");
  await button(thread, "Resolve").click();
  await button(thread, "Reopen").click();
  await button(card(page, "Later."), "Delete the comment").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(outline(page).last()).toHaveText("Rollout");
  await expect(button(page, "Send 1 comment")).toBeVisible();
});

test("a half-written comment survives a reload and an edit above it, and an IME's Enter", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan(DRAFT);
  await select(page, "Redis");
  await button(page, "Comment").click();
  await commentBox(page).fill("なぜ");
  await commentBox(page).dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await expect(commentBox(page)).toHaveValue("なぜ");
  await agent.apply("Failed", "All of the failed");
  await page.reload();
  await button(card(page, "なぜ"), "Continue").click();
  await expect(commentBox(page)).toBeFocused();
  await page.keyboard.press("ControlOrMeta+Enter");
  expect((await agent.next("agent.request")).payload.comments).toMatchObject([
    { quote: "Redis", text: "なぜ" },
  ]);

  await button(card(page, "なぜ"), "Reply").click();
  await page.keyboard.type("And also");
  await page.reload();
  await expect(card(page, "なぜ").getByRole("textbox")).toHaveValue("And also");
});

test("a lock keeps the agent out until its padlock is clicked", async ({ page, openPlan }) => {
  const agent = await openPlan(DRAFT);
  await select(page, "failures");
  await button(page, "Lock").click();
  await expect(page.getByRole("img", { name: "partly locked" })).toBeVisible();
  await expect(agent.apply("minute", "hour")).rejects.toThrow(/LOCKED.*L1/);
  await page.getByTitle("Locked as L1").click();
  await expect(page.getByRole("img", { name: "partly locked" })).toBeHidden();
  await agent.apply("minute", "hour");
  await select(page, "Ship", "after");
  await page.keyboard.press("ControlOrMeta+Alt+k");
  await expect(outline(page).last()).toHaveText("Rolloutlocked");
  await expect(agent.apply("everyone", "some")).rejects.toThrow(/LOCKED.*L2/);
});

test("any version can be viewed, compared with any other, and restored, which can be undone", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan("Use Redis daily.");
  await agent.apply("Redis", "Kafka");
  await agent.apply("daily", "hourly");
  await page.getByRole("tab", { name: "History" }).click();
  await expect(panel(page).getByRole("listitem")).toHaveText([
    /^v3Edited by Claude/,
    /^v2/,
    /^v1First draft/,
  ]);
  await button(page, "View v2").click();
  await expect(changes(page).getByRole("textbox")).toHaveText("Use Kafka daily.");
  await page.getByLabel("Compare from").selectOption("v3");
  await page.getByLabel("Compare to").selectOption("v1");
  await expect(changes(page).locator("del")).toHaveText(["Kafka hourly"]);
  await button(changes(page), "Restore v1").click();
  await button(page.getByRole("dialog"), "Restore").click();
  await agent.sees("Use Redis daily.");
  await expect(panel(page).getByRole("listitem").first()).toHaveText(/^v4Restored/);
  await page.getByRole("tab", { name: "Activity" }).click();
  await button(card(page, "Restored v1"), "Undo").click();
  await agent.sees("Use Kafka hourly.");
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing serious in a review, in the ${colorScheme} theme`, async ({ page, home }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const { artifact, url } = await capture(home, DRAFT);
    await visit(page, url);
    await commentOn(page, "Redis", "Why?");
    await runCommand(page, "lock this section");
    await send(page, "Send 1 comment");
    await select(page, "dropped");
    await button(page, "Comment").click();
    await expectAccessible(page);
    await capture(home, DRAFT.replace("everyone", "staff"), "--artifact", artifact);
    await page.getByRole("tab", { name: "History" }).click();
    await button(page, "Changes in v2").click();
    await expect(changes(page).locator("ins")).toHaveText("staff");
    await expectAccessible(page);
  });
}
