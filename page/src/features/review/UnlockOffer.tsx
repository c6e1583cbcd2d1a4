import type { EditorState } from "@codemirror/state";
import type { VNode } from "preact";
import { anchors, locksAt } from "../../editor/anchors";
import type { Span } from "../../editor/marks";
import type { Plan } from "../../plan/plan";
import { mayAsk } from "../../store/permissions";
import { unlock } from "./locks";

type UnlockOfferProps = {
  plan: Plan;
  /** Finds the text that the person is asking about. */
  about(state: EditorState): Span | null | undefined;
  words?: string;
};

/** It stands wherever one asks for a change. Without it, the agent would be the first to learn of the lock. */
export function UnlockOffer({ plan, about, words = "This text is locked" }: UnlockOfferProps): VNode | null {
  const lockedSpan = (): Span | undefined => {
    const { state } = plan.view;
    const span = state.field(anchors).locks.length > 0 && about(state);
    return span && locksAt(state, span).length > 0 ? span : undefined;
  };
  const unlockNow = (): void => {
    const span = lockedSpan();
    if (span) unlock(plan, span);
  };
  // The snapshot tells of a lock that comes or goes.
  if (!plan.snapshot.value || !mayAsk(plan) || !lockedSpan()) return null;
  return (
    <p class="row caution unlock-offer" role="status">
      <span class="grow">{words}, so the agent cannot change it.</span>
      {!plan.frozen.value && (
        <button type="button" class="small" onClick={unlockNow}>
          Unlock
        </button>
      )}
    </p>
  );
}
