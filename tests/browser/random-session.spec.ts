/** A person and an agent act at random. `SEEDS=20` runs more sessions, and `SEED=7` starts from that one. */

import type { Page } from "@playwright/test";
import type { PersonSignal } from "../../page/src/wire";
import { Random } from "../../page/testing/random";
import { button, clipboard, panel } from "./controls";
import { type Agent, editor, expect, saved, sendSignals, visit } from "./fixture";
import { watchForMarkup } from "./markup";
import { test } from "./proxy";

const STEPS = 90;
const KEYS = [
  ...["Backspace", "Delete", "Enter", "Home", "End", "ArrowLeft", "ArrowRight", "Alt+ArrowDown"],
  ...["Shift+ArrowDown", "Shift+ArrowUp", "Shift+End", "Shift+Home"],
  ...["z", "z", "z", "Shift+z", "x", "x", "v", "v", "Backspace"].map((key) => `ControlOrMeta+${key}`),
];
const DRAFT = [1, 2, 3]
  .map(
    (part) =>
      `## Part${part}\n\nUse queue${part} 😎 for jobs${part}.\n\n1. Copy${part} rows\n2. Drop${part} table\n\n`,
  )
  .join("");

class Session {
  private readonly runs: string[] = [];
  private readonly suggestions: string[] = [];
  private words = 0;

  constructor(
    private readonly page: Page,
    private readonly agent: Agent,
    private readonly random: Random,
  ) {}

  async step(): Promise<void> {
    const { keyboard } = this.page;
    const actions: [number, () => Promise<unknown>][] = [
      [3, () => keyboard.type(` ${this.word()}`)],
      [8, () => keyboard.press(this.any(KEYS))],
      [4, () => this.click()],
      [2, () => this.decide()],
      [4, () => this.write("suggest")],
      [2, () => this.write("apply")],
      [1, () => this.verb("suggest", { revises: this.recent(this.suggestions), text: this.word() })],
      [1, () => this.moveSection()],
      [
        1,
        () => this.signal({ kind: "version.restore", payload: { version: `v${1 + this.random.below(2)}` } }),
      ],
      [
        2,
        () =>
          this.signal({ kind: this.any(["run.undo", "run.redo"]), payload: { run: this.recent(this.runs) } }),
      ],
      [1, () => this.signal({ kind: "suggestion.reopen", payload: { id: this.recent(this.suggestions) } })],
    ];
    await this.any(actions.flatMap(([weight, action]) => Array.from({ length: weight }, () => action)))();
  }

  private any<const Item>(items: readonly Item[]): Item {
    return items[this.random.below(items.length)] as Item;
  }

  private recent(labels: string[]): string {
    return this.any(labels.slice(-3)) ?? "none";
  }

  private word(): string {
    return `word${this.words++}`;
  }

  /** Mostly on or beside a suggestion, and sometimes dragging on from there. */
  private async click(): Promise<void> {
    const { page, random } = this;
    const boxes = await editor(page)
      .locator(random.below(3) > 0 ? "ins, del" : ".cm-line")
      .evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
    const box = this.any(boxes.filter(({ top, bottom, width }) => width > 0 && top > 80 && bottom < 800));
    if (!box) return;
    const [x, y] = [
      box.left + this.any([1, box.width / 2, Math.min(box.width + 30, 600)]),
      box.top + box.height / 2,
    ];
    await page.mouse.move(x, y);
    await page.mouse.down({ clickCount: this.any([1, 1, 2, 3]) });
    if (random.below(3) === 0) await page.mouse.move(x + 40, y + this.any([-40, 0, 40]), { steps: 2 });
    await page.mouse.up();
  }

  private async decide(): Promise<void> {
    await this.page.keyboard.press("Alt+ArrowDown");
    await this.page.keyboard.press(this.any(["ControlOrMeta+Enter", "ControlOrMeta+Shift+Enter"]));
  }

  private async write(verb: "suggest" | "apply"): Promise<void> {
    const text = await this.agent.run("export");
    const quote = this.any(text.match(this.any([/\w+\d/g, /\w.+/g, /\w.+\n+.+/g])) ?? ["Part"]);
    const added = this.word();
    const texts = [added, "", `${quote} ${added}`, `${quote}\n\n${added}`, `${added}\n\n${this.word()}`];
    await this.verb(verb, { edits: [{ quote, text: this.any(texts) }] });
  }

  private async moveSection(): Promise<void> {
    const { revision, content } = await this.agent.read();
    const sections = content.split(/^(?=## )/m);
    sections.unshift(...sections.splice(this.random.below(sections.length), 1));
    await this.verb("apply", { revision, text: sections.join("") });
  }

  /** A random action is often one that the channel refuses. */
  private async verb(name: string, input: object): Promise<void> {
    const result = await this.agent.verb<{ run?: string; ids?: string[] }>(name, input).catch(() => null);
    if (name === "apply" && result?.run) this.runs.push(result.run);
    this.suggestions.push(...(result?.ids ?? []));
  }

  private async signal(signal: PersonSignal): Promise<void> {
    await sendSignals(this.page, [signal]).catch(() => null);
  }
}

const first = Number(process.env.SEED ?? 1);
for (let seed = first; seed < first + Number(process.env.SEEDS ?? 2); seed++) {
  test(`random session ${seed} has no editor error and shows no markup`, async ({
    page,
    openPlan,
    network,
  }) => {
    const agent = await openPlan(DRAFT);
    // With a delay, the person's edits are often in flight when the agent writes.
    network.delayMs = seed % 2 === 0 ? 0 : 60;
    await visit(page, await network.to(agent));
    const markup = await watchForMarkup(page);
    const session = new Session(page, agent, new Random(seed));
    await page.evaluate(() => navigator.clipboard.writeText("pasted"));
    await editor(page).focus();
    for (let step = 0; step < STEPS; step++) {
      await session.step();
      expect(await markup(), `step ${step}`).toBeNull();
    }
    await saved(page);
    await expect(panel(page)).not.toContainText(/broke this suggestion|id:s_/);
    await expect(async () => {
      await button(page, "Copy the plan").click();
      expect(await clipboard(page)).toBe(await agent.run("export"));
    }).toPass();
    expect((await agent.read()).revision).toBeGreaterThan(STEPS / 10);
    expect(await markup()).toBeNull();
  });
}
