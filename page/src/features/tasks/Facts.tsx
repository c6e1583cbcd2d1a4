/** What is said under a task's title, in the draft and in the file alike. */

import type { VNode } from "preact";
import type { Plan } from "../../plan/plan";
import { pluralize } from "../../ui/words";
import type { Risk } from "../../wire";

type FactsProps = { name: string | null; risk: Risk | null; area: string | null; rest: (string | false)[] };

export function Facts({ name, risk, area, rest }: FactsProps): VNode {
  const words = rest.filter(Boolean).join(" · ");
  return (
    <p class="task-facts">
      {name && <code>{name}</code>}
      {risk && <span class={`pill risk-${risk}`}>{risk} risk</span>}
      {area && <span class="pill clip">{area}</span>}
      {words && <span dir="auto">{words}</span>}
    </p>
  );
}

export function Flag({ section }: { section?: string | null }): VNode {
  return (
    <p class="task-flag">
      <b dir="auto">{section}</b> has changed in the plan
    </p>
  );
}

export function FlagCount({ plan, count }: { plan: Plan; count: number }): VNode | null {
  if (count === 0) return null;
  return (
    <div class="caution row">
      <span class="grow">The plan changed under {pluralize(count, "task")}.</span>
      <button
        type="button"
        class="for-editors small"
        onClick={() => plan.send({ kind: "tasks.unflag", payload: {} })}
      >
        Still right
      </button>
    </div>
  );
}
