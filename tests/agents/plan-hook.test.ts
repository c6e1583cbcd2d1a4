/** Leaving plan mode in the real Claude Code, with the person answering in either place. */

import { expect } from "vitest";
import { Person } from "../mcp/person";
import { claude } from "./harnesses";
import { type Machine, test } from "./machine";
import { expectSilence, PLAN, TASKS } from "./review";

const EXIT = { tool: "ExitPlanMode", input: {} };
const END = { say: "Over to you." };
const FETCH = claude.shell("planseat signals --now");

async function leavePlanMode(machine: Machine, isOverSsh = false) {
  Object.assign(machine.env, {
    PLANSEAT_NO_OPEN: "",
    BROWSER: "true",
    SSH_TTY: isOverSsh ? "/dev/pts/0" : "",
  });
  await machine.run("planseat", "setup", "claude-code");
  const terminal = await claude.open(machine, "plan");
  let file = "";
  await machine.model.play(
    () => terminal.enter("Plan it"),
    claude.load("ExitPlanMode"),
    ({ body }) => {
      file = /\/[^\s"`]*plans\/[\w-]+\.md/.exec(JSON.stringify(body))?.[0] ?? "";
      return claude.write(file, PLAN);
    },
    EXIT,
    // With no browser to open, the first call only shows the URL.
    ...(isOverSsh ? [EXIT] : []),
  );
  await terminal.shows("Ready to code?");
  // This command starts nothing, so the channel is the hook's.
  await expect.poll(() => machine.run("planseat", "status")).toContain("Retries");
  const url = await machine.pageUrl();
  const person = await Person.join(url);
  await person.seesSeat("plan_hook", true);
  const state = async () => JSON.parse(await machine.run("planseat", "list", "--json")).plans[0].state;
  return { terminal, person, url, file, state };
}

test("over SSH the terminal shows the URL, and the page's review and approval reach Claude", async ({
  machine,
  model,
}) => {
  const { terminal, person, url, file } = await leavePlanMode(machine, true);
  await terminal.shows(url);
  await person.typeAfter("a flag", " for a week");
  const denied = await model.play(() => person.ask("q1", "Redis", "Why Redis?"), EXIT);
  expect(denied[0]?.news).toContain("Why Redis?");
  await terminal.shows("Ready to code?");
  await person.seesSeat("plan_hook", true);

  const approval = { note: "Small commits", mode: "accept_edits" };
  const [allowed] = await model.play(() => person.signal("plan.approved", approval), END);
  expect(allowed?.news).toMatch(/approved.*a flag for a week.*Small commits/s);
  expect(allowed?.news).not.toContain(url);
  expect(await machine.read(file)).toBe(PLAN.replace("a flag", "a flag for a week"));
  await terminal.shows("accept edits on");
  await expectSilence(model);

  const tasks = JSON.stringify({ request: "b1", text: "Two.", tasks: TASKS });
  const turns = await model.play(
    () => person.signal("plan.tasks.request", { request: "b1" }),
    FETCH,
    claude.shell(`planseat respond --input '${tasks}'`),
    END,
  );
  expect(turns[1]?.news).toContain("plan.tasks.request");
  await person.acceptTasks();
});

test("an approval in the terminal has the page's edits, and approves the page", async ({
  machine,
  model,
}) => {
  const { terminal, person, url, file, state } = await leavePlanMode(machine);
  await person.typeAfter("a flag", " for a week");
  await expect.poll(() => machine.read(file)).toContain("for a week");
  const [allowed] = await model.play(() => terminal.press("Enter"), END);
  expect(allowed?.news).toMatch(/approved.*a flag for a week/s);
  expect(allowed?.news).not.toContain(url);
  expect(await machine.read(file)).not.toContain(url);
  expect(await state()).toBe("approved");
  await person.seesSeat("plan_hook", false);
  await expectSilence(model);
});

test.for(["has ended its turn", "is still at work"])(
  "after an answer in the terminal, a request from the page reaches a Claude that %s",
  async (when, { machine, model }) => {
    const { terminal, person } = await leavePlanMode(machine);
    await terminal.press("3");
    await terminal.shows("❯ 3.");
    const answer = () => terminal.enter("Think again");
    const ask = () => person.ask("q1", "Redis", "Why Redis?");
    if (when === "has ended its turn") {
      await model.play(answer, END);
      await person.seesSeat("wakes", true);
      expect((await model.play(ask, FETCH, END))[1]?.news).toContain("Why Redis?");
      return;
    }
    // A command that needs permission keeps it from going on.
    await model.play(answer, claude.shell("planseat list"));
    await terminal.shows("Do you want to proceed?");
    await ask();
    await person.seesSeat("plan_hook", false);
    expect((await model.play(() => terminal.press("Enter"), EXIT, END))[1]?.news).toContain("Why Redis?");
  },
);

test("Esc at the dialog leaves the channel and the seat running", async ({ machine }) => {
  const { terminal, person, file } = await leavePlanMode(machine);
  await terminal.press("Escape");
  await person.seesSeat("plan_hook", false);
  await person.typeAfter("a flag", " for a week");
  await expect.poll(() => machine.read(file)).toContain("for a week");
});
