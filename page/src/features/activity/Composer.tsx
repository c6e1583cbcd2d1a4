import type { EditorState } from "@codemirror/state";
import { useComputed, useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { type Heading, headingsOf, sectionAt, sectionSpan } from "../../editor/headings";
import type { Span } from "../../editor/marks";
import type { Plan } from "../../plan/plan";
import { askQuestion, continueThread, giveTask, sendOrder } from "../../plan/requests";
import { agentStatuses, isHere } from "../../store/agents";
import { builderOf, standIn } from "../../store/hosting";
import { showPanel } from "../../store/layout";
import { mayAsk, otherOwner, servesMe } from "../../store/permissions";
import { CommandLine } from "../../ui/Notices";
import { PromptBox } from "../../ui/PromptBox";
import type { MessageNumber, NewOrder } from "../../wire";
import { OfferIfAsked } from "../hosted";
import { Handoff } from "../review/Sending";
import { UnlockOffer } from "../review/UnlockOffer";
import { AnswerChoice, questionFor, withoutName } from "./Answering";
import { useMentions } from "./Mentions";

/** How to get a request to an agent that will not see it by itself. */
export function AgentNotice({ plan }: { plan: Plan }): VNode | null {
  const [first] = agentStatuses(plan.records);
  if ((standIn(plan.records) || builderOf(plan.records)) && mayAsk(plan)) return null;
  if (!first) return <Handoff plan={plan} />;
  if (plan.connection.status.value !== "online" || !plan.seatsKnown.value) return null;
  if (first.agent.role !== "primary") {
    return (
      <div class="agent-notice">
        <p class="row">
          <span class="grow">
            <b>No agent is the primary.</b> What you ask waits here.
          </span>
          <button type="button" class="small" onClick={() => showPanel("Agents")}>
            Choose
          </button>
        </p>
      </div>
    );
  }
  const owner = otherOwner(plan, first.agent.actor);
  if (owner && !servesMe(plan, first.agent.actor)) {
    return (
      <div class="agent-notice">
        <p>
          <b>
            {first.who.name} is {owner}’s agent,
          </b>{" "}
          and takes no requests from you. The Agents tab says how to bring your own.
        </p>
      </div>
    );
  }
  if (isHere(first)) return null;
  return (
    <div class="agent-notice">
      <p>
        <b>
          {first.who.name} {first.words}.
        </b>{" "}
        What you ask waits here{owner ? ` until ${owner} starts it.` : ". Have the agent run:"}
      </p>
      {!owner && <CommandLine command={first.agent.command} />}
    </div>
  );
}

/** A task is about the section that it is kept to, or else about those that its words name. */
function LockedSections({ plan, only }: { plan: Plan; only: string }): VNode {
  const words = plan.draft("composer").value.toLowerCase();
  const isMeant = ({ text }: Heading): boolean =>
    only ? text === only : text !== "" && text !== plan.title.value && words.includes(text.toLowerCase());
  const offers = plan.headings.value.filter(isMeant).map(({ text, from }) => {
    const about = (state: EditorState): Span | undefined => {
      const heading = sectionAt(headingsOf(state), from);
      return heading?.text === text ? sectionSpan(state, heading) : undefined;
    };
    return <UnlockOffer key={from} plan={plan} about={about} words={`Text in “${text}” is locked`} />;
  });
  return <>{offers}</>;
}

export function Composer({ plan }: { plan: Plan }): VNode {
  const narrowed = useSignal(false);
  const section = useComputed(() => {
    const heading = sectionAt(plan.headings.value, plan.snapshot.value?.selection.main.head ?? 0);
    return heading && heading.text !== plan.title.value ? heading.text : "";
  }).value;
  const several = useComputed(
    () =>
      agentStatuses(plan.records).filter((status) => isHere(status) || status.agent.takes_orders).length > 1,
  ).value;
  const mentions = useMentions(plan, plan.draft("composer"));
  const asking = questionFor(plan, plan.draft("composer").value);
  /** The question that the person chose not to answer with what they are writing. */
  const passedOver = useSignal<MessageNumber | null>(null);
  const answering = asking !== null && asking.question.number !== passedOver.value;
  function order(words: Omit<NewOrder, "id">): void {
    sendOrder(plan, { ...words, not_answer: asking !== null });
    passedOver.value = null;
  }
  const reply = answering && {
    action: "Answer",
    onSend: (text: string) => continueThread(plan, asking.question, withoutName(text, asking.name)),
  };
  // The hosted agent that builds hears whatever names no other.
  const names = (text: string): boolean => several && (!builderOf(plan.records) || text.includes("@"));
  const question = {
    action: "Ask",
    reachesAgent: true,
    onSend: (text: string) => (names(text) ? order({ text, question: true }) : askQuestion(plan, text)),
  };
  const task = {
    action: "Do it",
    onSend(text: string): void {
      const only = (narrowed.value && section) || undefined;
      // A paused agent is resumed by an order, even when it is alone.
      const paused = [...plan.records.agents.value.values()].some((agent) => agent.paused);
      if (names(text) || paused || text.includes("@")) order({ text, section: only });
      else giveTask(plan, text, only);
      narrowed.value = false;
    },
    other: question,
  };
  const approved = plan.records.approved.value;
  const heard = [...plan.records.agents.value.values()].some(
    (agent) => agent.takes_orders && servesMe(plan, agent.actor),
  );
  if (!heard && !mayAsk(plan)) {
    return (
      <div class="composer for-editors">
        <AgentNotice plan={plan} />
      </div>
    );
  }
  return (
    <div class="composer for-editors">
      <OfferIfAsked plan={plan} />
      <AgentNotice plan={plan} />
      {asking && (
        <AnswerChoice
          asking={asking}
          answering={answering}
          onSwitch={() => {
            passedOver.value = answering ? asking.question.number : null;
            showPanel("Activity", ".composer textarea");
          }}
        />
      )}
      {!approved && <LockedSections plan={plan} only={narrowed.value ? section : ""} />}
      {mentions.list}
      <PromptBox
        field={mentions.field}
        label="Message to the agent"
        placeholder={
          answering
            ? `Your answer to ${asking.name}`
            : `Ask a question or give a task.${several ? " @ names an agent." : ""}`
        }
        draft={plan.draft("composer")}
        onCancel={() => plan.view.focus()}
        {...(reply || task)}
      >
        {section && !approved && !answering && (
          <button
            type="button"
            class="pill clip"
            title="Keep the task to the section that the caret is in"
            aria-pressed={narrowed.value}
            onClick={() => {
              narrowed.value = !narrowed.value;
            }}
          >
            {narrowed.value ? "Only in" : "Keep to"}: {section}
          </button>
        )}
      </PromptBox>
    </div>
  );
}
