/** The skill's loop in each real harness. A permission prompt would stop the script, and fail the test. */

import { expect, onTestFinished } from "vitest";
import { Person } from "../mcp/person";
import type { Action } from "./apis";
import { claude, codex } from "./harnesses";
import { Machine, test } from "./machine";
import type { Step, Turn } from "./model";
import { expectNoRefusal, expectSilence, PLAN, REPLIES, requestIn, sendReview, TASKS } from "./review";
import type { Terminal } from "./terminal";

/** The skill's commands, by one route. */
type Route = {
  harness: string;
  open(machine: Machine): Promise<Terminal>;
  begin: Action[];
  /** Does as the wake-up says. */
  fetch: Step;
  respond(input: object): Action;
  /** From the first task to the second. Plan mode allows no work. */
  work: Action[];
};

const START = { file: "plan.md", sync: true, agent: "Ada" };
const TOOLS = ["start", "signals", "respond", "next_items", "tick_items"].map(
  (tool) => `mcp__planseat__${tool}`,
);

function inShell({ shell }: Pick<typeof codex, "shell">): Omit<Route, "harness" | "open"> {
  const run = (words: string) => shell(`planseat ${words}`);
  return {
    begin: [run("start --file plan.md --sync --agent Ada")],
    fetch: ({ news }) => run(/run `planseat ([^`]+)`/.exec(news)?.[1] ?? ""),
    respond: (input) => run(`respond --input '${JSON.stringify(input).replaceAll("'", "\\u0027")}'`),
    work: [run("tasks next"), run("tasks tick ^t1"), run("tasks next")],
  };
}

function byShell(mode: "manual" | "plan"): Route {
  const { begin, work, ...rest } = inShell(claude);
  return {
    ...rest,
    harness: "claude-code",
    open: (machine) => claude.open(machine, mode),
    begin: [{ tool: "Skill", input: { skill: "planseat" } }, ...begin],
    work: mode === "plan" ? [] : work,
  };
}

function byMcp({ mcp }: Pick<typeof codex, "mcp">): Omit<Route, "harness" | "open"> {
  return {
    begin: [mcp("start", START)],
    fetch: mcp("signals", { now: true }),
    respond: (input) => mcp("respond", input),
    work: [mcp("next_items"), mcp("tick_items", { refs: ["^t1"] }), mcp("next_items")],
  };
}

function byClaudesMcp(mode: "manual" | "plan"): Route {
  const { begin, work, ...rest } = byMcp(claude);
  return {
    ...byShell(mode),
    ...rest,
    begin: [claude.load(...TOOLS), ...begin],
    work: mode === "plan" ? [] : work,
  };
}

const CODEX: Route = {
  harness: "codex",
  open: codex.open,
  ...byMcp(codex),
  fetch: ({ news }) => codex.mcp("signals", JSON.parse(/`signals` with (\{.*\})/.exec(news)?.[1] ?? "{}")),
};

const ROUTES: [string, Route][] = [
  ["Claude Code by shell", byShell("manual")],
  ["Claude Code by MCP", byClaudesMcp("manual")],
  ["Claude Code by shell in plan mode", byShell("plan")],
  ["Claude Code by MCP in plan mode", byClaudesMcp("plan")],
  ["Codex by MCP", CODEX],
  [
    "Codex by shell, with no sandbox",
    {
      ...CODEX,
      ...inShell(codex),
      fetch: CODEX.fetch,
      open: (machine) => codex.open(machine, "--sandbox", "danger-full-access"),
    },
  ],
];

const END = { say: "Over to you." };
const WAKES = /\\?"wake\\?":true/;

async function start(machine: Machine, route: Route): Promise<[Terminal, Person]> {
  await machine.run("planseat", "setup", route.harness);
  await machine.write("plan.md", PLAN);
  const terminal = await route.open(machine);
  const turns = await machine.model.play(() => terminal.enter("Plan it"), ...route.begin, END);
  expect(turns.at(-1)?.news).toMatch(WAKES);
  const person = await Person.join(await machine.pageUrl());
  await person.seesSeat("wakes", true);
  return [terminal, person];
}

test.for(ROUTES)(
  "%s is woken for each request, and asks nothing",
  async ([name, route], { machine, model }) => {
    const [, person] = await start(machine, route);
    const delays: number[] = [];
    const wake = async (cause: () => Promise<void>, ...steps: Step[]): Promise<Turn[]> => {
      let sent = 0;
      const turns = await model.play(
        async () => {
          await cause();
          sent = performance.now();
        },
        route.fetch,
        ...steps,
        END,
      );
      delays.push(Math.round((turns[0]?.at ?? 0) - sent));
      expect(turns[0]?.news).toContain("something waits for you");
      await expectSilence(model);
      return turns;
    };
    await expectSilence(model);

    const asked = await wake(
      () => person.ask("q1", "at once", "Why the hurry?"),
      route.respond({ request: "q1", text: 'Jobs aren\'t long:\n\n# Why\n\n`run $JOB` > {a,b}; "fast"' }),
    );
    expect(asked.map((turn) => turn.news.includes("Why the hurry?"))).toEqual([false, true, false]);
    await wake(
      () => sendReview(person),
      (turn) => route.respond({ ...REPLIES, request: requestIn(turn) }),
    );
    for (const { id } of JSON.parse(await machine.run("planseat", "read")).suggestions) {
      await person.signal("suggestion.accept", { id });
    }
    for (const id of ["c1", "c2"]) await person.signal("comment.resolve", { id });
    const approved = await wake(() => person.signal("plan.approved", {}));
    expect(approved[1]?.news).toContain("plan.approved");
    expect(await machine.read("plan.md")).toContain("a jobs table");

    await wake(
      () => person.signal("plan.tasks.request", { request: "b1" }),
      route.respond({ request: "b1", text: "Two tasks.", tasks: TASKS }),
    );
    const worked = await wake(() => person.acceptTasks(), ...route.work);
    expect(worked.at(-1)?.news).toContain(route.work.length ? "Write the worker" : "tasks.written");
    expectNoRefusal(model.turns);
    console.log(`${name}: ${model.turns.length} model requests; woken after ${delays.join(", ")} ms`);
  },
);

const IDLE_SECONDS = Number(process.env.PLANSEAT_IDLE_SECONDS ?? 5);

test("idle agents ask their models nothing", { timeout: (IDLE_SECONDS + 240) * 1000 }, async () => {
  const idle = async (route: Route): Promise<void> => {
    const machine = await Machine.create();
    onTestFinished(() => machine.end());
    const [, person] = await start(machine, route);
    // A harness may still ask for a title after the turn.
    await expectSilence(machine.model);
    const before = machine.model.requests;
    await expectSilence(machine.model, IDLE_SECONDS);
    expect(machine.model.requests).toBe(before);
    const turns = await machine.model.play(
      () => person.ask("q1", "at once", "Still there?"),
      route.fetch,
      END,
    );
    expect(turns[1]?.news).toContain("Still there?");
  };
  await Promise.all([byShell("manual"), CODEX].map(idle));
});

test("in its sandbox, Codex's shell is sent to the tools without a prompt", async ({ machine, model }) => {
  await machine.run("planseat", "setup", "codex");
  await machine.write("plan.md", PLAN);
  const terminal = await codex.open(machine);
  const turns = await model.play(
    () => terminal.enter("Plan it"),
    ...inShell(codex).begin,
    ...CODEX.begin,
    END,
  );
  expect(turns[1]?.news).toMatch(/SANDBOXED.*planseat mcp/);
  expect(turns[2]?.news).toMatch(WAKES);
});

test("Claude Code is reminded once of a request that it leaves unanswered", async ({ machine, model }) => {
  const route = byShell("manual");
  const [, person] = await start(machine, route);
  const turns = await model.play(() => person.ask("q1", "at once", "Why?"), route.fetch, END, END);
  expect(turns[2]?.news).toContain("still unanswered");
  await expectSilence(model);
});

test("after /clear only the conversation that starts the plan again is woken", async ({ machine, model }) => {
  const route = byClaudesMcp("manual");
  const [terminal, person] = await start(machine, route);
  await terminal.enter("/clear");
  await person.seesSeat("wakes", false);
  await model.play(() => terminal.enter("Something else"), END);
  await person.ask("q1", "at once", "Why?");
  await expectSilence(model);
  const turns = await model.play(() => terminal.enter("Plan again"), ...route.begin, END, route.fetch, END);
  expect(turns.at(-1)?.news).toContain("Why?");
});

test("when Claude Code is closed, nothing waits to wake it", async ({ machine }) => {
  const [terminal, person] = await start(machine, byShell("manual"));
  await terminal.close();
  await person.seesSeat("wakes", false);
});

test("Claude Code asks before a command that could do harm", async ({ machine, model }) => {
  const [terminal] = await start(machine, byShell("manual"));
  const withModel = "start --file plan.md --sync --mo'del' @fast";
  const turns = await model.play(() => terminal.enter("Go on"), claude.shell(`planseat ${withModel}`), END);
  expect(turns[1]?.news).toContain("needs the person's permission");
  for (const command of [
    `--ask ${withModel}`,
    "delete plan.md",
    "export --out a.md",
    "start --file plan.md",
  ]) {
    await model.play(() => terminal.enter("Try another"), claude.shell(`planseat ${command}`));
    await terminal.shows("Do you want to proceed?");
    await terminal.press("Escape");
    await expect.poll(() => terminal.screen()).not.toContain("Do you want to proceed?");
  }
});

test.for([
  ["codex exec", "codex", ["codex", "exec"], byMcp(codex), codex.mcp("signals")],
  [
    "claude -p",
    "claude-code",
    ["claude", "--permission-mode", "manual", "-p"],
    byShell("manual"),
    claude.shell("planseat signals --timeout 100"),
  ],
] as const)(
  "%s cannot be woken, and waits instead",
  async ([, harness, command, route, wait], { machine, model }) => {
    await machine.run("planseat", "setup", harness);
    await machine.write("plan.md", PLAN);
    const [program, ...flags] = command;
    model.script(...route.begin, wait);
    const ran = machine.run(program, ...flags, "Plan it");
    await model.hasPlayed();
    expect(model.turns.at(-1)?.news).toMatch(/\\?"wake\\?":false/);
    const person = await Person.join(await machine.pageUrl());
    await model.play(
      () => person.ask("q1", "at once", "Why?"),
      route.respond({ request: "q1", text: "So." }),
      wait,
    );
    await model.play(() => person.signal("plan.approved", {}), END);
    expect(await ran).toContain(END.say);
    expectNoRefusal(model.turns);
  },
);
