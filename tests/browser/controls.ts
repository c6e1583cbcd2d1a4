/** The page's controls, found as a person finds them. */

import { AxeBuilder } from "@axe-core/playwright";
import type { Locator, Page } from "@playwright/test";
import { expect, select, test } from "./fixture";

export const button = (within: Page | Locator, name: string): Locator =>
  within.getByRole("button", { name, exact: true });

export const panel = (page: Page): Locator => page.getByRole("complementary");

export const composer = (page: Page): Locator => page.getByRole("textbox", { name: "Message to the agent" });

export const commentBox = (page: Page): Locator =>
  page.getByRole("textbox", { name: "Comment on the selection" });

export const clipboard = (page: Page): Promise<string> => page.evaluate(() => navigator.clipboard.readText());

export async function typeAfter(page: Page, place: string, text: string): Promise<void> {
  await select(page, place, "after");
  await page.keyboard.type(text);
}

export async function askAbout(page: Page, quote: string, text: string): Promise<void> {
  await select(page, quote);
  await page.keyboard.press("ControlOrMeta+j");
  await page.getByRole("textbox", { name: "Ask about the selection" }).fill(text);
  await page.keyboard.press("Enter");
}

export async function commentOn(page: Page, quote: string, text: string): Promise<void> {
  await select(page, quote);
  await page.keyboard.press("ControlOrMeta+Alt+m");
  await commentBox(page).fill(text);
  await page.keyboard.press("Enter");
}

export async function expectAccessible(page: Page): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
}

export async function giveTask(page: Page, text: string): Promise<void> {
  await composer(page).fill(text);
  await button(page, "Do it").click();
}

export async function openApproval(page: Page): Promise<Locator> {
  await page.getByRole("banner").getByRole("button", { name: "Approve" }).click();
  return page.getByRole("dialog");
}

export async function askForTasks(page: Page): Promise<void> {
  await (await openApproval(page)).getByRole("button", { name: /^Approve/ }).click();
  await button(page, "Next: tasks").click();
  await button(page, "Break into tasks").click();
}

export async function runCommand(page: Page, words: string): Promise<void> {
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox").fill(words);
  await page.keyboard.press("Enter");
}

/** Checks the panel in both themes, and leaves a picture of each among the test's results. */
export async function inspect(page: Page, name: string): Promise<void> {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await panel(page).screenshot({ path: test.info().outputPath(`${name}-${colorScheme}.png`) });
    expect((await new AxeBuilder({ page }).include("aside").analyze()).violations).toEqual([]);
  }
}

export async function press(page: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}
