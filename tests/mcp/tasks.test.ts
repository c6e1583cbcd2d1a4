import { expect } from "vitest";
import { type Json, test } from "./fixture";

const LIST = "# Invoices\n\n- [[plans/export]]\n- [ ] Announce the export after:^pdf @noor\n";
const EXPORT = `# Export

## Formats @ines

- [x] Agree on the columns
- [ ] Add the CSV route due:2027-05-03
- [~] Render the PDF ^pdf est:2d
    Accountants print these, so keep to A4.
`;

const labels = (found: Json[]): string[] => found.map(({ node }) => node.label);

test("an agent finds its work, writes down steps, asks, ticks and checks", async ({ project, agent }) => {
  await project.write("TASKS.md", LIST);
  await project.write("plans/export.md", EXPORT);

  expect(await agent.call("next_items", { who: "ines", limit: 2 })).toMatchObject([
    {
      ref: "plans/export.md:7",
      path: ["Invoices", "Export", "Formats"],
      node: { label: "Render the PDF", status: "doing", estimate: 16, people: ["ines"] },
    },
    { ref: "plans/export.md:6", node: { status: "todo", due: "2027-05-03" } },
  ]);
  expect(JSON.stringify(await agent.call("show_tree", { file: "export.md" }))).toContain("keep to A4");

  const items = ["Pick a font  est:1h", "? Logo on every page?  @noor"];
  expect(await agent.call("add_items", { under: "Render", items })).toEqual({
    added: [
      { file: "plans/export.md", line: 9, text: "- [ ] Pick a font  est:1h" },
      { file: "plans/export.md", line: 10, text: "- [?] Logo on every page?  @noor" },
    ],
    diff: expect.stringContaining(
      "\n+    - [ ] Pick a font  est:1h\n+    - [?] Logo on every page?  @noor\n",
    ),
    no_longer_waiting: [],
  });
  expect((await agent.call("tick_items", { refs: ["pick a font"] })).ticked[0].text).toBe(
    "- [x] Pick a font  est:1h",
  );

  const before = await project.read("plans/export.md");
  const error = await agent.refused("VALIDATION_ERROR", "set_field", {
    ref: "Logo",
    key: "after",
    value: "^brand",
  });
  expect(error.message).toContain("plans/export.md:10:44: error[UNKNOWN_KEY]");
  expect(await project.read("plans/export.md")).toBe(before);

  expect(await agent.call("check_plans")).toEqual([]);
  expect(labels(await agent.call("find_items", { query: "is:ask @noor" }))).toEqual(["Logo on every page?"]);

  await agent.call("answer_question", { ref: "Logo", answer: "Only on the first." });
  const finished = await agent.call("mark_item", { ref: "^pdf", mark: "x" });
  expect(labels(finished.no_longer_waiting)).toEqual(["Announce the export"]);
  expect(await project.planseat("tasks", "check", "--strict")).toBe("No problems.\n");
});

test("a read tool gives what its command prints, from the files as they are now", async ({
  project,
  agent,
}) => {
  await agent.refused("NOT_FOUND", "list_plans");
  await project.write("TASKS.md", `${EXPORT}- [[gone]] est:long\n`);
  await project.write("gone.md", "- [ ] Back again\n");
  for (const [tool, fields, ...command] of [
    ["list_plans", {}, "list"],
    ["show_tree", {}, "tree"],
    ["next_items", { in: "gone.md" }, "next", "--in", "gone.md"],
    ["find_items", { query: "@ines is:open" }, "find", "@ines", "is:open"],
    ["check_plans", {}, "check"],
  ] as const) {
    const { blocks } = await agent.attempt(tool, fields);
    expect(`${blocks.join()}\n`).toBe(await project.planseat("tasks", ...command, "--json"));
  }
});

test("a connection adds at most its share of items, and a refused call uses none", async ({
  project,
  agent,
}) => {
  const items = (count: number): string[] => Array.from({ length: count }, (_, index) => `Step ${index}`);
  await agent.call("add_items", { items: items(19) });
  await agent.refused("TOO_LARGE", "add_items", { items: items(2) });
  await agent.refused("VALIDATION_ERROR", "add_items", { items: ["Lost after:^nothing"] });
  await agent.call("add_items", { items: items(1) });

  const other = await project.connect(["--max-new-items", "1"]);
  await other.call("add_items", { items: items(1) });
  await other.refused("TOO_LARGE", "add_items", { items: items(1) });
  expect((await agent.call("list_plans"))[0].total).toBe(21);
});
