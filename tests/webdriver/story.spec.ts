import { expect } from "../browser/fixture";
import { NAME, SyncedFile } from "../browser/synced";
import { ENTER, test } from "./browser";
import { loggedErrors, withErrorLog } from "./error-log";

const DRAFT = `# Retries

Keep failures in Redis.

## Steps

- [ ] Add the table
- [ ] Write the worker

## Design

| Try | Wait |
| --- | ---- |
| First | \`30s\` |

The wait grows as $2^n$ does.

\`\`\`mermaid
graph LR
  Send --> Queue
\`\`\`
`;

const button = (name: string, within: string): string => `${within}//button[normalize-space()="${name}"]`;

test("open, type, ask, accept, undo, approve, tick, reload", async ({ home, driven: browser }) => {
  const file = new SyncedFile(home);
  await home.write(NAME, DRAFT);
  await home.write(".gitignore", "/home/\n");
  await file.git("init", "--initial-branch", "main");
  const agent = await file.seatAgent();
  const isDrawn = async (): Promise<void> => {
    await browser.shows("[data-testid=save-state]", "Saved");
    await browser.shows(".md-table", "30s");
    await browser.shows(".cm-content math", "2");
    await browser.shows(".md-diagram > img");
  };

  await browser.command("window/rect", { width: 1440, height: 1000 });
  await browser.command("url", { url: await withErrorLog(agent.url) });
  await isDrawn();
  await browser.photograph("opened");

  await browser.select("Redis.", "after");
  await browser.type(" Retry ");
  await browser.control("b");
  await browser.type("hourly");
  await browser.control("b");
  await browser.type(" at most.");
  await browser.select("worker", "after");
  await browser.type(`${ENTER}Ship it`);
  const typed = DRAFT.replace("Redis.", "Redis. Retry **hourly** at most.").replace(
    "worker\n",
    "worker\n- [ ] Ship it\n",
  );
  await file.holds(typed);

  await browser.select("Redis");
  await browser.control("j");
  await browser.shows('[aria-label="Ask about the selection"]:focus');
  await browser.type("Can we do without it?");
  await browser.photograph("asking");
  await browser.type(ENTER);
  const { revision, payload } = await agent.next("ask.request");
  expect(payload).toMatchObject({ quote: "Redis", text: "Can we do without it?" });
  await agent.verb("suggest", { revision, range: payload.range, text: "Postgres" });
  await agent.verb("respond", { request: payload.id, text: "A table will do." });
  await browser.shows(".cm-content del", "Redis");
  await browser.shows(".cm-content ins", "Postgres");
  await browser.shows("aside", "A table will do.");
  await browser.photograph("suggested");

  const accepted = typed.replace("Redis", "Postgres");
  await browser.click(button("Accept", "//aside"));
  await file.holds(accepted);
  await browser.control("z");
  await browser.shows(".cm-content del", "Redis");
  await file.holds(typed);
  await browser.click(button("Accept", "//aside"));
  await file.holds(accepted);

  await browser.click('//header//button[contains(., "Approve")]');
  await browser.shows("dialog, [role=dialog]", "checklist becomes its task list");
  await browser.photograph("approving");
  await browser.type(`Table first.${ENTER}`);
  expect((await agent.next("plan.approved")).payload.note).toBe("Table first.");
  await browser.shows("button", "Reopen");
  await browser.click('//*[contains(@class, "cm-line")]//input[@type="checkbox"]');
  const ticked = accepted.replace("[ ] Add", "[x] Add");
  await file.holds(ticked);

  await browser.command("refresh");
  await isDrawn();
  await browser.shows("header", "1 of 3");
  await browser.shows(".cm-line:has(input:checked)", "Add the table");
  expect(await file.read()).toBe(ticked);
  expect(await browser.evaluate(loggedErrors)).toEqual([]);

  // An empty log proves nothing unless an error would have been in it.
  await browser.evaluate(() => dispatchEvent(new Event("fail-on-purpose")));
  expect(await browser.evaluate(loggedErrors)).toEqual(["Logged", "Error: Thrown"]);
});
