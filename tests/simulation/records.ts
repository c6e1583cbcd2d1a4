/** A tab's records, in the page's real store. */

import { RecordStore } from "../../page/src/store/records";
import type { Table } from "../../page/src/store/table";
import { rangeMap } from "../../page/src/text/mapping";
import type { Label, LockRecord, Op, Records } from "../../page/src/wire";

const rows = <Key, Row>(table: Table<Key, Row>): Row[] => [...table.value.values()];

export class HeldRecords {
  private readonly store = new RecordStore();
  /** The page keeps these in its editor. */
  private readonly locks = new Map<Label, LockRecord>();

  merge(records: Records, all: boolean): void {
    this.store.merge(records, all);
    if (all) this.locks.clear();
    for (const lock of records.locks ?? []) this.locks.set(lock.id, lock);
    for (const id of records.unlocked ?? []) this.locks.delete(id);
  }

  /** Takes each operation as the channel stored it. A lock whose text is gone is gone too. */
  follow(op: Op): void {
    for (const [id, lock] of this.locks) {
      const range = rangeMap([op])(lock.range, "closed");
      if (range[0] === range[1]) this.locks.delete(id);
      else this.locks.set(id, { ...lock, range });
    }
  }

  list(): Records {
    const { store } = this;
    return {
      plan: store.plan.value ?? undefined,
      actors: rows(store.actors),
      agents: rows(store.agents),
      orders: rows(store.orders),
      requests: rows(store.requests),
      runs: rows(store.runs),
      versions: rows(store.versions),
      suggestions: rows(store.suggestions),
      rejections: rows(store.rejections),
      comments: rows(store.comments),
      blockers: rows(store.blockers),
      locks: [...this.locks.values()],
    };
  }
}

/** One line for each record. A range is left out, since it is as of the message that last carried it. */
export function linesOf(records: Records): string[] {
  const withoutRanges = (name: string, value: unknown): unknown =>
    /ranges?$/.test(name) ? undefined : value;
  return Object.entries(records)
    .flatMap(([kind, list]) => [list].flat().map((row) => `${kind} ${JSON.stringify(row, withoutRanges)}`))
    .sort();
}
