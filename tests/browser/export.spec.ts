import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { runCommand } from "./controls";
import { expect, sendSignals, test } from "./fixture";

const ART = `<svg xmlns="http://www.w3.org/2000/svg" width="120" height="40"><rect width="120" height="40"/></svg>`;
const DRAFT = `# Retries

Wait $2^n$ seconds. <img src="art.svg" alt="Art"> ![Far](https://elsewhere.example/a.png)

</main></script><script>alert(1)</script>

| Way | Cost |
|---|---|
| Table | low |

\`\`\`sql
select 1;
\`\`\`

\`\`\`mermaid
flowchart LR
A --> B
\`\`\`
`;

test("an HTML export is one file with the drawn plan and its review", async ({
  page,
  browser,
  home,
  openPlan,
}) => {
  const agent = await openPlan(DRAFT, { files: { "art.svg": ART } });
  await sendSignals(page, [
    { kind: "ask.request", payload: { id: "q", intent: "chat", text: "Why *wait*?" } },
  ]);
  await agent.next("ask.request");
  await agent.verb("respond", { request: "q", text: `See ${home.folder}/src/a.rs and ${agent.url}` });
  await agent.suggest("seconds", "minutes");

  await agent.run("export", "--format", "html", "--out", "plan.html");
  await agent.run("export", "--format", "html", "--out", "plan.html");
  await expect(agent.run("export", "--format", "html", "--out", "plan.md")).rejects.toThrow();
  const html = await readFile(join(home.folder, "plan.html"), "utf8");
  for (const secret of [agent.url.split("#token=")[1] ?? "", home.folder])
    expect(html.includes(secret)).toBe(false);
  expect((await home.planseat("export", "--format", "html", "--artifact", "plan.md")) === html).toBe(true);
  const download = page.waitForEvent("download");
  await runCommand(page, "Export as HTML");
  expect((await readFile(await (await download).path(), "utf8")) === html).toBe(true);

  for (const javaScriptEnabled of [false, true]) {
    const reader = await (await browser.newContext({ javaScriptEnabled, colorScheme: "dark" })).newPage();
    const faults: string[] = [];
    reader.on("request", (request) => request.url().startsWith("http") && faults.push(request.url()));
    reader.on("dialog", (dialog) => faults.push(dialog.message()));
    reader.on("pageerror", (error) => faults.push(error.message));
    await reader.goto(pathToFileURL(join(home.folder, "plan.html")).href);
    await expect(reader.getByRole("heading", { level: 2 })).toHaveText(["Open suggestions", "Threads"]);
    await expect(reader.getByRole("cell")).toHaveText(["Table", "low"]);
    await expect(reader.locator("main")).toContainText(/seconds minutes.*Why wait\?.*See src\/a\.rs/s);
    await expect(reader.locator("img")).toHaveCount(javaScriptEnabled ? 2 : 1);
    await expect(reader.locator("img").first()).toHaveJSProperty("naturalWidth", 120);
    await expect(reader.locator(".katex")).toHaveCount(Number(javaScriptEnabled));
    await expect(reader.locator(".md-tok-keyword")).toHaveText(javaScriptEnabled ? ["select"] : []);
    await expect(reader.locator("body")).toHaveCSS("background-color", "rgb(23, 24, 27)");
    if (javaScriptEnabled) {
      // It is drawn for white paper, with the light theme's colours.
      await expect(reader.locator(".md-diagram")).toHaveCSS("background-color", "rgb(253, 252, 250)");
      await expect(reader.locator(".md-diagram > img")).toHaveAttribute(
        "src",
        /rgb\(238%2C%20237%2C%20251\)/,
      );
    }
    await reader.emulateMedia({ media: "print" });
    await expect(reader.locator("body")).toHaveCSS("background-color", "rgb(255, 255, 255)");
    expect(faults).toEqual([]);
    await reader.context().close();
  }
  const observer = await agent.join("Ada");
  await expect(observer.run("export", "--format", "html")).rejects.toThrow("FORBIDDEN");
});

test("a long plan prints whole, by the command and by the browser", async ({ page, openPlan }) => {
  const agent = await openPlan(
    `Start\n\n${"Deliveries that fail are dropped today.\n\n".repeat(1_000)}${DRAFT}`,
  );
  await agent.suggest("seconds", "minutes");
  await page.evaluate(() => {
    window.print = () =>
      document.body.setAttribute("data-printed", document.querySelector(".printed")?.textContent ?? "");
  });
  await page.keyboard.press("ControlOrMeta+p");
  await expect(page.locator("body")).toHaveAttribute(
    "data-printed",
    /Start.*Table.*Full screen.*Open suggestions/s,
  );
  await page.evaluate(() => dispatchEvent(new Event("afterprint")));
  await expect(page.locator(".printed")).toHaveCount(0);

  await page.evaluate(() => addEventListener("beforeprint", () => print()));
  const pdf = await page.pdf();
  await expect(page.locator("body")).toHaveAttribute("data-printed", /Start.*Table.*Full screen$/s);
  expect(pdf.toString("latin1").match(/\/Type \/Page\b/g)?.length).toBeGreaterThan(25);
});
