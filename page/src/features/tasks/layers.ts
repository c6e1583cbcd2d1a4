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

/** A file may hold a cycle. The dependency that would close it does not count. */
function rowsOf(vertices: Map<string, Vertex>): Map<string, number> {
  const rows = new Map<string, number>();
  const rowOf = (key: string): number => {
    const vertex = vertices.get(key);
    if (vertex && !rows.has(key)) {
      rows.set(key, -1);
      rows.set(key, Math.max(-1, ...vertex.after.map(rowOf)) + 1);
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

/** `room` is the width to fill. Where a row needs more, the layout is wider. */
export function layOut(all: Vertex[], room: number): Layout {
  const vertices = new Map(all.map((vertex) => [vertex.key, vertex]));
  const depth = rowsOf(vertices);
  const rows: Slot[][] = [];
  const add = (key: string | null, row: number, above: Slot[]): Slot => {
    const slot = { key, above, x: 0, y: row * ROW_HEIGHT, width: LANE };
    rows[row] ??= [];
    rows[row].push(slot);
    return slot;
  };
  const boxes = new Map([...vertices.keys()].map((key) => [key, add(key, depth.get(key) ?? 0, [])]));

  // The arrows from one task share their lanes.
  const trunks = new Map([...boxes].map(([key, box]) => [key, [box]]));
  const routes: { from: string; to: string; slots: Slot[] }[] = [];
  for (const [to, box] of boxes) {
    for (const from of new Set(vertices.get(to)?.after)) {
      const [trunk, top, bottom] = [trunks.get(from), depth.get(from) ?? 0, depth.get(to) ?? 0];
      if (!trunk || top >= bottom) continue;
      while (trunk.length < bottom - top) trunk.push(add(null, top + trunk.length, trunk.slice(-1)));
      const slots = trunk.slice(0, bottom - top);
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
