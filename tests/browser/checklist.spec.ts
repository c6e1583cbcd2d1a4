import type { Locator, Page } from "@playwright/test";
import { button, inspect, openApproval, panel } from "./controls";
import { expect } from "./fixture";
import { DRAFT, test } from "./synced";

const box = (page: Page, words: string): Locator =>
  page.locator(".cm-line").filter({ hasText: words }).getByRole("checkbox");

async function approve(page: Page): Promise<void> {
  const dialog = await openApproval(page);
  await expect(dialog).toContainText("checklist becomes its task list");
  await dialog.getByRole("button", { name: /^Approve/ }).click();
  await expect(button(page, "Reopen")).toBeVisible();
}

async function photograph(page: Page, name: string): Promise<void> {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: test.info().outputPath(`${name}-${colorScheme}.png`) });
  }
}

test("a click on a box of the approved plan ticks it in the file, and is undone", async ({
  page,
  file,
  home,
}) => {
  const steps = DRAFT.replace(
    "worker\n",
    "worker\n- [-] Try it\n- [ ]* Fuzz it\n\n```\n- [ ] A sample\n```\n",
  );
  await file.save(steps);
  await expect(page.locator(".cm-content").getByRole("checkbox")).toHaveCount(4);
  await expect(box(page, "Try it")).toBeChecked({ indeterminate: true });
  await approve(page);

  await box(page, "Add the table").click();
  const ticked = steps.replace("[ ] Add", "[x] Add");
  await file.holds(ticked);
  await box(page, "Try it").click();
  await expect(box(page, "Try it")).toBeChecked();
  await home.planseat("tasks", "tick", "fuzz");
  await expect(box(page, "Fuzz it")).toBeChecked();
  await page.keyboard.press("ControlOrMeta+z");
  await file.holds(ticked.replace("[ ]*", "[x]*"));
  await page.keyboard.press("ControlOrMeta+z");
  await file.holds(steps.replace("[ ]*", "[x]*"));
  await page.keyboard.press("ControlOrMeta+Shift+Z");
  await expect(box(page, "Add the table")).toBeChecked();

  await page.getByRole("tab", { name: "Work" }).click();
  await button(panel(page), "Tasks").click();
  await expect(panel(page)).toContainText("2 of 4 done");
  await button(panel(page), "Untick: Fuzz it").click();
  await file.holds(ticked);
  await inspect(page, "panel");
  await photograph(page, "checklist");
});

test("todos in front matter are drawn as a checklist, and ticked", async ({ page, openPlan }) => {
  const todo = (id: string, content: string, status: string): string =>
    `  - id: ${id}\n    content: ${content}\n    status: ${status}\n`;
  const todos = todo("keys", '"Keys: pick them"', "completed") + todo("ttl", "Expire old entries", "pending");
  const agent = await openPlan(
    `---\nname: Cache\ntodos:\n${todos}isProject: false\n---\n\n# Cache\n\nKeep it.\n`,
  );
  await expect(box(page, "Keys: pick them")).toBeChecked();
  await expect(page.locator(".cm-content")).not.toContainText("status");
  await photograph(page, "todos");
  await box(page, "Keys").click();
  await expect(box(page, "Keys")).not.toBeChecked();
  await approve(page);
  await box(page, "Expire").click();
  await expect(box(page, "Expire")).toBeChecked();
  expect(await agent.home.planseat("tasks", "list")).toContain("1 of 2 done");
});
