import { button, panel, typeAfter } from "./controls";
import { type Agent, editor, expect, saved, select, visit } from "./fixture";
import { test } from "./proxy";

const steps = (...texts: string[]): string => texts.map((text, index) => `${index + 1}. ${text}\n`).join("");
const [BACK_UP, DROP, MIGRATE] = ["Back up the data", "Drop the old table", "Run the migration"] as const;
const STEPS = steps(BACK_UP, DROP, MIGRATE);

async function swapSteps(agent: Agent): Promise<void> {
  const { revision } = await agent.read();
  await agent.verb("apply", { revision, text: steps(BACK_UP, MIGRATE, DROP) });
}

for (const verb of ["apply", "suggest"] as const) {
  for (const [place, draft, quote, text, result] of [
    ["after a paragraph", "One end.\n\nTwo.\n", "end.", "end.\n\n## New", "One end.X\n\n## New\n\nTwo.\n"],
    ["at the end of the plan", "One end.", "end.", "end.\n\n## New", "One end.X\n\n## New"],
    ["after an item", "- One end.\n- Two\n", "end.", "end.\n- New", "- One end.X\n- New\n- Two\n"],
  ] as const) {
    test(`${verb}: a block ${place} leaves the caret in its line`, async ({ page, openPlan }) => {
      const agent = await openPlan(draft);
      await select(page, "end.", "after");
      await agent[verb](quote, text);
      await expect(editor(page)).toContainText("New");
      await page.keyboard.type("X");
      if (verb === "suggest") await button(panel(page), "Accept").click();
      await agent.sees(result);
    });
  }

  test(`${verb}: a block before the caret's line leaves the caret in that line`, async ({
    page,
    openPlan,
  }) => {
    const agent = await openPlan("One.\n\nTwo.\n");
    await select(page, "Two.", "before");
    await agent[verb]("Two.", "New.\n\nTwo.");
    await expect(editor(page)).toContainText("New");
    await page.keyboard.type("X");
    if (verb === "suggest") await button(panel(page), "Accept").click();
    await agent.sees("One.\n\nNew.\n\nXTwo.\n");
  });
}

test("a new last word and a block after it leave the caret after that word", async ({ page, openPlan }) => {
  const agent = await openPlan("One end.");
  await select(page, "end.", "after");
  await agent.apply("end.", "stop!\n\n## New");
  await expect(editor(page)).toContainText("New");
  await page.keyboard.type("X");
  await agent.sees("One stop!X\n\n## New");
});

test("the screen goes along when the section with the caret is moved", async ({ page, openPlan }) => {
  const notes = (name: string): string =>
    `## ${name}\n\n${Array.from({ length: 40 }, (_, index) => `${name} note ${index}.\n\n`).join("")}`;
  const mine = "## Mine\n\nWriting here.\n\n";
  const agent = await openPlan(mine + notes("First") + notes("Second") + notes("Third"));
  await select(page, "Writing here.", "after");
  const line = editor(page).getByText("Writing here.");
  const before = await line.boundingBox();
  const { revision } = await agent.read();
  await agent.verb("apply", { revision, text: notes("First") + notes("Second") + mine + notes("Third") });
  await expect(editor(page).getByText("Third note 0.")).toBeInViewport();
  await expect.poll(async () => (await line.boundingBox())?.y).toBeCloseTo(before?.y ?? 0, -1);
});

test("the outline marks the section that a run added, and not the one before", async ({ page, openPlan }) => {
  const agent = await openPlan("## Steps\n\nShip it.");
  await agent.apply("Ship it.", "Ship it.\n\n## Risks\n\nNone.");
  await expect(page.getByRole("navigation").getByRole("button")).toHaveText(["Steps", /^Risks.*to review/]);
});

// Either step may be the one that the agent's operation moves.
for (const step of [DROP, MIGRATE]) {
  const swapped = (edited: string): string => steps(BACK_UP, MIGRATE, DROP).replace(step, edited);

  test(`the caret and the selection in "${step}" follow it`, async ({ page, openPlan }) => {
    const agent = await openPlan(STEPS);
    await select(page, step, "after");
    await swapSteps(agent);
    await expect(editor(page)).toHaveText(/migration.*table/);
    await page.keyboard.type("!");
    await agent.sees(swapped(`${step}!`));
    await select(page, step);
    const { revision } = await agent.read();
    await agent.verb("apply", { revision, text: STEPS.replace(step, `${step}!`) });
    await expect(editor(page)).toHaveText(/table.*migration/);
    await page.keyboard.type("Wait");
    await agent.sees(STEPS.replace(step, "Wait!"));
  });

  for (const offline of [false, true]) {
    test(`edits to "${step}" ${offline ? "offline" : "in flight"} follow it`, async ({
      page,
      startPlan,
      network,
    }) => {
      const agent = await startPlan(STEPS);
      await visit(page, await network.to(agent));
      const release = network.holdSent();
      if (offline) network.drop();
      await select(page, step.slice(step.indexOf(" the")));
      await page.keyboard.type(" it");
      await select(page, step.slice(0, 3), "before");
      await page.keyboard.type("NEVER");
      await swapSteps(agent);
      release();
      await expect(editor(page)).toHaveText(/Run.*Drop/);
      await page.keyboard.type(" ");
      await agent.sees(swapped(`NEVER ${step.split(" ")[0]} it`));
    });
  }

  test(`"${step}", deleted in flight, stays deleted`, async ({ page, startPlan, network }) => {
    const agent = await startPlan(STEPS);
    await visit(page, await network.to(agent));
    const release = network.holdSent();
    await select(page, step, "after");
    await page.keyboard.press("ControlOrMeta+x");
    await swapSteps(agent);
    release();
    await saved(page);
    const left = step === DROP ? MIGRATE : DROP;
    expect((await agent.read()).content).toMatch(new RegExp(`^1\\. ${BACK_UP}\n[23]\\. ${left}\n$`));
  });
}

test("text that is being composed outlasts a long pause while the agent edits its line", async ({
  page,
  openPlan,
}) => {
  await page.clock.install();
  const agent = await openPlan("Country: old");
  const keyboard = await page.context().newCDPSession(page);
  await typeAfter(page, "old", " ");
  await keyboard.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
  await agent.sees("Country: old にほん");
  await agent.apply("old", "new");
  await page.clock.runFor(6_000);
  await keyboard.send("Input.insertText", { text: "日本" });
  await agent.sees("Country: new 日本");
  await expect(editor(page)).toHaveText("Country: new 日本");
});
