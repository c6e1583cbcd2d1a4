/** Has the seat check the plan again whenever the plan, the code or what was called right changes. */

import { computed, effect } from "@preact/signals";
import type { Plan } from "../../plan/plan";
import { toUnits } from "../../text/offsets";
import type { Reference } from "../../wire";
import { type Placed, setReferences } from "./references";
import type { CodeSeat } from "./seat";

/** On top of the snapshot's own pause, which also ends in the middle of long typing. */
const PAUSE_MS = 150;
const LONGEST_RETRY_MS = 30_000;

function place({ view, connection }: Plan, references: Reference[]): Placed[] {
  const toLocal = connection.client.toLocal();
  const { doc } = view.state;
  return references.flatMap((reference) => {
    const [from, to] = toLocal(reference.range, "closed");
    // Otherwise an edit that the channel has not seen yet has changed it.
    const whole = to - from === reference.range[1] - reference.range[0];
    return whole && from < to ? { from: toUnits(doc, from), to: toUnits(doc, to), reference } : [];
  });
}

export function keepChecked(plan: Plan, seat: CodeSeat): void {
  const { view, connection } = plan;
  let timer: number | undefined;
  let [asking, outdated, failures] = [false, false, 0];

  function schedule(delay: number): void {
    clearTimeout(timer);
    timer = window.setTimeout(check, delay);
  }

  async function check(): Promise<void> {
    outdated = asking;
    // While the person types, the next snapshot is still to come.
    if (asking || view.state.doc !== plan.snapshot.peek()?.doc) return;
    if (!seat.current.peek()) return view.dispatch({ effects: setReferences.of([]) });
    if (!connection.client.joined) return;
    asking = true;
    const result = await seat.ask({ what: "references" });
    asking = false;
    const fits = result?.what === "references" && result.revision === connection.client.work.base?.revision;
    if (fits) view.dispatch({ effects: setReferences.of(place(plan, result.references)) });
    else if (result?.what === "notice") view.dispatch({ effects: setReferences.of([]) });
    failures = fits || result?.what === "notice" ? 0 : failures + 1;
    if (outdated) schedule(PAUSE_MS);
    else if (failures > 0) schedule(Math.min(PAUSE_MS * 2 ** failures, LONGEST_RETRY_MS));
  }

  const text = computed(() => plan.snapshot.value?.doc);
  const confirmed = computed(() => plan.records.plan.value?.confirmed.join("\n"));
  let isFirst = true;
  effect(() => {
    void [seat.version.value, confirmed.value, plan.records.approved.value];
    if (!text.value) return;
    schedule(isFirst ? 0 : PAUSE_MS);
    isFirst = false;
  });
}
