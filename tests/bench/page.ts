/**
 * Loading and typing in the page, beside a bare CodeMirror with markdown. Prints a markdown table.
 *
 *     PLANSEAT_BIN=target/release/planseat npx playwright test -c tests/bench/page.config.ts
 */

import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import type { Browser, Page } from "@playwright/test";
import { editor, expect, select, test } from "../browser/fixture";

const PLANS = [
  { name: "30 KB, 10 suggestions", bytes: 30_000, suggestions: 10 },
  { name: "600 KB, 200 suggestions", bytes: 600_000, suggestions: 200 },
  { name: "10 MB, 200 suggestions", bytes: 9_900_000, suggestions: 200 },
];
const LOADS = 5;
const WARM_UP = " Some words to warm the compiler up, which are not measured.";
const TYPED = " Retry with a growing delay, and give up after a day.".repeat(2);
/** A fast typist, whose pauses let the page's deferred work fall inside the measurement. */
const KEY_GAP_MS = 120;
const PLACE = "The last word is here.";

declare global {
  interface Window {
    editableAt?: number;
    paints: number[];
  }
}

function section(number: number, store: string): string {
  return `## Step ${number}: deliver the queue

Store each failed delivery in ${store} and let a **worker** pick it up. The worker claims
rows with \`FOR UPDATE SKIP LOCKED\`, as [the manual](https://example.com/locks) describes, and
sends an *idempotency key* with each attempt.

- [x] Add \`next_attempt_at\` and \`attempts\` to the table
- [ ] Claim due rows, fifty at a time
  - Alert when the oldest row is an hour overdue

| Risk | Likelihood | Answer |
|---|---|---|
| Duplicate delivery | High | Idempotency key |
| One endpoint fills the queue | Medium | Cap per endpoint |

\`\`\`
SELECT id FROM deliveries WHERE next_attempt_at < now() LIMIT 50;
\`\`\`

`;
}

function planOf(bytes: number, suggestions: number): string {
  const count = Math.floor(bytes / section(10_000, "a Redis list").length);
  const every = Math.floor(count / suggestions);
  const sections = Array.from({ length: count }, (_, index) => {
    const left = count - 1 - index;
    const id = `s_${String(index).padStart(8, "0")}`;
    const suggested = left % every === 0 && left / every < suggestions;
    return section(index, suggested ? `{~~a Redis list~>a table~~}{>>id:${id} by:Claude<<}` : "a Redis list");
  });
  return `# Retry queue\n\n${sections.join("")}${PLACE}\n`;
}

function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? Number.NaN;
}

async function serveBare(folder: string, plan: string): Promise<Server> {
  const cwd = fileURLToPath(new URL("../../page", import.meta.url));
  await promisify(execFile)("npx", ["vite", "build", "bare", "--outDir", folder], { cwd });
  const server = createServer(async ({ url = "/" }, response) => {
    const isScript = url.endsWith(".js");
    response.setHeader("content-type", isScript ? "text/javascript" : "text/html");
    if (url === "/plan.md") response.end(plan);
    else response.end(await readFile(join(folder, isScript ? `assets/${basename(url)}` : "index.html")));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

/** Runs in the page. A task posted from a frame's callback runs once that frame is painted. */
function installClocks(): void {
  const afterPaint = (then: () => void): void => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = then;
    requestAnimationFrame(() => port2.postMessage(null));
  };
  const watcher = new MutationObserver(() => {
    if (!document.querySelector(".cm-content[contenteditable=true]")?.textContent) return;
    watcher.disconnect();
    afterPaint(() => {
      window.editableAt = performance.now();
    });
  });
  watcher.observe(document, { subtree: true, childList: true, attributes: true });
  window.paints = [];
  let pressedAt = 0;
  addEventListener("keydown", (event) => (pressedAt = event.timeStamp), true);
  addEventListener("input", () => afterPaint(() => window.paints.push(performance.now() - pressedAt)), true);
}

/** Opens the address with an empty cache. */
async function load(browser: Browser, url: string): Promise<{ page: Page; ms: number; scriptKb: number }> {
  const page = await browser.newPage();
  const scripts: Promise<Buffer>[] = [];
  page.on("response", (response) => {
    if (response.request().resourceType() === "script") scripts.push(response.body());
  });
  await page.addInitScript(installClocks);
  await page.goto(url);
  const editableAt = await page.waitForFunction(() => window.editableAt, null, {
    polling: 100,
    timeout: 120_000,
  });
  const bytes = (await Promise.all(scripts)).reduce((sum, script) => sum + gzipSync(script).length, 0);
  return { page, ms: Number(await editableAt.jsonValue()), scriptKb: bytes / 1000 };
}

/** Types at the end of the plan, where all of it has been parsed. Script and thread times are CPU time. */
async function typing(page: Page): Promise<Record<string, number>> {
  await editor(page).focus();
  await page.keyboard.press("ControlOrMeta+End");
  await select(page, PLACE, "after");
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
    "Keystroke to paint, p50 ms": percentile(paints, 0.5),
    "Keystroke to paint, p95 ms": percentile(paints, 0.95),
    "Script per keystroke, ms": perKey("ScriptDuration"),
    "Main thread per keystroke, ms": perKey("TaskDuration"),
  };
}

async function measure(browser: Browser, url: string): Promise<Record<string, number>> {
  const loads: number[] = [];
  for (;;) {
    const { page, ms, scriptKb } = await load(browser, url);
    loads.push(ms);
    const typed = loads.length === LOADS ? await typing(page) : null;
    await page.close();
    if (!typed) continue;
    return {
      "First-load JavaScript, KB gzipped": scriptKb,
      "Navigation to first editable frame, ms": percentile(loads, 0.5),
      ...typed,
    };
  }
}

for (const { name, bytes, suggestions } of PLANS) {
  test(name, async ({ browser, home, startPlan }) => {
    const plan = planOf(bytes, suggestions);
    const agent = await startPlan(plan);
    expect((await agent.read()).suggestions).toHaveLength(suggestions);
    const server = await serveBare(join(home.folder, "bare"), plan);
    const bare = await measure(browser, `http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
    server.close();
    const ours = await measure(browser, agent.url);

    const rows = Object.entries(ours).map(([what, value]) => {
      const base = bare[what] ?? Number.NaN;
      return `| ${what} | ${value.toFixed(1)} | ${base.toFixed(1)} | ${(value / base).toFixed(2)} |`;
    });
    console.log(
      ["", `| ${name} | Planseat | Bare CodeMirror | Ratio |`, "|---|--:|--:|--:|", ...rows].join("\n"),
    );
  });
}
