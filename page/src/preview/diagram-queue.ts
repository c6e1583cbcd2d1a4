/** Hands diagrams to the worker one at a time, and ends a worker that one of them has stalled. */

import { type Outcome, svgUrl } from "./picture";

export interface DiagramJob {
  readonly source: string;
  readonly themeVariables: Record<string, string | boolean>;
}

export type DiagramReply = { svg: string; width: number; height: number } | { problem: string };

const TIMEOUT_MS = 20_000;

let worker: Worker | null = null;
let queue: Promise<unknown> = Promise.resolve();

function run(job: DiagramJob): Promise<Outcome> {
  worker ??= new Worker(new URL("./diagram-worker.ts", import.meta.url), { type: "module" });
  const running = worker;
  return new Promise((resolve) => {
    const giveUp = (problem: string): void => {
      clearTimeout(timer);
      running.terminate();
      worker = null;
      resolve({ problem });
    };
    const timer = setTimeout(giveUp, TIMEOUT_MS, "It took too long to lay out.");
    running.onerror = () =>
      giveUp("The code that draws diagrams did not load. Reload the page to try again.");
    running.onmessage = ({ data }: MessageEvent<DiagramReply>) => {
      clearTimeout(timer);
      resolve("svg" in data ? { url: svgUrl(data.svg), width: data.width, height: data.height } : data);
    };
    running.postMessage(job);
  });
}

/** Gives null, without the work, if the diagram is no longer wanted when its turn comes. */
export function renderDiagram(job: DiagramJob, isWanted: () => boolean): Promise<Outcome | null> {
  const turn = queue.then(() => (isWanted() ? run(job) : null));
  queue = turn;
  return turn;
}
