import { askForTasks, button, commentOn, composer, inspect, panel } from "./controls";
import { capture, expect, test, visit } from "./fixture";

const DRAFT = "# Retries\n\nKeep failures in Redis.\n";

test("Take back makes a review's comments unsent, and they can be sent again", async ({ page, home }) => {
  const { artifact, url } = await capture(home, DRAFT);
  await visit(page, url);
  await commentOn(page, "Redis", "Not another server.");
  const comment = panel(page).getByRole("article").filter({ hasText: "Not another server." });
  await button(comment, "Send now").click();
  await button(panel(page), "Take back").click();
  await expect(comment).toContainText("not sent");
  await expect(panel(page)).not.toContainText("planseat revise");

  await button(page, "Send 1 comment").click();
  await button(page.getByRole("dialog"), "Send").click();
  await expect(panel(page)).toContainText("Ready for your agent");
  await expect(comment).not.toContainText("not sent");
  expect(await home.planseat("revise", artifact)).toContain("Not another server.");
});

test("Ask, Do it and Break into tasks each say how to reach the agent, and show its answer", async ({
  page,
  home,
}) => {
  const { artifact, url } = await capture(home, DRAFT);
  await visit(page, url);
  async function answer(name: string, reply: object): Promise<void> {
    const handoff = panel(page).getByRole("status");
    await expect(handoff).toContainText(new RegExp(`Ready for your agent.*planseat revise ${artifact}`));
    const request = /q_[\w-]+/.exec(await home.planseat("revise", artifact))?.[0];
    await expect(panel(page)).toContainText("working");
    await expect(handoff).toContainText(new RegExp(`has read it.*planseat revise ${artifact}`));
    await inspect(page, name);
    const input = JSON.stringify({ request, ...reply });
    await home.planseat("respond", "--artifact", artifact, "--agent", "Claude", "--input", input);
    await expect(handoff).toBeHidden();
  }

  for (const [action, text] of [
    ["Ask", "It is already deployed."],
    ["Do it", "Nothing is left to add."],
  ] as const) {
    await composer(page).fill(`${action}: what about Redis?`);
    await button(page, action).click();
    await answer(action, { text });
    await expect(panel(page).getByRole("article").last()).toContainText(new RegExp(`Claude.*${text}`));
  }
  await askForTasks(page);
  const tasks = [{ key: "t1", title: "Add the queue", risk: "low", area: "jobs", dependsOn: [] }];
  await answer("tasks", { text: "Drafted.", tasks });
  await expect(panel(page)).toContainText(/drafted by Claude.*Add the queue/);
});
