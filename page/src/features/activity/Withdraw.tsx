import type { VNode } from "preact";
import type { Plan } from "../../plan/plan";
import { decide } from "../../plan/requests";
import { may } from "../../store/permissions";
import { type ActorId, NEEDS } from "../../wire";

type WithdrawProps = { plan: Plan; author: ActorId | null; ids: string[] };

/** Someone who may suggest but not decide can still take their own suggestion back. */
export function Withdraw({ plan, author, ids }: WithdrawProps): VNode | null {
  if (author !== plan.me || !may(plan, NEEDS.comment) || may(plan, NEEDS.decide)) return null;
  return (
    <div class="row">
      <button type="button" onClick={() => decide(plan, "reject", ids)}>
        Withdraw
      </button>
    </div>
  );
}
