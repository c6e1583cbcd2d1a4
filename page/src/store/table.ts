import { signal } from "@preact/signals";

/** Rows by key. It changes in place, so an update costs what it changes and not what the table holds. */
export class Table<Key, Row> {
  private readonly rows = new Map<Key, Row>();
  private readonly changes = signal(0);

  /** Reading it subscribes to every change, although the map is always the same object. */
  get value(): ReadonlyMap<Key, Row> {
    void this.changes.value;
    return this.rows;
  }

  update(change: (rows: Map<Key, Row>) => unknown): void {
    change(this.rows);
    this.changes.value = this.changes.peek() + 1;
  }
}
