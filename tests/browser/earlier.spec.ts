import type { Page } from "@playwright/test";
import type { PersonSignal } from "../../page/src/wire";
import { button, giveTask, inspect, panel } from "./controls";
import { expect, saved, sendSignals, test } from "./fixture";

/** Adds so many resolved comments, and joins afresh. A join sends the last 100. */
async function addHistory(page: Page, count: number): Promise<void> {
  const signals = Array.from({ length: count }, (_, index): PersonSignal[] => [
    { kind: "comment.add", payload: { id: `c${index}`, text: `Remark ${index}.` } },
    { kind: "comment.resolve", payload: { id: `c${index}` } },
  ]);
  await sendSignals(page, signals.flat());
  await page.reload();
  await saved(page);
}

test("Show earlier fetches the activity that the join left out", async ({ page, openPlan }) => {
  await openPlan("Text.");
  await addHistory(page, 110);
  await button(page, "Show earlier").click();
  await expect(panel(page).getByRole("article")).toHaveCount(100);
  await button(page, "Show earlier").click();
  await expect(panel(page).getByRole("article")).toHaveCount(110);
  await expect(panel(page).getByRole("article").first()).toContainText("Remark 0.");
  await expect(button(page, "Show earlier")).toBeHidden();
});

test("an old thread and an old comment that go on offer what the page lacks of them", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan("Text.");
  await giveTask(page, "Pick a queue");
  const { payload } = await agent.next("agent.request");
  await agent.verb("respond", { request: payload.id, text: "Redis." });
  await sendSignals(page, [
    { kind: "comment.add", payload: { id: "old", text: "Too short." } },
    { kind: "comment.reply", payload: { id: "old", text: "First." } },
    { kind: "comment.resolve", payload: { id: "old" } },
  ]);
  await addHistory(page, 210);
  await sendSignals(page, [
    { kind: "comment.reopen", payload: { id: "old" } },
    { kind: "comment.reply", payload: { id: "old", text: "Second." } },
    { kind: "comment.reply", payload: { id: "old", text: "Third." } },
    { kind: "agent.request", payload: { id: "next", text: "Why Redis?", thread: String(payload.id) } },
  ]);
  const comment = panel(page).getByRole("article").filter({ hasText: "Too short." });
  const thread = panel(page).getByRole("article").filter({ hasText: "Why Redis?" });
  await expect(comment).toContainText(/Too short\.Show earlier replies.?Second\..?Third\./);
  await expect(thread).not.toContainText("Pick a queue");
  await inspect(page, "partial");

  await button(thread, "Show earlier messages").click();
  await expect(thread).toContainText(/^.?Pick a queue.*Redis\..*Why Redis\?/);
  await expect(comment).toContainText(/Too short\..?First\..?Second\..?Third\./);
});

test("History goes back to the first of more than 100 versions", async ({ page, openPlan }) => {
  const agent = await openPlan("Count 0.");
  for (let count = 0; count < 104; count++) await agent.apply(`Count ${count}.`, `Count ${count + 1}.`);
  await page.reload();
  await expect(page.getByRole("banner")).toContainText("v105");
  await page.getByRole("tab", { name: "History" }).click();
  await button(page, "Show earlier").click();
  await expect(page.getByRole("list", { name: "Versions" }).getByRole("listitem")).toHaveCount(105);
  await expect(button(page, "Show earlier")).toBeHidden();
  await expect(page.getByRole("banner")).toContainText("v105");
});
