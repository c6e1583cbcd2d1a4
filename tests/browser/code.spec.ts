/** Reading the repository's code beside the plan. */

import type { Locator, Page } from "@playwright/test";
import { button, composer, expectAccessible, openApproval, panel, typeAfter } from "./controls";
import { editor, expect, saved, select } from "./fixture";
import { card, DRAFT, reference, SEND, test, toFix, viewer } from "./repository";

const PLACE = "src/hooks/send.rs:88";

const lineBox = (page: Page): Locator =>
  page.getByRole("textbox", { name: "Comment or question on these lines" });

const svg = (width: number): string =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="40"/>`;

test("a hover shows the lines, and a comment on them reaches the agent", async ({ page, agent }) => {
  await reference(page, PLACE).hover();
  await expect(card(page, PLACE).locator(".named-line")).toHaveText(/^88 +warn!.*<img src=x/);
  await expect(card(page, PLACE).locator(".md-tok-keyword").first()).toHaveText("pub");
  await expect(card(page, PLACE).locator("img")).toHaveCount(0);
  await button(card(page, PLACE), "Comment").click();
  await expect(lineBox(page)).toBeFocused();
  await page.keyboard.type("Keep this warning");
  await page.keyboard.press("Enter");
  await expect(viewer(page, "src/hooks/send.rs").locator(".commented-line")).toContainText("warn!");

  await button(page, "Footprint").click();
  await page.getByRole("tab", { name: "Activity" }).click();
  await button(panel(page), "Send now").click();
  expect(JSON.stringify((await agent.next("agent.request")).payload.comments)).toMatch(
    /src\/hooks\/send\.rs.*\[88,88\].*warn!/,
  );
  await button(panel(page), PLACE).click();
  await expect(viewer(page, "src/hooks/send.rs").locator(".named-line")).toBeInViewport();
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain("warn!");
});

test("by keys alone: the lines, the file, find, and a question on a selection", async ({ page, agent }) => {
  const { keyboard } = page;
  await select(page, "hooks/send", "after");
  await keyboard.press("ControlOrMeta+Alt+p");
  await expect(card(page, PLACE)).toBeFocused();
  await keyboard.press("Escape");
  await expect(editor(page)).toBeFocused();
  await keyboard.press("Alt+Enter");
  const file = viewer(page, "src/hooks/send.rs");
  await expect(file).toBeFocused();
  await keyboard.type("x");
  await expect(file.locator(".named-line")).toContainText("warn!");

  await keyboard.press("ControlOrMeta+f");
  await keyboard.type("pub async");
  await expect(panel(page).getByText("1 of 1")).toBeVisible();
  for (const key of ["Escape", "Home", "Shift+ArrowDown", "Shift+End"]) await keyboard.press(key);
  await expect(panel(page)).toContainText("Lines 86–87");
  await keyboard.press("ControlOrMeta+j");
  await lineBox(page).fill("Who calls this?");
  await keyboard.press("Enter");
  expect((await agent.next("ask.request")).payload).toMatchObject({
    text: "Who calls this?",
    code: { path: "src/hooks/send.rs", lines: [86, 87], text: SEND.split("\n").slice(85, 87).join("\n") },
  });
  await expect(button(panel(page), "src/hooks/send.rs:86-87")).toBeVisible();
  await agent.sees(DRAFT);
});

test("an open file follows its saves, and its link opens the chosen editor", async ({
  page,
  home,
  agent,
}) => {
  await reference(page, PLACE).click();
  const link = panel(page).getByRole("link", { name: "In editor" });
  await expect(link).toHaveAttribute("href", /^vscode:\/\/file\/.+\/src\/hooks\/send\.rs:88$/);
  await home.write("src/hooks/send.rs", SEND.replace("delivery failed", "gave up"));
  await expect(viewer(page, "src/hooks/send.rs").locator(".named-line")).toContainText("gave up");
  await expect(viewer(page, "src/hooks/send.rs").locator(".named-line")).toBeInViewport();

  await page.getByLabel("Your editor").selectOption("Another…");
  await page.getByLabel("Your editor's link").fill("mine://{path}#{line}");
  await expect(link).toHaveAttribute("href", /^mine:.*send\.rs#88$/);
  await page.getByLabel("Your editor's link").fill("javascript:alert(1)");
  await expect(link).toHaveCount(0);
  await page.getByLabel("Your editor", { exact: true }).selectOption("Zed");
  await page.goto("about:blank");
  await page.goto(agent.url);
  await reference(page, PLACE).hover();
  await expect(card(page, PLACE).getByRole("link")).toHaveAttribute("href", /^zed:/);
});

test("the footprint lists files by section, and leads to candidates, folders and notices", async ({
  page,
  agent: _,
}) => {
  await page.getByRole("tab", { name: "Code" }).click();
  const rows = (heading: string): Locator =>
    panel(page).locator("section", { hasText: heading }).getByRole("listitem");
  await expect(rows("Context")).toHaveText(["src/hooks/send.rs", "config.rs several"]);
  await expect(rows("Approach")).toHaveText([
    "src/hooks/retry.rs new",
    "src/net/backof.rs to fix",
    "src/main.rs:412 to fix",
  ]);
  await button(panel(page), "config.rs several").click();
  await button(card(page, "config.rs"), "src/net/config.rs").click();
  await expect(card(page, "config.rs")).toContainText("NET_LIMIT");

  await button(panel(page), "assets/logo.bin").click();
  await expect(panel(page)).toContainText("is a binary file");
  await button(page, "Footprint").click();
  await button(page, "All files").click();
  await expect(panel(page).getByRole("listitem")).toHaveText([".gitignore", "assets/", "docs/", "src/"]);
  await reference(page, "src/net/").click();
  await button(panel(page), "src/net/backoff.rs").click();
  await expect(viewer(page, "src/net/backoff.rs")).toContainText("next_delay");
  await button(page, "Back").click();
  await expect(button(panel(page), "src/net/config.rs")).toBeVisible();
});

test("a linked markdown file is drawn, leads on, and opens as a plan", async ({
  page,
  context,
  agent: _,
}) => {
  await editor(page).getByText("the spec").click();
  await expect(viewer(page, "docs/spec.md").locator("strong")).toHaveText("retried");
  await expect(panel(page)).toContainText("Line 5");
  await viewer(page, "docs/spec.md").getByText("the model").click();
  await expect(viewer(page, "docs/data/model.md")).toContainText("One row");
  await button(page, "Source").click();
  await expect(viewer(page, "docs/data/model.md")).toContainText("- [ ] One row");

  const opening = context.waitForEvent("page");
  await button(page, "Open as a plan").click();
  const other = await opening;
  await expect(other.getByRole("banner").getByRole("heading")).toHaveText("The model");
  await expect(other.getByTestId("save-state")).toHaveText("Saved to model.md");
});

test("a link to lines leads to them, from the plan and from a linked file", async ({
  page,
  file,
  agent: _,
}) => {
  const source = viewer(page, "src/hooks/send.rs");
  await file.edit("The end.", "See [the function](../../src/hooks/send.rs#L86).");
  await reference(page, "the function").click();
  await expect(source).toBeFocused();
  await expect(source.locator(".named-line")).toContainText("deliver");
  await editor(page).getByText("the spec").click();
  await viewer(page, "docs/spec.md").getByText("the warning").click();
  await expect(source.getByText("warn")).toBeInViewport();
  await expect(panel(page)).toContainText("Lines 88–89");
});

test("a comment follows its lines, and says when they have changed", async ({ page, home, agent: _ }) => {
  const answers: string[] = [];
  page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => answers.push(`${payload}`)));
  await page.reload();
  await reference(page, PLACE).click();
  await button(panel(page), "Comment").click();
  await lineBox(page).fill("Keep this warning");
  await expect.poll(() => answers.join()).toContain("fingerprint");
  await page.keyboard.press("Enter");
  await home.write("src/hooks/send.rs", `// One\n// Two\n${SEND}`);
  const source = viewer(page, "src/hooks/send.rs");
  await expect(source.locator(".named-line")).toContainText("deliver(");
  await expect(source.locator(".commented-line")).toContainText("warn!");
  await page.getByRole("tab", { name: "Activity" }).click();
  await expect(button(panel(page), "src/hooks/send.rs:90")).toBeVisible();
  await home.write("src/hooks/send.rs", SEND.replace("warn!", "error!"));
  await expect(button(panel(page), `${PLACE} (changed since)`)).toBeVisible();
});

test("a huge file shows its named lines on hover, and a notice in the tab", async ({
  page,
  home,
  file,
  agent: _,
}) => {
  await home.write(
    "src/table.rs",
    Array.from({ length: 200_000 }, (_, row) => `// Row ${row + 1}\n`).join(""),
  );
  await file.edit("The end.", "See `src/table.rs:150000`.");
  await reference(page, "src/table.rs:150000").hover();
  await expect(card(page, "src/table.rs:150000").locator(".named-line")).toContainText("Row 150000");
  await button(card(page, "src/table.rs:150000"), "Open").click();
  await expect(panel(page).getByRole("status")).toHaveText("src/table.rs is too large to show: 2.7 MB.");
  await expect(panel(page).getByRole("link", { name: "In editor" })).toHaveAttribute(
    "href",
    /table\.rs:150000$/,
  );
});

test("a link to an ignored file shows a notice and none of its text", async ({ page, file, agent: _ }) => {
  await file.edit("The end.", "[Settings](../../.env)");
  await editor(page).getByText("Settings").click();
  await expect(panel(page)).toContainText("cannot be shown");
  await expect(page.locator("body")).not.toContainText("hunter2");
});

test("an image that comes after the start shows, and follows its file", async ({
  page,
  home,
  file,
  agent: _,
}) => {
  await home.write("docs/art.svg", svg(120));
  await file.edit("The end.", "![Art](../art.svg)");
  const image = editor(page).getByRole("img", { name: "Art" });
  await expect(image).toHaveAttribute("width", "120");
  const drawn = await image.elementHandle();
  await home.write("src/net/backof.rs", "");
  await expect(toFix(page)).toHaveText("1 reference to fix");
  expect(await drawn?.evaluate((element) => element.isConnected)).toBe(true);
  await home.write("docs/art.svg", svg(200));
  await expect(image).toHaveAttribute("width", "200");
});

test("a backtick or an @ completes paths in the plan and in a message", async ({ page, agent }) => {
  const { keyboard } = page;
  await typeAfter(page, "The end.", " See `backo");
  await expect(page.getByRole("option", { selected: true })).toHaveText("src/net/backoff.rs");
  await expectAccessible(page);
  await keyboard.press("Enter");
  await keyboard.type(" and @send");
  await page.getByRole("option", { name: "src/hooks/send.rs" }).click();
  await keyboard.type(" or `src");
  await expect(page.getByRole("option", { name: "src/main.rs" })).toBeVisible();
  await keyboard.press("Escape");
  await keyboard.press("Enter");
  await agent.sees(
    DRAFT.replace("The end.", "The end. See `src/net/backoff.rs` and `src/hooks/send.rs` or `src\n"),
  );
  await expect(reference(page, "src/net/backoff.rs")).toHaveRole("link");
  await typeAfter(page, "net/backof", "f");
  await expect(page.getByRole("option")).toHaveText(["src/net/backoff.rs"]);
  await keyboard.press("Tab");
  await expect.poll(async () => (await agent.read()).content).toContain("in `src/net/backoff.rs` today");

  await composer(page).pressSequentially("Read @c");
  await expect(page.getByRole("option").first()).toContainText("Claude");
  await expect(page.getByRole("option", { name: "src/net/config.rs" })).toBeVisible();
  await keyboard.type("onfig");
  await page.getByRole("option", { name: "src/net/config.rs" }).click();
  await keyboard.type("and `main.");
  await expect(page.getByRole("option")).toHaveText(["src/main.rs"]);
  await keyboard.press("Tab");
  await expect(composer(page)).toHaveValue("Read `src/net/config.rs` and `src/main.rs` ");
});

test("without a repository no code is loaded, and the page says once how to get it", async ({
  page,
  openPlan,
}) => {
  const scripts: string[] = [];
  page.on("request", (request) => scripts.push(request.url()));
  await openPlan(DRAFT);
  await expect(panel(page)).toContainText("To see the code that this plan names");
  await expect(page.getByRole("tab")).toHaveText(["Activity", "Agents", "History"]);
  await expect(page.locator(".reference")).toHaveCount(0);
  expect(scripts.filter((url) => /\/start-/.test(url))).toEqual([]);

  const loaded = page.waitForResponse(/\/Hint-/);
  await page.reload();
  await loaded;
  await saved(page);
  await expect(panel(page)).not.toContainText("To see the code");
});

test("the code goes when its seat does, and comes back with the next", async ({ page, file, agent: _ }) => {
  await file.signalSeat("SIGTERM");
  await expect(page.getByRole("tab", { name: "Code" })).toHaveCount(0);
  await expect(page.locator(".reference")).toHaveCount(0);
  await file.open();
  await expect(toFix(page)).toHaveText("2 references to fix");
});

for (const [colorScheme, width] of [
  ["light", 1440],
  ["dark", 1440],
  ["light", 390],
] as const) {
  test(`it is accessible and fits: ${colorScheme}, ${width} px`, async ({ page, agent: _ }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ width, height: 860 });
    const inspect = async (name: string): Promise<void> => {
      await page.screenshot({ path: test.info().outputPath(`${name}.png`) });
      await expectAccessible(page);
    };
    await reference(page, PLACE).hover();
    await expect(card(page, PLACE)).toContainText("warn!");
    await expect(card(page, PLACE)).toBeInViewport({ ratio: 1 });
    await inspect("lines");
    await toFix(page).click();
    await expect(card(page, "src/net/backof.rs")).toBeInViewport({ ratio: 1 });
    await inspect("wrong");
    await expect(await openApproval(page)).toContainText("2 references");
    await inspect("approve");
    await page.keyboard.press("Escape");
    await reference(page, PLACE).click();
    await expect(viewer(page, "src/hooks/send.rs").locator(".named-line")).toBeVisible();
    await inspect("file");
    await button(page, "Footprint").click();
    await inspect("footprint");
    await button(panel(page), "docs/spec.md").click();
    await expect(viewer(page, "docs/spec.md")).toContainText("retried");
    await inspect("markdown");
  });
}
