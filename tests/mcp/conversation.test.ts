import { existsSync } from "node:fs";
import { expect } from "vitest";
import { type Agent, type Project, test } from "./fixture";
import { PATIENCE, Person } from "./person";

const DRAFT =
  "# Retries 🌍\n\n## Approach\n\nRetry at once from a Redis list.\n\n## Rollout\n\nBehind a flag.\n";

async function begin(project: Project, agent: Agent, file = "plan.md", draft = DRAFT) {
  await project.write(file, draft);
  const started = await agent.call("start", { file, agent: "Claude", detach: true });
  return { started, person: await Person.join(started.url) };
}

test.for([
  ["initialize", "legacy"],
  ["2026-07-28", { pin: "2026-07-28" }],
] as const)("a plan goes from draft to approval (%s)", async ([, mode], { project }) => {
  const agent = await project.connect([], { versionNegotiation: { mode } });
  const { started, person } = await begin(project, agent);
  expect(started).toMatchObject({ event: "started", revision: 0, role: "primary", resumed: false });

  // A request about a selection, answered while the person types above it.
  const waiting = agent.call("signals");
  await person.seesListening(true);
  await person.ask("q1", "Retry at once", "Be gentler");
  expect(await waiting).toMatchObject({
    kind: "ask.request",
    payload: { id: "q1" },
    context: { quote: "Retry at once", section: "Approach" },
  });
  await person.typeAfter("Retries 🌍", " v2");
  const words = `don't "x" $HOME Grüße`;
  const answering = agent.lines("respond", { request: "q1", text: words, replace: "Back off", next: true });
  await expect.poll(() => person.reads(), PATIENCE).toContain("Back off");
  const reply = await person.waitFor((message) => message.kind === "agent.reply");
  expect(reply.payload).toMatchObject({ request: "q1", text: words });

  // A task, which the same call receives, done as a run from a candidate.
  await person.signal("agent.request", { id: "q2", text: "Say how we roll back" });
  const [answered, task] = await answering;
  expect(task).toMatchObject({ kind: "agent.request", payload: { id: "q2" } });
  await person.signal("suggestion.accept", { id: answered.ids[0] });
  await agent.call("run", { payload: { run: "r1", state: "working" } });
  await agent.call("note", { text: "Reading the rollout" });
  await agent.call("apply", { edits: [{ quote: "a Redis list", text: "a table" }] });
  const { candidate } = await agent.call("draft");
  await project.write(candidate, `${await project.read(candidate)}\nTurn it off to roll back.\n`);
  await agent.call("respond", { request: "q2", text: "Added.", candidate, mode: "apply" });
  await agent.call("run", { payload: { run: "r1", state: "done" } });
  await person.signal("run.reviewed", { run: "r1" });
  expect(await agent.call("signals")).toMatchObject({ kind: "run.reviewed" });

  // Ghost text, a suggestion that is turned down, and a thread from the agent's side.
  await person.signal("complete.request", { request: 1, position: 3 });
  const { from, payload } = await agent.call("signals");
  await agent.call("complete", { to: from, ...payload, text: "ghost" });
  const ghost = await person.waitFor((message) => message.kind === "complete.suggestion");
  expect(ghost.payload.text).toBe("ghost");
  const { ids } = await agent.call("suggest", { edits: [{ quote: "a flag", text: "two flags" }] });
  expect((await agent.call("read")).suggestions).toMatchObject([{ id: ids[0], author: "Claude" }]);
  await person.signal("suggestion.reject", { id: ids[0] });
  const pushed = await agent.call("push", { about: "The table needs an index" });
  await agent.call("signals", { kind: "agent.reply", payload: { request: pushed.request, text: "Noted." } });

  await person.signal("plan.approved", { note: "Ship it" });
  expect(await agent.call("signals")).toMatchObject({ kind: "plan.approved", payload: { note: "Ship it" } });
  await agent.refused("PLAN_APPROVED", "apply", { edits: [{ quote: "a table", text: "a file" }] });
  expect(await agent.call("log", { risk: "low", summary: "Retries back off." })).toEqual({ ok: true });

  const approved =
    "# Retries 🌍 v2\n\n## Approach\n\nBack off from a table.\n\n## Rollout\n\nBehind a flag.\n\nTurn it off to roll back.\n";
  expect(await person.reads()).toBe(approved);
  expect((await agent.attempt("export")).blocks).toEqual([approved]);
  await agent.call("export", { out: "plan.md" });
  expect(await project.read("plan.md")).toBe(approved);
  await agent.call("export", { format: "html", out: "plan.html" });
  expect(await project.read("plan.html")).toContain("<h2>Rollout</h2>");
  await agent.call("stop");
  expect(existsSync(started.handle)).toBe(false);
  await agent.refused("HANDLE_INVALID", "read");
  expect((await agent.attempt("export", { artifact: started.artifact })).blocks).toEqual([approved]);
});

test("every verb is a tool whose schema stands alone", async ({ agent }) => {
  const { tools } = await agent.client.listTools();
  const verbs =
    "start signals read suggest apply complete run respond draft note push log export stop status";
  expect(tools.map((tool) => tool.name)).toEqual(expect.arrayContaining(verbs.split(" ")));
  expect(new Set(tools.map((tool) => tool.name)).size).toBe(tools.length);
  expect(JSON.stringify(tools)).not.toMatch(/"\$ref"|"format":"u?int/);
  expect(tools.find((tool) => tool.name === "respond")?.inputSchema).toMatchObject({
    required: ["request"],
    additionalProperties: false,
    properties: { handle: {}, next: { type: "boolean" }, edits: { items: { required: ["quote", "text"] } } },
  });
});

test("a tool gives the same JSON as its command, refusals included", async ({ project, agent }) => {
  await begin(project, agent);
  const { blocks } = await agent.attempt("read", { section: "Rollout" });
  expect(`${blocks}\n`).toBe(await project.planseat("read", "--section", "Rollout"));

  const input = { edits: [{ quote: "a Redis lost", text: "a table" }] };
  const failed = await project.planseat("apply", "--input", JSON.stringify(input)).catch((error) => error);
  expect({ error: await agent.refused("QUOTE_NOT_FOUND", "apply", input) }).toEqual(
    JSON.parse(failed.stderr),
  );
});

test("bad input is refused by the field's name", async ({ project, agent }) => {
  await begin(project, agent);
  const cases: [string, Record<string, unknown>, string][] = [
    ["read", { sektion: "Rollout" }, "sektion"],
    ["read", { handle: 7 }, "handle"],
    ["apply", { edits: [{ quote: "flag", text: "switch", ocurrence: 1 }] }, "ocurrence"],
    ["respond", { request: "q1", text: "Hi", nxt: true }, "nxt"],
    ["respond", { request: "q1" }, "text"],
    ["signals", { timeout: -1 }, "timeout"],
    ["signals", { wait: 1 }, "wait"],
    ["stop", { now: true }, "now"],
    ["capture", { text: DRAFT, artifcat: "k7x2" }, "artifcat"],
    ["export", { format: "html" }, "out"],
    ["export", { output: "plan.md" }, "output"],
    ["log", { event: "plan.eaten", risk: "low", summary: "" }, "event"],
    ["start", { file: "-" }, "file"],
    ["start", { file: "/dev/stdin" }, "file"],
    ["export", { out: "/dev/stdout" }, "out"],
  ];
  for (const [tool, fields, named] of cases) {
    expect((await agent.refused("INVALID_INPUT", tool, fields)).message).toContain(named);
  }
  await expect(agent.attempt("approve")).rejects.toThrow("approve");
  expect(await agent.call("read")).toMatchObject({ content: DRAFT, revision: 0 });
});

test("a cancelled wait stops listening and takes nothing", async ({ project, agent }) => {
  const { person } = await begin(project, agent);
  const patience = new AbortController();
  const waiting = agent.call("signals", {}, patience.signal);
  await person.seesListening(true);
  patience.abort();
  await expect(waiting).rejects.toThrow();
  await person.seesListening(false);

  const ids = ["q1", "q2", "q3"];
  for (const id of ids) await person.signal("agent.request", { id, text: "Work" });
  for (const id of ids) {
    const signal = await agent.call("signals");
    expect([signal.payload.id, signal.redelivered]).toEqual([id, undefined]);
  }
  expect(await agent.call("signals", { timeout: 0 })).toEqual({ event: "timeout", state: "draft" });
});

test("a response stands when the wait after it is cancelled", async ({ project, agent }) => {
  const { person } = await begin(project, agent);
  await person.ask("q1", "a flag", "More");
  await agent.call("signals");
  const patience = new AbortController();
  const response = { request: "q1", text: "Done.", replace: "two flags" };
  const answering = agent.lines("respond", { ...response, next: true }, patience.signal);
  await person.seesListening(true);
  patience.abort();
  await expect(answering).rejects.toThrow();

  // The agent cannot know, and sends it again.
  await agent.call("respond", response);
  expect((await agent.call("read")).suggestions).toHaveLength(1);
});

test("two seats keep their plans and signals apart", async ({ project, agent }) => {
  const api = await begin(project, agent, "api.md", "# API\n");
  const ui = await begin(project, agent, "docs/ui.md", "# UI\n");
  const { message } = await agent.refused("HANDLE_INVALID", "read");
  for (const { started } of [api, ui]) expect(message).toContain(started.handle);
  await agent.refused("HANDLE_IN_USE", "start", { file: "api.md" });

  const forApi = agent.call("signals", { handle: "api.collab.json" });
  const forUi = agent.call("signals", { handle: ui.started.handle });
  await ui.person.signal("agent.request", { id: "ui", text: "Work" });
  expect((await forUi).payload.id).toBe("ui");
  await api.person.signal("agent.request", { id: "api", text: "Work" });
  expect((await forApi).payload.id).toBe("api");

  const status = await agent.call("status");
  expect(status.seats.map((seat: { handle: string }) => seat.handle).sort()).toEqual(
    [api, ui].map(({ started }) => started.handle),
  );
  await agent.call("stop", { handle: api.started.handle });
  expect((await agent.call("read")).content).toBe("# UI\n");
});

test("it drives a seat that it does not host, and leaves it running", async ({ project, agent }) => {
  await project.write("plan.md", DRAFT);
  const { url, handle } = JSON.parse(await project.planseat("start", "--file", "plan.md", "--detach"));
  const person = await Person.join(url);
  await person.ask("q1", "a flag", "More");
  expect((await agent.call("signals", { handle })).payload.id).toBe("q1");
  await agent.call("respond", { request: "q1", text: "Done.", replace: "two flags", mode: "apply" });

  await agent.client.close();
  expect(JSON.parse(await project.planseat("read")).content).toContain("Behind two flags.");
});

test("an unanswered request passes to the next server", async ({ project, agent }) => {
  const { started, person } = await begin(project, agent);
  await person.ask("q1", "a flag", "More");
  await agent.call("signals");
  await agent.call("apply", { edits: [{ quote: "Redis", text: "Valkey" }] });
  await agent.client.close();
  expect(existsSync(started.handle)).toBe(false);

  const successor = await project.connect();
  expect(await successor.call("start", { file: "plan.md", agent: "Claude" })).toMatchObject({
    resumed: true,
  });
  const again = await successor.call("signals");
  expect(again).toMatchObject({ payload: { id: "q1" }, redelivered: true });
  expect(again.landed.runs, "the write attached to the claim").toHaveLength(1);
});
