/** Planseat beside its peers, under one client. Run it with `scripts/bench`, which lists the options. */

import { parseArgs } from "node:util";
import { hocuspocus } from "./clients/hocuspocus";
import { planseat } from "./clients/planseat";
import { relay } from "./clients/relay";
import { rustpad } from "./clients/rustpad";
import { sharedb } from "./clients/sharedb";
import { type Effort, type Entrant, manyPlans, oneWriter, typedPlans } from "./parts";
import { recording } from "./script";
import { manyPlansTarget, oneWriterTargets, printTargets } from "./targets";

/** Rustpad takes no more characters than this, and the other peers get the same. */
const PEERS_MOST = 262_144;

const { values: options, positionals: parts } = parseArgs({
  allowPositionals: true,
  options: {
    quick: { type: "boolean" },
    edits: { type: "string" },
    rounds: { type: "string" },
    kb: { type: "string" },
    servers: { type: "string" },
    rustpad: { type: "string" },
    "rustpad-pid": { type: "string" },
    trace: { type: "string", multiple: true },
  },
});

function count(written: string): number {
  if (!/^[1-9]\d*$/.test(written)) throw new Error(`expected a positive whole number, not "${written}"`);
  return Number(written);
}

function chosenEntrants(): Entrant[] {
  const known: Record<string, Entrant> = {
    planseat: { start: planseat, most: Number.POSITIVE_INFINITY },
    sharedb: { start: sharedb, most: PEERS_MOST },
    hocuspocus: { start: hocuspocus, most: PEERS_MOST },
    relay: { start: relay, most: Number.POSITIVE_INFINITY },
  };
  const { rustpad: address, "rustpad-pid": pid } = options;
  if (address)
    known.rustpad = { start: () => rustpad(address, pid ? count(pid) : undefined), most: PEERS_MOST };
  return (options.servers?.split(",") ?? Object.keys(known)).map((name) => {
    const entrant = known[name];
    if (!entrant) throw new Error(`"${name}" is not one of ${Object.keys(known).join(", ")}`);
    return entrant;
  });
}

const entrants = chosenEntrants();
const effort: Effort = {
  edits: count(options.edits ?? (options.quick ? "5000" : "20000")),
  rounds: count(options.rounds ?? (options.quick ? "5" : "10")),
};

if (parts.includes("edits")) {
  console.log("\n## edits\n");
  const sizes = (options.kb ?? (options.quick ? "20" : "20,200,2000,10000")).split(",");
  const tables = await typedPlans(
    entrants,
    sizes.map((kb) => count(kb) * 1e3),
    effort,
  );
  for (const [size, table] of tables) table.print(`${size}, ${effort.edits} edits`);
  printTargets(oneWriterTargets(tables));
}

if (parts.includes("plans")) {
  console.log("\n## plans\n");
  const table = await manyPlans(entrants, effort);
  table.print("32 plans of 20 KB, one writer and two readers each");
  printTargets([manyPlansTarget(table)]);
}

for (const script of (options.trace ?? []).map(recording)) {
  console.log(`\n## ${script.name}\n`);
  const tables = await oneWriter(entrants, [script], effort.rounds);
  tables.get(script.name)?.print(`${script.edits.length} recorded edits`);
  console.log("Every server that keeps a text ended with the recording's.");
}
