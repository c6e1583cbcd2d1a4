import type { Locator } from "@playwright/test";
import { editor, expect, saved, select, test } from "./fixture";

const fence = (source: string): string => `\`\`\`mermaid\n${source}\n\`\`\`\n\n`;
const svg = (inside = ""): string =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="120" height="40">${inside}<rect width="120" height="40"/></svg>`;
const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==",
  "base64",
);

function decodedWidths(images: Locator): Promise<number[]> {
  return images.evaluateAll((all: HTMLImageElement[]) => all.map((image) => image.naturalWidth));
}

test("diagrams and images are drawn or explained, and hold still during typing", async ({
  page,
  openPlan,
}) => {
  const forty = Array.from({ length: 39 }, (_, node) => `n${node >> 1} --> n${node + 1}`).join("\n");
  const images = "![Bare](shots/log in.png) ![Coded](shots/log%20in.png) ![Art](art.svg) ![Lost](lost.png)";
  const diagrams = ["flowchart LR\nA --> B", "flowchart LR\nA[oops --> B", `flowchart TD\n${forty}`].map(
    fence,
  );
  const agent = await openPlan(`Intro\n\n${images}\n\n${diagrams.join("")}Outro\n`, {
    files: { "shots/log in.png": PIXEL, "art.svg": svg() },
  });
  await expect.poll(() => decodedWidths(page.locator(".md-image > img"))).toEqual([1, 1, 120]);
  await expect(page.locator(".md-image").last()).toContainText("lost.png did not come with the draft");
  await expect(page.locator(".md-diagram > img")).toHaveCount(2);
  await expect(page.locator(".md-diagram").nth(1)).toContainText(/cannot be drawn.*line 2/);

  const drawn = await page.locator(".md-diagram > *, .md-image > *").elementHandles();
  await select(page, "Intro", "after");
  await page.keyboard.type(" and more\nlines");
  await agent.apply("Outro", "The end");
  await saved(page);
  await agent.apply("Intro", "Opening");
  await expect(editor(page)).toContainText("Opening");
  for (const picture of drawn) expect(await picture.evaluate((node) => node.isConnected)).toBe(true);
});

test("in the dark, a transparent image has a light ground, and a pie has a colour for each slice", async ({
  page,
  openPlan,
}) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await openPlan(`Intro\n\n![Art](art.svg)\n\n${fence('pie\n"a": 3\n"b": 2\n"c": 1')}`, {
    files: { "art.svg": svg() },
  });
  await expect(page.getByRole("img", { name: "Art" })).toHaveCSS("background-color", "rgb(236, 235, 232)");
  const fills = await page.locator(".md-diagram > img").evaluate(({ src }: HTMLImageElement) => {
    const drawing = new DOMParser().parseFromString(decodeURIComponent(src.replace(/^.*?,/, "")), "text/xml");
    return [...drawing.querySelectorAll(".pieCircle")].map((slice) => slice.getAttribute("fill"));
  });
  expect(new Set(fills).size).toBe(3);
});

test("a click opens a diagram's source, and the picture follows the edit", async ({ page, openPlan }) => {
  const agent = await openPlan(`Intro\n\n${fence("flowchart LR\nA --> B")}`);
  const picture = page.locator(".md-diagram > img");
  await expect(picture).toBeVisible();
  await expect(editor(page)).not.toContainText("A --> B");
  await picture.click();
  await page.keyboard.type("eta");
  await expect(picture).toHaveAttribute("src", /Beta/);
  await agent.sees(`Intro\n\n${fence("flowchart LR\nA --> Beta")}`);
});

test("what is being read stays put while the agent writes above it", async ({ page, openPlan }) => {
  const wrapped =
    "Deliveries that fail are dropped today, and nobody hears about\nit until a customer asks.\n\n";
  const agent = await openPlan(`Top\n\n${wrapped.repeat(200)}${fence("flowchart LR\nA --> B")}Bottom`);
  await editor(page).focus();
  await page.keyboard.press("ControlOrMeta+End");
  const picture = page.locator(".md-diagram > img");
  await expect(picture).toBeVisible();
  await page.keyboard.type("!");
  await saved(page);
  const before = await picture.boundingBox();

  await agent.apply("Top", `# Top\n\n${wrapped.toUpperCase().repeat(5)}${fence("pie")}`);
  await agent.apply("Bottom", "Last");
  await expect(editor(page)).toContainText("Last");
  await expect
    .poll(async () => Math.abs(((await picture.boundingBox())?.y ?? 0) - (before?.y ?? 0)))
    .toBeLessThan(2);
});

test("a plan serves only the images that its draft named", async ({ page, request, openPlan, startPlan }) => {
  const agent = await openPlan("![Art](art.svg) ![Keys](keys.png)\n\nEnd", {
    files: { "art.svg": svg(), "private.png": PIXEL, "keys.png": "API_KEY=1" },
  });
  await select(page, "End", "after");
  await page.keyboard.insertText(" ![Private](private.png) ");
  await expect(page.locator(".md-image")).toContainText([
    /keys.png did not come/,
    /private.png did not come/,
  ]);

  const other = await startPlan("No images");
  const status = async (plan: string, holder: string, method = "GET"): Promise<number> => {
    const { origin, pathname } = new URL(plan);
    const url = `${origin}${pathname.replace("/p/", "/api/plans/")}/image?path=art.svg`;
    const headers = { Authorization: `Bearer ${holder.split("#token=")[1]}` };
    return (
      await request.fetch(url, { method, headers, data: method === "PUT" ? PIXEL : undefined })
    ).status();
  };
  expect(await status(agent.url, agent.url)).toBe(200);
  expect(await status(agent.url, other.url)).toBe(401);
  expect(await status(other.url, other.url)).toBe(404);
  expect(await status(agent.url, agent.url, "PUT")).toBe(401);
});

test("markup in a plan runs no script and reaches no other host", async ({ page, context, openPlan }) => {
  const reached: string[] = [];
  await context.route("https://elsewhere.example/**", (route) => {
    reached.push(route.request().url());
    return route.fulfill({ body: PIXEL, contentType: "image/png" });
  });
  page.on("dialog", (dialog) => reached.push(dialog.message()));
  const html = `<img src='https://elsewhere.example/a' onerror='alert(1)'>`;
  const art = svg(
    `<script>alert(2)</script><image href="https://elsewhere.example/b" width="9" height="9"/>`,
  );
  const diagram = fence(`flowchart LR\nA["${html}"] --> B\nclick B "javascript:alert(3)"`);
  await openPlan(`${html}\n\n![Art](art.svg) ![Far](https://elsewhere.example/c.png)\n\n${diagram}`, {
    files: { "art.svg": art },
  });
  await expect(page.locator(".md-rendered")).toContainText("Open image on elsewhere.example");
  await expect.poll(() => decodedWidths(page.locator(".md-image > img"))).toEqual([120]);
  await page.locator(".md-diagram > img").click();
  expect(reached).toEqual([]);

  await editor(page).getByRole("link", { name: /^Far/ }).click();
  await expect.poll(() => reached[0]).toBe("https://elsewhere.example/c.png");
});
