import type { ComponentType, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Plan } from "../../plan/plan";
import { layout } from "../../store/layout";
import { notify } from "../../ui/Notices";
import { closeComparison } from "./comparison";

/** The view's code is loaded when it is first wanted. */
export function ChangesOnDemand({ plan }: { plan: Plan }): VNode | null {
  const [loaded, setLoaded] = useState<{ ChangesView: ComponentType<{ plan: Plan }> } | null>(null);
  const wanted = layout.comparison.value !== null;
  useEffect(() => {
    if (!wanted) return;
    import("./ChangesView").then(setLoaded, () => {
      notify("The changes cannot be shown. Reload the page when the channel is back.");
      closeComparison(plan);
    });
  }, [wanted, plan]);
  return wanted && loaded ? <loaded.ChangesView plan={plan} /> : null;
}
