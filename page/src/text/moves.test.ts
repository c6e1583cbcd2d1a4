import { expect, test } from "vitest";
import { apply, Random, seeds } from "../../testing/random";
import type { Move, Op } from "../wire";
import { followMoves } from "./moves";
import { append, transform } from "./op";

function normal(...components: Op): Op {
  const op: Op = [];
  for (const component of components) append(op, component);
  return op;
}

test("random edits within lines end up in those lines, wherever they are moved", () => {
  for (const seed of seeds(500)) {
    const random = new Random(seed);
    const lines = ["one😎", "two", "three"];
    const edits = lines.map((line) => random.op(line).map((it) => (typeof it === "string" ? "X😎" : it)));
    const [one, two, three] = lines.map((line, index) => `${apply(line, edits[index] ?? [])}\n`);
    const base = `${lines.join("\n")}\n`;
    const mine = normal(...edits.flatMap((op) => [...op, 1]));
    const theirs = normal(-5, 4, 6, "one😎\n");
    const move: Move = { from: [0, 5], to: [10, 15] };

    const { followUp, moves } = followMoves([mine], theirs, [move]);
    const final = apply(apply(apply(base, mine), transform(mine, theirs)[1]), followUp);
    expect(final, `seed ${seed}`).toBe(`${two}${three}${one}`);
    const moved = moves.flatMap(({ from, to }) => [
      [...apply(base, mine)].slice(...from),
      [...final].slice(...to),
    ]);
    expect(
      moved.map((it) => it.join("")),
      `seed ${seed}`,
    ).toEqual([one, one]);
  }
});

test.each([
  ["the moved item and the break after it", [13, -7], "3. bb\n"],
  ["the moved item and the break before it", [12, -7, 1], "3. bb\n"],
  ["the item that is only renumbered", [7, -6, 7], "2. ccc\n"],
  ["that item, and the next one's old number", [7, "2", -7, 6], "2. ccc\n"],
])("nothing is left of %s, if I delete that", (_name, mine, rest) => {
  const base = "1. aaa\n2. bb\n3. ccc\n";
  const theirs = [7, "2. ccc\n3", -1, 5, -7];
  const { followUp } = followMoves([mine], theirs, [{ from: [14, 19], to: [8, 13] }]);
  expect(apply(apply(apply(base, mine), transform(mine, theirs)[1]), followUp)).toBe(`1. aaa\n${rest}`);
});
