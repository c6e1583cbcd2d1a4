import { button, composer, openApproval, panel, runCommand, typeAfter } from "./controls";
import { editor, expect, saved, select, visit } from "./fixture";
import { test } from "./proxy";

test("page and agent agree on emoji at every step", async ({ page, openPlan }) => {
  const agent = await openPlan("a 🐈 🔴 👨‍👩‍👧");
  await select(page, "🐈", "before");
  await page.keyboard.insertText("😎");
  await agent.sees("a 😎🐈 🔴 👨‍👩‍👧");
  await agent.apply("🔴", "🟢");
  await expect(editor(page)).toHaveText("a 😎🐈 🟢 👨‍👩‍👧");
  await page.keyboard.press("End");
  while ((await editor(page).textContent()) !== "a 😎🐈 🟢 ") {
    await page.keyboard.press("Backspace");
    await agent.sees((await editor(page).textContent()) ?? "");
  }
});

test("Ctrl+Z takes back only the person's own text", async ({ page, openPlan }) => {
  const agent = await openPlan("one two banana");
  await typeAfter(page, "one", " alpha");
  await saved(page);
  await agent.apply("banana", "cherry");
  await typeAfter(page, "che", "D");
  await agent.sees("one alpha two cheDrry");
  for (const step of ["one alpha two cherry", "one two cherry"]) {
    await page.keyboard.press("ControlOrMeta+z");
    await agent.sees(step);
  }
});

test("a duplicated tab is a client of its own, and shows the other's caret", async ({ page, openPlan }) => {
  const agent = await openPlan("left right");
  await typeAfter(page, "left", "1");
  const [twin] = await Promise.all([
    page.waitForEvent("popup"),
    page.evaluate(() => void open(location.href)),
  ]);
  await saved(twin);
  await typeAfter(twin, "right", "2");
  await typeAfter(page, "left1", "3");
  await agent.sees("left13 right2");
  await expect(editor(twin)).toHaveText("left13 right2");
  await expect(editor(twin).locator(".peer")).toHaveCount(1);
});

test("an agent's write moves neither the caret nor the text on screen", async ({ page, openPlan }) => {
  const lines = Array.from({ length: 150 }, (_, index) => `Paragraph ${index}.`);
  const agent = await openPlan(
    `Top.\n\n${lines.join("\n\n")}\n\n## Middle\n\nHere.\n\n${lines.join(" again\n\n")}`,
  );
  await runCommand(page, "Middle");
  await typeAfter(page, "Here", " and");
  const line = editor(page).getByText("Here and");
  const top = async (): Promise<number> => Math.round((await line.boundingBox())?.y ?? 0);
  const before = await top();
  await agent.apply("Top.", `Top.${"\n\nA new paragraph.".repeat(20)}`);
  await expect(button(panel(page), "Reviewed")).toBeVisible();
  await page.keyboard.type(" now");
  await expect(line).toHaveText("Here and now.");
  expect(Math.abs((await top()) - before)).toBeLessThanOrEqual(1);
});

test("a page that is scrolled to its end does not follow text that the agent appends", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan(`${"Paragraph.\n\n".repeat(25)}End.`);
  const scroller = page.locator(".cm-scroller");
  const scrollTop = (by: number): Promise<number> =>
    scroller.evaluate(async (element, distance) => {
      element.scrollBy(0, distance);
      await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
      return Math.round(element.scrollTop);
    }, by);
  await scrollTop(9999);
  const atEnd = await scrollTop(9999);
  expect(atEnd).toBeGreaterThan(0);
  await agent.apply("End.", `End.${"\n\nMore.".repeat(10)}`);
  await expect(editor(page)).toContainText("More.");
  expect(await scrollTop(0)).toBe(atEnd);
});

test("text composed with an input method lands whole while the agent writes above", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan("one\ntwo\nthree\nfour\nfive ");
  const keyboard = await page.context().newCDPSession(page);
  const compose = (text: string) =>
    keyboard.send("Input.imeSetComposition", {
      text,
      selectionStart: text.length,
      selectionEnd: text.length,
    });
  await select(page, "five ", "after");
  await compose("に");
  await agent.apply("one", "zero 😎 one");
  await compose("にほ");
  await compose("にほん");
  await keyboard.send("Input.insertText", { text: "にほん" });
  await agent.sees("zero 😎 one\ntwo\nthree\nfour\nfive にほん");
  await expect(editor(page)).toHaveText("zero 😎 onetwothreefourfive にほん");
});

test("the Enter that confirms an input method's candidate submits nothing", async ({ page, openPlan }) => {
  const agent = await openPlan("# 見出し\n\nSome text.\n");
  const confirmCandidate = async (): Promise<void> => {
    const box = page.locator("input:focus, textarea:focus");
    await box.fill("見出し");
    await box.dispatchEvent("keydown", { key: "Enter", isComposing: true });
    await box.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
    await expect(box).toHaveValue("見出し");
    await page.keyboard.press("Escape");
  };
  await composer(page).focus();
  await confirmCandidate();
  await openApproval(page);
  await confirmCandidate();
  for (const key of ["ControlOrMeta+j", "ControlOrMeta+k", "ControlOrMeta+f"]) {
    await select(page, "text");
    await page.keyboard.press(key);
    await confirmCandidate();
  }
  await agent.suggest("Some", "More");
  await button(page, "Say why not").click();
  await confirmCandidate();
  await saved(page);
  expect(JSON.parse(await agent.run("signals", "--timeout", "0"))).toMatchObject({
    event: "timeout",
    state: "draft",
  });
  expect((await agent.read()).suggestions).toHaveLength(1);
});

test("lists continue, keys format, and pasted line ends become LF", async ({ page, openPlan }) => {
  const agent = await openPlan("1. first");
  await typeAfter(page, "first", "\nsecond");
  await page.keyboard.press("ControlOrMeta+b");
  await page.keyboard.press("End");
  await page.evaluate(() => navigator.clipboard.writeText("\r\n3. third"));
  await page.keyboard.press("ControlOrMeta+v");
  await agent.sees("1. first\n2. **second**\n3. third");
  await expect(page.locator(".author-gutter [title^='Written by']")).toHaveCount(2);
});

test("a link without its token says what to do, and the whole link then opens the plan", async ({
  page,
  startPlan,
}) => {
  const agent = await startPlan("");
  await page.goto(agent.url.replace(/token=.*/, "token=cut"));
  await expect(page.getByRole("heading")).toHaveText("This link does not open a plan");
  await visit(page, agent.url);
  await expect(editor(page)).toContainText("Write the plan here");
});

test("a pasted NUL becomes a replacement character before it is sent", async ({ page, openPlan }) => {
  const agent = await openPlan("Text.");
  await select(page, "Text.", "after");
  await editor(page).evaluate((content) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", " a\0b");
    content.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  });
  await agent.sees("Text. a\ufffdb");
  await saved(page);
});

test("an item that both sides renumber at once has one number", async ({ page, startPlan, network }) => {
  const agent = await startPlan("1. alpha\n2. beta\n3. gamma\n4. delta\n");
  await visit(page, await network.to(agent));
  const release = network.holdSent();
  await typeAfter(page, "alpha", "\nmine");
  await expect(editor(page)).toContainText("mine");
  await agent.apply("3. gamma\n4. delta", "3. theirs\n4. gamma\n5. delta");
  await expect(editor(page)).toContainText("theirs");
  release();
  await saved(page);
  expect((await agent.read()).content).toMatch(/^(?:\d\. \w+\n){6}$/);
});
