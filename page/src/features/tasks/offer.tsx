import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Plan } from "../../plan/plan";
import { askForTasks } from "../../plan/requests";
import { showWork } from "../../store/layout";
import { onDemand } from "../../ui/on-demand";

const TaskOffer = onDemand(async () => (await import("./TaskOffer")).TaskOffer);

/** What the Approve dialog shows of tasks, and what it calls once it has sent the approval. */
export function useTaskOffer(plan: Plan): { offer: VNode; afterApproval(): void } {
  const [wanted, setWanted] = useState(false);
  return {
    offer: <TaskOffer plan={plan} wanted={wanted} onChange={setWanted} />,
    afterApproval(): void {
      if (!wanted) return;
      askForTasks(plan);
      showWork("list");
    },
  };
}
