/** Comments with a verdict: what an agent thinks of the code, held against the plan. */

import type { ComponentChildren, VNode } from "preact";
import type { Plan } from "../../plan/plan";
import { Avatar } from "../../ui/Avatar";
import type { CommentRecord, Verdict } from "../../wire";
import { showComment } from "../review/comments";
import "./approved.css";

const LOOKS: Record<Verdict, string> = { broken: "risk-high", "not-done": "risk-medium", kept: "risk-low" };
const WORDS: Record<Verdict, string> = {
  broken: "breaks the plan",
  "not-done": "not done",
  kept: "keeps to the plan",
};

type BylineProps = { plan: Plan; comment: CommentRecord; verdict: Verdict; children: ComponentChildren };

export function FindingByline({ plan, comment, verdict, children }: BylineProps): VNode {
  const who = plan.who(comment.author);
  return (
    <div class="row byline wraps">
      <Avatar who={who} />
      <b>Check</b>
      <span class={`pill ${LOOKS[verdict]}`}>{WORDS[verdict]}</span>
      <span class="soft grow">{who.name}’s opinion</span>
      {children}
    </div>
  );
}

/** Beside a heading, for the comments in its section. */
export function FindingCounts({ plan, ids }: { plan: Plan; ids: string[] }): VNode {
  const comments = ids.flatMap((id) => plan.records.comments.value.get(id) ?? []);
  const counts = (["broken", "not-done"] as const).map((verdict) => {
    const found = comments.filter((comment) => comment.verdict === verdict);
    const [first] = found;
    return (
      first && (
        <button
          key={verdict}
          type="button"
          class={`pill ${LOOKS[verdict]}`}
          onClick={() => showComment(plan, first)}
        >
          {found.length} {verdict.replace("-", " ")}
        </button>
      )
    );
  });
  return <>{counts}</>;
}
