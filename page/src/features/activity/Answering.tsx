/** While an agent waits for an answer, the composer's words are that answer, unless the person says not. */

import type { VNode } from "preact";
import type { Plan } from "../../plan/plan";
import { agentStatuses } from "../../store/agents";
import { servesMe } from "../../store/permissions";
import { Quoted } from "../../ui/words";
import type { RequestRecord } from "../../wire";

/** An agent's name, and the request whose reply is its question. */
export type Asking = { name: string; question: RequestRecord };

/** The words after a leading `@name`, or all of them if they do not start with it. */
export function withoutName(text: string, name: string): string {
  const [start, rest] = [text.slice(0, name.length + 1), text.slice(name.length + 1)];
  const named = start.toLowerCase() === `@${name.toLowerCase()}` && /^[\s,:]/.test(rest);
  return named ? rest.replace(/^[\s,:]+/, "") : text;
}

/** The question that these words would answer. Words that start by naming anyone else are an order. */
export function questionFor(plan: Plan, draft: string): Asking | null {
  const waiting = agentStatuses(plan.records).flatMap(({ agent, who }): Asking[] => {
    const question = agent.question === null ? undefined : plan.records.requests.value.get(agent.question);
    return question && servesMe(plan, agent.actor) ? [{ name: who.name, question }] : [];
  });
  const text = draft.trimStart();
  // A list of names is for the channel to split.
  if (/^([-*+]|\d+[.)])\s+@/.test(text)) return null;
  if (!text.startsWith("@")) return waiting[0] ?? null;
  // "@Claude Code …" starts with the name of Claude too.
  const [named] = agentStatuses(plan.records)
    .map(({ who }) => who.name)
    .filter((name) => withoutName(text, name) !== text)
    .sort((a, b) => b.length - a.length);
  return waiting.find(({ name }) => name === named && !withoutName(text, name).startsWith("@")) ?? null;
}

type ChoiceProps = { asking: Asking; answering: boolean; onSwitch(): void };

export function AnswerChoice({ asking: { name, question }, answering, onSwitch }: ChoiceProps): VNode {
  return (
    <div class="agent-notice answer-choice" role="status">
      <p class="row">
        <span class="grow clip">
          <b>{answering ? `Answering ${name}` : `${name} is still waiting`}</b>
        </span>
        <button type="button" class="small" onClick={onSwitch}>
          {answering ? "Something else" : "Answer instead"}
        </button>
      </p>
      <p class="clip">
        <Quoted text={question.reply?.text ?? ""} />
      </p>
    </div>
  );
}
