import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { button, clipboard, typeAfter } from "./controls";
import { capture, editor, expect, type Home, saved, test, visit } from "./fixture";

/** With no seat, nothing starts the channel again but the test. */
async function openCached(page: Page, home: Home): Promise<{ artifact: string; url: string }> {
  const plan = await capture(home, "# Queue\n\nUse Redis.\n");
  await visit(page, plan.url);
  const isCached = async (): Promise<boolean> =>
    Boolean((await navigator.serviceWorker.ready) && (await caches.match("/p/")));
  await expect.poll(() => page.evaluate(isCached)).toBe(true);
  return plan;
}

test("a reload while the channel is down shows the plan, and the words arrive when it is back", async ({
  watchedPage: page,
  home,
}) => {
  await openCached(page, home);
  await home.planseat("serve", "--stop");
  await typeAfter(page, "Redis.", " Or not.");
  for (let count = 0; count < 2; count++) {
    await page.reload();
    await expect(page.getByText("You are offline.")).toBeVisible();
    await expect(editor(page)).toContainText("Use Redis. Or not.");
  }
  await expect(page.getByText("planseat open")).toBeVisible();
  await page.screenshot({ path: test.info().outputPath("offline.png") });
  await home.running("serve");
  await saved(page);
  await expect(editor(page)).toContainText("Use Redis. Or not.");
  await expect(page.locator("body")).not.toHaveAttribute("data-offline");
});

test("a deleted plan is not shown offline", async ({ watchedPage: page, home }) => {
  const { artifact } = await openCached(page, home);
  await page.reload();
  await saved(page);
  await home.planseat("delete", artifact);
  await expect(page.getByText("This plan was deleted")).toBeVisible();
  await home.planseat("serve", "--stop");
  await page.reload();
  await expect(page.getByRole("heading", { name: "The channel is not answering" })).toBeVisible();
  await expect(page.getByText("Redis")).toHaveCount(0);
});

test("on another port, the page says where the words typed offline are", async ({
  watchedPage: page,
  home,
  context,
}) => {
  const { url } = await openCached(page, home);
  await home.planseat("serve", "--stop");
  await typeAfter(page, "Redis.", " Or not.");
  await button(page, "Copy my words").click();
  expect(await clipboard(page)).toBe(" Or not.");
  await rm(join(home.folder, "home", "port"));
  const moved = new URL(url);
  await home.running("serve");
  moved.port = await readFile(join(home.folder, "home", "port"), "utf8");
  await page.goto(moved.href);
  await expect(page.getByTestId("save-state")).toHaveText(`Edits are left at port ${new URL(url).port}`);
  const opening = context.waitForEvent("page");
  await page.getByRole("link", { name: "Show them" }).click();
  await expect((await opening).getByRole("alert")).toContainText("Or not.");
  await button(page, "Dismiss").click();
  await saved(page);
});
