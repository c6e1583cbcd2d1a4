/** What changed between two texts of the plan, or one earlier text, shown in place of the editor. */

import { forceParsing } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { styleNonce } from "../../editor/setup";
import { placeOfClean } from "../../editor/suggestion/markup";
import { reveal } from "../../plan/navigation";
import type { Plan } from "../../plan/plan";
import { sourceView } from "../../preferences";
import { fetchChanges } from "../../store/last-look";
import { type Comparison, layout } from "../../store/layout";
import { IconButton } from "../../ui/Icon";
import { pluralize } from "../../ui/words";
import type { Revision } from "../../wire";
import { changeStep, closeComparison, compare, stepToChange } from "./comparison";
import { CAUSES, newestFirst, RestoreButton } from "./History";
import { readerState } from "./reader";
import { type Redline, redline } from "./redline";

const PARSED_AHEAD = 20_000;
const PARSE_MS = 1_500;

type EndProps = { plan: Plan; comparison: Comparison; end: keyof Comparison };

function End({ plan, comparison, end }: EndProps): VNode {
  const chosen = comparison[end];
  const looked = chosen.startsWith("r") ? chosen : `r${plan.lastLook.revision}`;
  return (
    <select
      aria-label={end === "from" ? "Compare from" : "Compare to"}
      value={chosen}
      onChange={({ currentTarget }) => compare({ ...comparison, [end]: currentTarget.value })}
    >
      {end === "from" ? (
        <option value={looked}>When I last looked</option>
      ) : (
        <option value="current">Now</option>
      )}
      {newestFirst(plan).map(({ number, cause }) => (
        <option key={number} value={`v${number}`}>
          v{number} · {CAUSES[cause]}
        </option>
      ))}
    </select>
  );
}

/** Null while it loads. */
function useRedline(plan: Plan, { from, to }: Comparison): Redline | "failed" | null {
  const result = useSignal<Redline | "failed" | null>(null);
  const seen = useRef<Revision | null>(null);
  const online = plan.connection.status.value === "online";
  const latest = to === "current" ? plan.records.latestVersion.value : 0;
  useEffect(() => {
    if (!online && result.peek() && result.peek() !== "failed") return;
    let wanted = true;
    const { head, revision } = plan.lastLook;
    void fetchChanges(plan, from, to).then((changes) => {
      if (!wanted) return;
      result.value = changes ? redline(changes) : "failed";
      const start = from.startsWith("v")
        ? plan.records.versions.value.get(Number(from.slice(1)))?.revision
        : 0;
      // It counts as a look only if it showed everything that was new.
      if (changes && to === "current" && (start ?? head) <= revision) seen.current = head;
    });
    return () => {
      wanted = false;
    };
  }, [from, to, latest, online]);
  useLayoutEffect(
    () => () => {
      result.value = null;
    },
    [from, to],
  );
  useLayoutEffect(
    () => () => {
      if (seen.current !== null) plan.lastLook.sawUpTo(seen.current);
    },
    [],
  );
  return result.value;
}

function Reader({ plan, shown, at }: { plan: Plan; shown: Redline; at: { index: number } | null }): VNode {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | null>(null);
  const source = sourceView.value;
  useLayoutEffect(() => {
    const reader = new EditorView({ parent: host.current ?? undefined, extensions: styleNonce() });
    view.current = reader;
    if (!document.activeElement?.closest("select, textarea, dialog")) {
      queueMicrotask(() => reader.contentDOM.focus({ preventScroll: true }));
    }
    return () => reader.destroy();
  }, []);
  useLayoutEffect(() => view.current?.setState(readerState(plan, shown, source)), [shown, source]);
  useLayoutEffect(() => {
    const mark = at && shown.marks[at.index];
    if (!mark || !view.current) return;
    // Lines change their height as they are parsed, which would carry a far change off the screen again.
    forceParsing(view.current, Math.min(shown.doc.length, mark.to + PARSED_AHEAD), PARSE_MS);
    const anchor = (mark.old ?? mark.new ?? mark).from;
    view.current.dispatch({
      selection: { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: "center" }),
    });
  }, [at]);
  return <div ref={host} class="editor-host" />;
}

function tally(shown: Redline | "failed" | null, alone: boolean, index: number | undefined): string {
  if (shown === null) return "Loading…";
  if (shown === "failed") return "";
  if (alone) return "Read-only";
  if (shown.marks.length === 0) return "No changes";
  return `${index === undefined ? "" : `${index + 1} of `}${pluralize(shown.marks.length, "change")}`;
}

export function ChangesView({ plan }: { plan: Plan }): VNode {
  const comparison = layout.comparison.value ?? { from: "v1", to: "current" };
  const { from, to } = comparison;
  const shown = useRedline(plan, comparison);
  const marks = shown && shown !== "failed" ? shown.marks : [];
  const at = useSignal<{ index: number } | null>(null);
  useLayoutEffect(() => {
    at.value = null;
    changeStep.value = null;
    return changeStep.subscribe((step) => {
      if (!step || marks.length === 0) return;
      const index = at.peek()?.index ?? (step.by > 0 ? -1 : 0);
      at.value = { index: (index + step.by + marks.length) % marks.length };
    });
  }, [shown]);
  const current = at.value && to === "current" ? marks[at.value.index] : undefined;

  return (
    <section class="changes" aria-label="Changes">
      <div class="row changes-bar">
        <div class="row ends">
          <End plan={plan} comparison={comparison} end="from" />
          <span class="soft">to</span>
          <End plan={plan} comparison={comparison} end="to" />
        </div>
        <span class="grow soft tally" role="status">
          {tally(shown, from === to, at.value?.index)}
        </span>
        {current && (
          <button
            type="button"
            class="flat small"
            onClick={() => reveal(plan, placeOfClean(plan.view.state, current.later), "nearest")}
          >
            Edit here
          </button>
        )}
        {marks.length > 0 && (
          <div class="row tools">
            <IconButton name="up" label="Previous change" onClick={() => stepToChange(-1)} />
            <IconButton name="down" label="Next change" onClick={() => stepToChange(1)} />
          </div>
        )}
        {to !== "current" && <RestoreButton plan={plan} version={to} look="small" />}
        <button type="button" class="main small" onClick={() => closeComparison(plan)}>
          Done
        </button>
      </div>
      {shown === "failed" && (
        <p class="caution" role="alert">
          The channel did not send this text. It is asked again when the page reconnects.
        </p>
      )}
      {shown && shown !== "failed" && <Reader plan={plan} shown={shown} at={at.value} />}
    </section>
  );
}
