import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Locator, Page } from "@playwright/test";
import { button, composer, giveTask, inspect, panel } from "./controls";
import { type Agent, expect, sendSignals, test } from "./fixture";

const PLAN = "# Retry queue\n\nUse Redis.\n\n## Risks\n\nNone known.\n\n## Rollout\n\nAll at once.\n";

const arrival = (page: Page, name: string): Locator =>
  page.getByRole("region", { name: `${name} has joined` });
const agentCard = (page: Page, name: string): Locator => page.getByRole("article", { name, exact: true });
const order = (page: Page, number: number): Locator => page.getByRole("region", { name: `Order ${number}` });
const showTab = (page: Page, name: string): Promise<void> => page.getByRole("tab", { name }).click();

async function addHelper(page: Page, first: Agent, name: string): Promise<Agent> {
  const helper = await first.join(name);
  await button(arrival(page, name), "Make helper").click();
  await expect(arrival(page, name)).toBeHidden();
  return helper;
}

test("three seats: a promotion in mid-request, a late answer, a split review and a disconnect", async ({
  page,
  home,
  openPlan,
}) => {
  home.env = { PLANSEAT_AGENT_MODEL: "big-1", PLANSEAT_AGENT_EFFORT: "high", PLANSEAT_AGENT_SESSION: "s-41" };
  const otto = await openPlan(PLAN, { name: "Otto" });
  await giveTask(page, "Pick a queue");
  const request = (await otto.next("agent.request")).payload.id;
  const { candidate } = await otto.verb<{ candidate: string }>("draft");

  home.env = { PLANSEAT_AGENT_CLIENT: "<b>cli</b> 2", PLANSEAT_AGENT_SESSION_URL: "https://chat.example/7" };
  const ada = await otto.join("Ada");
  home.env = {};
  const kim = await addHelper(page, otto, "Kim");
  await expect(page).toHaveTitle(/^\(1\)/);
  await inspect(page, "arrival");
  await showTab(page, "Agents");
  await expect(agentCard(page, "Otto")).toContainText(/primary.*working.*Pick a queue.*big-1/);
  await expect(agentCard(page, "Ada")).toContainText(/observer.*<b>cli<\/b> 2/);
  await inspect(page, "agents");

  await button(agentCard(page, "Ada"), "Make primary").click();
  expect(await ada.next("agent.request")).toMatchObject({
    payload: { id: request },
    generation: 2,
    previous_agent_draft: candidate,
  });
  const late = (): Promise<unknown> => otto.verb("respond", { request, text: "Stay with Redis" });
  await expect(late()).rejects.toThrow("NOT_PRIMARY");
  await button(agentCard(page, "Otto"), "Make helper").click();
  await expect(button(agentCard(page, "Otto"), "Make helper")).toBeHidden();
  await expect(late()).rejects.toThrow("REQUEST_GONE");
  await ada.verb("respond", { request, text: "Use a table" });
  await showTab(page, "Activity");
  await expect(panel(page)).toContainText("Use a table");
  await expect(panel(page)).not.toContainText("Stay with Redis");

  await giveTask(page, "@all review the plan");
  await expect(order(page, 1)).toContainText("Sent to Otto, Ada and Kim, each with its own angle.");
  const findings = [
    [otto, "Redis", "the deliveries table"],
    [ada, "None known", "Duplicate deliveries"],
    [kim, "All at once", "Behind a flag"],
  ] as const;
  const briefs = await Promise.all(
    findings.map(async ([agent, quote, text]) => {
      const { payload } = await agent.next("agent.request");
      await agent.verb("respond", { request: payload.id, text: "One finding.", edits: [{ quote, text }] });
      return payload.text;
    }),
  );
  expect(new Set(briefs).size).toBe(3);
  await expect(button(order(page, 1), "Accept")).toHaveCount(3);
  await inspect(page, "review");
  await button(page, "Accept all").click();
  await ada.sees(findings.reduce((plan: string, [, quote, text]) => plan.replace(quote, text), PLAN));

  await giveTask(page, "Kim, size the table");
  const sizing = (await kim.next("agent.request")).payload.id;
  await showTab(page, "Agents");
  await button(agentCard(page, "Kim"), "Disconnect").click();
  expect(await ada.next("agent.request")).toMatchObject({ payload: { id: sizing }, redelivered: true });
  expect(await kim.verb("signals")).toEqual({ event: "role", role: "disconnected", ended: true });
  await expect(kim.suggest("flag", "switch")).rejects.toThrow("AGENT_DISCONNECTED");
  await button(agentCard(page, "Ada"), "Disconnect").click();
  await expect(panel(page)).toContainText("No agent is the primary");
  await inspect(page, "emptied");
});

test("the composer offers names, and the thread says what became of each order", async ({
  page,
  openPlan,
}) => {
  const otto = await openPlan(PLAN, { name: "Otto" });
  const ada = await addHelper(page, otto, "Ada");
  await composer(page).pressSequentially("@");
  await expect(page.getByRole("option")).toContainText(["Otto", "Ada", "all"]);
  await inspect(page, "names");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.type("\npick a queue\n");
  const { payload } = await ada.next("agent.request");
  expect(payload.text).toBe("pick a queue");
  await ada.verb("respond", { request: payload.id, text: "How many a day?", outcome: "needs-input" });

  await button(page, "Something else").click();
  await giveTask(page, "tell Ada to size it");
  await expect(order(page, 2)).toContainText("Held for up to 15 minutes: Ada is waiting for your answer.");
  await giveTask(page, "@bob fix the rollout");
  await expect(order(page, 3)).toContainText("Nothing was sent: no agent here is called @bob.");
  await button(order(page, 3), "Edit").click();
  await expect(composer(page)).toHaveValue("@bob fix the rollout");
  await giveTask(page, "@ada @otto fix the rollout");
  await expect(order(page, 4)).toContainText("Sent to Otto.");
  await button(page, "Something else").click();
  await giveTask(page, "never mind");
  await expect(order(page, 5)).toContainText("Cancelled for Otto.");
  await inspect(page, "orders");

  await order(page, 1).getByRole("textbox").fill("A million");
  await page.keyboard.press("Enter");
  expect((await ada.next("agent.request")).payload.text).toBe("A million");
  expect((await ada.next("agent.request")).payload.text).toBe("size it");
  await composer(page).fill("Ada, why Redis?");
  await button(page, "Ask").click();
  expect((await ada.next("ask.request")).payload).toMatchObject({ intent: "chat", text: "why Redis?" });

  await giveTask(page, "pause Ada");
  await showTab(page, "Agents");
  await expect(agentCard(page, "Ada")).toContainText("paused");
  await button(agentCard(page, "Ada"), "Resume").click();
  await expect(agentCard(page, "Ada")).not.toContainText("paused");
});

test("words in the composer answer the agent that asks, unless they are sent as something else", async ({
  page,
  openPlan,
}) => {
  const otto = await openPlan(PLAN, { name: "Otto" });
  const ada = await addHelper(page, otto, "Ada");
  async function asksBack(agent: Agent, received: string, question: string): Promise<void> {
    const { payload } = await agent.next("agent.request");
    expect(payload.text).toBe(received);
    await agent.verb("respond", { request: payload.id, text: question, outcome: "needs-input" });
    await expect(panel(page).getByRole("status")).toContainText(question);
  }
  await giveTask(page, "@ada pick a queue");
  await asksBack(ada, "pick a queue", "How many a day?");
  await composer(page).fill("A million");
  await inspect(page, "answering");
  await button(page, "Answer").click();
  await asksBack(ada, "A million", "At what peak?");
  await composer(page).fill("@ada fifty a second");
  await page.keyboard.press("Enter");
  const { payload } = await ada.next("agent.request");
  expect(payload.text).toBe("fifty a second");
  await ada.verb("respond", { request: payload.id, text: "Use a table." });
  await expect(order(page, 1)).toContainText(/A million.*fifty a second.*Use a table/);

  await giveTask(page, "List the risks");
  await asksBack(otto, "List the risks", "For whom?");
  await button(page, "Something else").click();
  await giveTask(page, "Shorten the rollout");
  await expect(order(page, 3)).toContainText("Held for up to 15 minutes: Otto is waiting for your answer.");
  await composer(page).fill("For the on-call");
  await page.keyboard.press("Enter");
  expect((await otto.next("agent.request")).payload.text).toBe("For the on-call");
  expect((await otto.next("agent.request")).payload.text).toBe("Shorten the rollout");
});

test("an order that the channel takes as an answer is drawn as a turn of the question's thread", async ({
  page,
  openPlan,
}) => {
  const otto = await openPlan(PLAN, { name: "Otto" });
  await addHelper(page, otto, "Ada");
  await giveTask(page, "Pick a queue");
  const request = (await otto.next("agent.request")).payload.id;
  await otto.verb("respond", { request, text: "Which?", outcome: "needs-input" });
  await sendSignals(page, [{ kind: "order.send", payload: { id: "o", text: "Kafka" } }]);
  await expect(order(page, 2)).toContainText("Sent to Otto as your answer.");
  await expect(order(page, 2)).not.toContainText("dropped");
  await expect(order(page, 1)).toContainText(/Which\?.*Kafka/);
  await inspect(page, "continued");
});

test("a slow planner is still thinking after three seconds, and its parts are shown", async ({
  page,
  home,
  openPlan,
}) => {
  const provider = createServer().listen(0, "127.0.0.1");
  await once(provider, "listening");
  const url = `http://127.0.0.1:${(provider.address() as AddressInfo).port}`;
  await home.write(
    "home/config.toml",
    `[models.fast]\napi = "ollama"\nurl = "${url}"\nmodel = "m"\ntimeout = 600\n`,
  );
  try {
    await page.clock.install();
    const otto = await openPlan(PLAN, { name: "Otto", flags: ["--planner", "@fast"] });
    await addHelper(page, otto, "Ada");
    const asked = once(provider, "request");
    await giveTask(page, "Otto and Ada, fill the gaps");
    const response: ServerResponse = (await asked)[1];
    await expect(button(order(page, 1), "Cancel")).toBeVisible();
    await page.clock.runFor(3_000);
    await expect(order(page, 1)).toContainText("@fast is still thinking");

    const parts = [
      { agent: "Otto", text: "List the risks of retrying, and an answer to each." },
      { agent: "Ada", text: "Write the rollout as steps that can each be undone." },
    ];
    response.end(JSON.stringify({ response: JSON.stringify({ parts }), done: true }));
    await expect(order(page, 1).getByRole("article")).toContainText(parts.map(({ text }) => text));
    await expect(order(page, 1)).not.toContainText("still thinking");
    await inspect(page, "split");
  } finally {
    provider.close().closeAllConnections();
  }
});
