/** In the history: the plan as it was approved, beside the plan as it was built. */

import type { VNode } from "preact";
import type { Plan } from "../../plan/plan";
import { pluralize } from "../../ui/words";
import type { Approval } from "../../wire";
import { compare } from "../history/comparison";

export function AsBuilt({ plan, approval }: { plan: Plan; approval: Approval }): VNode {
  const [approved, { amended }] = [`v${approval.version}`, approval];
  const show = (label: string, from: string, to: string): VNode => (
    <button type="button" class="small" onClick={() => compare({ from, to })}>
      {label}
    </button>
  );
  return (
    <section class="card" aria-label="Since the approval">
      <p>
        Approved as <b>{approved}</b>.{" "}
        {amended > 0
          ? `Amended in ${pluralize(amended, "place")} since, up to v${plan.records.latestVersion.value}.`
          : "Not amended since."}
      </p>
      <div class="row wraps">
        {show("As approved", approved, approved)}
        {show("As built", "current", "current")}
        {show("Compare them", approved, "current")}
      </div>
    </section>
  );
}
