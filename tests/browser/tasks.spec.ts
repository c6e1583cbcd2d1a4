import { readFile } from "node:fs/promises";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import type { Locator, Page } from "@playwright/test";
import { askForTasks, button, inspect, openApproval, panel, typeAfter } from "./controls";
import { type Agent, expect, test } from "./fixture";

const PLAN = `# Retry queue for webhooks

## Storage

Keep each failed delivery in a table.

## Worker

Claim due rows, fifty at a time.

## Rollout

Behind a flag.
`;

const TASKS = [
  ["t1", "Add the `attempts` column", "low", "db", "Storage"],
  ["t2", "Write the retry worker", "high", "jobs", "Worker", "t1"],
  ["t3", "Backfill failed deliveries", "medium", "db", "Storage", "t1"],
  ["t4", "Alert on overdue rows", "low", "ops", "Worker", "t2"],
  ["t5", "Turn the flag on", "medium", "ops", "Rollout", "t3", "t4"],
].map(([key, title, risk, area, section, ...dependsOn]) => ({ key, title, risk, area, section, dependsOn }));

const task = (page: Page, words: string): Locator =>
  panel(page).getByRole("listitem").filter({ hasText: words });

const list = (agent: Agent): Promise<string> => readFile(join(agent.home.folder, "TASKS.md"), "utf8");

async function draftTasks(page: Page, agent: Agent): Promise<void> {
  await askForTasks(page);
  await sendDraft(agent, TASKS);
  await expect(page.getByRole("figure", { name: "Dependency graph" }).getByRole("button")).toHaveCount(5);
}

async function sendDraft(agent: Agent, tasks: object[]): Promise<void> {
  const { request, revision } = (await agent.next("plan.tasks.request")).payload;
  await agent.verb("signals", {
    kind: "plan.tasks.result",
    to: "all",
    payload: { request, revision, tasks },
  });
}

async function expectAccessible(page: Page): Promise<void> {
  expect((await new AxeBuilder({ page }).include(".panel").analyze()).violations).toEqual([]);
}

test("from approval to a ticked task on the page", async ({ page, openPlan }) => {
  const agent = await openPlan(PLAN);
  await draftTasks(page, agent);

  await button(task(page, "Alert on"), "Drop").click();
  await button(task(page, "retry worker"), "Edit").click();
  const form = page.getByRole("form", { name: "Edit t2" });
  await form.getByLabel("Title").fill("Write the <b>worker</b>");
  await form.getByLabel("Risk").selectOption("medium");
  await button(form, "t5").click();
  await button(form, "Save").click();
  await expect(page.getByText("wait on a cycle")).toBeVisible();
  await button(form, "t5").click();
  await expectAccessible(page);
  await button(form, "Save").click();
  await expect(form).toBeHidden();
  await expect(task(page, "<b>worker</b>")).toContainText("medium risk");

  await button(page, "Accept tasks").click();
  await expect(panel(page)).toContainText("0 of 4 done");
  expect(await list(agent)).toContain(
    "- [ ] Turn the flag on ^t5 risk:medium area:ops after:^t3,^t2 section:Rollout\n",
  );
  await expect(task(page, "Backfill")).toContainText("waits for t1");

  await agent.home.planseat("tasks", "tick", "^t1");
  await expect(task(page, "column").getByRole("img", { name: "Done" })).toBeVisible();
  await expect(task(page, "Backfill")).not.toContainText("waits for");

  await agent.home.planseat("tasks", "add", "--under", "^t2", "? Fifty rows at a time, or more? @ada");
  await task(page, "Fifty rows").getByRole("textbox").fill("Fifty.");
  await agent.home.planseat("tasks", "mark", "^t2", "doing");
  await expect(task(page, "worker").getByRole("img", { name: "In progress" })).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(task(page, "Fifty rows").getByRole("img", { name: "Answered" })).toBeVisible();
  expect(await list(agent)).toContain("@ada\n    = Fifty.\n");

  await button(page, "Reopen").click();
  await agent.next("plan.reopened");
  await typeAfter(page, "in a table", " of its own");
  await expect(task(page, "has changed in the plan")).toHaveText([/column/, /Backfill/]);
  await button(page, "Still right").click();
  await expect(task(page, "has changed in the plan")).toHaveCount(0);
});

test("an open edit outlives its tab and its draft, and a second draft keeps the ticks", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan(PLAN);
  const dialog = await openApproval(page);
  await dialog.getByLabel("Break into tasks").check();
  await dialog.getByRole("button", { name: /^Approve/ }).click();
  await sendDraft(agent, TASKS);
  const title = page.getByRole("form", { name: "Edit t2" }).getByLabel("Title");
  await button(task(page, "retry worker"), "Edit").click();
  await title.fill("Write the poller");
  await page.getByRole("tab", { name: "History" }).click();
  await page.getByRole("tab", { name: /Tasks|Work/ }).click();
  await button(page, "Draft again").click();
  await sendDraft(agent, TASKS);
  await expect(title).toHaveValue("Write the poller");
  await button(task(page, "Backfill"), "Drop").click();
  await expect(task(page, "Turn the flag")).toContainText("after t4, t1");
  await button(page, "Accept tasks").click();
  await expect(panel(page)).toContainText("0 of 4 done");
  expect(await list(agent)).toContain("Write the poller ^t2");

  await agent.home.planseat("tasks", "tick", "^t1");
  await button(page, "Draft again").click();
  const more = Array.from({ length: 22 }, (_, index) => ({
    key: `m${index}`,
    title: `Move client ${index}`,
  }));
  await sendDraft(agent, [
    ...TASKS.slice(0, 2),
    ...more.map((it) => ({ ...it, risk: "low", dependsOn: ["t1"] })),
  ]);
  await expect(task(page, "stays ticked")).toContainText("column");
  await expect(panel(page)).toContainText("marked as dropped: “Alert on overdue rows”");
  const graph = page.getByRole("figure", { name: "Dependency graph" }).first();
  expect(await graph.evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
  await inspect(page, "second-draft");
  await button(page, "Accept tasks").click();
  await expect(panel(page)).toContainText("1 of 24 done");
});

test("a question about the tasks is answered on the Work tab", async ({ page, openPlan }) => {
  const agent = await openPlan(PLAN);
  await askForTasks(page);
  async function askBack(text: string, choices: string[]): Promise<unknown> {
    const { payload } = await agent.next("plan.tasks.request");
    await agent.verb("respond", { request: payload.request, text, outcome: "needs-input", choices });
    return payload;
  }
  await askBack("How fine?", ["By section", "By file"]);
  await expect(button(panel(page), "By file")).toBeVisible();
  await inspect(page, "question");
  await button(panel(page), "By section").click();
  expect(JSON.stringify(await askBack("With tests?", []))).toContain("By section");
  await page.getByRole("textbox", { name: "Your reply" }).fill("One for each");
  await page.keyboard.press("Enter");
  const { payload } = await agent.next("plan.tasks.request");
  expect(JSON.stringify(payload)).toContain("One for each");
  await agent.verb("respond", { request: payload.request, text: "Drafted.", tasks: TASKS });
  await expect(button(page, "Accept tasks")).toBeVisible();
});

test("an agent's comment, a new agent and a task's question count alike in the list and the title", async ({
  page,
  context,
  home,
  openPlan,
}) => {
  const agent = await openPlan(PLAN);
  const channel = JSON.parse(await readFile(join(home.folder, "home", "channel.json"), "utf8"));
  const plans = await context.newPage();
  await plans.goto(`${channel.url}/#token=${channel.token}`);
  await page.bringToFront();
  async function expectWaiting(count: number): Promise<void> {
    await expect(page).toHaveTitle(`(${count}) Retry queue for webhooks · Planseat`);
    await expect(plans.getByRole("listitem")).toContainText(`${count} for you`);
  }
  await agent.verb("comment", { text: "Which flag?" });
  await expectWaiting(1);
  await agent.join("Ada");
  await expectWaiting(2);
  await button(page, "Resolve").click();
  await expectWaiting(1);
  await draftTasks(page, agent);
  await button(page, "Accept tasks").click();
  await expect(panel(page)).toContainText("0 of 5 done");
  await home.planseat("tasks", "add", "--under", "^t2", "? Fifty rows at a time, or more?");
  await expectWaiting(2);
});

test("without a seat the page offers the command that writes the tasks", async ({ page, openPlan }) => {
  const agent = await openPlan(PLAN);
  await draftTasks(page, agent);
  await agent.run("stop");
  await button(page, "Accept tasks").click();
  await expect(button(page, "Accept tasks")).toBeHidden();
  const command = await panel(page).getByText("planseat tasks import").innerText();
  await agent.home.planseat(...command.split(" ").slice(1));
  await expect(panel(page)).toContainText("0 of 5 done");
  expect(await list(agent)).toContain("## Retry queue for webhooks\n");
});
