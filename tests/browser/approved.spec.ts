/** An approved plan in the page: comments, amendments, a hosted build, a check, and the end. */

import type { Locator, Page } from "@playwright/test";
import { askAbout, button, commentOn, expectAccessible, openApproval, panel } from "./controls";
import { editor, expect, select, test as unsynced, visit } from "./fixture";
import { Scripted } from "./scripted";
import { DRAFT, test } from "./synced";

const header = (page: Page): Locator => page.getByRole("banner");
const amendment = (page: Page): Locator => editor(page).getByRole("region", { name: "Amendment" });

test("comments and amendments go both ways, and the file and the history follow", async ({ page, file }) => {
  const agent = await file.seatAgent();
  await button(await openApproval(page), "Approve").click();
  await agent.next("plan.approved");
  await commentOn(page, "One PR", "Is it still one?");
  await button(header(page), "Send 1 comment").click();
  await button(page.getByRole("dialog"), "Send").click();
  expect((await agent.next("agent.request")).payload.text).toContain("Is it still one?");

  await askAbout(page, "30 seconds", "Longer");
  const { id } = (await agent.next("ask.request")).payload;
  await agent.verb("respond", { request: id, text: "Hooks are slow.", replace: "a minute", amend: true });
  await page.reload();
  await expect(amendment(page)).toContainText("proposes an amendment");
  await expect(amendment(page)).toContainText("Hooks are slow.");
  await expectAccessible(page);
  expect(await file.read()).toBe(DRAFT);
  await button(amendment(page), "Accept").click();
  await file.holds(DRAFT.replace("30 seconds", "a minute"));
  await agent.next("plan.amended");

  await select(page, "Keep failures in Redis");
  await button(page, "Amend").click();
  await expect(page.getByRole("textbox", { name: "The new words" })).toBeFocused();
  await page.getByRole("textbox", { name: "The new words" }).fill("Keep failures in Postgres");
  await page.getByRole("textbox", { name: "The reason" }).fill("We have no Redis.");
  await page.screenshot({ path: test.info().outputPath("amend.png") });
  await page.keyboard.press("Enter");
  await expect(amendment(page)).toContainText("We have no Redis.");
  await button(amendment(page), "Accept").click();
  await expect(header(page)).toContainText("v3 · approved");
  await file.holds(DRAFT.replace("30 seconds", "a minute").replace("Redis", "Postgres"));

  await page.getByRole("tab", { name: "History" }).click();
  await expect(panel(page)).toContainText("Approved as v1. Amended in 2 places since, up to v3.");
  await button(panel(page), "Compare them").click();
  await expect(page.getByRole("main")).toContainText("RedisPostgres");
  await page.screenshot({ path: test.info().outputPath("history.png") });
  await page.keyboard.press("Escape");

  await agent.verb("suggest", { edits: [{ quote: "One PR", text: "Two PRs" }], amend: true });
  await expect(amendment(page)).toBeVisible();
  await button(page, "Reopen").click();
  await expect(amendment(page)).toHaveCount(0);
  expect(await file.read()).toContain("One PR");
});

unsynced(
  "a hosted agent builds with permission, checks, and is sent its finding",
  async ({ home, watchedPage: page }) => {
    const otto = new Scripted(home, "otto");
    const run = {
      toolCallId: "1",
      title: "Run the tests",
      kind: "execute",
      rawInput: { command: "cargo test" },
    };
    await otto.will(
      { edit: ["[ ] Add", "[x] Add"] },
      { say: "The table is there." },
      { ask: run },
      { await: "never" },
    );
    await home.write("home/config.toml", otto.entry());
    await home.write("plan.md", DRAFT);
    await visit(page, JSON.parse(await home.planseat("plan.md", "--json")).url);
    const dialog = await openApproval(page);
    await dialog.getByLabel("Built by").selectOption("otto");
    await expect(dialog).toContainText("scripted-agent");
    await page.screenshot({ path: test.info().outputPath("approve.png") });
    await button(dialog, "Approve and build").click();
    await expect(header(page)).toContainText("building");
    await expect(editor(page).getByRole("checkbox").first()).toBeChecked();
    await page.getByRole("tab", { name: "Work" }).click();
    await expect(panel(page)).toContainText("cargo test");
    await page.screenshot({ path: test.info().outputPath("permission.png") });
    await button(panel(page), "Allow once").click();
    await expect(panel(page)).toContainText("is building");
    await button(panel(page), "Stop").click();
    await page.getByRole("tab", { name: "Activity" }).click();
    await expect(panel(page)).toContainText("stopped");

    const finding = {
      quote: "30 seconds",
      verdict: "broken",
      path: "a.rs",
      lines: [1, 1],
      text: "It waits for 90.",
    };
    await otto.will({ call: ["comment", finding] }, { say: "One is broken." });
    await button(header(page), "Check against the plan").click();
    await expect(button(editor(page), "1 broken")).toBeVisible();
    await expect(panel(page)).toContainText("One is broken.");
    await expect(panel(page)).toContainText("otto’s opinion");
    await otto.will({ say: "[1] It is 30 now." });
    await button(panel(page), "Send to the agent").click();
    await expect(panel(page)).toContainText("It is 30 now.");
    await button(panel(page), "Dismiss").click();
    await expect(button(editor(page), "1 broken")).toHaveCount(0);
  },
);

unsynced(
  "a hosted agent that alone has answered is the builder, and Mark done tells of an unsent comment",
  async ({ home, watchedPage: page }) => {
    const otto = new Scripted(home, "otto");
    await otto.will({ say: "It is enough." });
    await home.write("home/config.toml", otto.entry());
    await home.write("plan.md", DRAFT);
    await visit(page, JSON.parse(await home.planseat("plan.md", "--answer-with", "otto", "--json")).url);
    await askAbout(page, "30 seconds", "Is that enough?");
    await expect(panel(page)).toContainText("It is enough.");
    await expect(page.getByRole("contentinfo")).toContainText("is ready");
    await otto.will({ edit: ["[ ] Add", "[x] Add"] }, { say: "It is built." });
    await button(await openApproval(page), "Approve and build").click();
    await expect(panel(page)).toContainText("It is built.");

    await commentOn(page, "One PR", "Why one?");
    await button(header(page), "Mark done").click();
    await expect(page.getByRole("dialog")).toContainText("You have not sent 1 comment.");
  },
);
