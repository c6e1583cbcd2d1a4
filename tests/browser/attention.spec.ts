import type { Page } from "@playwright/test";
import { button, commentOn, giveTask, panel } from "./controls";
import { type Agent, expect, test, visit } from "./fixture";

const PLAN = "# Retries\n\nUse Redis.\n";
const TITLE = "Retries · Planseat";

type Shown = { title: string; body: string; closed: boolean };
type Desktop = { away: boolean; asked: number; raised: number; shown: (EventTarget & Shown)[] };

declare global {
  var desktop: Desktop;
}

/** A headless browser shows no notifications and calls every tab focused, so this plays the desktop. */
function playDesktop(): void {
  globalThis.desktop = { away: false, asked: 0, raised: 0, shown: [] };
  document.hasFocus = () => !desktop.away;
  window.focus = () => {
    desktop.raised += 1;
  };
  class Recorded extends EventTarget {
    static get permission(): string {
      return localStorage.getItem("permission") ?? "default";
    }
    static async requestPermission(): Promise<string> {
      desktop.asked += 1;
      localStorage.setItem("permission", "granted");
      return "granted";
    }
    readonly body: string;
    closed = false;
    constructor(
      readonly title: string,
      { body }: { body: string },
    ) {
      super();
      this.body = body;
      desktop.shown.push(this);
    }
    close(): void {
      this.closed = true;
    }
  }
  Object.assign(window, { Notification: Recorded });
}

test.beforeEach(({ context }) => context.addInitScript(playDesktop).then(() => {}));

async function setAway(page: Page, away: boolean): Promise<void> {
  await page.evaluate((isAway) => {
    desktop.away = isAway;
    dispatchEvent(new Event(isAway ? "blur" : "focus"));
  }, away);
}

async function shown(...pages: Page[]): Promise<Shown[]> {
  const inTab = (page: Page): Promise<Shown[]> =>
    page.evaluate(() => desktop.shown.map(({ title, body, closed }) => ({ title, body, closed })));
  return (await Promise.all(pages.map(inTab))).flat();
}

async function answer(agent: Agent, text: string, outcome = "answered"): Promise<void> {
  await agent.verb("respond", { request: (await agent.next("agent.request")).payload.id, text, outcome });
}

test("the title tells what arrived until the tab is looked at, and nothing asks for permission", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan(PLAN);
  await giveTask(page, "Pick a queue");
  await commentOn(page, "Redis", "Why?");
  await expect(button(page, "Notify me")).toHaveAttribute("aria-pressed", "false");
  await setAway(page, true);
  await answer(agent, "How many a second?", "needs-input");
  await expect(page).toHaveTitle(new RegExp(`● Claude has a question · ${TITLE}$`));
  await agent.verb("comment", { quote: "Use", text: "Is it deployed?" });
  await expect(panel(page)).toContainText("Is it deployed?");
  await expect(page).toHaveTitle(/has a question/);
  await setAway(page, false);
  await expect(page).not.toHaveTitle(/●/);

  await setAway(page, true);
  await agent.run("push", "--about", "Step 3 needs an index");
  await expect(page).toHaveTitle(/● Claude raises a point/);
  expect(await page.evaluate(() => [desktop.asked, desktop.shown.length])).toEqual([0, 0]);
});

test("one notification for two tabs, none while one is in front, and a click shows the thread", async ({
  page,
  context,
  openPlan,
}) => {
  const agent = await openPlan(PLAN);
  for (const task of ["One", "Two", "Three", "Four"]) await giveTask(page, task);
  await button(page, "Notify me").click();
  await expect(button(page, "Notify me")).toHaveAttribute("aria-pressed", "true");
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: test.info().outputPath(`switch-${colorScheme}.png`) });
  }
  const twin = await context.newPage();
  await visit(twin, agent.url);
  await expect(button(twin, "Notify me")).toBeVisible();
  const tabs = [page, twin];

  await setAway(twin, true);
  await answer(agent, "Seen at once");
  await expect(twin).toHaveTitle(`● Claude answered · ${TITLE}`);
  await expect(panel(page)).toContainText("Seen at once");
  await expect(page).toHaveTitle(TITLE);

  await setAway(page, true);
  for (const tab of tabs) await tab.getByRole("tab", { name: "History" }).click();
  await answer(agent, "Use <b>a table</b>");
  await expect(page).toHaveTitle(`● Claude answered · ${TITLE}`);
  const notification = { title: "Claude answered · Retries", body: "Use <b>a table</b>", closed: false };
  await expect.poll(() => shown(...tabs)).toEqual([notification]);

  const teller = (await shown(page)).length > 0 ? page : twin;
  await teller.evaluate(() => desktop.shown[0]?.dispatchEvent(new Event("click")));
  await expect(teller.getByRole("article").filter({ hasText: "Use a table" })).toBeFocused();
  expect(await teller.evaluate(() => desktop.raised)).toBe(1);

  await button(page, "Notify me").click();
  await expect(button(twin, "Notify me")).toHaveAttribute("aria-pressed", "false");
  await answer(agent, "Sure?", "warning");
  for (const tab of tabs) await expect(tab).toHaveTitle(/● Claude warns/);
  expect(await shown(...tabs)).toEqual([{ ...notification, closed: true }]);
});
