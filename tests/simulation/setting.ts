/** What everyone in one seed shares. */

import { Random } from "../../page/testing/random";
import { Network } from "./network";
import type { Cue } from "./stage";
import type { Witness } from "./witness";

export class Setting {
  readonly network: Network;
  private readonly chance: Random;
  private names = 0;

  constructor(
    seed: number,
    readonly cue: Cue,
    readonly witness: Witness,
  ) {
    this.chance = new Random(seed);
    this.network = new Network(cue);
  }

  below(limit: number): number {
    return this.chance.below(limit);
  }

  /** All of them, or as often some or none. */
  readonly share = (waiting: number): number => (this.below(2) === 0 ? waiting : this.below(waiting + 1));

  any<Item>(items: readonly Item[]): Item | undefined {
    return items[this.below(items.length)];
  }

  /** Does one of these, each as often as its weight says. */
  oneOf<Result>(choices: [number, () => Result][]): Result {
    let roll = this.below(choices.reduce((sum, [weight]) => sum + weight, 0));
    for (const [weight, choice] of choices) {
      roll -= weight;
      if (roll < 0) return choice();
    }
    throw new RangeError("There is nothing to choose from");
  }

  name(prefix: string): string {
    return `${prefix}${++this.names}`;
  }
}
