import { useComputed, useSignal, useSignalEffect } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { anchors } from "../editor/anchors";
import { counted } from "../parts/words";
import { showHeading } from "../plan/navigation";
import type { Plan } from "../plan/plan";
import { type Heading, sectionAt } from "./headings";

const DEEPEST = 3;
/** A plan with more headings than this lists fewer levels, and if need be only those nearby. */
const MOST_ENTRIES = 200;

type Entry = { text: string; depth: number; badge: string };

/** A lone top heading is the plan's title, which the header already shows. */
function listed(headings: Heading[]): Heading[] {
  const lone = headings.filter(({ level }) => level === 1).length === 1;
  const sections = headings.filter(({ level, text }) => text && (level > 1 || !lone));
  const top = sections.reduce((least, { level }) => Math.min(least, level), 6);
  let shown = sections;
  for (let depth = DEEPEST; depth > 0 && (depth === DEEPEST || shown.length > MOST_ENTRIES); depth--) {
    shown = sections.filter(({ level }) => level < top + depth);
  }
  return shown.map((heading) => ({ ...heading, level: heading.level - top }));
}

function entriesOf(plan: Plan, headings: Heading[]): Entry[] {
  const held = plan.settled.value?.field(anchors);
  const bySection = (spans: readonly { from: number }[] = []): Map<Heading | undefined, number> => {
    const counts = new Map<Heading | undefined, number>();
    for (const { from } of spans) {
      const section = sectionAt(headings, from);
      counts.set(section, (counts.get(section) ?? 0) + 1);
    }
    return counts;
  };
  const isWorking = (run: number): boolean => plan.records.runs.value.get(run)?.state === "working";
  // The first that applies is shown.
  const badges: [Map<Heading | undefined, number>, (count: number) => string][] = [
    [bySection(held?.suggestions), (count) => counted(count, "suggestion")],
    [bySection(held?.runs.filter(({ key }) => isWorking(key))), () => "working"],
    [bySection(held?.runs), () => "to review"],
    [bySection(held?.requests), () => "asked"],
  ];
  return headings.map((heading) => {
    const [counts, wording] = badges.find(([counts]) => counts.has(heading)) ?? [];
    return { text: heading.text, depth: heading.level, badge: wording?.(counts?.get(heading) ?? 0) ?? "" };
  });
}

/** The caret while it is on screen, and otherwise the top of the screen. */
function readingPosition({ view }: Plan): number {
  const { top, bottom } = view.scrollDOM.getBoundingClientRect();
  const { head } = view.state.selection.main;
  const caret = view.lineBlockAt(head).top + view.documentTop;
  return caret >= top && caret < bottom ? head : view.lineBlockAtHeight(top - view.documentTop + 60).from;
}

export function Outline({ plan }: { plan: Plan }): VNode {
  const nav = useRef<HTMLElement>(null);
  const position = useSignal(0);
  const headings = useComputed(() => listed(plan.headings.value));
  const current = useComputed(() => headings.value.findLastIndex(({ from }) => from <= position.value));
  // In steps, so that the list holds still under the pointer.
  const first = useComputed(() => {
    const step = MOST_ENTRIES / 4;
    const wanted = (Math.round(current.value / step) - 2) * step;
    return Math.max(0, Math.min(wanted, headings.value.length - MOST_ENTRIES));
  });
  // As a string, so that typing draws nothing here unless an entry has changed.
  const entries = useComputed(() =>
    JSON.stringify(entriesOf(plan, headings.value).slice(first.value, first.value + MOST_ENTRIES)),
  );

  useSignalEffect(() => {
    const follow = (): void => {
      position.value = readingPosition(plan);
    };
    const frame = plan.settled.value ? requestAnimationFrame(follow) : 0;
    plan.view.scrollDOM.addEventListener("scroll", follow, { passive: true });
    return () => {
      cancelAnimationFrame(frame);
      plan.view.scrollDOM.removeEventListener("scroll", follow);
    };
  });
  useEffect(() => {
    nav.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }, [current.value]);

  return (
    <nav ref={nav} class="outline" aria-label="Outline">
      {(JSON.parse(entries.value) as Entry[]).map(({ text, depth, badge }, index) => (
        <button
          key={first.value + index}
          type="button"
          class={`depth-${depth}`}
          title={text}
          aria-current={first.value + index === current.value ? "location" : undefined}
          onClick={() => showHeading(plan, headings.value[first.value + index] as Heading)}
        >
          <span class="clip" dir="auto">
            {text}
          </span>
          {badge && <i>{badge}</i>}
        </button>
      ))}
    </nav>
  );
}
