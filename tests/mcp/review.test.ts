/** Review rounds through MCP, with no seat. */

import { expect } from "vitest";
import { type Agent, test } from "./fixture";
import { Person } from "./person";

const DRAFT = "# Retries\n\nUse Redis.\n";

async function begin(agent: Agent): Promise<{ artifact: string; person: Person }> {
  const { artifact, url } = await agent.call("capture", { text: DRAFT });
  return { artifact, person: await Person.join(url) };
}

async function openRequests(agent: Agent, artifact: string): Promise<string[]> {
  const { requests } = await agent.call("revise", { artifact, json: true });
  return requests.map(({ id }: { id: string }) => id);
}

test("a capture closes what revise gave, and nothing that came after", async ({ agent }) => {
  const { artifact, person } = await begin(agent);
  await person.ask("seen", "Redis", "Without Redis?");
  expect(await openRequests(agent, artifact)).toEqual(["seen"]);
  await person.signal("agent.request", { id: "unseen", text: "Add a rollback" });
  await agent.call("capture", { artifact, text: DRAFT.replace("Redis", "NATS") });
  expect(await openRequests(agent, artifact)).toEqual(["unseen"]);
});

test("respond answers with a change, or with tasks", async ({ agent }) => {
  const { artifact, person } = await begin(agent);
  await person.ask("ask", "Redis", "Without Redis?");
  const { ids } = await agent.call("respond", { artifact, request: "ask", text: "Yes", replace: "NATS" });
  await person.signal("suggestion.accept", { ids });
  await person.signal("plan.approved", {});
  await person.signal("plan.tasks.request", { request: "tasks" });
  expect(await openRequests(agent, artifact)).toEqual(["tasks"]);
  const tasks = [{ key: "t1", title: "Ship", risk: "low" }];
  await agent.call("respond", { artifact, request: "tasks", text: "One task", tasks });
  await person.waitFor((message) => message.records?.plan?.tasks?.tasks[0].title === "Ship");
  expect(await openRequests(agent, artifact)).toEqual([]);
});

test("a capture that holds a NUL is refused", async ({ agent }) => {
  const { artifact } = await begin(agent);
  for (const target of [{}, { artifact }]) {
    const { message } = await agent.refused("INVALID_INPUT", "capture", { ...target, text: `${DRAFT}\0` });
    expect(message).toContain("NUL");
  }
  expect((await agent.attempt("show", { artifact })).blocks).toEqual([DRAFT]);
});
