/** Hands diagrams to the worker one at a time, and ends a worker that one of them has stalled. */

import type { LayOut } from "../ui/markdown/diagram";
import type { DiagramJob, DiagramReply } from "../ui/markdown/diagram-layout";

const TIMEOUT_MS = 20_000;

let worker: Worker | null = null;
let queue: Promise<unknown> = Promise.resolve();

function run(job: DiagramJob): Promise<DiagramReply> {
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
      resolve(data);
    };
    running.postMessage(job);
  });
}

export const layOutInWorker: LayOut = (job, signal) => {
  const turn = queue.then(() => (signal.aborted ? null : run(job)));
  queue = turn;
  return turn;
};
