import { askAbout, button, expectAccessible, giveTask, openApproval, panel, runCommand } from "./controls";
import { editor, expect, test } from "./fixture";

const DRAFT = "# Retries\n\n## Approach\n\nKeep failures in Redis.\n\n## Steps\n\n1. Add a `column`.\n";

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing serious in the ${colorScheme} theme`, async ({ page, openPlan }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const agent = await openPlan(DRAFT);
    await agent.suggest("Redis", "Postgres");
    await agent.apply("Add", "First add");
    await askAbout(page, "failures", "Which ones?");
    await expect(panel(page)).toContainText("queued");
    await page.keyboard.press("ControlOrMeta+f");
    await expectAccessible(page);
    for (const open of [
      openApproval,
      () => page.keyboard.press("ControlOrMeta+k"),
      () => button(page, "? Keys").press("?"),
    ]) {
      await open(page);
      await expect(page.getByRole("dialog")).toBeVisible();
      await expectAccessible(page);
      await page.keyboard.press("Escape");
    }
  });
}

test("hostile text from the plan, the agent and the person stays text", async ({ page, openPlan }) => {
  const hostile = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>';
  const agent = await openPlan(`# ${hostile}\n\nSafe.\n`, { name: "<img src=x>" });
  await giveTask(page, hostile);
  const { payload } = await agent.next("agent.request");
  await agent.verb("run", {
    to: "all",
    payload: { run: 1, state: "working", steps: [{ text: hostile }], ranges: [] },
  });
  await agent.suggest("Safe.", hostile);
  await agent.verb("signals", {
    kind: "agent.reply",
    to: "all",
    payload: { request: payload.id, text: hostile },
  });
  await expect(panel(page).getByText("window.ran=1</script>")).toHaveCount(4);
  await expect(panel(page)).toContainText("<img src=x>");
  await expect(page.locator("body img[src=x], body script")).toHaveCount(0);
  expect(await page.evaluate(() => "ran" in window)).toBe(false);
});

test("a phone shows the plan or the panel, with nothing cut off", async ({ page, openPlan }) => {
  await page.setViewportSize({ width: 390, height: 760 });
  const agent = await openPlan(DRAFT);
  await agent.suggest("Redis", "Postgres");
  await expect(panel(page)).toBeHidden();
  await expect(page.getByRole("button", { name: "Approve" })).toBeInViewport({ ratio: 1 });
  await button(page, "Agent 1").click();
  await button(panel(page), "Accept").click();
  await button(page, "Plan").click();
  await expect(editor(page).getByText("Keep failures in Postgres.")).toBeInViewport({ ratio: 1 });
});

test("the keyboard gets into the text and out again, and the view choices last", async ({
  page,
  openPlan,
}) => {
  await openPlan(DRAFT);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(editor(page)).toBeFocused();
  await page.keyboard.press("Escape");
  await page.keyboard.press("Tab");
  await expect(page.getByRole("tab", { name: "Activity" })).toBeFocused();
  await runCommand(page, "dark theme");
  await runCommand(page, "source view");
  await page.reload();
  await expect(editor(page)).toContainText("## Steps");
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(23, 24, 27)");
});

test("the first load is at most 250 KB of script and two fonts, all from the channel", async ({
  page,
  openPlan,
}) => {
  const scripts: Promise<number>[] = [];
  const [origins, fonts] = [new Set<string>(), new Set<string>()];
  page.on("response", (response) => {
    origins.add(new URL(response.url()).origin);
    if (response.url().endsWith(".woff2")) fonts.add(response.url());
    // The page fetches each script once more, from the browser's cache, to keep it for when it is offline.
    if (response.url().endsWith(".js") && response.request().resourceType() === "script")
      scripts.push(
        response
          .request()
          .sizes()
          .then((sizes) => sizes.responseBodySize),
      );
  });
  const agent = await openPlan(DRAFT);
  const bytes = (await Promise.all(scripts)).reduce((sum, size) => sum + size, 0);
  expect(bytes).toBeGreaterThan(0);
  expect(bytes).toBeLessThanOrEqual(250_000);
  expect([...fonts].filter((url) => !/inter-latin-wght/.test(url))).toEqual([]);
  expect([...origins]).toEqual([new URL(agent.url).origin]);
});
