import { button, composer, giveTask, openApproval, panel, typeAfter } from "./controls";
import { editor, expect, saved, visit } from "./fixture";
import { test } from "./proxy";

test("words in flight at the end of a new suggestion survive its acceptance", async ({
  page,
  startPlan,
  network,
}) => {
  const agent = await startPlan("Use Redis");
  await visit(page, await network.to(agent));
  const release = network.holdSent();
  await typeAfter(page, "Redis", " and Kafka");
  await agent.suggest("Redis", "Postgres");
  await expect(editor(page).locator("ins")).toHaveText("Postgres");
  await expect(page.getByTestId("save-state")).toHaveText("Saving…");
  release();
  await button(panel(page), "Accept").click();
  await expect.poll(async () => (await agent.read()).suggestions).toEqual([]);
  const { content } = await agent.read();
  expect([content.replace("Postgres", ""), content.includes("Postgres")]).toEqual(["Use  and Kafka", true]);
  await expect(editor(page)).toHaveText(content);
});

test("every character lands once through delay, a dropped socket and a reload", async ({
  page,
  startPlan,
  network,
}) => {
  const agent = await startPlan("Agent: start\n\nMine:");
  await visit(page, await network.to(agent));
  network.delayMs = 500;
  await Promise.all([typeAfter(page, "Mine:", " one 😎 two"), agent.apply("start", "start first")]);
  await expect.poll(async () => (await agent.read()).content).toContain("Mine: ");
  network.drop();
  await Promise.all([page.keyboard.type(" three"), agent.apply("first", "first second")]);
  network.offline = true;
  network.drop();
  await page.keyboard.type(" four");
  await giveTask(page, "Sent while offline");
  await composer(page).fill("Not sent yet");
  await expect(page.getByTestId("save-state")).toHaveText("Offline · your edits are kept in this browser");
  await page.reload();
  network.offline = false;
  await saved(page);
  await agent.sees("Agent: start first second\n\nMine: one 😎 two three four");
  await expect(editor(page)).toHaveText("Agent: start first secondMine: one 😎 two three four");
  await expect(panel(page).getByText("Sent while offline")).toHaveCount(1);
  await expect(composer(page)).toHaveValue("Not sent yet");
  expect(
    await page.evaluate(() => Object.keys(localStorage).filter((key) => key.includes(":work:"))),
  ).toEqual([]);
});

test("the page leaves a node that hangs, and one that never answers its handshake", async ({
  page,
  startPlan,
  network,
}) => {
  const agent = await startPlan("Start.");
  await visit(page, await network.to(agent));
  network.freeze();
  network.hanging = 1;
  await typeAfter(page, "Start.", " Still here.");
  await expect.poll(() => network.hanging).toBe(0);
  await agent.sees("Start. Still here.");
});

test("the next tab delivers what a closed one left", async ({ page, context, startPlan, network }) => {
  const agent = await startPlan("Start.");
  const url = await network.to(agent);
  await visit(page, url);
  network.offline = true;
  network.drop();
  await typeAfter(page, "Start.", " Left behind.");
  await expect(page.getByText("You are offline.")).toBeVisible();
  await page.close();
  network.offline = false;
  await visit(await context.newPage(), url);
  await agent.sees("Start. Left behind.");
});

test("text that the channel refuses is offered back", async ({ page, context, startPlan, network }) => {
  const agent = await startPlan("First step. Last step.");
  await visit(page, await network.to(agent));
  const release = network.holdSent();
  await typeAfter(page, "First step.", " Too late.");
  const other = await context.newPage();
  await visit(other, agent.url);
  await button(await openApproval(other), "Approve").click();
  await agent.next("plan.approved");
  release();
  await expect(page.getByRole("alert")).toContainText("Too late.");
  await expect(editor(page)).toHaveText("First step. Last step.");
  await page.reload();
  await button(page, "Reopen").click();
  await expect(editor(page)).not.toHaveAttribute("aria-readonly");
  await button(page, "Put it back").click();
  await agent.sees("First step. Too late. Last step.");
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a failing store is reported, and the edit is sent again until it is saved", async ({
  page,
  openPlan,
}) => {
  let full = true;
  await page.routeWebSocket(/channel$/, (browser) => {
    const channel = browser.connectToServer();
    browser.onMessage((frame) => {
      const { type, seq } = JSON.parse(String(frame));
      if (!full || type !== "op") return channel.send(frame);
      browser.send(
        JSON.stringify({ type: "error", seq, code: "STORE_FAILED", message: "disk is full", hint: "" }),
      );
      void browser.close();
    });
  });
  const agent = await openPlan("Start.");
  await typeAfter(page, "Start.", " More.");
  await expect(page.getByTestId("save-state")).toContainText("Not saved");
  await expect(page.getByRole("alert")).toContainText("disk is full");
  full = false;
  await saved(page);
  await agent.sees("Start. More.");
});
