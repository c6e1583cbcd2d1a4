import type { VNode } from "preact";
import type { Plan } from "../../plan/plan";
import { undoDecision } from "../../plan/requests";
import { isOutdated } from "../../store/records";
import { pluralize } from "../../ui/words";

/** An accepted suggestion leaves no card behind, so this is the mouse's way to take it back. */
export function LastDecision({ plan }: { plan: Plan }): VNode | null {
  const { suggestions, rejections } = plan.records;
  const decided = plan.actions.lastDecision.value;
  const closed = decided?.ids.filter((id) => !suggestions.value.has(id)) ?? [];
  if (!decided || closed.length === 0 || plan.frozen.value) return null;
  const outdated = closed.filter((id) => isOutdated(rejections.value.get(id))).length;
  const verb = decided.verdict === "accept" ? "Accepted" : "Rejected";
  const parts = [
    closed.length > outdated && `${verb} ${pluralize(closed.length - outdated, "suggestion")}.`,
    outdated > 0 && `Left out ${outdated} outdated.`,
  ];
  return (
    <div class="row last-decision">
      <span class="grow soft">{parts.filter(Boolean).join(" ")}</span>
      <button
        type="button"
        class="small"
        aria-label="Undo the decision"
        onClick={() => undoDecision(plan, decided.verdict, { ...decided.payload, ids: closed })}
      >
        Undo
      </button>
    </div>
  );
}
