/** Each way in which a plan and its file can part, and the way back. */

import { chmod, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { button, clipboard, expectAccessible, openApproval, panel, typeAfter } from "./controls";
import { editor, expect, saved } from "./fixture";
import { DRAFT, fileLabel, NAME, saveState, test } from "./synced";

const TYPED = DRAFT.replace("table first", "table first of all");

test("a killed seat is told of, with the command that merges both sides", async ({ page, home, file }) => {
  await file.signalSeat("SIGKILL");
  const alert = page.getByRole("alert");
  await expect(alert).toContainText("Nothing is syncing retries.md");
  await typeAfter(page, "table first", " of all");
  await file.edit("Redis", "NATS");
  await expect(saveState(page)).toHaveText("Not syncing with retries.md");
  await expectAccessible(page);
  await button(alert, "Copy the command").click();
  await home.shell(await clipboard(page));
  await file.holds(TYPED.replace("Redis", "NATS"));
  await saved(page);
  await expect(alert).toHaveCount(0);
});

test("an agent that has left comes back by the command on the page", async ({ page, home, file }) => {
  await (await file.seatAgent()).run("stop");
  await expect(page.getByRole("contentinfo")).toContainText("Claude is not connected");
  await file.open();
  await saved(page);
  await button(panel(page), "Copy the command").click();
  await home.shell(await clipboard(page));
  await expect(page.getByRole("contentinfo")).toContainText("Claude has been quiet");
  await typeAfter(page, "table first", " of all");
  await file.holds(TYPED);
});

test("the file is called behind while its seat does not answer", async ({ page, file }) => {
  await file.signalSeat("SIGSTOP");
  try {
    await typeAfter(page, "table first", " of all");
    await expect(page.getByRole("alert")).toContainText("retries.md is behind this page");
    await expect(saveState(page)).toHaveText("Not saved to retries.md");
  } finally {
    await file.signalSeat("SIGCONT");
  }
  await saved(page);
  expect(await file.read()).toBe(TYPED);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("another branch pauses syncing, until the return or until the person follows", async ({
  page,
  home,
  file,
}) => {
  const other = DRAFT.replace("Redis", "NATS");
  // The branch is made in another working tree, where the plan does not go along to it.
  await file.git("worktree", "add", "-b", "queue", "home/queue");
  await home.write(`home/queue/${NAME}`, other);
  await file.git("-C", "home/queue", "commit", "--all", "--message", "Use NATS");
  await file.git("worktree", "remove", "home/queue");

  await file.git("checkout", "queue");
  await expect(fileLabel(page)).toHaveText(`${NAME}mainpaused`);
  await expect(page.getByRole("alert")).toContainText("queue");
  await expect(editor(page)).toContainText("Redis");
  await expect(await openApproval(page)).toContainText("may not hold the text that you approve");
  await page.keyboard.press("Escape");
  await file.git("checkout", "main");
  await saved(page);

  await file.git("checkout", "queue");
  await button(page, "Follow").click();
  await expect(editor(page)).toContainText("NATS");
  await expect(fileLabel(page)).toHaveText(`${NAME}queue`);
  await saved(page);
  expect(await file.read()).toBe(other);
});

for (const state of ["missing", "empty"] as const) {
  test(`a file that is ${state} is written again only when the person asks`, async ({ page, file }) => {
    await (state === "missing" ? rm(file.path) : file.save(""));
    await expect(button(fileLabel(page), state)).toBeVisible();
    await typeAfter(page, "table first", " of all");
    await expect(page.getByRole("alert")).toContainText("retries.md");
    expect(await file.read().catch(() => "")).toBe("");
    await button(page, "Write it again").click();
    await file.holds(TYPED);
    await saved(page);
  });
}

const UNREADABLE = {
  binary: new Uint8Array([0x89, 0x50, 0, 0, 0xff, 0]),
  "conflict markers": DRAFT.replace("One PR", "<<<<<<< HEAD\nOne PR\n=======\nTwo PRs\n>>>>>>> queue\n"),
};
for (const [what, content] of Object.entries(UNREADABLE)) {
  test(`nothing lands from a file that is unreadable: ${what}`, async ({ page, file }) => {
    await file.save(content);
    await expect(button(fileLabel(page), "unreadable")).toBeVisible();
    await expect(page.getByRole("alert")).toContainText("retries.md");
    await typeAfter(page, "table first", " of all");
    await file.save(DRAFT.replace("Redis", "NATS"));
    await file.holds(TYPED.replace("Redis", "NATS"));
    await saved(page);
  });
}

test("edits wait for a file that cannot be written", async ({ page, home, file }) => {
  if (process.getuid?.() === 0) {
    // Permissions hold for root only in a seat that has given up passing over them.
    await file.signalSeat("SIGKILL");
    await button(page.getByRole("alert"), "Copy the command").click();
    await home.shell(`setpriv --bounding-set=-dac_override ${await clipboard(page)}`);
    await saved(page);
  }
  await chmod(file.path, 0o444);
  await chmod(dirname(file.path), 0o555);
  try {
    await typeAfter(page, "table first", " of all");
    await expect(page.getByRole("alert")).toContainText("Edits are not reaching the file");
    await expect(saveState(page)).toHaveText("Not saved to retries.md");
    expect(await file.read()).toBe(DRAFT);
  } finally {
    await chmod(dirname(file.path), 0o755);
    await chmod(file.path, 0o644);
  }
  await file.holds(TYPED);
  await saved(page);
});

test("on a phone a problem shows over the panel too, and a hidden one comes back", async ({ page, file }) => {
  await page.setViewportSize({ width: 390, height: 780 });
  await rm(file.path);
  await button(page, "Hide").click();
  await expect(page.getByRole("alert")).toHaveCount(0);
  await button(page, "Agent").click();
  await expect(fileLabel(page).getByText("retries.md")).toBeInViewport({ ratio: 1 });
  await expect(saveState(page)).toBeInViewport({ ratio: 1 });
  await expect(button(page, "Approve")).toBeInViewport({ ratio: 1 });
  await button(fileLabel(page), "missing").click();
  await button(page, "Write it again").click();
  await file.holds(DRAFT);
});
