/** Hosted agents from the page, through each of their faults. */

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { askAbout, askForTasks, button, commentOn, giveTask, inspect, panel } from "./controls";
import { editor, expect, type Home, test, visit } from "./fixture";
import { PROGRAM, Scripted } from "./scripted";
import { DRAFT } from "./synced";

async function open(home: Home, page: Page, config: string, ...flags: string[]): Promise<void> {
  await home.write("home/config.toml", config);
  await home.write("plan.md", DRAFT);
  await visit(page, JSON.parse(await home.planseat("plan.md", "--json", ...flags)).url);
}

test("the page offers an agent once, shows its command first, and streams its answer", async ({
  home,
  watchedPage: page,
}) => {
  const otto = new Scripted(home, "otto");
  const read = { toolCallId: "1", title: "Read TREE/src/queue.rs", kind: "read", status: "completed" };
  await otto.will(
    { tool: read },
    { edit: ["Redis", "Postgres"] },
    { say: "We have <b>no</b> Redis" },
    { await: "end" },
    { say: ", so a table." },
  );
  await open(home, page, otto.entry());
  await askAbout(page, "Redis", "Use what we have");
  const offer = page.getByRole("region", { name: "Nobody is answering" });
  await expect(offer).toContainText(PROGRAM);
  expect(await otto.log()).toEqual([]);
  await inspect(page, "offer");
  await button(offer, "Use otto").click();

  await expect(panel(page)).toContainText("We have no Redis");
  await page.reload();
  await expect(panel(page)).toContainText("Read src/queue.rs");
  await inspect(page, "answering");
  await otto.release("end");
  await expect(panel(page)).toContainText("We have no Redis, so a table.");
  await button(panel(page), "Accept").click();
  await expect.poll(() => readFile(join(home.folder, "plan.md"), "utf8")).toContain("in Postgres for");

  await home.write("other.md", "# Dark mode\n");
  await otto.will({ say: "Remembered." });
  await visit(page, JSON.parse(await home.planseat("other.md", "--json")).url);
  await expect(page.getByRole("contentinfo")).toContainText("otto answers when you ask");
  await giveTask(page, "Anyone there?");
  await expect(panel(page)).toContainText("Remembered.");
});

test("a permission card waits for the person, and Stop cancels the turn", async ({
  home,
  watchedPage: page,
}) => {
  const otto = new Scripted(home, "otto");
  const run = {
    toolCallId: "1",
    title: "Run the tests",
    kind: "execute",
    rawInput: { command: "cargo test" },
  };
  const content = [{ type: "diff", path: "TREE/src/queue.rs", oldText: "30\n", newText: "60\n" }];
  await otto.will(
    { ask: run },
    { ask: { toolCallId: "2", title: "Edit", kind: "edit", content } },
    { await: "never" },
  );
  await open(home, page, otto.entry(), "--answer-with", "otto");
  await giveTask(page, "Check it");
  const card = page.getByRole("region", { name: "otto asks for permission" });
  await expect(card).toContainText("cargo test");
  await button(card, "Allow once").click();
  await expect(card).toContainText("+60");
  await expect(button(card, "Deny")).toBeEnabled();
  await inspect(page, "permission");
  await button(card, "Deny").click();
  await expect(card).toBeHidden();
  await button(panel(page), "Stop").click();
  await expect(panel(page)).toContainText("stopped");
  const heard = async () =>
    (await otto.log()).slice(-3).map(({ method, result }) => method ?? result?.outcome.optionId);
  await expect.poll(heard).toEqual(["allow_once", "reject_once", "session/cancel"]);
});

const FAULTS: Record<
  string,
  { cause: string; start?: unknown[]; turn?: unknown[]; settings?: string; program?: string }
> = {
  missing: { cause: "no-such-agent is not installed", program: "no-such-agent" },
  "signed out": { cause: "otto is not signed in", start: [{ error: [-32000, "Authentication required"] }] },
  "rate-limited": { cause: "Rate limit reached", turn: [{ error: [-32603, "Rate limit reached"] }] },
  "silent from the start": { cause: "said nothing for 2 seconds", start: ["hang"], settings: "timeout = 2" },
  "silent in mid-turn": {
    cause: "said nothing for 2 seconds",
    turn: ["child", "hang"],
    settings: "timeout = 2",
  },
  crashing: {
    cause: "out of memory",
    turn: [{ edit: ["Redis", "half"] }, "child", { exit: "out of memory" }],
  },
  killed: { cause: "SIGKILL", turn: [{ edit: ["Redis", "half"] }, { say: "Working" }, "hang"] },
  "sending broken JSON": { cause: "not the Agent Client Protocol", turn: [{ print: '{"jsonrpc":' }, "hang"] },
  "sending only noise": {
    cause: "<h1>Hello</h1>",
    turn: [{ print: "<h1>Hello</h1>" }, "hang"],
    settings: "timeout = 2",
  },
  "saying nothing": { cause: "ended its turn with no answer", turn: [] },
};

for (const [name, { cause, start, turn, settings, program }] of Object.entries(FAULTS)) {
  test(`an agent that is ${name} shows why on the request, which can be tried again`, async ({
    home,
    watchedPage: page,
  }) => {
    const otto = new Scripted(home, "otto");
    await otto.script({ start, turn });
    await open(home, page, otto.entry(settings, program), "--answer-with", "otto");
    await giveTask(page, "Is it safe?");
    if (name === "killed") {
      await expect(panel(page)).toContainText("Working");
      for (const pid of await otto.processes()) process.kill(pid, "SIGKILL");
    }
    await expect(panel(page).getByRole("alert")).toContainText(cause);
    if (name === "signed out") await inspect(page, "failure");
    if (name !== "saying nothing") await otto.hasEnded();

    await otto.will({ print: "A stray line of its log" }, { say: "It is safe." });
    await home.write("home/config.toml", otto.entry());
    await button(panel(page), "Try again").click();
    await expect(panel(page).getByRole("article")).toContainText(["It is safe."]);
    await expect(panel(page).getByRole("alert")).toBeHidden();
    await expect(editor(page)).not.toContainText("half");
  });
}

test("Break into tasks shows the offer, a failure and an answer in words on its own tab", async ({
  home,
  watchedPage: page,
}) => {
  const otto = new Scripted(home, "otto");
  await otto.will({ error: [-32603, "Rate limit reached"] });
  await home.write("plan.md", "# Plan\n\nNo checklist here.\n");
  await home.write("home/config.toml", otto.entry());
  await visit(page, JSON.parse(await home.planseat("plan.md", "--json")).url);
  await askForTasks(page);
  await button(panel(page), "Use otto").click();
  await expect(panel(page).getByRole("alert")).toContainText("Rate limit reached");
  await otto.will({ say: "First the table, then the worker." });
  await button(panel(page), "Try again").click();
  await expect(panel(page)).toContainText("First the table, then the worker.");
  await expect(button(panel(page), "Break into tasks")).toBeVisible();
});

test("helpers are added without a terminal, and all review the plan", async ({ home, watchedPage: page }) => {
  const [otto, ada] = [new Scripted(home, "otto"), new Scripted(home, "ada")];
  await Promise.all([
    otto.will({ say: "It would work." }),
    ada.will({ edit: ["30", "60"] }, { say: "Too short." }),
  ]);
  await open(home, page, otto.entry() + ada.entry());
  await page.getByRole("tab", { name: "Agents" }).click();
  for (const name of ["otto", "ada"]) {
    await button(page.getByRole("listitem", { name }), "Add as helper").click();
    await expect(page.getByRole("article", { name })).toContainText("ready", { ignoreCase: true });
  }
  await inspect(page, "agents");
  expect([await otto.log(), await ada.log()]).toEqual([[], []]);
  await page.getByRole("tab", { name: "Activity" }).click();
  await giveTask(page, "@all review the plan");
  await expect(panel(page)).toContainText("It would work.");
  await expect(panel(page)).toContainText("Too short.");
  await inspect(page, "second-opinion");
});

test("each comment of a review shows its own reply and change", async ({ home, page, openPlan }) => {
  const agent = await openPlan(DRAFT);
  await commentOn(page, "Redis", "We have none");
  await commentOn(page, "One PR", "Too large");
  await button(page, "Send 2 comments").click();
  await button(page.getByRole("dialog"), "Send").click();
  const { payload } = await agent.next("agent.request");
  const [first, second] = (payload.comments as { id: string }[]).map(({ id }) => id);
  const replies = [
    { comment: first, text: "A table, then.", edits: [{ quote: "Redis", text: "a table" }] },
    { comment: second, text: "Split.", edits: [{ quote: "One PR", text: "Two PRs" }] },
  ];
  await agent.verb("respond", { request: payload.id, replies });
  const card = page.locator("article.comment", { hasText: "Too large" });
  await expect(card).toContainText("Split.");
  await expect(card.locator("ins")).toHaveText("Two PRs");
  await inspect(page, "replies");
  await button(card, "Accept").click();
  await expect.poll(() => home.planseat("export")).toBe(DRAFT.replace("One PR", "Two PRs"));
  await expect(card.locator("ins")).toHaveText("Two PRs");
});
