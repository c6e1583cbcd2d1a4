import { once } from "node:events";
import { cp, rm } from "node:fs/promises";
import { join } from "node:path";
import { button, clipboard, typeAfter } from "./controls";
import { editor, expect, saved, test } from "./fixture";

test("the page carries on after the channel is killed", async ({ page, home, openPlan }) => {
  const channel = await home.running("serve");
  const agent = await openPlan("One.");
  await agent.apply("One.", "One. Two.");
  channel.kill("SIGKILL");
  await once(channel, "exit");
  await typeAfter(page, "Two.", " Three.");
  await saved(page);
  await agent.sees("One. Two. Three.");
  await expect(editor(page)).toHaveText("One. Two. Three.");
});

test("after a backup is restored, the page offers both its unsent and its former text", async ({
  page,
  home,
  openPlan,
}) => {
  const [data, backup] = [join(home.folder, "home"), join(home.folder, "backup")];
  await openPlan("Backed up.");
  await home.planseat("serve", "--stop");
  await cp(data, backup, { recursive: true });
  await home.running("serve");
  await typeAfter(page, "Backed up.", " Saved later.");
  await saved(page);

  await home.planseat("serve", "--stop");
  await typeAfter(page, "later.", " Never sent.");
  await rm(data, { recursive: true });
  await cp(backup, data, { recursive: true });
  await home.running("serve");
  await expect(editor(page)).toHaveText("Backed up.");
  await button(page, "Copy the text you had").click();
  expect(await clipboard(page)).toBe("Backed up. Saved later. Never sent.");
  await button(page, "Put it back").click();
  await saved(page);
  await page.reload();
  await expect(editor(page)).toHaveText("Backed up. Never sent.");
});
