/**
 * Loading, typing and reviewing in the page, beside a bare CodeMirror with markdown. Prints a markdown table.
 *
 *     PLANSEAT_BIN=target/release/planseat npx playwright test -c tests/bench/page.config.ts bench/page.ts
 */

import { join } from "node:path";
import { type BrowserContext, chromium, type Page } from "@playwright/test";
import { button, panel } from "../browser/controls";
import { editor, expect, saved, select, test } from "../browser/fixture";
import { serveBare } from "./page-bare";
import { installClocks, type Sight } from "./page-clocks";
import { edit, FIRST_LINE, LAST_LINE, planOf, referringPlan } from "./page-plans";

const PLANS = [
  { name: "30 KB, 10", bytes: 30_000, suggestions: 10, edits: 0 },
  { name: "600 KB, 200", bytes: 600_000, suggestions: 200, edits: 0 },
  { name: "10 MB, 200", bytes: 9_900_000, suggestions: 200, edits: 0 },
  { name: "30 KB, 10, then 200,000 edits", bytes: 30_000, suggestions: 10, edits: 200_000 },
];
/** A bare editor parses from the start, and gives up before the end of a longer plan than this. */
const BARE_PARSES = 1_000_000;
const REFERENCES = 1_000;
const HOVERS = 10;
const LOADS = 3;
const WARM_UP = " Some words to warm up with.";
const TYPED = " Retry with a growing delay, and give up after a day. Then tell the owner.";
/** A fast typist. */
const KEY_GAP_MS = 120;

type Figures = Record<string, number>;

const columns = new Map<string, { ours: Figures; bare: Figures }>();

function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? Number.NaN;
}

/** In a new tab of a browser that is running already, as a person's is. */
async function open(browser: BrowserContext, url: string, cache: "empty" | "kept"): Promise<Page> {
  const page = await browser.newPage();
  if (cache === "empty") await (await browser.newCDPSession(page)).send("Network.clearBrowserCache");
  await page.goto(url, { waitUntil: "commit" });
  await page.evaluate(() => window.editable);
  return page;
}

async function medianLoad(
  browser: BrowserContext,
  url: string,
  cache: "empty" | "kept",
  clock: "editable" | "complete" = "editable",
): Promise<number> {
  const times: number[] = [];
  while (times.length < LOADS) {
    const page = await open(browser, url, cache);
    times.push(await page.evaluate((name) => window[name], clock));
    await page.close();
  }
  return percentile(times, 0.5);
}

async function loading(browser: BrowserContext, url: string): Promise<Figures> {
  const first = await medianLoad(browser, url, "empty");
  // Chromium may store a script's compiled code on its second run.
  const page = await open(browser, url, "kept");
  const [named, all] = await page.evaluate(async () => {
    if (document.querySelector(".workspace")) await window.complete;
    const bytes = (counts: (url: string) => boolean): number =>
      (performance.getEntriesByType("resource") as PerformanceResourceTiming[])
        .filter(({ name }) => name.endsWith(".js") && counts(name))
        .reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0);
    const html = await (await fetch(location.pathname)).text();
    return [bytes((url) => html.includes(new URL(url).pathname)), bytes(() => true)] as const;
  });
  await page.close();
  return {
    "First-load JavaScript, KB gzipped": named / 1000,
    "With outline and panel, KB gzipped": all / 1000,
    "First editable frame, first visit": first,
    "First editable frame, repeat visit": await medianLoad(browser, url, "kept"),
  };
}

/** Script and thread times are CPU time. */
async function typing(page: Page, place: typeof FIRST_LINE | typeof LAST_LINE): Promise<Figures> {
  await editor(page).focus();
  if (place === LAST_LINE) await page.keyboard.press("ControlOrMeta+End");
  await select(page, place, "after");
  // Both editors colour or draw a link only once the parser has reached it.
  // Left alone, CodeMirror gives up on a long parse; moving the caret makes it go on.
  await expect(async () => {
    for (const key of ["ArrowLeft", "ArrowRight"]) await page.keyboard.press(key);
    expect(await editor(page).getByText("the manual", { exact: true }).count()).toBeGreaterThan(0);
  }).toPass({ intervals: [100] });
  await page.keyboard.type(WARM_UP, { delay: KEY_GAP_MS });

  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  await page.evaluate(() => window.paints.splice(0));
  await page.keyboard.type(TYPED, { delay: KEY_GAP_MS });
  const { metrics } = await devtools.send("Performance.getMetrics");
  await expect(editor(page)).toContainText(TYPED);
  const perKey = (name: string): number =>
    ((metrics.find((metric) => metric.name === name)?.value ?? Number.NaN) * 1000) / TYPED.length;
  const paints = await page.evaluate(() => window.paints);
  return {
    "Keystroke to paint, p50": percentile(paints, 0.5),
    "Keystroke to paint, p95": percentile(paints, 0.95),
    "Script per keystroke, CPU": perKey("ScriptDuration"),
    "Main thread per keystroke, CPU": perKey("TaskDuration"),
  };
}

/** Each is done once, so its code runs for the first time. */
async function reviewing(page: Page, suggestions: number): Promise<Figures> {
  const figures: Figures = {};
  async function time(what: string, act: () => Promise<unknown>, sight: Sight): Promise<void> {
    await saved(page);
    const clock = await page.evaluateHandle((wanted) => ({ ms: window.timeUntil(wanted) }), sight);
    await act();
    figures[what] = await clock.evaluate(({ ms }) => ms);
  }
  const { keyboard } = page;
  const lastSection = page.getByRole("navigation").getByRole("button").last();
  const lastTitle = (await lastSection.getAttribute("title")) ?? "";
  await time("Go to a section from the outline", () => lastSection.click(), {
    selector: ".md-heading",
    text: lastTitle,
  });
  await time("Open the palette", () => keyboard.press("ControlOrMeta+k"), { selector: "[role=option]" });
  await keyboard.press("Escape");
  await keyboard.press("ControlOrMeta+f");
  await page.getByRole("textbox", { name: "Find" }).fill("The last wor");
  await expect(page.getByText("1 of 1")).toBeVisible();
  await time("Find, with nothing to be found", () => keyboard.press("x"), {
    selector: ".find output",
    text: "None found",
  });
  await keyboard.press("Escape");
  await time("Accept a suggestion", () => button(panel(page), "Accept").last().click(), {
    selector: ".review-bar",
    text: `${suggestions - 1} suggestions`,
  });
  await time("Open the history", () => page.getByRole("tab", { name: "History" }).click(), {
    selector: ".version",
  });
  await time("Show the changes since v1", () => button(panel(page), "Compare versions").click(), {
    selector: ".changes ins",
  });
  await button(page, "Done").click();
  await page.getByRole("tab", { name: "Activity" }).click();
  await time("Undo the oldest run", () => button(panel(page), "Undo").click(), {
    selector: ".byline .pill",
    text: "undone",
  });
  return figures;
}

for (const { name, bytes, suggestions, edits } of PLANS) {
  test(name, async ({ launchOptions, viewport, home, startPlan }) => {
    const agent = await startPlan(planOf(bytes, suggestions));
    await agent.apply("# Retry queue", "# Retry queue for webhooks");
    if (edits > 0) await edit(agent, edits);
    const reading = await agent.read();
    expect(reading.suggestions).toHaveLength(suggestions);
    const server = await serveBare(join(home.folder, "bare"), reading.content);
    // Only a profile on disk keeps compiled code.
    const browser = await chromium.launchPersistentContext(join(home.folder, "profile"), {
      ...launchOptions,
      viewport,
    });
    await browser.addInitScript(installClocks);

    const ours = { "A page with no script": await medianLoad(browser, `${server.url}static`, "empty") };
    const bare = await loading(browser, server.url);
    Object.assign(ours, await loading(browser, agent.url), {
      "Outline and panel too, repeat visit": await medianLoad(browser, agent.url, "kept", "complete"),
    });
    const plain = await open(browser, server.url, "kept");
    Object.assign(bare, await typing(plain, bytes > BARE_PARSES ? FIRST_LINE : LAST_LINE));
    await plain.close();
    const page = await open(browser, agent.url, "kept");
    const reviewed = await reviewing(page, suggestions);
    Object.assign(ours, await typing(page, LAST_LINE), reviewed);
    columns.set(name, { ours, bare });
    await browser.close();
    server.close();
  });
}

/** Each is over another reference on the first screen, so none was shown before. */
async function hovering(page: Page): Promise<Figures> {
  const times: number[] = [];
  for (const link of (await editor(page).getByRole("link", { name: /^src/ }).all()).slice(0, HOVERS)) {
    const clock = await page.evaluateHandle(() => ({ ms: window.timeUntil({ selector: ".code-lines" }) }));
    await link.hover();
    times.push(await clock.evaluate(({ ms }) => ms));
    await page.mouse.move(0, 0);
    await expect(page.getByRole("dialog")).toBeHidden();
  }
  expect(times).toHaveLength(HOVERS);
  return {
    "Hover to code on screen, p50": percentile(times, 0.5),
    "Hover to code on screen, worst": Math.max(...times),
  };
}

test("1,000 references", async ({ context, home, startPlan }) => {
  const { draft, files } = referringPlan(REFERENCES);
  await home.write(".gitignore", "/home/\n");
  await home.shell("git init");
  const agent = await startPlan(draft, { files });
  await context.addInitScript(installClocks);
  const page = await open(context, agent.url, "kept");
  await expect(page.getByRole("banner")).toContainText(`${REFERENCES / 20} references to fix`);
  const figures = { ...(await hovering(page)), ...(await typing(page, LAST_LINE)) };
  const rows = Object.entries(figures).map(([what, value]) => `| ${what} | ${value.toFixed(1)} |`);
  console.log(["", "| A plan with 1,000 references (ms) | |", "| --- | --: |", ...rows].join("\n"));
});

test.afterAll(() => {
  if (columns.size === 0) return;
  const measured = [...columns.values()];
  const written = (value: number | undefined): string[] =>
    value === undefined ? [] : [value.toFixed(value < 20 ? 1 : 0)];
  const rows = Object.keys(measured[0]?.ours ?? {}).map((what) => [
    what,
    ...measured.map(({ ours, bare }) => [...written(ours[what]), ...written(bare[what])].join(" / ")),
  ]);
  const head = ["Plan, suggestions (ms; Planseat / bare CodeMirror)", ...columns.keys()];
  const table = [head, ["---", ...measured.map(() => "--:")], ...rows];
  console.log(`\n${table.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}`);
});
