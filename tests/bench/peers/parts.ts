/** The measurements. Servers take turns within each round, so that noise falls on all alike. */

import { PLANSEAT } from "./clients/planseat";
import { syncedWriteMs } from "./disk";
import { Figures, median, quantile } from "./figures";
import { cpuMeter, residentMb } from "./process";
import { type Script, typing } from "./script";
import { Session } from "./session";
import type { Server } from "./socket";

const LABELS = {
  reach: "Edit reaches another client, p50 ms",
  slowReach: "The same, p99 ms",
  syncedWrite: "One synced write of a page, p50 ms",
  cpu: "Server CPU per edit, µs",
  perCpuSecond: "Edits per second of server CPU",
  perSecond: "Edits per second",
  clientCpu: "Client CPU per edit, µs",
  clientShare: "Client busy, % of the time",
  crowd: "Last of 100 readers has it, p50 ms",
  crowdCpu: "The same, server CPU per edit, µs",
  crowdShare: "The same, client busy, % of the time",
  join: "Join afterwards, to text in hand, ms",
  memory: "Server memory afterwards, MB",
};
export type Row = keyof typeof LABELS;
export type Table = Figures<Row>;

export interface Entrant {
  start(): Promise<Server>;
  /** The largest text that it is given. */
  most: number;
}

export interface Effort {
  edits: number;
  rounds: number;
}

const CROWD = 100;
const CROWD_EDITS_PER_ROUND = 50;
const JOINS_PER_ROUND = 5;
const WARM_UP_MS = 500;
const PLANS = 32;
const PLAN_BYTES = 20_000;

/** In a new order each round, so that none always follows the same other. */
async function inTurns<T>(rounds: number, all: T[], turn: (one: T) => Promise<void>): Promise<void> {
  for (let round = 0; round < rounds; round++) {
    const drawn = all.map((one) => ({ one, lot: Math.random() })).sort((a, b) => a.lot - b.lot);
    for (const { one } of drawn) await turn(one);
  }
}

/** Types this many edits in each of a server's sessions at once. */
async function type(server: Server, sessions: Session[], count: number) {
  const prepared = sessions.map((session) => ({ session, frames: session.prepare(count) }));
  const [serverCpu, before, began] = [cpuMeter(server.pid), process.cpuUsage(), performance.now()];
  const delays = (await Promise.all(prepared.map(({ session, frames }) => session.send(frames)))).flat();
  const [tookMs, { user, system }] = [performance.now() - began, process.cpuUsage(before)];
  return {
    reach: median(delays),
    slowReach: quantile(delays, 0.99),
    cpu: serverCpu() / delays.length,
    clientCpu: (user + system) / delays.length,
    clientShare: (user + system) / 10 / tookMs,
    perSecond: (delays.length / tookMs) * 1e3,
  };
}

/** Each script on a new process of each server. A script's last `crowdEdits` go to a crowd of readers. */
export async function oneWriter(
  entrants: Entrant[],
  scripts: Script[],
  rounds: number,
  crowdEdits = 0,
): Promise<Map<string, Table>> {
  const tables = new Map<string, Table>();
  const all: { session: Session; table: Table }[] = [];
  for (const script of scripts) {
    const table = new Figures(LABELS);
    tables.set(script.name, table);
    for (const entrant of entrants.filter(({ most }) => script.end.length <= most)) {
      const server = await entrant.start();
      table.servers.add(server.name);
      all.push({ session: await Session.begin(server, script, 1), table });
    }
  }
  const measure = (times: number, round: (session: Session) => Promise<Partial<Record<Row, number>>>) =>
    inTurns(times, all, async ({ session, table }) => table.add(session.server.name, await round(session)));

  await measure(rounds, async (session) => ({
    ...(await type(
      session.server,
      [session],
      Math.ceil((session.script.edits.length - crowdEdits) / rounds),
    )),
    ...(session.server.name === PLANSEAT && { syncedWrite: syncedWriteMs() }),
  }));
  await measure(1, async ({ server }) => ({ memory: residentMb(server.pid) }));
  // One size at a time, or a small join would pay for collecting a large one's garbage.
  for (const table of tables.values()) {
    const sessions = all.filter((one) => one.table === table).map(({ session }) => session);
    // Node compiles a path only once it has run it often.
    for (const session of sessions) {
      for (const until = performance.now() + WARM_UP_MS; performance.now() < until; ) await session.join();
    }
    await inTurns(rounds * JOINS_PER_ROUND, sessions, async (session) =>
      table.add(session.server.name, { join: await session.join() }),
    );
  }
  if (crowdEdits > 0) {
    for (const { session } of all) await session.gather(CROWD);
    await measure(rounds, async (session) => {
      const { reach, cpu, clientShare } = await type(session.server, [session], crowdEdits / rounds);
      return { crowd: reach, crowdCpu: cpu, crowdShare: clientShare };
    });
  }
  for (const { session } of all) {
    await session.end();
    await session.server.stop();
  }
  return tables;
}

export function typedPlans(
  entrants: Entrant[],
  sizes: number[],
  { edits, rounds }: Effort,
): Promise<Map<string, Table>> {
  const crowdEdits = CROWD_EDITS_PER_ROUND * rounds;
  return oneWriter(
    entrants,
    sizes.map((bytes) => typing(bytes, edits + crowdEdits)),
    rounds,
    crowdEdits,
  );
}

export async function manyPlans(entrants: Entrant[], { edits, rounds }: Effort): Promise<Table> {
  const each = Math.ceil(edits / rounds / 10);
  const scripts = Array.from({ length: PLANS }, (_, seed) => typing(PLAN_BYTES, each * rounds, seed));
  const table = new Figures(LABELS);
  const all: { server: Server; sessions: Session[] }[] = [];
  for (const entrant of entrants) {
    const [server, sessions]: [Server, Session[]] = [await entrant.start(), []];
    // Planseat takes the same text, sent again, for the same plan.
    for (const [number, script] of scripts.entries()) {
      const ending = `Plan ${number}\n`;
      const own = { ...script, start: script.start + ending, end: script.end + ending };
      sessions.push(await Session.begin(server, own, 2));
    }
    table.servers.add(server.name);
    all.push({ server, sessions });
  }
  await inTurns(rounds, all, async ({ server, sessions }) => {
    const round = await type(server, sessions, each);
    table.add(server.name, { ...round, perCpuSecond: 1e6 / round.cpu });
  });
  for (const { server, sessions } of all) {
    for (const session of sessions) await session.end();
    await server.stop();
  }
  return table;
}
