import { readFile } from "node:fs/promises";
import { askAbout, button, clipboard, giveTask, openApproval, panel, typeAfter } from "./controls";
import { editor, expect, saved, select, test } from "./fixture";

const DRAFT = "# Retries\n\n## Approach\n\nKeep failures in a Redis list.\n\n## Steps\n\n1. Add a column.\n";

test("a plan goes from draft to tasks: type, ask, suggest, accept, task, run, undo, approve, export", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan(DRAFT);
  const reply = (request: unknown, text: string) =>
    agent.verb("signals", { kind: "agent.reply", to: "all", payload: { request, text } });
  const report = (state: string, done: boolean) =>
    agent.verb("run", {
      to: "all",
      payload: { run: "r1", state, steps: [{ text: "Write steps", done }], ranges: [] },
    });

  await typeAfter(page, "Redis list.", " Retry 🔁 hourly.");
  const typed = DRAFT.replace("list.", "list. Retry 🔁 hourly.");
  await agent.sees(typed);

  await askAbout(page, "a Redis list", "Can we do this without Redis?");
  await expect(panel(page)).toContainText("queued");
  const ask = await agent.next("ask.request");
  expect(ask.payload).toMatchObject({
    intent: "edit",
    quote: "a Redis list",
    text: "Can we do this without Redis?",
  });
  await expect(panel(page)).toContainText("working");
  await agent.verb("suggest", { revision: ask.revision, range: ask.payload.range, text: "the database" });
  await reply(ask.payload.id, "A table will do.");
  await expect(editor(page).locator("del")).toHaveText("a Redis list");
  await expect(editor(page).locator("ins")).toHaveText("the database");
  await expect(editor(page)).not.toContainText("{");
  await expect(page).toHaveTitle("(1) Retries · Planseat");
  await expect(panel(page)).toContainText("A table will do.");

  await button(panel(page), "Accept").click();
  const accepted = typed.replace("a Redis list", "the database");
  await agent.sees(accepted);

  await giveTask(page, "Spell out the worker");
  const task = await agent.next("agent.request");
  await report("working", false);
  await agent.verb("apply", { revision: task.revision, text: `${accepted}2. Claim due rows.\n` });
  await expect(button(panel(page), "Stop")).toBeVisible();
  await expect(page.getByRole("contentinfo")).toContainText("Claude is working");
  await report("done", true);
  await reply(task.payload.id, "Added a step.");
  await expect(editor(page).locator(".run-text").last()).toContainText("Claim due rows.");

  const approval = await openApproval(page);
  await expect(approval).toContainText("Not reviewed: Spell out the worker");
  await expect(button(approval, "Approve")).toBeDisabled();
  await page.keyboard.press("Escape");
  await button(panel(page), "Undo").click();
  await agent.sees(accepted);
  await expect(panel(page)).toContainText("undone");

  await select(page, "hourly");
  await page.keyboard.type("daily");
  await openApproval(page);
  await page.keyboard.type("Start with the column.");
  await page.keyboard.press("Enter");
  expect((await agent.next("plan.approved")).payload.note).toBe("Start with the column.");
  const final = accepted.replace("hourly", "daily");
  expect(await agent.read()).toMatchObject({ content: final, state: "approved" });
  await expect(editor(page)).toHaveAttribute("aria-readonly", "true");
  await typeAfter(page, "daily", "frozen");
  await expect(editor(page)).not.toContainText("frozen");

  await button(page, "Next: tasks").click();
  await button(page, "Break into tasks").click();
  const { payload: breakdown } = await agent.next("plan.tasks.request");
  const tasks = [
    { key: "t1", title: "Add the column", risk: "low", area: "db", dependsOn: [] },
    { key: "t2", title: "Write the worker", risk: "high", area: "jobs", dependsOn: ["t1"] },
  ];
  const payload = { request: breakdown.request, revision: breakdown.revision, tasks };
  await agent.verb("signals", { kind: "plan.tasks.result", to: "all", payload });
  await expect(page.getByRole("list", { name: "Task draft" }).getByRole("listitem")).toHaveCount(2);

  await button(page, "Copy the plan").click();
  expect(await clipboard(page)).toBe(final);
  expect(await agent.run("export")).toBe(final);

  await button(page, "Reopen").click();
  await agent.next("plan.reopened");
  await expect(editor(page)).not.toHaveAttribute("aria-readonly");
});

test("a download keeps the draft's line endings", async ({ page, openPlan }) => {
  await openPlan("1\r\n2");
  await typeAfter(page, "2", "3");
  await saved(page);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Download the plan").click(),
  ]);
  expect(download.suggestedFilename()).toBe("plan.md");
  expect(await readFile(await download.path(), "utf8")).toBe("1\r\n23");
});
