/** Changes to an approved plan. It is approved with no suggestion open, so each that it has is an amendment. */

import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { asking, closeBox } from "../../editor/popover";
import { cleanText } from "../../editor/suggestion/markup";
import { stepToSuggestion } from "../../plan/navigation";
import type { Plan } from "../../plan/plan";
import { beingDecided, decide, decideAll, rangeOf } from "../../plan/requests";
import { may } from "../../store/permissions";
import { Action, Banner } from "../../ui/Banner";
import { Byline } from "../../ui/Byline";
import { Message } from "../../ui/Message";
import { isComposing, PromptBox } from "../../ui/PromptBox";
import { pluralize } from "../../ui/words";
import { NEEDS, type SuggestionRecord } from "../../wire";
import { writing } from "../../writing/load";
import { Withdraw } from "../activity/Withdraw";
import "./approved.css";

const KEY_UNITS = 200;

export function AmendmentsBanner({ plan }: { plan: Plan }): VNode {
  const open = [...plan.records.suggestions.value.values()];
  const [decides, all] = [may(plan, NEEDS.decide), open.length > 1 ? " all" : ""];
  const saved = open.every(({ from_file }) => from_file);
  const actions = (
    <>
      <Action run={() => stepToSuggestion(plan, 1)}>Show</Action>
      {decides && <Action run={() => decideAll(plan, "accept")}>Accept{all}</Action>}
      {decides && <Action run={() => decideAll(plan, "reject")}>Reject{all}</Action>}
    </>
  );
  return (
    <Banner tone="waiting" actions={actions}>
      <b>
        {pluralize(open.length, "amendment")} {saved ? `in ${plan.file.shortName.value}` : "to decide"}.
      </b>{" "}
      Accepting makes a new approved version.
      {saved && " Rejecting puts the approved text back in the file."}
    </Banner>
  );
}

const strokeOf = ({ at, actor, reason }: SuggestionRecord): string => `${at} ${actor} ${reason}`;

/** One card for each amendment among these suggestions. What was proposed at once is decided at once. */
export function AmendmentCards({ plan, ids }: { plan: Plan; ids: string[] }): VNode {
  const open = plan.records.suggestions.value;
  const here = ids.flatMap((id) => open.get(id) ?? []);
  const cards = [...new Map(here.map((each) => [strokeOf(each), each]))].map(([stroke, first]) => {
    const { actor, reason, from_file } = first;
    const isPart = (each: SuggestionRecord): boolean => strokeOf(each) === stroke;
    const parts = (from_file ? here : [...open.values()]).filter(isPart).map(({ id }) => id);
    const elsewhere = parts.length - here.filter(isPart).length;
    const busy = beingDecided(plan).includes(first.id);
    const did = from_file ? `amended ${plan.file.shortName.value}` : "proposes an amendment";
    return (
      <section key={stroke} class="card amendment" aria-label="Amendment">
        <Byline who={plan.who(actor)} did={did}>
          <button
            type="button"
            class="main for-editors"
            disabled={busy}
            onClick={() => decide(plan, "accept", parts)}
          >
            Accept
          </button>
          <button
            type="button"
            class="for-editors"
            disabled={busy}
            onClick={() => decide(plan, "reject", parts)}
          >
            Reject
          </button>
          <Withdraw plan={plan} author={actor} ids={parts} />
        </Byline>
        {reason && <Message text={reason} />}
        {elsewhere > 0 && <p class="soft">It also changes {pluralize(elsewhere, "other place")}.</p>}
      </section>
    );
  });
  return <>{cards}</>;
}

/** The person's own words for the selection: an amendment with its reason, or on a draft a suggestion. */
export function AmendBox({ plan }: { plan: Plan }): VNode {
  const { view } = plan;
  const old = useMemo(() => cleanText(view.state, view.state.field(asking) ?? view.state.selection.main), []);
  // Each passage keeps the words that were begun for it.
  const begun = plan.draft(`amendment:${old.length}:${old.slice(0, KEY_UNITS)}`);
  const words = useSignal(begun.peek() || old);
  const approved = plan.records.approved.value;
  const unchanged = words.value === old;
  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event)) return;
    if (event.key === "Escape") closeBox(view);
    else if (event.key === "Enter" && !event.shiftKey && !approved) propose();
    else return;
    event.preventDefault();
  }
  function propose(reason?: string): void {
    const span = view.state.field(asking);
    if (!span || words.value === old) return;
    const text = writing()?.fittedToCell(view.state, span, words.value) ?? words.value;
    plan.send({
      kind: "amendment.propose",
      payload: { range: rangeOf(plan, span), text, reason },
    });
    begun.value = "";
    view.dispatch({ selection: { anchor: span.to } });
    closeBox(view);
  }
  return (
    <div class="amend-box">
      <textarea
        ref={useMemo(
          () => (area: HTMLTextAreaElement | null) =>
            queueMicrotask(() => {
              area?.focus();
              // Typing replaces the old words, but not what was begun earlier.
              if (unchanged) area?.select();
            }),
          [],
        )}
        aria-label="The new words"
        placeholder="Nothing, which removes the selection"
        dir="auto"
        value={words.value}
        onInput={({ currentTarget }) => {
          words.value = currentTarget.value;
          begun.value = words.value === old ? "" : words.value;
        }}
        onKeyDown={onKeyDown}
      />
      {approved ? (
        <PromptBox
          label="The reason"
          placeholder="Why?"
          draft={plan.draft("amendment-reason")}
          action="Propose ↵"
          onSend={propose}
          onCancel={() => closeBox(view)}
          disabled={unchanged}
          mayBeEmpty
        />
      ) : (
        <div class="row suggest-actions">
          <span class="grow soft">The text stays until this is accepted.</span>
          <button type="button" class="main" aria-disabled={unchanged} onClick={() => propose()}>
            Suggest ↵
          </button>
        </div>
      )}
    </div>
  );
}
