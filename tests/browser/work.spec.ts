/** The Work tab, on a real repository. */

import type { Locator, Page } from "@playwright/test";
import { button, expectAccessible, openApproval, panel } from "./controls";
import { type Agent, test as base, editor, expect, type Home, visit } from "./fixture";
import { SEND } from "./repository";
import { NAME, SyncedFile } from "./synced";

const PLAN = `# Retry queue

## Approach

Keep each failure in \`src/hooks/send.rs\`, and create \`src/hooks/retry.rs\`.

## Steps

- [ ] Store failures
- [ ] Write the worker
- [ ] Describe retries in \`docs/webhooks.md\`

## Non-goals

No change to \`src/login.rs\`.
`;
const LOGGED = SEND.replace("%error,", "%error, body = %event.body,");

const group = (page: Page, name: string): Locator => panel(page).getByRole("region", { name, exact: true });
const changed = (page: Page, name: string): Locator =>
  panel(page).getByRole("listitem", { name, exact: true });
const summary = (page: Page): Locator => panel(page).getByRole("heading", { level: 2 });

const test = base.extend<{ file: SyncedFile; agent: Agent }>({
  async file({ home }, use) {
    const files = {
      [NAME]: PLAN,
      "src/hooks/send.rs": SEND,
      "src/auth.rs": "a\n",
      "src/login.rs": "a\n",
      "docs/webhooks.md": "# Hooks\n",
    };
    for (const [path, text] of Object.entries({ ...files, ".gitignore": "/home/\n/side/\n" }))
      await home.write(path, text);
    const file = new SyncedFile(home);
    await file.git("init", "--initial-branch", "main");
    await file.git("add", ".");
    await file.git("commit", "--message", "Plan the retries");
    await use(file);
  },

  /** It has heard of the approval, and the page shows the Work tab. */
  async agent({ file, watchedPage: page }, use) {
    const agent = await file.seatAgent();
    await visit(page, agent.url);
    await (await openApproval(page))
      .getByRole("button", { name: /^Approve/ })
      .first()
      .click();
    await agent.next("plan.approved");
    await page.getByRole("tab", { name: "Work" }).click();
    await expect(summary(page)).toHaveText("No changes since approval");
    await use(agent);
  },
});

async function build(home: Home): Promise<void> {
  await home.write("src/hooks/send.rs", LOGGED);
  await home.write("src/hooks/retry.rs", "pub fn retry() {}\n");
  await home.write("src/auth.rs", "b\n");
  await home.write("Cargo.lock", "pinned\n");
}

test("changes show live under their sections, and a seen file comes back", async ({ page, home, agent }) => {
  await build(home);
  await expect(summary(page)).toHaveText("4 files since approval");
  await expect(panel(page).getByRole("heading", { level: 3 })).toHaveText([
    "Not in the plan",
    "Approach",
    "Lock files and generated files",
    "Planned, and not touched yet",
  ]);
  const send = changed(page, "src/hooks/send.rs");
  await expect(send.locator(".diff-line.added")).toContainText(
    'body = %event.body, "delivery failed <img src=x',
  );
  await expect(send.locator(".diff-line span span").first()).toBeVisible();
  await expect(changed(page, "Cargo.lock")).toBeHidden();
  await expect(group(page, "Planned, and not touched yet")).toContainText("docs/webhooks.md");
  await expect(button(editor(page), "2 files · +2 −1")).toBeVisible();

  await button(send, "Seen").click();
  await page.reload();
  await page.getByRole("tab", { name: "Work" }).click();
  await expect(button(send, "Seen")).toHaveAttribute("aria-pressed", "true");
  await expect(send.locator(".diff")).toBeHidden();
  await home.write("src/hooks/send.rs", `// First\n${LOGGED}`);
  await expect(send).toContainText("changed again");
  await expect(send.locator(".diff-line.added").first()).toContainText("// First");

  await button(group(page, "Not in the plan"), "Ask why").click();
  expect((await agent.next("ask.request")).payload.text).toContain("`src/auth.rs`");
});

test("a line comment stays with its line and reaches the agent", async ({ page, home, agent }) => {
  await build(home);
  const send = changed(page, "src/hooks/send.rs");
  await button(send, "Comment on line 88").click();
  await page.keyboard.type("This logs");
  await home.write("src/hooks/send.rs", `// First\n${LOGGED}`);
  await expect(send.locator(".composer")).toContainText("send.rs:89");
  await page.keyboard.type(" the body.");
  await page.keyboard.press("Enter");
  const card = send.locator(".diff-line.added", { hasText: "event.body" }).locator("+ .comment");
  await expect(card).toContainText("This logs the body.");
  await expect(button(send, "Comment on line 1")).toBeVisible();
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: test.info().outputPath(`work-${colorScheme}.png`) });
    await expectAccessible(page);
  }
  await button(card, "Send now").click();
  const { payload } = await agent.next("agent.request");
  expect(payload.comments).toMatchObject([
    { text: "This logs the body.", code: { lines: [89, 89], text: expect.stringContaining("event.body") } },
  ]);
});

test("each tick keeps what changed up to it, also across a restart", async ({ page, home, file, agent }) => {
  await button(panel(page), "By task").click();
  await home.write("src/hooks/send.rs", LOGGED);
  await home.planseat("tasks", "tick", "Store failures");
  await home.write("src/hooks/retry.rs", "pub fn retry() {}\n");
  await home.write("src/hooks/send.rs", `${LOGGED}// Last\n`);
  await file.edit("[ ] Write", "[-] Write");
  await expect(button(editor(page), "+2 so far")).toBeVisible();
  await agent.run("stop");
  await expect(panel(page)).toContainText("Changed files show here while");
  await file.seatAgent();
  await expect(group(page, "Store failures").locator(".diff-line.added")).toHaveText([/event\.body/]);
  await expect(group(page, "Write the worker").locator(".diff-line.added")).toHaveText([/retry/, /Last/]);
  await page.screenshot({ path: test.info().outputPath("by-task.png") });

  await page.getByRole("tab", { name: "Activity" }).click();
  await button(editor(page), "+1 −1").click();
  await expect(group(page, "Store failures")).toBeInViewport();
  await file.edit("[x] Store", "[ ] Store");
  await expect(group(page, "Store failures")).toBeHidden();
  await expect(button(editor(page), "+3 −1 so far")).toBeVisible();
});

test("a broken non-goal comes first, and the summary is true after a second approval", async ({
  page,
  home,
  agent,
}) => {
  await build(home);
  await home.write("src/login.rs", "b\n");
  await expect(summary(page)).toHaveText("5 files since approval");
  await expect(panel(page).getByRole("heading", { level: 3 }).first()).toHaveText("Non-goals");
  await expect(button(group(page, "Non-goals"), "Ask why")).toBeVisible();
  await page.screenshot({ path: test.info().outputPath("non-goal.png") });

  await button(page, "Reopen").click();
  await (await openApproval(page))
    .getByRole("button", { name: /^Approve/ })
    .first()
    .click();
  await agent.next("plan.approved");
  await button(page, "Mark done").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("approved again");
  await expect(dialog.getByLabel("Summary")).toHaveValue(/Write the worker \(not done\)\n.*\(not done\)\n$/);
  await page.screenshot({ path: test.info().outputPath("again.png") });
  await button(dialog, "Count it too").click();
  await expect(dialog.getByLabel("Summary")).toHaveValue(
    /\)\n\n### Named in the plan, and not changed\n\n- `docs\/webhooks.md`\n\n### Changed, and not planned\n\n- `src\/auth.rs`\n- `src\/login.rs`\n$/,
  );
});

test("another working tree and another base can be chosen", async ({ page, home, file, agent: _ }) => {
  await file.git("worktree", "add", "-b", "side", "side");
  await home.write("side/src/auth.rs", "a\nelsewhere\n");
  await button(panel(page), "Compare…").click();
  await page.getByLabel("Working tree").selectOption({ label: "side (side)" });
  await page.getByLabel("Base").selectOption("commit");
  await page.getByLabel("Branch or commit").fill("trunk");
  await button(panel(page), "Compare").click();
  await expect(panel(page).getByRole("alert")).toHaveText('"trunk" names no commit of this repository.');
  await page.getByLabel("Branch or commit").fill("main");
  await button(panel(page), "Compare").click();
  await expect(summary(page)).toHaveText(/^1 file since \w{7} in side$/);
  await expect(changed(page, "src/auth.rs").locator(".diff-line.added")).toContainText("elsewhere");
});
