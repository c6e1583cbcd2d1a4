import { button, composer, giveTask, inspect, panel } from "./controls";
import { Agent, expect, select, test } from "./fixture";

const PLAN = "# Retry queue\n\nUse Redis.\n";

test("a namesake is told apart, in the composer and in the box at a selection", async ({
  page,
  home,
  openPlan,
}) => {
  const first = await openPlan(PLAN);
  const flags = ["--file", "plan.md", "--agent", "Claude", "--handle", "second.json", "--detach"];
  const second = new Agent(home, first.url, JSON.parse(await home.planseat("start", ...flags)).handle);
  await button(page.getByRole("region", { name: "Claude #2 has joined" }), "Make helper").click();

  await giveTask(page, "@Claude pick a queue");
  const request = (await first.next("agent.request")).payload.id;
  await first.verb("respond", { request, text: "How many a second?", outcome: "needs-input" });
  await expect(panel(page)).toContainText("Answering Claude");
  await composer(page).fill("- @Claude #2 size it\n- @Claude test it");
  await expect(panel(page)).not.toContainText("Answering Claude");
  await composer(page).clear();
  await composer(page).pressSequentially("@cl");
  await page.getByRole("option", { name: /^Claude #2/ }).click();
  await composer(page).pressSequentially("size the table");
  await button(page, "Do it").click();
  expect((await second.next("agent.request")).payload.text).toBe("size the table");

  await select(page, "Redis");
  await page.keyboard.press("ControlOrMeta+j");
  await page.getByRole("textbox", { name: "Ask about the selection" }).pressSequentially("@claude ");
  await expect(page.getByRole("option")).toHaveText([/Claude #2/]);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: test.info().outputPath(`box-${colorScheme}.png`) });
  }
  await page.keyboard.press("Enter");
  await page.keyboard.type("name a cheaper one\n");
  const { payload } = await second.next("ask.request");
  expect(payload).toMatchObject({ text: "name a cheaper one", quote: "Redis", range: [19, 24] });
  await second.verb("respond", { request: payload.id, text: "A table.", replace: "a table" });
  await expect(page.getByRole("region", { name: "Order 3" })).toContainText(
    /^Redis.*Sent to Claude #2.*Accept/,
  );
  await inspect(page, "namesakes");
});

test("with one agent, a task that mentions an annotation is sent", async ({ page, openPlan }) => {
  const agent = await openPlan(PLAN);
  await giveTask(page, "Add @Transactional to the worker");
  expect((await agent.next("agent.request")).payload.text).toBe("Add @Transactional to the worker");
});
