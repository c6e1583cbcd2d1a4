/** Lays a dependency graph out from top to bottom: each task stands below all that it waits for. */

export type Vertex = { key: string; after: string[] };
export type Point = { x: number; y: number };
export type Box = Point & { width: number };
/** Its points come in pairs: it curves from the first of each to the second. */
export type Arrow = { from: string; to: string; points: Point[] };
export type Layout = { width: number; height: number; boxes: Map<string, Box>; arrows: Arrow[] };

export const BOX_HEIGHT = 46;
const ROW_HEIGHT = BOX_HEIGHT + 28;
const NARROWEST = 88;
const WIDEST = 168;
const GAP = 8;
const LANE = 6;

/** A task, or a lane in which an arrow passes a row. */
type Slot = Box & { key: string | null; above: Slot[] };

/** A row that is full hands a task on to the next. The dependency that would close a cycle does not count. */
function rowsOf(vertices: Map<string, Vertex>, most: number): Map<string, number> {
  const rows = new Map<string, number>();
  const counts: number[] = [];
  const rowOf = (key: string): number => {
    const vertex = vertices.get(key);
    if (vertex && !rows.has(key)) {
      rows.set(key, -1);
      let row = Math.max(-1, ...vertex.after.map(rowOf)) + 1;
      while (counts[row] === most) row++;
      counts[row] = (counts[row] ?? 0) + 1;
      rows.set(key, row);
    }
    return rows.get(key) ?? -1;
  };
  for (const key of vertices.keys()) rowOf(key);
  return rows;
}

const centre = ({ x, width }: Box): number => x + width / 2;

/** Puts each slot as near to those above it as its neighbours allow. */
function arrange(row: Slot[], width: number): void {
  const wish = ({ above }: Slot): number =>
    above.length === 0 ? width / 2 : above.reduce((sum, slot) => sum + centre(slot), 0) / above.length;
  row.sort((a, b) => wish(a) - wish(b));
  const span = row.reduce((sum, slot) => sum + slot.width + GAP, -GAP);
  const middle = row.reduce((sum, slot) => sum + wish(slot), 0) / row.length;
  let x = Math.max(0, Math.min(width - span, middle - span / 2));
  for (const slot of row) {
    slot.x = x;
    x += slot.width + GAP;
  }
}

/** `room` is the width to fill. Where many arrows pass a row, the layout is wider. */
export function layOut(all: Vertex[], room: number): Layout {
  const vertices = new Map(all.map((vertex) => [vertex.key, vertex]));
  const depth = rowsOf(vertices, Math.max(1, Math.floor((room - LANE) / (NARROWEST + GAP))));
  const rows: Slot[][] = [];
  const add = (key: string | null, row: number, above: Slot[]): Slot => {
    const slot = { key, above, x: 0, y: row * ROW_HEIGHT, width: LANE };
    rows[row] ??= [];
    rows[row].push(slot);
    return slot;
  };
  const boxes = new Map([...vertices.keys()].map((key) => [key, add(key, depth.get(key) ?? 0, [])]));

  // The arrows from tasks that lead to the same tasks share their lanes.
  const lanes = new Map<string, Slot>();
  const leadsTo = (from: string): string =>
    all.flatMap(({ key, after }) => (after.includes(from) ? key : [])).join();
  const routes: { from: string; to: string; slots: Slot[] }[] = [];
  for (const [to, box] of boxes) {
    for (const from of new Set(vertices.get(to)?.after)) {
      const [start, top, bottom] = [boxes.get(from), depth.get(from) ?? 0, depth.get(to) ?? 0];
      if (!start || top >= bottom) continue;
      const [slots, bundle] = [[start], leadsTo(from)];
      for (let row = top + 1; row < bottom; row++) {
        const lane = lanes.get(`${row} ${bundle}`) ?? add(null, row, slots.slice(-1));
        lanes.set(`${row} ${bundle}`, lane);
        slots.push(lane);
      }
      box.above.push(...slots.slice(-1));
      routes.push({ from, to, slots: [...slots, box] });
    }
  }

  let width = room;
  for (const row of rows) {
    const tasks = row.filter(({ key }) => key !== null);
    const taken = (row.length - tasks.length) * LANE + (row.length - 1) * GAP;
    const each = Math.max(NARROWEST, Math.min(WIDEST, Math.floor((room - taken) / tasks.length)));
    for (const task of tasks) task.width = each;
    width = Math.max(width, taken + each * tasks.length);
  }
  for (const row of rows) arrange(row, width);

  const ends = (slot: Slot): Point[] => [0, BOX_HEIGHT].map((dy) => ({ x: centre(slot), y: slot.y + dy }));
  const arrows = routes.map(({ slots, ...keys }) => ({ ...keys, points: slots.flatMap(ends).slice(1, -1) }));
  return { width, height: Math.max(0, (rows.length - 1) * ROW_HEIGHT + BOX_HEIGHT), boxes, arrows };
}
