import type { Locator, Page } from "@playwright/test";
import { editor, expect, saved, select, sendSignals, test } from "./fixture";

const fence = (language: string, source: string): string => `\`\`\`${language}\n${source}\n\`\`\`\n\n`;
const STEPS = Array.from({ length: 9 }, (_, step) => `s${step}[Step number ${step} of the flow]`);
const filler = (name: string): string =>
  Array.from({ length: 150 }, (_, line) => `${name} line ${line}.\n\n`).join("");

const box = async (locator: Locator) => (await locator.boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0 };
const overflow = (locator: Locator): Promise<number> =>
  locator.evaluate((it) => it.scrollWidth - it.clientWidth);

function watchRequests(page: Page): string[] {
  const faults: string[] = [];
  page.on("request", (request) => request.url().includes("elsewhere") && faults.push(request.url()));
  page.on("dialog", (dialog) => faults.push(dialog.message()));
  return faults;
}

test("a reply and a quote are drawn like the plan, and their HTML does nothing", async ({
  page,
  openPlan,
}) => {
  const faults = watchRequests(page);
  const agent = await openPlan("## The **old** way\n\n| a | b |\n|---|---|\n| c | d |\n");
  await agent.suggest("way", "road");
  const range: [number, number] = [0, [...(await agent.read()).content].length];
  await sendSignals(page, [
    { kind: "ask.request", payload: { id: "q", intent: "edit", range, text: "Why `x`?" } },
  ]);
  await agent.next("ask.request");
  const html = `<details><summary>More</summary><img src="https://elsewhere.example/a" onerror="alert(1)">
<a href="javascript:alert(2)" class="main" style="position:fixed">Here</a></details>`;
  const blocks =
    "### Ways\n\n1. See [this](https://a.example)\n1. $x^2$\n\n| Way | Cost |\n|---|---|\n| Table | low |\n\n";
  const text = blocks + fence("sql", "select 1;") + fence("mermaid", "flowchart LR\nA --> B") + html;
  await agent.verb("respond", { request: "q", outcome: "answered", text });

  const panel = page.getByRole("tabpanel");
  await expect(panel.locator("q").first()).toHaveText("The old way a · b c · d");
  await expect(panel.getByRole("heading", { name: "Ways" })).toBeVisible();
  await expect(panel.getByRole("link", { name: "this" })).toHaveAttribute("href", "https://a.example/");
  await expect(panel.getByRole("cell")).toHaveText(["Table", "low"]);
  await expect(panel.locator(".md-tok-keyword")).toHaveText("select");
  await expect(panel.locator(".katex")).toBeVisible();
  await expect(panel.locator(".md-diagram > img")).toBeVisible();
  await panel.getByText("More", { exact: true }).click();
  await panel.getByText("Here", { exact: true }).click();
  await expect(panel.locator("details :is([style], .main, [onerror], [href^=java])")).toHaveCount(0);
  expect(await overflow(panel)).toBe(0);
  expect(faults).toEqual([]);
});

test("math, footnotes and HTML are drawn, and stay text to edit", async ({ page, openPlan }) => {
  const details = "<details>\n<summary>Why</summary>\n\nHidden **words**\n\n</details>\n\n";
  const table = "| Stage | Checks |\n|---|---|\n| One | a<br>b |\n\n";
  const draft = `Wait $2^n$ at $5 or $6.[^a] Press <kbd>Tab</kbd>.\n\n$$\n\\sum_k d_k\n$$\n\n${details}${table}[^a]: A note.\n`;
  const agent = await openPlan(draft);
  await expect(editor(page).locator(".katex")).toHaveCount(2);
  await expect
    .poll(() =>
      page.evaluate(() =>
        [...document.fonts].some((it) => /KaTeX/.test(it.family) && it.status === "loaded"),
      ),
    )
    .toBe(true);
  await expect(editor(page)).toContainText("at $5 or $6.1 Press Tab.");
  await expect(editor(page).getByRole("row")).toHaveCount(2);
  await expect(editor(page).getByRole("columnheader")).toHaveText(["Stage", "Checks"]);
  const [header, row] = [
    await box(editor(page).getByRole("row").first()),
    await box(editor(page).getByRole("row").last()),
  ];
  expect(row.height).toBeGreaterThan(header.height + 15);

  await expect(editor(page)).not.toContainText("Hidden");
  await editor(page).getByText("Why").click();
  await expect(editor(page)).toContainText("Hidden words");
  await editor(page).getByText("Why").click();
  await expect(editor(page)).not.toContainText("Hidden");

  await editor(page).locator(".katex-display").click();
  await expect(editor(page)).toContainText("\\sum_k d_k$$");
  await editor(page).getByRole("link", { name: "1" }).click();
  await page.keyboard.type(" More.");
  await agent.sees(draft.replace("A note.", "A note. More."));
});

test("wide blocks take the spare width and then scroll, and a diagram zooms", async ({ page, openPlan }) => {
  const table = `|${" Head |".repeat(6)}\n|${"-|".repeat(6)}\n|${" services/billing/a.ts |".repeat(6)}\n\n`;
  await openPlan(
    `Text\n\n${table}${fence("", `${"─".repeat(115)}end`)}${fence("mermaid", `flowchart LR\n${STEPS.join(" --> ")}`)}`,
  );
  const wide = page.locator(".md-wide");
  await expect(page.locator(".md-diagram > img")).toBeVisible();
  await expect(wide).toHaveCount(3);
  for (const block of [wide.nth(0), wide.nth(1), page.locator(".md-diagram")])
    expect(await overflow(block)).toBeGreaterThan(0);
  expect(await overflow(page.locator(".cm-scroller"))).toBe(0);
  await select(page, "─", "before");
  await page.keyboard.press("End");
  await expect.poll(() => wide.nth(1).evaluate((it) => it.scrollLeft)).toBeGreaterThan(100);

  await page.setViewportSize({ width: 2560, height: 900 });
  for (const block of [wide.nth(0), wide.nth(1)]) await expect.poll(() => overflow(block)).toBe(0);
  expect((await box(wide.nth(2))).width).toBeGreaterThan(1100);

  await page.getByRole("button", { name: "Full screen" }).click();
  const picture = page.getByRole("dialog").getByRole("img");
  const { width } = await box(picture);
  await page.keyboard.press("+");
  expect((await box(picture)).width).toBeCloseTo(width * 1.25, 0);
  await page.keyboard.press("Escape");
  await expect(picture).toBeHidden();
});

test("the place being read holds through a reload and a late diagram", async ({
  page,
  context,
  openPlan,
}) => {
  const diagram = fence("mermaid", `flowchart TD\n${STEPS.join(" --> ")}`);
  await openPlan(`# Top\n\n${filler("Early")}${diagram}## Middle\n\n${filler("Late")}`);
  await page.getByRole("navigation").getByRole("button", { name: "Middle" }).click();
  await expect(page.locator(".md-diagram > img")).toBeAttached();
  const line = editor(page).getByText("Late line 3.");
  await expect(line).toBeInViewport();
  await page.locator(".cm-scroller").evaluate((it) => it.scrollBy(0, -40));
  const { y } = await box(line);

  let release = (): void => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await context.route("**/diagram-worker*", (route) => released.then(() => route.continue()));
  await page.reload();
  await saved(page);
  await expect.poll(async () => Math.abs((await box(line)).y - y)).toBeLessThan(5);
  release();
  await expect(page.locator(".md-diagram > img")).toBeAttached();
  await expect.poll(async () => Math.abs((await box(line)).y - y)).toBeLessThan(5);
});
