import { useComputed, useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { anchors } from "../../editor/anchors";
import { context } from "../../editor/context";
import { currentSuggestion } from "../../editor/suggestion/markup";
import { showSuggestion } from "../../plan/navigation";
import type { Plan } from "../../plan/plan";
import { beingDecided, decide, undoDecision } from "../../plan/requests";
import { isOutdated } from "../../store/records";
import { LINE_BREAKS } from "../../text/markdown/spelling";
import { StatePill } from "../../ui/Byline";
import { PromptBox } from "../../ui/PromptBox";
import { truncate, Words } from "../../ui/words";
import type { RejectionRecord, SuggestionRecord } from "../../wire";
import { Withdraw } from "./Withdraw";

const EXCERPT_UNITS = 140;

/** Line breaks with no words around them would not be seen, so they get a sign. */
export function oneLine(text: string): string {
  const broken = text.replace(LINE_BREAKS, "\n");
  return truncate(broken.trim() ? text.replace(/\s+/g, " ") : broken.replace(/\n+/g, "¶"), EXCERPT_UNITS);
}

export function Wording({ old, proposed }: { old: string; proposed: string }): VNode {
  return (
    <>
      {old && (
        <del>
          <Words text={old} />
        </del>
      )}{" "}
      {proposed && (
        <ins>
          <Words text={proposed} />
        </ins>
      )}
      {!old && !proposed && "∅"}
    </>
  );
}

function UseProposal({ plan, id }: { plan: Plan; id: string }): VNode {
  return (
    <button type="button" onClick={() => decide(plan, "accept", [id], { force: true })}>
      Use the proposal
    </button>
  );
}

export function RejectionItem({ plan, rejection }: { plan: Plan; rejection: RejectionRecord }): VNode {
  const { id, reason } = rejection;
  const outdated = isOutdated(rejection);
  return (
    <div class="suggestion rejection">
      <div class="row top">
        <span class="excerpt grow" dir="auto">
          <Wording old={oneLine(rejection.old)} proposed={oneLine(rejection.new)} />
        </span>
        <StatePill state={outdated ? "outdated" : "rejected"} />
      </div>
      {outdated && <p class="soft">Left out, because the text in or beside it had been rewritten.</p>}
      {reason && !outdated && (
        <p>
          <span class="soft">Why not:</span> <Words text={reason} />
        </p>
      )}
      {!plan.frozen.value && (
        <div class="row">
          {outdated ? (
            <UseProposal plan={plan} id={id} />
          ) : (
            <button
              type="button"
              class="flat flush"
              aria-label="Undo the rejection"
              onClick={() => undoDecision(plan, "reject", { ids: [id], reason: reason ?? undefined })}
            >
              Undo
            </button>
          )}
        </div>
      )}
    </div>
  );
}

export function SuggestionItem({ plan, suggestion }: { plan: Plan; suggestion: SuggestionRecord }): VNode {
  const { id } = suggestion;
  const item = useRef<HTMLDivElement>(null);
  const explaining = useSignal(false);
  const anchor = useComputed(() =>
    plan.snapshot.value?.field(anchors).suggestions.find((each) => each.id === id),
  );
  const excerpt = (side: "old" | "new"): string => {
    const half = anchor.value?.[side];
    if (!half) return "";
    const text =
      plan.snapshot.value?.sliceDoc(half.from, Math.min(half.to, half.from + 2 * EXCERPT_UNITS)) ?? "";
    return oneLine(text);
  };
  const old = useComputed(() => excerpt("old")).value;
  const proposed = useComputed(() => excerpt("new")).value;
  const before = useComputed(() => context(plan.snapshot.value, anchor.value, -1)).value;
  const after = useComputed(() => context(plan.snapshot.value, anchor.value, 1)).value;
  const short = old.length + proposed.length < EXCERPT_UNITS / 2;
  const here = useComputed(
    () => plan.snapshot.value && currentSuggestion(plan.snapshot.value)?.id === id,
  ).value;
  const decided = useComputed(() => beingDecided(plan).includes(id)).value;

  useEffect(() => {
    if (here) item.current?.scrollIntoView({ block: "nearest" });
  }, [here]);

  const damaged = suggestion.state === "damaged";
  const outdated = suggestion.outdated && !damaged;
  const explain = (open: boolean) => (): void => {
    explaining.value = open;
  };
  return (
    <div ref={item} class={`suggestion${here ? " here" : ""}${decided ? " sending" : ""}`}>
      <button
        type="button"
        class="excerpt"
        title="Show in the plan"
        dir="auto"
        onClick={() => showSuggestion(plan, id)}
      >
        {damaged ? (
          "An edit broke this suggestion's markup. Discard it to clear what is left."
        ) : (
          <>
            {short && <span class="soft">{before}</span>}
            <Wording old={old} proposed={proposed} />
            {short && <span class="soft">{after}</span>}
          </>
        )}
      </button>
      {outdated && <p class="caution">Outdated: the text in or beside it has been rewritten since.</p>}
      {suggestion.linked && !damaged && <p class="soft">Part of a move. Its parts are decided together.</p>}
      {outdated ? (
        <div class="row wraps for-editors">
          <button type="button" class="main" onClick={() => decide(plan, "reject", [id])}>
            Keep mine
          </button>
          <UseProposal plan={plan} id={id} />
        </div>
      ) : explaining.value ? (
        <PromptBox
          label="Why you reject it"
          placeholder="Why? The agent reads this with your next request."
          draft={plan.draft(`reason:${id}`)}
          action="Reject"
          onSend={(reason) => decide(plan, "reject", [id], { reason })}
          onCancel={explain(false)}
          takesFocus
        >
          <button type="button" class="flat" onClick={explain(false)}>
            Cancel
          </button>
        </PromptBox>
      ) : (
        <div class="row for-editors">
          {!damaged && (
            <button type="button" class="main" onClick={() => decide(plan, "accept", [id])}>
              Accept
            </button>
          )}
          <button type="button" onClick={() => decide(plan, "reject", [id])}>
            {damaged ? "Discard" : "Reject"}
          </button>
          {!damaged && !plan.records.isPerson(suggestion.actor) && (
            <button type="button" class="flat" onClick={explain(true)}>
              Say why not
            </button>
          )}
        </div>
      )}
      <Withdraw plan={plan} author={suggestion.actor} ids={[id]} />
    </div>
  );
}
