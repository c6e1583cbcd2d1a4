/** The plan's claims about the code are checked in the page. */

import { button, composer, expectAccessible, openApproval, panel, typeAfter } from "./controls";
import { editor, expect, select } from "./fixture";
import { card, DRAFT, reference, test, toFix, viewer } from "./repository";

const MISSPELT = "src/net/backof.rs";
const PAST_THE_END = "src/main.rs:412";

test("references are drawn by what is known, and wrong ones do not block approval", async ({
  page,
  agent,
}) => {
  await expect(editor(page).locator(".reference-wrong")).toHaveText([MISSPELT, PAST_THE_END]);
  await expect(editor(page).locator(".reference-new")).toHaveText(["src/hooks/retry.rs"]);
  await expect(reference(page, "deliver()")).toHaveRole("link");
  await expect(page.getByRole("navigation").getByRole("button", { name: "Approach" })).toContainText(
    "2 to fix",
  );

  const dialog = await openApproval(page);
  await expect(dialog).toContainText("2 references do not match the code");
  await button(dialog, "Approve").click();
  await agent.next("plan.approved");
  await expect(page.locator(".reference-wrong, .to-fix")).toHaveCount(0);
  await button(page, "Reopen").click();
  await expect(reference(page, MISSPELT)).toHaveAttribute("aria-invalid", "true");
});

test("one click takes the fix, as the person's own edit", async ({ page, agent }) => {
  await typeAfter(page, "Context", " 🚚 first");
  await reference(page, MISSPELT).hover();
  await expect(card(page, MISSPELT)).toContainText("There is no src/net/backof.rs");
  await button(page, "Change to src/net/backoff.rs").click();
  const typed = DRAFT.replace("Context", "Context 🚚 first");
  await agent.sees(typed.replace("backof.", "backoff."));
  await expect(toFix(page)).toHaveText("1 reference to fix");
  await page.keyboard.press("ControlOrMeta+z");
  await agent.sees(typed);
  await expect(toFix(page)).toHaveText("2 references to fix");
});

test("the agent is asked to fix one or all, and its suggestion counts as accepted", async ({
  page,
  agent,
}) => {
  await select(page, "The delays", "before");
  await page.keyboard.press("F8");
  await button(card(page, MISSPELT), "Ask Claude to fix it").click();
  const { payload } = await agent.next("ask.request");
  expect(payload).toMatchObject({ quote: MISSPELT, text: expect.stringContaining("There is no") });

  await page.keyboard.press("F8");
  await button(card(page, PAST_THE_END), "Ask to fix both").click();
  expect((await agent.next("agent.request")).payload.text).toMatch(/backof\.rs[\s\S]*has 190 lines/);
  await agent.suggest(`\`${PAST_THE_END}\``, "`src/main.rs:142`");
  await expect(toFix(page)).toHaveText("1 reference to fix");
  await editor(page).getByRole("link", { name: "142" }).first().hover();
  await expect(card(page, "src/main.rs:142").locator(".named-line")).toContainText("start_mailer");
});

test("a reference that is called right stays so, until that is taken back", async ({ page, agent: _ }) => {
  await reference(page, MISSPELT).click();
  await button(page, "It is right").click();
  await expect(toFix(page)).toHaveText("1 reference to fix");
  await page.reload();
  await expect(editor(page).locator(".reference-wrong")).toHaveText([PAST_THE_END]);
  await page.getByRole("tab", { name: "Code" }).click();
  await button(page, "Check again").click();
  await expect(toFix(page)).toHaveText("2 references to fix");
});

test("they follow the plan, the code and the branch", async ({ page, home, file, agent: _ }) => {
  await typeAfter(page, "hooks/send", "er");
  await expect(toFix(page)).toHaveText("3 references to fix");
  for (const _letter of "er") await page.keyboard.press("Backspace");
  await expect(toFix(page)).toHaveText("2 references to fix");
  await file.holds(DRAFT);

  await file.git("switch", "--create", "longer");
  await home.write("src/main.rs", "// More\n".repeat(500));
  await expect(toFix(page)).toHaveText("1 reference to fix");
  await home.write(MISSPELT, "// Here after all\n");
  await expect(toFix(page)).toHaveCount(0);
  await file.git("add", ".");
  await file.git("commit", "--message", "Grow");
  await file.git("switch", "main");
  await expect(toFix(page)).toHaveText("2 references to fix");
});

test("references in a reply are checked too", async ({ page, agent }) => {
  await composer(page).fill("Where is the delay?");
  await button(page, "Ask").click();
  const { payload } = await agent.next("ask.request");
  const text = "🚚 It is in `src/net/backoff.rs:2`.\n\nThe limit is in `src/net/limits.rs` today.";
  await agent.verb("respond", { request: payload.id, outcome: "answered", text });

  await button(panel(page), "src/net/limits.rs").hover();
  await expect(card(page, "src/net/limits.rs")).toContainText("There is no src/net/limits.rs");
  await expectAccessible(page);
  await expect(toFix(page)).toHaveText("2 references to fix");
  await button(panel(page), "src/net/backoff.rs:2").hover();
  await expect(card(page, "src/net/backoff.rs:2").locator(".named-line")).toContainText("attempt * 2");
  await page.screenshot({ path: test.info().outputPath("reply.png") });
  await button(panel(page), "src/net/backoff.rs:2").click();
  await expect(viewer(page, "src/net/backoff.rs")).toContainText("next_delay");
});

test("a wrong path that Accept all brings in is still counted before approval", async ({ page, agent }) => {
  await agent.suggest("The end.", "Modify `src/queue.rs`.");
  await expect(toFix(page)).toHaveText("3 references to fix");
  const dialog = await openApproval(page);
  await button(dialog, "Accept all").click();
  await agent.sees(DRAFT.replace("The end.", "Modify `src/queue.rs`."));
  await expect(dialog).toContainText("3 references do not match the code.");
});

test("a reply shows blocks of code, and a link by its label", async ({ page, agent }) => {
  await composer(page).fill("Where?");
  await button(page, "Ask").click();
  const { id } = (await agent.next("ask.request")).payload;
  await agent.verb("respond", {
    request: id,
    text: "In [the warning](src/hooks/send.rs#L88).\n```rust\nwarn!();\n```",
  });
  await expect(panel(page).getByText("In the warning.")).toBeVisible();
  await expect(panel(page).locator("code")).toHaveText("warn!();");
  await button(panel(page), "the warning").click();
  await expect(viewer(page, "src/hooks/send.rs").locator(".named-line")).toContainText("warn!");
});
