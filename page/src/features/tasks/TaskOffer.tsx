/** In the Approve dialog: where the plan's tasks will come from. */

import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { cleanText } from "../../editor/suggestion/markup";
import type { Plan } from "../../plan/plan";
import { mayAsk } from "../../store/permissions";

const NOT_TASKS = /^[\s>]*(`{3,}|~{3,})[\s\S]*?^[\s>]*\1|<!--[\s\S]*?-->/gm;
const TASK = /^[ \t>]*(?:[-*+]|\d+[.)])[ \t]+\[[ xX~/>-]\](?![([:])/m;
const TODO = /^---\n(?:(?!---).*\n)*?todos:\n\s*- /;

type TaskOfferProps = { plan: Plan; wanted: boolean; onChange(wanted: boolean): void };

export function TaskOffer({ plan, wanted, onChange }: TaskOfferProps): VNode | null {
  const { state } = plan.view;
  const hasChecklist = useMemo(() => {
    const text = cleanText(state);
    return TODO.test(text) || TASK.test(text.replace(NOT_TASKS, ""));
  }, [state.doc]);
  const progress = plan.records.board.value?.progress;
  if (progress && !progress.in_plan) return null;
  if (hasChecklist) return <p class="soft">The plan's checklist becomes its task list.</p>;
  if (!mayAsk(plan)) return null;
  return (
    <label class="row">
      <input type="checkbox" checked={wanted} onChange={() => onChange(!wanted)} />
      <span>
        Break into tasks <span class="soft">for TASKS.md, which you review first</span>
      </span>
    </label>
  );
}
