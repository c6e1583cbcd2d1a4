import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { button } from "./controls";
import { editor, expect, test } from "./fixture";

test("the list signs in, follows changes, searches and deletes", async ({
  page,
  context,
  home,
  startPlan,
}) => {
  const retries = await startPlan("# Retries\n\nUse Redis.\n");
  await page.goto(new URL("/", retries.url).href);
  await expect(page.getByRole("heading")).toHaveText("Sign in to see your plans");

  const channel = JSON.parse(await readFile(join(home.folder, "home", "channel.json"), "utf8"));
  await page.goto(`${channel.url}/#token=${channel.token}`);
  await expect(page.getByRole("link")).toContainText(["Retries"]);
  expect(page.url()).not.toContain("token");
  await page.goto(`${channel.url}/#token=wrong`);
  await expect(page.getByText("The token in that link is not valid")).toBeVisible();
  await expect(page.getByRole("link")).toContainText(["Retries"]);

  await startPlan("# Billing\n");
  await retries.suggest("Redis", "Kafka");
  await expect(page.getByRole("region", { name: "Waiting for you" })).toContainText("Retries");
  await expect(page.getByRole("region", { name: "Drafts" })).toContainText("Billing");
  await expect(page).toHaveTitle("(1) Plans · Planseat");

  await page.getByRole("searchbox").fill("bill");
  await page.getByRole("link").click();
  await expect(editor(page)).toContainText("Billing");

  const list = await context.newPage();
  await list.goto(new URL("/", retries.url).href);
  await button(list, "Delete Billing").click();
  await button(list, "Delete").click();
  await expect(list.getByRole("link")).toHaveCount(1);
  await expect(page.getByRole("alert")).toContainText("This plan was deleted");
});

test("front matter that starts with a blank line is no title, in the page or in `list`", async ({
  page,
  home,
  openPlan,
}) => {
  await openPlan('---\n\ndescription: "Work items"\n---\n\n# Tasks: Retry queue\n');
  await expect(page.getByRole("banner").getByRole("heading")).toHaveText("Tasks: Retry queue");
  const listed = await home.planseat("list");
  expect(listed).toContain("Tasks: Retry queue");
  expect(listed).not.toContain("description");
});
