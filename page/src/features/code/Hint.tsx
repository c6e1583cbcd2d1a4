/** Says how to get the code, once in each browser. */

import { signal } from "@preact/signals";
import type { VNode } from "preact";
import type { Plan } from "../../plan/plan";
import { load, store } from "../../storage";
import { IconButton } from "../../ui/Icon";

const SEEN = "code-hint-seen";
/** A plan with no backtick this far in is hardly about code. */
const SAMPLE_UNITS = 20_000;

const wanted = signal(!load(SEEN));

export function Hint({ plan }: { plan: Plan }): VNode | null {
  if (!wanted.value || !plan.view.state.sliceDoc(0, SAMPLE_UNITS).includes("`")) return null;
  const close = (): void => {
    wanted.value = false;
  };
  return (
    <p class="row code-hint soft" ref={() => void store(SEEN, true)}>
      <span class="grow">
        To see the code that this plan names, run <code>planseat FILE</code> or seat an agent inside its git
        repository.
      </span>
      <IconButton name="close" label="Hide this hint" onClick={close} />
    </p>
  );
}
