/** Approving a plan while Claude Code's plan hook waits. */

import { button } from "./controls";
import { expect } from "./fixture";
import { DRAFT, test } from "./synced";

test("the approval offers a permission mode only while a plan hook waits", async ({ file, home, page }) => {
  await button(page, "Approve").click();
  const dialog = page.getByRole("dialog", { name: "Approve this plan" });
  const mode = dialog.getByRole("combobox", { name: "Claude goes on" });
  await expect(dialog).toBeVisible();
  await expect(mode).toBeHidden();

  const answer = home.hook({ session_id: "s1", tool_input: { plan: DRAFT, planFilePath: file.path } });
  await mode.selectOption("Editing files without asking");
  await button(dialog, "Approve").click();
  expect(JSON.parse(await answer).hookSpecificOutput.decision).toMatchObject({
    behavior: "allow",
    updatedPermissions: [{ type: "setMode", mode: "acceptEdits", destination: "session" }],
  });
});
