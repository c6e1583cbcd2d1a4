/** opencode and Gemini CLI, which cannot be woken. With nobody to ask, each refuses a tool that no rule allows. */

import { join } from "node:path";
import { expect } from "vitest";
import { Person } from "../mcp/person";
import { type Machine, test } from "./machine";
import { expectNoRefusal, PLAN } from "./review";

type Other = { prefix: string; command: [string, ...string[]]; onboard(machine: Machine): Promise<void> };

const opencode: Other = {
  prefix: "planseat_",
  command: ["opencode", "run"],
  onboard(machine) {
    machine.env.OPENCODE_DISABLE_MODELS_FETCH = "1";
    const settings = {
      model: "anthropic/scripted",
      provider: { anthropic: { options: { baseURL: `${machine.model.url}/v1` }, models: { scripted: {} } } },
      permission: { "*": "ask" },
    };
    return machine.write(join(machine.home, ".config/opencode/opencode.json"), JSON.stringify(settings));
  },
};

const gemini: Other = {
  prefix: "mcp_planseat_",
  command: ["gemini", "--model", "scripted", "--prompt"],
  async onboard(machine) {
    Object.assign(machine.env, { GEMINI_API_KEY: "scripted", GOOGLE_GEMINI_BASE_URL: machine.model.url });
    const write = (name: string, content: object) =>
      machine.write(join(machine.home, ".gemini", name), JSON.stringify(content));
    await write("trustedFolders.json", { [machine.project]: "TRUST_FOLDER" });
    await write("settings.json", {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
    });
  },
};

test.for([
  ["opencode", opencode],
  ["gemini", gemini],
] as const)("%s finds the skill, and runs the loop unasked", async ([name, other], { machine, model }) => {
  await other.onboard(machine);
  await machine.run("planseat", "setup", name);
  await machine.write("plan.md", PLAN);
  const call = (tool: string, input: object = {}) => ({ tool: other.prefix + tool, input });
  model.script(
    call("start", { file: "plan.md", sync: true, model: "@fast" }),
    call("start", { file: "plan.md", sync: true }),
    call("signals"),
  );
  const ran = machine.run(...other.command, "Plan it");
  await Promise.race([model.hasPlayed(), ran]);
  expect(JSON.stringify(model.turns[0]?.body)).toContain("live in their browser");
  expect(model.turns[1]?.news).toContain("needs the person's permission");
  expect(model.turns[2]?.news).toMatch(/\\?"wake\\?":false/);

  const person = await Person.join(await machine.pageUrl());
  const asked = await model.play(
    () => person.ask("q1", "at once", "Why the hurry?"),
    call("respond", { request: "q1", text: "Jobs are short." }),
    call("signals"),
  );
  expect(asked[0]?.news).toContain("Why the hurry?");
  expectNoRefusal(asked);
  await model.play(() => person.signal("plan.approved", {}), call("export", { out: "copy.md" }));
  await ran;
  await expect(machine.read("copy.md")).rejects.toThrow("ENOENT");
});
