/** A plan in a small repository, with references of each kind. */

import type { Locator, Page } from "@playwright/test";
import { panel } from "./controls";
import { type Agent, test as base, editor, expect, visit } from "./fixture";
import { NAME, SyncedFile } from "./synced";

const filler = (count: number): string =>
  Array.from({ length: count }, (_, index) => `// Note ${index + 1}\n`).join("");

export const SEND = `${filler(85)}pub async fn deliver(hook: &Hook, event: &Event) {
    if let Err(error) = post(hook, event).await {
        warn!(%error, "delivery failed <img src=x onerror=alert(1)>");
    }
}
${filler(40)}`;

const FILES = {
  ".gitignore": "/home/\n.env\n",
  ".env": "SECRET=hunter2\n",
  "src/hooks/send.rs": SEND,
  "src/hooks/config.rs": "pub const HOOK_LIMIT: usize = 5;\n",
  "src/net/config.rs": "pub const NET_LIMIT: usize = 9;\n",
  "src/net/backoff.rs": "pub fn next_delay(attempt: u32) -> u32 {\n    attempt * 2\n}\n",
  "src/main.rs": `${filler(141)}fn start_mailer() {}\n${filler(48)}`,
  "assets/logo.bin": "\0\u0001\u0002",
  "docs/spec.md":
    "# The spec\n\nDeliveries are **retried**. See [the model](data/model.md).\n\n## Limits\n\nSee [the warning](../src/hooks/send.rs#L88-L89).\n",
  "docs/data/model.md": "# The model\n\n- [ ] One row for each delivery\n",
};

export const DRAFT = `# Retry queue 🚚

## Context

Today \`deliver()\` in \`src/hooks/send.rs:88\` logs a failure and drops the delivery. The limit is in \`config.rs\`.

## Approach

Create \`src/hooks/retry.rs\` for the worker.

The delays are in \`src/net/backof.rs\` today.

The mailer starts at \`src/main.rs:412\` today.

## Notes

Read [the spec](../spec.md#limits), and see \`assets/logo.bin\` and \`src/net/\`.

The end.
`;

export const reference = (page: Page, text: string): Locator =>
  editor(page).locator(".reference").getByText(text, { exact: true });

export const card = (page: Page, text: string): Locator =>
  page.getByRole("dialog", { name: text, exact: true });

export const viewer = (page: Page, path: string): Locator =>
  panel(page).getByRole("textbox", { name: path, exact: true });

export const toFix = (page: Page): Locator =>
  page.getByRole("banner").getByRole("button", { name: "to fix" });

export const test = base.extend<{ file: SyncedFile; agent: Agent }>({
  async file({ home }, use) {
    const file = new SyncedFile(home);
    for (const [path, text] of Object.entries({ ...FILES, [NAME]: DRAFT })) await home.write(path, text);
    await file.git("init", "--initial-branch", "main");
    await file.git("add", ".");
    await file.git("commit", "--message", "Plan the retries");
    await use(file);
  },

  /** Its plan is open in `page`, and has been checked. */
  async agent({ file, watchedPage }, use) {
    const agent = await file.seatAgent();
    await visit(watchedPage, agent.url);
    await expect(toFix(watchedPage)).toHaveText("2 references to fix");
    await use(agent);
  },
});
