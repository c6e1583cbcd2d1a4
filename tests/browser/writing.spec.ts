/** What the unit tests in `page/src/writing` cannot show: the clipboard, the pointer, and loading. */

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import { button, composer, press, typeAfter } from "./controls";
import { editor, expect, select, test, visit } from "./fixture";

const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

async function copyHtml(page: Page, html: string, text: string): Promise<void> {
  await page.evaluate((flavours) => navigator.clipboard.write([new ClipboardItem(flavours)]), {
    "text/html": html,
    "text/plain": text,
  });
}

async function sendImage(target: Locator, how: "paste" | "drop", base64 = PNG): Promise<void> {
  await target.evaluate(
    (element, { how, base64 }) => {
      const data = new DataTransfer();
      const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
      data.items.add(new File([bytes], "shot.png", { type: "image/png" }));
      const { right, top } = element.getBoundingClientRect();
      const init = { bubbles: true, cancelable: true, clientX: right - 2, clientY: top + 4 };
      element.dispatchEvent(
        how === "paste"
          ? new ClipboardEvent("paste", { ...init, clipboardData: data })
          : new DragEvent("drop", { ...init, dataTransfer: data }),
      );
    },
    { how, base64 },
  );
}

test("keys that are pressed before the commands have loaded act in order", async ({
  watchedPage: page,
  startPlan,
}) => {
  const agent = await startPlan("1. one\n\nEnd.");
  let release = (): void => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route("**/assets/writing-*.js", (route) => released.then(() => route.continue()));
  await visit(page, agent.url);
  await typeAfter(page, "one", "\n");
  await page.keyboard.press("Tab");
  await page.keyboard.press("ControlOrMeta+b");
  await page.keyboard.type("a b");
  expect((await agent.read()).content).toBe("1. one\n\nEnd.");
  release();
  await page.keyboard.press("ControlOrMeta+b");
  await page.keyboard.type(" c");
  await agent.sees("1. one\n   1. **a b** c\n\nEnd.");
});

test("a web page is pasted as markdown, fetches nothing, and can be pasted plain", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan("Start");
  const fetched: string[] = [];
  page.on("request", (request) => request.url().includes("spy") && fetched.push(request.url()));
  const spy = new URL("/spy.png", agent.url).href;
  await copyHtml(
    page,
    `<ul><li><a href="https://a.example/">one</a></li><li><img src="${spy}"></li></ul>`,
    "one",
  );
  await select(page, "Start", "after");
  await page.keyboard.press("ControlOrMeta+v");
  await page.keyboard.type("!");
  await agent.sees(`Start\n\n- [one](https://a.example/)\n- ![](${spy})!`);
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+Shift+v");
  await agent.sees("one");
  await page.evaluate(() => navigator.clipboard.writeText("https://b.example/"));
  await select(page, "one");
  await page.keyboard.press("ControlOrMeta+v");
  await agent.sees("[one](https://b.example/)");
  await page.evaluate(() => navigator.clipboard.writeText("https://c.example/"));
  await select(page, "one");
  await page.keyboard.press("ControlOrMeta+v");
  await agent.sees("[one](https://c.example/)");
  await copyHtml(page, "<span> and <b>two</b></span>", " and two");
  await page.keyboard.press("ControlOrMeta+v");
  await agent.sees("[one](https://c.example/) and **two**");
  expect(fetched).toEqual([]);
});

test("a pasted or dropped image shows, lies beside the file, and reaches the agent", async ({
  page,
  home,
  openPlan,
}) => {
  const agent = await openPlan("Look here\n\nEnd", { flags: ["--sync"] });
  await select(page, "here");
  await sendImage(editor(page), "paste", btoa("no image"));
  await expect(page.getByText(/shot.png was not added: it is not a PNG/)).toBeVisible();
  await sendImage(editor(page), "paste");
  await expect(editor(page).getByRole("img", { name: "shot" })).toBeVisible();
  await sendImage(editor(page).getByText("End"), "drop");
  await expect.poll(async () => (await agent.read()).content).toMatch(/^Look (!\[shot\]\(\S+\))\n\nEnd\1$/);
  const name = /images\/[^)]+/.exec((await agent.read()).content)?.[0] ?? "";
  expect(await readFile(join(home.folder, name), "base64")).toBe(PNG);

  await composer(page).fill("Like");
  await sendImage(composer(page), "paste", btoa("GIF89a"));
  await expect(composer(page)).toHaveValue(/^Like !\[shot\]\(images\/pasted-\w+\.gif\) $/);
  await page.keyboard.press("Enter");
  const { images } = (await agent.next("agent.request")) as unknown as { images: { path: string }[] };
  expect(await readFile(images.find(({ path }) => path.endsWith(".gif"))?.path ?? "", "utf8")).toBe("GIF89a");
});

test("images inside pasted HTML are stored, and one that is not on the clipboard is told of", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan("Start ");
  const images = `<img alt="Chart" src="data:image/png;base64,${PNG}"> and<img src="file:///clip.png">`;
  await copyHtml(page, `<p>See ${images}</p>`, "See and");
  await select(page, "Start ", "after");
  await page.keyboard.press("ControlOrMeta+v");
  await expect(page.getByText("Left out 1 image")).toBeVisible();
  await expect(editor(page).getByRole("img", { name: "Chart" })).toBeVisible();
  await expect
    .poll(async () => (await agent.read()).content)
    .toMatch(/^Start See !\[Chart\]\(images\/pasted-\w+\.png\) and$/);
});

test("a triple click selects a cell, and typing keeps the table", async ({ page, openPlan }) => {
  const agent = await openPlan("| a | b |\n|---|---|\n| old words | d |\n");
  await editor(page).getByText("old words").click({ clickCount: 3 });
  await page.keyboard.type("x|y");
  await agent.sees("| a | b |\n|---|---|\n| x\\|y | d |\n");
});

test("find crosses wraps and styles, and its keys work after All", async ({ page, openPlan }) => {
  const plan = "We use **Redis now** and\nuse `Redis`. We use\nRedis.";
  const agent = await openPlan(plan);
  await select(page, "We", "before");
  await page.keyboard.press("ControlOrMeta+f");
  await page.keyboard.type("use redis");
  const count = page.locator(".find output");
  await expect(count).toHaveText("1 of 3");
  await page.keyboard.press("F3");
  await expect(count).toHaveText("2 of 3");
  await page.getByRole("textbox", { name: "Replace with" }).fill("pay $1");
  await button(page, "Replace all").click();
  await agent.sees("We pay $1 **now** and\npay $1. We pay $1.");
  await page.keyboard.press("ControlOrMeta+z");
  await agent.sees(plan);
  await page.keyboard.press("Escape");
  await expect(count).toHaveCount(0);
  await expect(editor(page)).toBeFocused();
});

test("renumbering and styling leave a suggestion that can be accepted", async ({ page, openPlan }) => {
  const agent = await openPlan("1. one\n2. use Redis today\n3. three\n");
  await agent.suggest("3. three", "3. three\n4. four");
  await agent.suggest("Redis", "Kafka");
  await typeAfter(page, "one", "\nnew");
  await select(page, "Kafka");
  await page.keyboard.press("ControlOrMeta+b");
  await button(page, "Accept all").click();
  await agent.sees("1. one\n2. new\n3. use **Kafka** today\n4. three\n5. four\n");
});

test("a pipe in words that are suggested for a cell stays in that cell", async ({ page, openPlan }) => {
  const agent = await openPlan("| a | b |\n|---|---|\n| one | two |\n");
  await select(page, "one");
  await button(page, "Suggest").click();
  await page.getByRole("textbox", { name: "The new words" }).fill("x | y");
  await page.keyboard.press("Enter");
  await button(page.getByRole("complementary"), "Accept").click();
  await agent.sees("| a | b |\n|---|---|\n| x \\| y | two |\n");
});

test("what is typed right after Ctrl+. goes to the agent's box, even before a frame is drawn", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan("Text");
  await page.getByRole("tab", { name: "History" }).click();
  await select(page, "Text", "after");
  await page.evaluate(() => Object.assign(window, { requestAnimationFrame: () => 0 }));
  await page.keyboard.press("ControlOrMeta+.");
  await page.keyboard.type("Question");
  await expect(composer(page)).toHaveValue("Question");
  await agent.sees("Text");
});

test("an empty plan takes typing at once, and a typed diagram ends at its fence", async ({
  page,
  openPlan,
}) => {
  const agent = await openPlan("");
  await expect(editor(page)).toBeFocused();
  await page.keyboard.type("```mermaid\ngraph TD\n    A --> B\n```\n\nAfter");
  await agent.sees("```mermaid\ngraph TD\n    A --> B\n```\n\nAfter");
});

test("typing over a triple-clicked item breaks no rule of the page's policy", async ({ page, openPlan }) => {
  const agent = await openPlan("Intro\n\n1. alpha\n2. beta\n3. gamma\n");
  const violations: string[] = [];
  page.on("console", (message) => /Security Policy/.test(message.text()) && violations.push(message.text()));
  await typeAfter(page, "gamma", "\ndelta");
  await agent.sees("Intro\n\n1. alpha\n2. beta\n3. gamma\n4. delta\n");
  await editor(page).getByText("beta").click({ clickCount: 3 });
  await page.keyboard.type("new");
  await agent.sees("Intro\n\n1. alpha\n2. new\n3. gamma\n4. delta\n");
  expect(violations).toEqual([]);
});

/** A cut does not wait for the commands to load, but Find comes with them. */
async function awaitCommands(page: Page): Promise<void> {
  await editor(page).press("ControlOrMeta+f");
  await page.locator(".find input:focus").press("Escape");
}

const table = (...names: string[]): string =>
  `| Name | Val |\n| --- | --- |\n${names.map((name) => `| ${name} | ${name}s |\n`).join("")}`;

test("a table's row and the whole table move in one piece", async ({ page, openPlan }) => {
  const agent = await openPlan(`Intro\n\n${table("aa", "bb", "cc")}\nEnd`);
  await awaitCommands(page);
  await select(page, "bb", "before");
  await press(page, "Home", "Shift+ArrowDown", "ControlOrMeta+x");
  await select(page, "aa", "before");
  await press(page, "Home", "ControlOrMeta+v");
  await agent.sees(`Intro\n\n${table("bb", "aa", "cc")}\nEnd`);
  await select(page, "bbbbs");
  await press(page, "ControlOrMeta+x");
  await select(page, "ccs", "after");
  await press(page, "Enter", "ControlOrMeta+v");
  await agent.sees(`Intro\n\n${table("aa", "cc", "bb")}\nEnd`);
  await select(page, "NameValaaaasccccsbbbbs");
  await press(page, "ControlOrMeta+x");
  await select(page, "End", "after");
  await press(page, "ControlOrMeta+v");
  await agent.sees(`Intro\n\n\n\nEnd\n\n${table("aa", "cc", "bb").trimEnd()}`);
});

test("a line of code in an item moves with its indentation", async ({ page, openPlan }) => {
  const plan = (first: string, second: string): string =>
    `1. alpha\n   \`\`\`sh\n   ${first}\n   ${second}\n   \`\`\`\n2. beta\n`;
  const agent = await openPlan(plan("ls -l", "pwd"));
  await awaitCommands(page);
  await select(page, "ls", "before");
  await press(page, "Home", "Shift+ArrowDown", "ControlOrMeta+x", "ArrowDown", "ControlOrMeta+v");
  await agent.sees(plan("pwd", "ls -l"));
});
