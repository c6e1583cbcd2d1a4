/** Opt-in: ghost text from a real model, from keystroke to Tab. See CONTRIBUTING.md. */

import { editor, expect, select, test } from "./fixture";

const url = process.env.PLANSEAT_TEST_MODEL_URL;
const apis = (process.env.PLANSEAT_TEST_MODEL_API ?? "llama-cpp").split(",");
const model = process.env.PLANSEAT_TEST_MODEL_NAME ?? "default";

const DRAFT = `# Plan: move notifications to a queue

Emails are sent inside the request today, which makes checkout slow.

## Steps

1. Add a notifications table.
2. Write`;
const TYPED = " a worker that";

test.skip(!url, "Set PLANSEAT_TEST_MODEL_URL to a running model server.");

for (const api of apis) {
  test(`a real model's ghost is taken with Tab, over ${api}`, async ({ page, home, openPlan }) => {
    const settings = ["--api", api, "--url", url ?? "", "--model", model, "--timeout", "60"];
    await home.planseat("models", "add", "real", ...settings);
    const frames: string[] = [];
    page.on("websocket", (socket) =>
      socket.on("framereceived", ({ payload }) => frames.push(String(payload))),
    );
    const whole = (): string | undefined =>
      frames
        .map((frame) => JSON.parse(frame))
        .findLast(({ kind, payload }) => kind === "complete.suggestion" && !payload.partial)?.payload.text;
    const agent = await openPlan(DRAFT, { flags: ["--model", "@real"] });
    await expect(page.getByRole("contentinfo")).toContainText("@real");

    await select(page, "Write", "after");
    await page.keyboard.type(TYPED);
    await expect.poll(whole, { timeout: 60_000 }).toBeTruthy();
    const ghost = whole() ?? "";
    console.log(`${api} wrote ${JSON.stringify(ghost)}`);
    await expect(editor(page).locator(".ghost")).toHaveText(ghost);
    await agent.sees(DRAFT + TYPED);

    await page.keyboard.press("Tab");
    await agent.sees(DRAFT + TYPED + ghost);
  });
}
