import type { Locator, Page } from "@playwright/test";
import { commentOn, panel, runCommand } from "./controls";
import { editor, expect, saved, select, test } from "./fixture";

const TABLE = "| Risk | Answer |\n|---|---|\n| Duplicates | A key |\n| Floods |  |\n";

async function edge(locator: Locator, side: "x" | "y"): Promise<number | undefined> {
  return (await locator.boundingBox())?.[side];
}

const cell = (page: Page, index: number): Locator => page.locator(".md-cell").nth(index);

test("syntax shows only at the caret, and drawing changes no byte", async ({ page, openPlan }) => {
  const draft =
    "# Title  \n\n*  Some **bold** and `code` &amp; more\n\n> [!TIP]\n> Look.\n\n```rust\nfn main() {}\n```";
  const agent = await openPlan(draft);
  await expect(editor(page)).toContainText("Some bold and code & more");
  await expect(page.locator(".md-alert-title")).toHaveText("TIP");
  await expect(page.locator(".md-tok-keyword")).toHaveText("fn");

  await select(page, "bol", "after");
  await expect(editor(page)).toContainText("Some **bold** and code");
  await editor(page).blur();
  await expect(editor(page)).toContainText("Some bold and code");
  expect(await agent.read()).toMatchObject({ content: draft, revision: 0 });
});

test("a click ticks a checkbox, also after a suggestion in its line", async ({ page, openPlan }) => {
  const agent = await openPlan("- [ ] one\n- [x] two\n");
  const boxes = editor(page).getByRole("checkbox");
  await boxes.nth(0).click();
  await boxes.nth(1).click();
  await agent.sees("- [x] one\n- [ ] two\n");
  await expect(boxes.nth(0)).toBeChecked();

  await agent.verb("suggest", {
    revision: (await agent.read()).revision,
    range: [10, 10],
    text: "- [ ] new\n",
  });
  await expect(boxes).toHaveCount(3);
  await boxes.nth(2).click();
  await expect.poll(async () => (await agent.read()).content).toMatch(/- \[ \] new\n.*- \[x\] two\n$/);
});

test("a table is edited as a table", async ({ page, openPlan }) => {
  const agent = await openPlan(TABLE);
  await cell(page, 5).click();
  await page.keyboard.type("A cap");
  await page.keyboard.press("Tab");
  await page.keyboard.type("Loss");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("None");
  await agent.sees(`${TABLE.replace("|  |", "| A cap |")}| Loss | None |\n`);
  await expect(editor(page)).not.toContainText("|");
  expect(await edge(cell(page, 7), "x")).toBe(await edge(cell(page, 1), "x"));
});

test("suggestions keep the shape of what they change", async ({ page, openPlan }) => {
  const agent = await openPlan(`## Plan\n\n${TABLE}\n\`\`\`js\nretry(5);\n\`\`\`\n`);
  const replace = async (old: string, text: string): Promise<void> => {
    const { content, revision } = await agent.read();
    const from = content.indexOf(old);
    await agent.verb("suggest", { revision, range: [from, from + old.length], text });
  };
  await replace("## Plan", "### Design");
  await replace("| Duplicates | A key |", "| Repeats | An id |");
  await agent.suggest("retry(5)", "retry(9)");

  await expect(page.locator(".md-h3")).toHaveText("Design");
  await expect(page.locator(".md-cell")).toContainText([
    "Risk",
    "Duplicates",
    "A key",
    "Repeats",
    "An id",
    "Floods",
  ]);
  expect(await edge(cell(page, 5), "x")).toBe(await edge(cell(page, 3), "x"));
  expect(await edge(cell(page, 4), "y")).toBeGreaterThan((await edge(cell(page, 2), "y")) ?? Number.NaN);
  await expect(page.locator(".md-listing:not(.md-fence)")).toContainText(/5.*9/);
  await expect(editor(page)).not.toContainText(/~|\{|id:/);
});

test("front matter is a card, and positions after it stay right", async ({ page, openPlan }) => {
  const draft = "---\nowners:\n  - ada\n  - 😎\nwhy: |\n  One.\n  Two.\n---\n\n```\n---\n```\n\nThe end\n";
  const agent = await openPlan(draft);
  await expect(page.locator(".md-front-key")).toHaveText(["owners", "why"]);
  await expect(page.locator(".md-listing:not(.md-fence)")).toHaveText("---");
  await select(page, "The end", "after");
  await page.keyboard.type("!");
  await select(page, "ada", "after");
  await page.keyboard.type("m");
  await agent.sees(draft.replace("end", "end!").replace("ada", "adam"));
});

test("a hard-wrapped paragraph flows, and Enter still breaks a line", async ({ page, openPlan }) => {
  const agent = await openPlan(
    "Deliveries that fail are dropped today, and nobody hears\nabout it until later.",
  );
  const lines = editor(page).locator(".cm-line");
  await expect(lines).toHaveText([/nobody hears about it/]);
  await select(page, "about", "before");
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Enter");
  await expect(lines).toHaveCount(2);
  await saved(page);
  await agent.sees("Deliveries that fail are dropped today, and nobody hears\nabout it until later.");
});

test("links open only the web and mail, and anchors scroll", async ({ page, context, openPlan }) => {
  await context.route("https://docs.example/**", (route) => route.fulfill({ body: "docs" }));
  const links = "[web](https://docs.example/a) [bad](javascript:alert(1)) [down](#far-below)";
  await openPlan(`Top\n\n${links}\n\n${"Filler.\n\n".repeat(400)}## Far below\n`);
  const address = page.url();

  const opened = context.waitForEvent("page");
  await editor(page).getByText("web", { exact: true }).click();
  const tab = await opened;
  await tab.waitForURL("https://docs.example/a");
  expect(await tab.evaluate(() => [window.opener, document.referrer])).toEqual([null, ""]);
  await tab.close();

  await editor(page).getByText("bad", { exact: true }).click();
  await expect(editor(page)).toContainText("[bad](javascript:alert(1))");
  await editor(page).getByText("down", { exact: true }).click();
  await expect(page.locator(".md-h2")).toBeInViewport();
  expect([page.url(), context.pages().length]).toEqual([address, 1]);
});

test("a huge line and deep lists leave the page editable", async ({ page, openPlan }) => {
  const deep = Array.from({ length: 200 }, (_, depth) => `${"  ".repeat(depth)}- item`).join("\n");
  const draft = `Start\n\n${"*a [b](".repeat(15_000)}\n\n${deep}\n\n${">".repeat(5_000)}\n\nEnd`;
  const agent = await openPlan(draft);
  await select(page, "Start", "after");
  await page.keyboard.type("ed");
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.type("ed");
  await agent.sees(`${draft.replace("Start", "Started")}ed`);
});

test("a character can be typed and taken back at every place", async ({ page, openPlan }) => {
  const draft =
    "---\na:\n  - b\n---\n# c\n> - [ ] *d*\n\n| e | f |\n|-|-|\n|  | g |\n\n```mermaid\npie\n```\n\n![h](i) [j](k)";
  const agent = await openPlan(draft);
  await editor(page).focus();
  await page.keyboard.press("ControlOrMeta+Home");
  for (const _ of draft) {
    for (const key of ["x", "Backspace", "ArrowRight"]) await page.keyboard.press(key);
  }
  await page.keyboard.type("!");
  await agent.sees(`${draft}!`);
});

test("a long plan is drawn at its end, where a table gains a column", async ({ page, openPlan }) => {
  const filler = "## Step\n\nSome **words**.\n\n```\n# no heading\n\nmore code\n```\n\n".repeat(4_000);
  const agent = await openPlan(`${filler}| Risk |\n|---|\n| Outage |\n`);
  await editor(page).focus();
  await page.keyboard.press("ControlOrMeta+End");
  await expect(editor(page).locator(".md-cell")).toHaveText(["Risk", "Outage"]);
  await expect(editor(page).locator(".md-heading").last()).toHaveText("Step");
  await select(page, "Outage", "after");
  await runCommand(page, "add a column");
  await page.keyboard.type("Answer");
  await agent.sees(`${filler}| Risk | Answer |\n|---|---|\n| Outage |  |\n`);
});

test("a wide table in the panel keeps its rows low, and fades where it goes on", async ({
  page,
  openPlan,
}) => {
  await openPlan("Text");
  const row =
    "| `packages/ui/components/PlanDiffViewer.tsx` | 120 ms | $40 | It needs a new index and a backfill |";
  await commentOn(
    page,
    "Text",
    `| File | Time | Cost | Notes |\n|-|-|-|-|\n${row}\n\n| a | b |\n|-|-|\n| c | d |`,
  );
  const tables = panel(page).locator(".md-scrolling");
  await expect(tables.first()).toHaveCSS("mask-image", /linear-gradient/);
  await expect(tables.last()).toHaveCSS("mask-image", "none");
  expect((await tables.first().getByRole("row").last().boundingBox())?.height).toBeLessThan(60);
});
