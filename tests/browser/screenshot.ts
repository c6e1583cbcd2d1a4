/** Makes the README's picture from the real binary: `npm run screenshot`. */

import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { askAbout, button, commentOn, giveTask, panel } from "./controls";
import { editor, expect, saved, select, test } from "./fixture";

const inRepository = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));

test.use({ viewport: { width: 1400, height: 980 }, deviceScaleFactor: 1.25, reducedMotion: "reduce" });

test("a plan with a suggestion, a run, a comment and a lock", async ({ page, openPlan }) => {
  // A join with no name gets the login's, which should not end up in the picture.
  await page.routeWebSocket(/channel$/, (socket) => {
    const channel = socket.connectToServer();
    socket.onMessage((frame) => {
      const message = JSON.parse(String(frame));
      channel.send(JSON.stringify(message.type === "join" ? { ...message, name: "You" } : message));
    });
  });
  const agent = await openPlan(await readFile(inRepository("examples/retry-queue.md"), "utf8"), {
    name: "Agent",
  });
  await select(page, "Context");
  await button(page, "Lock section").click();

  await askAbout(page, "a Redis list", "Can we do this without Redis?");
  const ask = await agent.next("ask.request");
  await agent.verb("respond", {
    request: ask.payload.id,
    text: "Yes: the rows are in Postgres already.",
    replace: "the `deliveries` table",
  });

  await giveTask(page, "Spell out the worker");
  const task = await agent.next("agent.request");
  const steps =
    "2. Claim due rows with `FOR UPDATE SKIP LOCKED`, fifty at a time.\n3. Send an idempotency key with each attempt.\n4.";
  await agent.verb("respond", {
    request: task.payload.id,
    text: "Split it into claiming and sending.",
    mode: "apply",
    edits: [{ quote: "2. Write the worker.\n3.", text: steps }],
  });
  await expect(editor(page)).toContainText("fifty at a time");
  await commentOn(page, "Cap per endpoint", "What number? Say what happens past it.");

  const listening = agent.run("signals").catch(() => "");
  await select(page, "let a worker", "after");
  await editor(page).blur();
  await page.mouse.move(0, 0);
  await expect(page.getByRole("contentinfo")).toContainText("is listening");
  await expect(panel(page).locator(".here")).toHaveCount(0);
  await expect(page.locator(".notice")).toHaveCount(0);
  await saved(page);
  await page.screenshot({ path: inRepository("docs/screenshot.png") });
  await agent.run("stop");
  await listening;
});
