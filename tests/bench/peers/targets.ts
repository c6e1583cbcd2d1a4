/** Planseat's targets, each as a ratio of figures from this run. */

import { PLANSEAT } from "./clients/planseat";
import { RELAY } from "./clients/relay";
import { printTable, shown } from "./figures";
import type { Row, Table } from "./parts";

export interface Target {
  what: string;
  figure: number;
  bound: number;
  atLeast?: boolean;
}

const USUAL = "20 KB";
const USUAL_MEMORY_MB = 20;

/** The peer with the lowest figure, and that figure. */
function best(table: Table, row: Row): [string, number] {
  const peers = [...table.servers].filter((server) => server !== PLANSEAT && server !== RELAY);
  const figures = peers.map((peer): [string, number] => [peer, table.of(row, peer)]);
  return figures.filter(([, figure]) => figure >= 0).sort((a, b) => a[1] - b[1])[0] ?? ["", Number.NaN];
}

export function oneWriterTargets(tables: Map<string, Table>): Target[] {
  const ours = (size: string, row: Row): number => tables.get(size)?.of(row, PLANSEAT) ?? Number.NaN;
  const againstPeers = [...tables].flatMap(([size, table]): Target[] => {
    const [[quickest, reach], [joiner, join]] = [best(table, "reach"), best(table, "join")];
    const floor = table.of("join", RELAY);
    return [
      {
        what: `${size}: reach ≤ ${quickest}'s + a synced write, ms`,
        figure: ours(size, "reach"),
        bound: reach + ours(size, "syncedWrite"),
      },
      { what: `${size}: join ≤ ${joiner}'s, ms`, figure: ours(size, "join"), bound: join },
      {
        what: `${size}: join ≤ halfway from the relay's to ${joiner}'s, ms`,
        figure: ours(size, "join"),
        bound: (floor + join) / 2,
      },
    ];
  });
  return [
    ...againstPeers,
    {
      what: `2 MB: reach ≤ 1.25 × that at ${USUAL}, ms`,
      figure: ours("2 MB", "reach"),
      bound: 1.25 * ours(USUAL, "reach"),
    },
    { what: `${USUAL}: memory, MB`, figure: ours(USUAL, "memory"), bound: USUAL_MEMORY_MB },
  ];
}

export function manyPlansTarget(table: Table): Target {
  const [peer] = best(table, "cpu");
  return {
    what: `Edits per second of CPU ≥ 2 × ${peer}'s`,
    figure: table.of("perCpuSecond", PLANSEAT),
    bound: 2 * table.of("perCpuSecond", peer),
    atLeast: true,
  };
}

/** Leaves out those whose servers or sizes were not in the run. */
export function printTargets(targets: Target[]): void {
  const rows = targets
    .filter(({ figure, bound }) => Number.isFinite(figure + bound))
    .map(({ what, figure, bound, atLeast }) => {
      const met = atLeast ? figure >= bound : figure <= bound;
      return [what, shown(figure), shown(bound), (figure / bound).toFixed(2), met ? "met" : "missed"];
    });
  if (rows.length > 0) printTable(["Target", PLANSEAT, "Bound", "Ratio", "Result"], rows);
}
