import { expect, test } from "vitest";
import { BOX_HEIGHT, layOut, type Vertex } from "./layers";

const graph = (after: Record<string, string>): Vertex[] =>
  Object.entries(after).map(([key, keys]) => ({ key, after: [...keys] }));

test("arrows run down, and neither they nor a box pass through another box", () => {
  const { boxes, arrows, width } = layOut(
    graph({ e: "ad", a: "", b: "a", c: "a", d: "bc", f: "a", g: "a" }),
    300,
  );
  expect(arrows).toHaveLength(8);
  for (const { from, to, points } of arrows) {
    expect(points[0]?.y).toBe((boxes.get(from)?.y ?? 0) + BOX_HEIGHT);
    expect(points.at(-1)?.y).toBe(boxes.get(to)?.y);
  }
  const corners = [...boxes.values(), ...arrows.flatMap(({ points }) => points.slice(1, -1))];
  for (const box of boxes.values()) {
    expect(corners.filter(({ x, y }) => y === box.y && x > box.x && x < box.x + box.width)).toEqual([]);
    expect(box.x + box.width).toBeLessThanOrEqual(width);
  }
});

test("many tasks between one root and one end stay within the room", () => {
  const middle = [..."bcdefghijklmnopqrstuvw"];
  const tasks = graph({ a: "", ...Object.fromEntries(middle.map((key) => [key, "a"])), x: middle.join("") });
  const { width, arrows } = layOut(tasks, 360);
  expect([width, arrows.length]).toEqual([360, 44]);
});

test("a cycle or an unknown key costs an arrow, not the graph", () => {
  const { boxes, arrows } = layOut(graph({ a: "bz", b: "a", c: "c" }), 300);
  expect([...boxes.keys()]).toEqual(["a", "b", "c"]);
  expect(arrows.map(({ from, to }) => from + to)).toEqual(["ba"]);
});
