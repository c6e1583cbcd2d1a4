import { askAbout, button, clipboard, giveTask, inspect, panel, typeAfter } from "./controls";
import { editor, expect, saved, select, sendSignals, test } from "./fixture";

test("proposed text can be edited, and Backspace steps over the markup", async ({ page, openPlan }) => {
  const agent = await openPlan("Use Redis!!");
  await agent.suggest("Redis", "Kafka");
  await typeAfter(page, "Kafka", " 3.9");
  await page.keyboard.press("End");
  for (const _ of "!!.9") await page.keyboard.press("Backspace");
  await expect(editor(page).locator("ins")).toHaveText("Kafka 3");
  await page.keyboard.press("ControlOrMeta+Enter");
  await agent.sees("Use Kafka 3");
});

test("copy gives clean text, and undo brings back a suggestion that was cut", async ({ page, openPlan }) => {
  const agent = await openPlan("Keep. Use Redis now. Keep.");
  await agent.suggest("Redis", "Kafka");
  await select(page, "Use RedisKafka now. ");
  await page.keyboard.press("ControlOrMeta+x");
  expect(await clipboard(page)).toBe("Use Redis now. ");
  await agent.sees("Keep. Keep.");
  await page.keyboard.press("ControlOrMeta+z");
  await button(panel(page), "Accept").click();
  await agent.sees("Keep. Use Kafka now. Keep.");
});

test("undo brings back a suggestion that was cut right after it was edited", async ({ page, openPlan }) => {
  const agent = await openPlan("Keep.\n\nUse Redis now.\n\nKeep.");
  await agent.suggest("Redis", "Kafka");
  await select(page, "Kaf", "after");
  // With nothing selected, a cut takes the line.
  for (const key of ["Backspace", "ControlOrMeta+x", "ControlOrMeta+z"]) await page.keyboard.press(key);
  await expect(editor(page).locator("ins")).toHaveText("Kaka");
  await page.keyboard.press("ControlOrMeta+z");
  await button(panel(page), "Accept").click();
  await agent.sees("Keep.\n\nUse Kafka now.\n\nKeep.");
});

test("undo brings back nothing of the half that someone else's verdict removed", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan("Use Redis now.");
  await agent.suggest("Redis", "Kafka");
  await typeAfter(page, "Use", " only");
  await select(page, "Kafka", "after");
  for (const _ of "fka") await page.keyboard.press("Backspace");
  await page.keyboard.press("ControlOrMeta+z");
  await expect(editor(page).locator("ins")).toHaveText("Kafka");
  await select(page, "fka now");
  await page.keyboard.press("Backspace");
  await saved(page);
  const ids = (await agent.read()).suggestions.map(({ id }) => id);
  await sendSignals(page, [{ kind: "suggestion.reject", payload: { ids } }]);
  await expect(editor(page)).toHaveText("Use only Redis.");
  for (const _ of [1, 2]) await page.keyboard.press("ControlOrMeta+z");
  await agent.sees("Use Redis now.");
});

test("suggestions are reviewed by keyboard, in folded sections too, or all at once", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan("# T\n\n## A\n\none two\n\n## B\n\nthree four\n");
  const edits = ["one", "two", "three", "four"].map((quote) => ({ quote, text: quote.toUpperCase() }));
  await agent.verb("suggest", { edits });
  await expect(page.getByRole("navigation").getByRole("button")).toHaveText([
    "A2 suggestions",
    "B2 suggestions",
  ]);
  await page.getByRole("navigation").getByRole("button", { name: "A" }).first().click();
  await page.keyboard.press("ControlOrMeta+;");
  await expect(editor(page)).not.toContainText("ONE");
  await page.keyboard.press("Alt+ArrowDown");
  await expect(editor(page)).toContainText("ONE");
  await page.keyboard.press("ControlOrMeta+Enter");
  await page.keyboard.press("ControlOrMeta+Shift+Enter");
  await expect(panel(page)).toContainText("2 suggestions");
  await button(panel(page), "Accept all").click();
  await agent.sees("# T\n\n## A\n\nONE two\n\n## B\n\nTHREE FOUR\n");
});

test("the reason for a rejection reaches the agent with its next request", async ({ page, openPlan }) => {
  const agent = await openPlan("Use Redis");
  await agent.suggest("Redis", "Kafka");
  await button(page, "Say why not").click();
  await page.keyboard.type("Too heavy for us\n");
  await agent.sees("Use Redis");
  await giveTask(page, "Try again");
  expect(JSON.stringify(await agent.next("agent.request"))).toContain("Too heavy for us");
});

test("find and replace passes over suggestion markup", async ({ page, openPlan }) => {
  const agent = await openPlan("An id for Redis, and an id.");
  await agent.suggest("Redis", "Kafka");
  await expect(editor(page).locator("ins")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+f");
  await page.getByRole("textbox", { name: "Find" }).fill("id");
  await expect(page.getByRole("search")).toContainText("1 of 2");
  await page.getByRole("textbox", { name: "Replace with" }).fill("$key");
  await button(page, "Replace all").click();
  await saved(page);
  await button(panel(page), "Accept").click();
  await agent.sees("An $key for Kafka, and an $key.");
});

test("a suggestion that another client broke shows as damaged, and can be discarded", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan("Use Redis now");
  await agent.suggest("Redis", "Kafka");
  await page.evaluate(
    ({ revision, content }) => {
      const socket = new WebSocket(`ws://${location.host}/api/plans/${location.pathname.slice(3)}/channel`);
      socket.onopen = () => {
        socket.send(
          JSON.stringify({ type: "join", token: location.hash.slice("#token=".length), client: "raw" }),
        );
        socket.send(JSON.stringify({ type: "op", seq: 1, revision, op: [4, -1, content.length - 5] }));
      };
    },
    await agent.read(),
  );
  await expect(editor(page).locator(".damaged").first()).toBeVisible();
  await button(panel(page), "Discard").click();
  await agent.sees("Use Redis now");
});

test("a rejected suggestion's card keeps what was proposed and why not", async ({ page, openPlan }) => {
  const agent = await openPlan("Use Redis now.");
  await askAbout(page, "Redis", "Something durable");
  const request = (await agent.next("ask.request")).payload.id;
  await agent.verb("respond", { request, text: "This keeps a log.", replace: "Kafka" });
  await button(page, "Say why not").click();
  await page.keyboard.type("Nobody here runs it\n");
  await agent.sees("Use Redis now.");
  const shown = /suggested.*Redis Kafka.*rejected.*Nobody here runs it/;
  await expect(panel(page).getByRole("article")).toHaveText([shown]);
  await page.reload();
  await expect(panel(page).getByRole("article")).toHaveText([shown]);
  await inspect(page, "rejected");
});

test("the page goes on after 2,000 copies of a suggestion's markup are pasted", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan("Use Redis now.\n\nEnd.");
  await agent.suggest("Redis", "Kafka");
  const markup = /\{~~.*<<\}/.exec((await agent.read()).content)?.[0] ?? "";
  expect(markup).toContain("Kafka");
  await page.evaluate((text) => navigator.clipboard.writeText(text), `\n${markup}`.repeat(2_000));
  await select(page, "End.", "after");
  await page.keyboard.press("ControlOrMeta+v");
  await page.keyboard.type(" typed on");
  await saved(page);
  expect((await agent.read()).content.split(markup)).toHaveLength(2_002);
  await button(panel(page), "Discard").click();
  await agent.sees(`Use Redis now.\n\nEnd.${"\nRedis".repeat(2_000)} typed on`);
  await expect(editor(page)).toContainText("Redis typed on");
});
