import { button, composer, giveTask, openApproval, panel } from "./controls";
import { expect, test } from "./fixture";

test("a thread goes through a note, a question with choices and a warning", async ({ page, openPlan }) => {
  const agent = await openPlan("# Plan\n\nDrop the table.\n");
  await giveTask(page, "Make it safer");
  const first = await agent.next("agent.request");
  await agent.run("note", "Reading the schema");
  await expect(panel(page)).toContainText("Reading the schema");

  const choices = ["Archive it", "Keep it"];
  await agent.verb("respond", {
    request: first.payload.id,
    text: "Which way?",
    outcome: "needs-input",
    choices,
  });
  await expect(page).toHaveTitle(/^\(1\)/);
  await button(page, "Archive it").click();
  const second = await agent.next("agent.request");
  expect(second.payload.text).toBe("Archive it");

  await agent.verb("respond", {
    request: second.payload.id,
    text: "That doubles storage.",
    outcome: "warning",
  });
  await button(page, "Confirm").click();
  expect((await agent.next("agent.request")).payload.confirm).toBe(true);
  await expect(panel(page).getByRole("article")).toHaveCount(1);
});

test("words in the main box answer a lone agent's question", async ({ page, openPlan }) => {
  const agent = await openPlan("# Plan\n\nDrop the table.\n");
  await giveTask(page, "Make it safer");
  const { id } = (await agent.next("agent.request")).payload;
  await agent.verb("respond", {
    request: id,
    text: "Which way?\n\n### Ways\n\n- Archive\n- Drop",
    outcome: "needs-input",
  });
  await expect(panel(page)).toContainText("Answering Claude");
  await expect(panel(page).locator(".answer-choice")).toContainText(/Which way\?\s+Ways/);
  await composer(page).fill("Archive it");
  await page.keyboard.press("Enter");
  expect((await agent.next("agent.request")).payload).toMatchObject({ text: "Archive it", thread: id });
  await expect(page).not.toHaveTitle(/^\(/);
});

test("a pushed thread says whose words it holds", async ({ page, openPlan }) => {
  const agent = await openPlan("Text.");
  await agent.run("push", "--about", "The rollout is missing");
  await agent.run("push", "--prompt", "Add a rollback step");
  await expect(panel(page).getByRole("article")).toContainText([
    /raises this itself/,
    /passes on your words/,
  ]);
  await button(page, "Reply").click();
  await page.keyboard.type("Yes, add one\n");
  expect((await agent.next("agent.request")).payload.text).toBe("Yes, add one");
  await expect(panel(page).getByRole("article").first()).toContainText("Yes, add one");
});

test("the person can clear every blocker while the agent is away", async ({ page, openPlan }) => {
  const agent = await openPlan("One. Two.");
  await agent.suggest("One", "Uno");
  await agent.verb("run", { to: "all", payload: { run: "r", state: "working", steps: [], ranges: [] } });
  await agent.apply("Two", "Dos");
  await agent.run("stop");
  await expect(page.getByRole("contentinfo")).toContainText("Claude is not connected");
  await expect(panel(page).locator("code").last()).toContainText("planseat start");
  await composer(page).fill("Anyone there?");
  await button(page, "Ask").click();

  const approval = await openApproval(page);
  for (const name of ["Take back", "Reject all", "Stop", "Reviewed"]) await button(approval, name).click();
  await button(approval, "Approve").click();
  await expect(button(page, "Reopen")).toBeVisible();
  await expect(panel(page)).not.toContainText("Anyone there?");
});

test("a run's card names a removed section, and undoing under later work offers to undo both", async ({
  page,
  openPlan,
}) => {
  const draft = "## Queue\n\nUse Redis.\n\n## Rollout\n\nBehind a flag.\n";
  const agent = await openPlan(draft);
  await agent.verb("apply", { revision: 0, text: "## Queue\n\nUse Kafka.\n" });
  await expect(panel(page)).toContainText("Removed the section “Rollout”");
  await agent.apply("Kafka", "NATS");
  await expect(button(panel(page), "Undo")).toHaveCount(2);
  await button(panel(page), "Undo").first().click();
  await button(page, "Undo both").click();
  await agent.sees(draft);
});
