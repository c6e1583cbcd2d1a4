/** From saving a source file to its diff in the page, in a small and in a large repository. Prints a markdown table. */

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { openApproval, panel } from "../browser/controls";
import { expect, test, visit } from "../browser/fixture";
import { NAME, SyncedFile } from "../browser/synced";

const ROUNDS = 11;
const BOUND_MS = 300;
const SOURCE = "fn helper(queue: &mut Queue) -> Result<(), Error> {\n    queue.retry(3)\n}\n".repeat(28);

const path = (file: number): string =>
  `src/area_${Math.floor(file / 400)}/part_${Math.floor(file / 20)}/unit_${file}.rs`;
const median = (values: number[]): number =>
  values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

const rows: string[] = [];

for (const files of [1_000, 100_000]) {
  test(`${files} files`, async ({ page, home }) => {
    for (let file = 0; file < files; file++) {
      const full = join(home.folder, path(file));
      if (file % 20 === 0) mkdirSync(dirname(full), { recursive: true });
      writeFileSync(full, SOURCE);
    }
    await home.write(NAME, `# Retries\n\n## Approach\n\nChange \`${path(1)}\` and \`src/area_1/\`.\n`);
    await home.write(".gitignore", "/home/\n");
    const file = new SyncedFile(home);
    await file.git("init");
    await file.git("add", ".");
    await file.git("commit", "--quiet", "--message", "Begin");
    const agent = await file.seatAgent();
    await visit(page, agent.url);
    const approve = (await openApproval(page)).getByRole("button", { name: /^Approve/ }).first();
    const timed = async (work: () => Promise<unknown>): Promise<number> => {
      const began = performance.now();
      await work();
      return performance.now() - began;
    };
    const heard = await timed(() => approve.click().then(() => agent.next("plan.approved")));
    await page.getByRole("tab", { name: "Work" }).click();
    await expect(panel(page)).toContainText("No changes since approval");

    async function save(name: string, mark: string): Promise<number> {
      const drawn = page.waitForFunction(
        (text) => document.querySelector(".work-list")?.textContent?.includes(text),
        mark,
      );
      return timed(() => home.write(name, `// ${mark}\n${SOURCE}`).then(() => drawn));
    }
    const [saved, made, command]: [number[], number[], number[]] = [[], [], []];
    for (let round = 0; round < ROUNDS; round++) saved.push(await save(path(1), `saved ${round}.`));
    for (let round = 0; round < ROUNDS; round++)
      made.push(await save(`src/area_1/new_${round}.rs`, `made ${round}.`));
    for (let round = 0; round < 3; round++) command.push(await timed(() => agent.run("work", "--json")));
    const figures = [median(saved), median(made), median(command), heard].map(Math.round);
    const result = Math.max(median(saved), median(made)) <= BOUND_MS ? "met" : "missed";
    rows.push(`| ${files} files | ${figures.join(" | ")} | ${result} |`);
  });
}

test.afterAll(() => {
  const columns = [
    "p50 ms",
    "A save to its diff",
    "A new file to its diff",
    "`planseat work`",
    "Approval to the agent",
    `Within ${BOUND_MS} ms`,
  ];
  process.stdout.write(
    `\n| ${columns.join(" | ")} |\n|${" --- |".repeat(columns.length)}\n${rows.join("\n")}\n`,
  );
});
