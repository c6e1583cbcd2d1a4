/** Collects the changes of one command, and keeps them from spoiling the blocks around. */

import type { EditorState, StateCommand, TransactionSpec } from "@codemirror/state";
import type { Span } from "../editor/marks";
import type { Row } from "../preview/parser-input";
import { isBlank, point, Source } from "./source";

/** A command may renumber a list to its end. */
const LONGEST_LIST = 50_000;

/** Between places. `caret` says how far into the new text the caret goes. */
export type Change = Span & { insert: string; caret?: number };

/** Without what the old and the new text have in common at their ends. */
export function narrowed(old: string, { from, to, insert }: Change): Change {
  const most = Math.min(old.length, insert.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === insert[start]) start++;
  while (start + end < most && old.at(-1 - end) === insert.at(-1 - end)) end++;
  return { from: from + start, to: to - end, insert: insert.slice(start, insert.length - end) };
}

/** With no caret among them, the selection stays with its text. */
function specOf(state: EditorState, unordered: readonly Change[]): TransactionSpec {
  const all = unordered.toSorted((a, b) => a.from - b.from || a.to - b.to);
  const changes = state.changes(all);
  let growth = 0;
  for (const { from, to, insert, caret } of all) {
    if (caret !== undefined) return { changes, selection: { anchor: from + growth + caret } };
    growth += insert.length - (to - from);
  }
  return { changes, selection: state.selection.map(changes, 1) };
}

export class Edit {
  readonly changes: Change[] = [];
  /** The rows that it is about, if those above and below might run into them. */
  subject: Span | null = null;
  private readonly shifts = new Map<string, { row: Row; quotes: number; by: number }>();

  constructor(readonly source: Source) {}

  /** `owner` is the text that an insertion belongs to; by default, its row. */
  replace(span: Span, insert: string, owner: Span = this.source.rowAt(span.from)): Change {
    const { source } = this;
    const isInRow = span.to <= source.text.rowAt(span.from).to;
    const pieces = isInRow ? source.text.pieces(span) : [source.text.span(span)];
    const [first = point(source.placeFor(span.from, owner)), ...rest] = pieces;
    const change = { from: first.from, to: first.to, insert };
    this.changes.push(change, ...rest.map(({ from, to }) => ({ from, to, insert: "" })));
    return change;
  }

  /** The same, with the caret after the new text. */
  write(span: Span, insert: string): void {
    this.replace(span, insert).caret = insert.length;
  }

  /** Indents a row by so many columns, after the marks of so many quotes. Shifts of one row add up. */
  shift(row: Row, quotes: number, by: number): void {
    const key = `${row.from} ${quotes}`;
    this.shifts.set(key, { row, quotes, by: by + (this.shifts.get(key)?.by ?? 0) });
  }

  /** Takes back the shifts of a row whose start is being replaced. */
  settle(row: Row): void {
    for (const [key, shift] of this.shifts) if (shift.row.from === row.from) this.shifts.delete(key);
  }

  spec(): TransactionSpec {
    const shifted = new Edit(this.source);
    for (const { row, quotes, by } of this.shifts.values()) shifted.indent(row, quotes, by);
    return specOf(this.source.state, [...shifted.changes, ...this.changes]);
  }

  private indent(row: Row, quotes: number, by: number): void {
    const [, marks, space] = new RegExp(`^((?:[ \\t]*> ?){${quotes}})([ \\t]*)`).exec(row.text) ?? [];
    if (marks === undefined || space === undefined || by === 0) return;
    const from = row.from + marks.length;
    // Tabs that follow the spaces belong to the code on that row.
    if (space.slice(0, Math.max(1, -by)).includes("\t")) {
      const width = this.source.columnAt(from + space.length) - this.source.columnAt(from);
      this.replace({ from, to: from + space.length }, " ".repeat(Math.max(0, width + by)));
    } else if (by > 0) this.replace(point(from), " ".repeat(by));
    else if (space) this.replace({ from, to: from + Math.min(-by, space.length) }, "");
  }
}

export const sourceAfter = (state: EditorState, spec: TransactionSpec): Source =>
  new Source(state.update({ ...spec, filter: false }).state);

/** Whether the block at one end of a row is another after a change, or has run into its neighbour on that side. */
export function isSpoiled(before: Source, after: Source, row: Row, side: -1 | 1, place: number): boolean {
  const look = (source: Source, at: Row): { name: string | undefined; ends: boolean } => {
    const leaf = source.leafAt(at.from);
    const ends = !leaf || (side < 0 ? leaf.from >= at.from : source.rowAt(leaf.to).from === at.from);
    return { name: leaf?.name, ends };
  };
  const [was, now] = [look(before, row), look(after, after.rowAt(after.positionOf(place)))];
  return was.name !== now.name || (was.ends && !now.ends);
}

/** The rows beside a subject, and below the items that it opens, each with its side. */
function neighboursOf(source: Source, subject: Span): [Row | undefined, -1 | 1][] {
  const opened = source
    .containersAt(subject.to)
    .filter(({ from }) => from >= source.rowAt(subject.from).from);
  const ends = new Set([subject, ...opened.reverse()].map(({ to }) => source.rowAt(to).to));
  return [
    [source.above(subject), -1],
    ...[...ends].map((end): [Row | undefined, 1] => [source.below(point(end)), 1]),
  ];
}

/** The edit, and then a blank row for each neighbour that would not stay what it was. */
export function specsOf(edit: Edit, userEvent: string): TransactionSpec[] {
  const { source, subject } = edit;
  const { state } = source;
  const first = edit.spec();
  const specs: TransactionSpec[] = [{ ...first, userEvent, scrollIntoView: true }];
  let changes = state.changes(first.changes);
  for (const [row, side] of subject ? neighboursOf(source, subject) : []) {
    if (!row || isBlank(row.text)) continue;
    const after = sourceAfter(state, { changes });
    const place = changes.mapPos(source.placeFor(side < 0 ? row.to : row.from, row), side);
    if (!isSpoiled(source, after, row, side < 0 ? 1 : -1, place)) continue;
    const moved = after.rowAt(after.positionOf(place));
    const [blank = ""] = [moved, side < 0 ? after.below(moved) : after.above(moved)]
      .map((each) => /^[\s>]*/.exec(each?.text ?? "")?.[0].trimEnd() ?? "")
      .sort((a, b) => a.length - b.length);
    const from = after.placeFor(side < 0 ? moved.to : moved.from, moved);
    const added = after.state.changes({ from, insert: side < 0 ? `\n${blank}` : `${blank}\n` });
    specs.push({ changes: added, sequential: true });
    changes = changes.compose(added);
  }
  return specs;
}

/** A command from a function that fills an edit, or returns false to leave the key to others. */
export function command(userEvent: string, fill: (edit: Edit, source: Source) => unknown): StateCommand {
  return ({ state, dispatch }) => {
    if (state.readOnly) return false;
    const edit = new Edit(new Source(state, LONGEST_LIST));
    if (fill(edit, edit.source) === false) return false;
    dispatch(state.update(...specsOf(edit, userEvent)));
    return true;
  };
}
