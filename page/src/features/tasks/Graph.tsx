/** The tasks as a dependency graph. A box leads to its task in the list. */

import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Words } from "../../ui/words";
import type { Risk } from "../../wire";
import { BOX_HEIGHT, layOut, type Point, type Vertex } from "./layers";

/** Past this, a graph explains nothing. */
const MOST_TASKS = 150;
const TIP = 5;

export type GraphTask = Vertex & { title: string; risk: Risk | null; state: string };

function outline(points: Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const before = points[index - 1];
    if (!before) return `M${x} ${y}`;
    if (index % 2 === 0) return `V${y}`;
    const end = index === points.length - 1 ? y - TIP : y;
    const middle = (before.y + end) / 2;
    return `C${before.x} ${middle} ${x} ${middle} ${x} ${end}`;
  });
  return `${steps.join("")}v${TIP - 1}m-3 -3.5l3 3.5l3 -3.5`;
}

/** `list` is the id of the element whose items carry each key as `data-key`. */
export function Graph({ tasks, list }: { tasks: GraphTask[]; list: string }): VNode | null {
  const drawn = tasks.length <= MOST_TASKS && tasks.some(({ after }) => after.length > 0);
  return drawn ? <Drawing tasks={tasks} list={list} /> : null;
}

function Drawing({ tasks, list }: { tasks: GraphTask[]; list: string }): VNode {
  const frame = useRef<HTMLElement>(null);
  const [room, setRoom] = useState(300);
  const [pointed, point] = useState<string | null>(null);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setRoom(Math.floor(entry.contentRect.width)));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  const { width, height, boxes, arrows } = layOut(tasks, room);
  const byKey = new Map(tasks.map((task) => [task.key, task]));
  const show = (key: string): void =>
    document.querySelector<HTMLElement>(`#${list} [data-key="${CSS.escape(key)}"]`)?.focus();

  return (
    <figure class="task-graph" aria-label="Dependency graph" ref={frame}>
      <div style={{ width: `${width}px`, height: `${height}px`, zoom: room / width }}>
        <svg width={width} height={height} aria-hidden="true">
          {arrows.map(({ from, to, points }) => (
            <path
              key={`${from} ${to}`}
              class={pointed === from || pointed === to ? "lit" : ""}
              d={outline(points)}
            />
          ))}
        </svg>
        {[...byKey.values()].map(({ key, title, risk, state }) => {
          const { x = 0, y = 0, width = 0 } = boxes.get(key) ?? {};
          return (
            <button
              key={key}
              type="button"
              class={`task-box ${state} ${risk ? `at-${risk}` : ""}`}
              style={{ left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${BOX_HEIGHT}px` }}
              title={`${key}: ${title}${risk ? ` (${risk} risk)` : ""}`}
              onClick={() => show(key)}
              onPointerEnter={() => point(key)}
              onPointerLeave={() => point(null)}
              onFocus={() => point(key)}
              onBlur={() => point(null)}
            >
              <Words text={title} />
            </button>
          );
        })}
      </div>
    </figure>
  );
}
