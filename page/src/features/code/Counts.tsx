/** The number of wrong references, in the header and before approving. */

import type { VNode } from "preact";
import { closeDialog } from "../../store/layout";
import { pluralize } from "../../ui/words";
import { Action } from "./Action";
import type { Code } from "./code";
import { agentName, askToFixAll, mayAskForFix, stepToWrong } from "./fixes";

export function Count({ code }: { code: Code }): VNode | null {
  const count = code.wrong.value.length;
  if (count === 0) return null;
  return (
    <button type="button" class="flat to-fix" onClick={() => stepToWrong(code, 1)}>
      {count} <span class="wide">{count === 1 ? "reference" : "references"}</span> to fix
    </button>
  );
}

export function Caution({ code }: { code: Code }): VNode | null {
  const count = code.wrong.value.length;
  if (count === 0) return null;
  const leaving = (act: () => void) => (): void => {
    closeDialog();
    requestAnimationFrame(act);
  };
  return (
    <p class="caution row wraps">
      <span class="grow wrong-count">
        {pluralize(count, "reference")} {count === 1 ? "does" : "do"} not match the code.
      </span>
      <Action look="" run={leaving(() => stepToWrong(code, 1))}>
        Show
      </Action>
      {mayAskForFix(code.plan) && (
        <Action look="" run={leaving(() => askToFixAll(code))}>
          Ask {agentName(code.plan)}
        </Action>
      )}
    </p>
  );
}
