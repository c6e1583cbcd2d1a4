import type { EditorState } from "@codemirror/state";
import { useComputed, useSignal, useSignalEffect } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { anchors } from "../../editor/anchors";
import { type Heading, sectionAt, sectionIndexAt, sectionSpan } from "../../editor/headings";
import { contains, overlaps, type Span } from "../../editor/marks";
import { showHeading } from "../../plan/navigation";
import type { Plan } from "../../plan/plan";
import { Icon } from "../../ui/Icon";
import { pluralize } from "../../ui/words";
import { codeParts } from "../code/parts";

const DEEPEST = 3;
/** A plan with more headings than this lists fewer levels, and if need be only those nearby. */
const MOST_ENTRIES = 200;

type Entry = {
  text: string;
  depth: number;
  badge: string;
  comments: number;
  wrong: number;
  lock: "" | "locked" | "partly locked";
};

const topLevel = (headings: Heading[]): number =>
  headings.reduce((least, { level }) => Math.min(least, level), 6);

/** A lone top heading is the plan's title, which the header already shows. */
function listed(headings: Heading[]): Heading[] {
  const lone = headings.filter(({ level }) => level === 1).length === 1;
  const sections = headings.filter(({ level, text }) => text && (level > 1 || !lone));
  const top = topLevel(sections);
  let shown = sections;
  for (let depth = DEEPEST; depth > 0 && (depth === DEEPEST || shown.length > MOST_ENTRIES); depth--) {
    shown = sections.filter(({ level }) => level < top + depth);
  }
  return shown;
}

/** A place in each section that a stretch has words in. A new section starts with the line breaks before it. */
function placesIn(state: EditorState, headings: Heading[], { from, to }: Span): { from: number }[] {
  if (to <= state.doc.lineAt(from).to) return [{ from }];
  const breaks = state.sliceDoc(from, Math.min(to, from + 4)).search(/[^\n]/);
  return [
    { from: from + Math.max(0, breaks) },
    ...headings.filter((each) => from < each.from && each.from < to),
  ];
}

function entriesOf(plan: Plan, headings: Heading[], first: number): Entry[] {
  const top = topLevel(headings);
  const state = plan.snapshot.value;
  const held = state?.field(anchors);
  const written = (runs: readonly Span[] = []): { from: number }[] =>
    state ? runs.flatMap((run) => placesIn(state, headings, run)) : [];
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
    [bySection(held?.suggestions), (count) => pluralize(count, "suggestion")],
    [bySection(written(held?.runs.filter(({ key }) => isWorking(key)))), () => "working"],
    [bySection(written(held?.runs)), () => "to review"],
    [bySection(held?.requests), () => "asked"],
  ];
  const comments = bySection(held?.comments);
  const wrong = bySection(codeParts.value?.wrong.value);
  return headings.slice(first, first + MOST_ENTRIES).map((heading) => {
    const [counts, wording] = badges.find(([counts]) => counts.has(heading)) ?? [];
    return {
      text: heading.text,
      depth: heading.level - top,
      badge: wording?.(counts?.get(heading) ?? 0) ?? "",
      comments: comments.get(heading) ?? 0,
      wrong: wrong.get(heading) ?? 0,
      lock: lockOf(state, heading),
    };
  });
}

function lockOf(state: EditorState | null, heading: Heading): Entry["lock"] {
  const locks = state
    ?.field(anchors)
    .locks.filter((lock) => lock.from < lock.to && overlaps(lock, { from: heading.from, to: heading.end }));
  if (!state || !locks?.length) return "";
  const { from, to } = sectionSpan(state, heading);
  // A lock holds whole lines, so it need only reach into the first and the last.
  const core = { from: state.doc.lineAt(from).to, to: state.doc.lineAt(to).from };
  return locks.some((lock) => contains(lock, core)) ? "locked" : "partly locked";
}

/** One mark is spelled out. With more, comments and locks shrink to signs. */
function Marks({ entry: { badge, comments, wrong, lock } }: { entry: Entry }): VNode | null {
  const count = [badge, comments, wrong, lock].filter(Boolean).length;
  if (count === 0) return null;
  const sign = (name: "comment" | "lock", words: string, number?: number): VNode => (
    <i role="img" aria-label={words} title={words}>
      <Icon name={name} />
      {number}
    </i>
  );
  const said = pluralize(comments, "comment");
  return (
    <span class="marks">
      {badge && <i>{badge}</i>}
      {wrong > 0 && <i class="to-fix">{wrong} to fix</i>}
      {comments > 0 && (count > 1 ? sign("comment", said, comments) : <i>{said}</i>)}
      {lock && (count > 1 || lock !== "locked" ? sign("lock", lock) : <span class="pill">{lock}</span>)}
    </span>
  );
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
  const current = useComputed(() => sectionIndexAt(headings.value, position.value));
  // In steps, so that the list holds still under the pointer.
  const first = useComputed(() => {
    const step = MOST_ENTRIES / 4;
    const wanted = (Math.round(current.value / step) - 2) * step;
    return Math.max(0, Math.min(wanted, headings.value.length - MOST_ENTRIES));
  });
  // As a string, so that typing draws nothing here unless an entry has changed.
  const entries = useComputed(() => JSON.stringify(entriesOf(plan, headings.value, first.value)));

  useSignalEffect(() => {
    const follow = (): void => {
      position.value = readingPosition(plan);
    };
    const frame = plan.snapshot.value ? requestAnimationFrame(follow) : 0;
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
      {(JSON.parse(entries.value) as Entry[]).map((entry, index) => (
        <button
          key={first.value + index}
          type="button"
          class={`depth-${entry.depth}`}
          title={entry.text}
          aria-current={first.value + index === current.value ? "location" : undefined}
          onClick={() => showHeading(plan, headings.value[first.value + index] as Heading)}
        >
          <span class="clip" dir="auto">
            {entry.text}
          </span>
          <Marks entry={entry} />
        </button>
      ))}
    </nav>
  );
}
