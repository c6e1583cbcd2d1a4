import type { Plan } from "../../plan/plan";
import type { ActorId, HostChoice } from "../../wire";

export function choose(plan: Plan, seat: ActorId, choice: HostChoice): void {
  plan.send({ kind: "host.choose", payload: { seat, choice } });
}
