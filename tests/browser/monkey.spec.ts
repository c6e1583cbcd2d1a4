import { Random } from "../../page/testing/random";
import { button, clipboard, panel } from "./controls";
import { editor, expect, saved, test } from "./fixture";

const KEYS = [
  ...["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Home", "End"].flatMap((key) => [
    key,
    `Shift+${key}`,
  ]),
  ...["Backspace", "Delete", "Enter", "Tab", "Shift+Tab", "x", "Space"],
  ...["Backspace", "Delete", "ArrowRight", "z", "Shift+z", "x", "v", "b"].map(
    (key) => `ControlOrMeta+${key}`,
  ),
];

test("random keys among suggestions never break or copy their markup", async ({ page, openPlan }) => {
  const words = Array.from({ length: 24 }, (_, index) => `word${index}😎`);
  const agent = await openPlan(words.map((word, index) => (index % 2 ? `${word}\n` : `- ${word} `)).join(""));
  const edits = words.map((quote, index) => ({
    quote,
    text: ["new", "", `${quote} more\nlines`][index % 3],
  }));
  await agent.verb("suggest", { edits });
  await expect(panel(page)).toContainText("24 suggestions");
  await page.evaluate(() => navigator.clipboard.writeText("pasted"));
  await editor(page).focus();
  const random = new Random(Number(process.env.SEED ?? 1));
  for (let step = 0; step < 400; step++) {
    await page.keyboard.press(
      step % 16 === 0 ? "Alt+ArrowDown" : (KEYS[random.below(KEYS.length)] as string),
    );
  }
  await saved(page);
  await expect(panel(page)).not.toContainText("Discard");
  await button(page, "Copy the plan").click();
  const copied = await clipboard(page);
  expect(copied).toBe(await agent.run("export"));
  expect(copied).not.toMatch(/[{}<>~]/);
});
