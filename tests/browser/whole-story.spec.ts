/** From the approval to done, on a real repository. */

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { button, clipboard, expectAccessible, openApproval, panel } from "./controls";
import { editor, expect, test, visit } from "./fixture";
import { SEND } from "./repository";
import { NAME, SyncedFile } from "./synced";

const PLAN = `# Retry queue for webhooks

## Approach

Keep each failure in the \`deliveries\` table, and add a worker in \`src/hooks/retry.rs\`. It claims fifty rows at a time.

## Non-goals

A delivery's body is never written to the log. Test events are not retried.

## Steps

- [ ] Store failures in \`src/hooks/send.rs\`
- [ ] Write the worker
- [ ] Describe retries in \`docs/webhooks.md\`
`;
const FILES = {
  [NAME]: PLAN,
  ".gitignore": "/home/\n",
  "src/hooks/send.rs": SEND,
  "src/auth/session.rs": "const HOURS: u32 = 1;\n",
  "docs/webhooks.md": "# Webhooks\n",
};

test("approve, work, an unplanned file, a line comment, an amendment, a check, done", async ({
  home,
  watchedPage: page,
}) => {
  const [file, header] = [new SyncedFile(home), page.getByRole("banner")];
  for (const [path, text] of Object.entries(FILES)) await home.write(path, text);
  await file.git("init", "--initial-branch", "main");
  await file.git("add", ".");
  await file.git("commit", "--message", "Plan the retries");
  await home.write("notes.txt", "From before the approval\n");
  const looking = (...args: string[]): Promise<string> => file.git("--no-optional-locks", ...args);
  const indexAndRefs = async (): Promise<string[]> => [
    await readFile(join(home.folder, ".git/index"), "base64"),
    await looking("for-each-ref"),
    await looking("count-objects"),
  ];
  const before = await indexAndRefs();

  const agent = await file.seatAgent();
  await visit(page, agent.url);
  await button(await openApproval(page), "Approve").click();
  await agent.next("plan.approved");
  await home.write("src/hooks/send.rs", SEND.replace("%error,", "%error, body = %event.body,"));
  await home.planseat("tasks", "tick", "Store failures");
  await home.write("src/hooks/retry.rs", "pub const ROWS: usize = 20;\n");
  await home.write("src/auth/session.rs", "const HOURS: u32 = 24;\n");
  await home.planseat("tasks", "tick", "Write the worker");
  const status = await looking("status", "--porcelain");
  await expect(header).toContainText("v1 · building · 2 of 3");

  await page.getByRole("tab", { name: "Work" }).click();
  await expect(panel(page).getByRole("heading", { level: 2 })).toHaveText("3 files since approval");
  await expect(panel(page).getByRole("region", { name: "Not in the plan" })).toContainText(
    "src/auth/session.rs",
  );
  const retry = panel(page).getByRole("listitem", { name: "src/hooks/retry.rs", exact: true });
  await button(retry, "Comment on line 1").click();
  await page.keyboard.type("The plan says fifty.\n");
  await button(header, "Send 1 comment").click();
  await button(page.getByRole("dialog"), "Send").click();
  const review = (await agent.next("agent.request")).payload;
  expect(review.comments).toMatchObject([{ code: { text: expect.stringContaining("ROWS: usize = 20") } }]);
  const reason = "The pool has twenty connections, so fifty would starve the API.";
  const comment = (review.comments as { id: string }[])[0]?.id;
  const replies = [{ comment, text: reason, edits: [{ quote: "fifty", text: "twenty" }] }];
  await agent.verb("respond", { request: review.id, replies, amend: true });
  await expect(editor(page)).toContainText(reason);

  await button(header, "Check against the plan").click();
  const check = (await agent.next("agent.request")).payload;
  expect(await agent.run("work", "--diff")).toContain("body = %event.body");
  const quote = "A delivery's body is never written to the log.";
  const place = { path: "src/hooks/send.rs", lines: [88, 88] };
  await agent.verb("comment", { quote, verdict: "broken", text: "This line logs `event.body`.", ...place });
  await agent.verb("respond", { request: check.id, text: "One non-goal is broken." });
  await page.getByRole("tab", { name: "Work" }).click();
  await expect(button(editor(page), "1 broken")).toBeVisible();
  const finding = panel(page).locator(".diff-line.added", { hasText: "event.body" }).locator("+ .comment");
  await expect(finding).toContainText("breaks the plan");
  await expect(finding).toContainText(quote);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: test.info().outputPath(`story-${colorScheme}.png`) });
    await expectAccessible(page);
  }
  await button(finding, "Send to the agent").click();
  const sent = (await agent.next("agent.request")).payload;
  expect(sent.comments).toMatchObject([{ quote, verdict: "broken", code: place }]);
  await agent.verb("respond", { request: sent.id, text: "I will mend it." });

  const dialog = page.getByRole("dialog");
  await button(header, "Mark done").click();
  await expect(button(dialog, "Mark done")).toBeDisabled();
  await button(dialog, "Show").click();
  await button(editor(page), "Accept").click();
  await agent.next("plan.amended");
  expect(await file.read()).toContain("twenty rows");
  await button(header, "Mark done").click();
  await button(dialog, "Mark done").dblclick();
  await agent.next("plan.done");
  await button(dialog, "Copy the summary").click();
  await page.screenshot({ path: test.info().outputPath("done.png") });
  const summary = await clipboard(page);
  expect(summary).toContain(`- Approach: “fifty” became “twenty”. Reason: ${reason}`);
  expect(summary).toMatch(
    /### Left out\n\n- Describe retries.*\(not done\)\n\n### Named in the plan.*\n\n- `docs\/webhooks.md`/,
  );
  await page.reload();
  await expect(header).toContainText("v2 · done · 2 of 3");
  await button(header, "Not done yet").click();
  await agent.next("plan.resumed");
  await expect(header).toContainText("building");

  expect(await indexAndRefs()).toEqual(before);
  expect(await looking("status", "--porcelain")).toBe(status);
  const channel = JSON.parse(await readFile(join(home.folder, "home/channel.json"), "utf8"));
  await page.goto(`${channel.url}/#token=${channel.token}`);
  await expect(page.getByText("approved · 2 of 3")).toBeVisible();
});
