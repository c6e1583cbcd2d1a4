import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { typeAfter } from "./controls";
import { type Agent, test as base, editor, expect, saved } from "./fixture";

/** A model that answers when the test tells it to. */
type Model = {
  open(draft: string): Promise<Agent>;
  asked(): Promise<ServerResponse>;
  say(text: string): Promise<void>;
};

function answer(response: ServerResponse, content: string): void {
  const chunk = JSON.stringify({ choices: [{ index: 0, delta: { content } }] });
  response.writeHead(200, { "content-type": "text/event-stream" }).end(`data: ${chunk}\n\ndata: [DONE]\n\n`);
}

const test = base.extend<{ model: Model; requests: string[] }>({
  async model({ openPlan }, use) {
    let waiting: ServerResponse[] = [];
    const server = createServer((request, response) => {
      request.resume();
      if (request.method === "POST") waiting.push(response);
      else response.end();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
    const config = `[models.fast]\napi = "openai-chat"\nurl = "${url}"\nmodel = "test"\n`;
    const asked = async (): Promise<ServerResponse> => {
      await expect.poll(() => waiting.some((response) => !response.destroyed)).toBe(true);
      const latest = waiting.findLast((response) => !response.destroyed) as ServerResponse;
      waiting = [];
      return latest;
    };
    await use({
      open: (draft) =>
        openPlan(draft, { files: { "home/config.toml": config }, flags: ["--model", "@fast"] }),
      asked,
      say: async (text) => answer(await asked(), text),
    });
    server.closeAllConnections();
    server.close();
  },

  async requests({ page }, use) {
    const frames: string[] = [];
    page.on("websocket", (socket) =>
      socket.on(
        "framesent",
        ({ payload }) => payload.includes("complete.request") && frames.push(String(payload)),
      ),
    );
    await use(frames);
  },
});

test("a ghost is typed along without a request, and taken by word or whole", async ({
  page,
  model,
  requests,
}) => {
  const agent = await model.open("Alert when");
  await expect(page.getByRole("contentinfo")).toContainText("Ghost text: @fast");
  const ghost = editor(page).locator(".ghost");
  await typeAfter(page, "when", " ");
  await model.say("the oldest row is late.");
  await expect(ghost).toHaveText("the oldest row is late.");
  await agent.sees("Alert when ");
  await page.keyboard.type("the o");
  await page.keyboard.press("ControlOrMeta+ArrowRight");
  await agent.sees("Alert when the oldest");
  await expect(ghost).toHaveText("row is late.");
  expect(requests).toHaveLength(1);

  await page.keyboard.press("Alt+]");
  await model.say(" job fails.");
  await expect(ghost).toHaveText("job fails.");
  await page.keyboard.press("Alt+[");
  await page.keyboard.press("Tab");
  await agent.sees("Alert when the oldest row is late.");
});

test("on an empty item Tab is for its level, and the right arrow takes a ghost", async ({ page, model }) => {
  const agent = await model.open("- one");
  const ghost = editor(page).locator(".ghost");
  await typeAfter(page, "one", "\n");
  await model.say("two");
  await expect(ghost).toHaveText("two");
  await page.keyboard.press("Tab");
  await agent.sees("- one\n  - ");

  await page.keyboard.press("Alt+]");
  const late = await model.asked();
  await page.keyboard.press("ArrowUp");
  answer(late, "too late");
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.press("Shift+Tab");
  await agent.sees("- one\n- ");
  await expect(ghost).toHaveCount(0);

  await page.keyboard.press("Alt+]");
  await model.say("three");
  await expect(ghost).toHaveText("three");
  await page.keyboard.press("ArrowRight");
  await agent.sees("- one\n- three");
});

test("Tab moves on from a cell with a ghost, and does nothing for a ghost that has not come", async ({
  page,
  model,
}) => {
  const agent = await model.open("Text\n\n| a | b |\n|---|---|\n| one | two |\n");
  await typeAfter(page, "one", " ");
  await model.say("more");
  await expect(editor(page).locator(".ghost")).toHaveText("more");
  await page.keyboard.press("Tab");
  await page.keyboard.type("!");
  await typeAfter(page, "Text", ",");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Tab");
  await page.keyboard.type(".");
  await agent.sees("Text,.\n\n| a | b |\n|---|---|\n| one  | two! |\n");
});

test("a model's failure shows as one quiet status, and the switch stops requests", async ({
  page,
  model,
  requests,
}) => {
  await model.open("Text");
  const status = page.getByRole("button", { name: "Ghost text" });
  await typeAfter(page, "Text", " ");
  (await model.asked()).writeHead(401).end("{}");
  await expect(status).toContainText("@fast ·");
  await status.click();
  await expect(status).toHaveText("Ghost text: switched off");
  await editor(page).press("Alt+]");
  await page.keyboard.type("more");
  await saved(page);
  expect(requests).toHaveLength(1);
});

test("without a model the page says so and sends no request", async ({ page, requests, openPlan }) => {
  const agent = await openPlan("Text");
  await expect(page.getByRole("contentinfo")).toContainText("Ghost text is off");
  await editor(page).press("Alt+]");
  await typeAfter(page, "Text", "!");
  await agent.sees("Text!");
  expect(requests).toEqual([]);
});
