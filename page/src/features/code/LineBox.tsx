/** The box for a comment or a question on lines of code. */

import type { VNode } from "preact";
import type { Plan } from "../../plan/plan";
import { newLabel } from "../../plan/requests";
import { layout, showPanel } from "../../store/layout";
import { may, mayAsk } from "../../store/permissions";
import { notify } from "../../ui/Notices";
import { PromptBox } from "../../ui/PromptBox";
import { type CodePlace, NEEDS } from "../../wire";
import { useMentions } from "../activity/Mentions";
import type { Code } from "./code";
import { placeLabel } from "./parts";
import { useAnswer } from "./seat";

export type Purpose = "comment" | "ask";

export const mayComment = (plan: Plan): boolean => may(plan, NEEDS.comment);

export const mayWriteOnCode = (plan: Plan): boolean => mayComment(plan) || mayAsk(plan);

type LineBoxProps = { code: Code; place: CodePlace; purpose: Purpose; onClose(): void };

export function LineBox({ code: { plan, seat }, place: selected, purpose, onClose }: LineBoxProps): VNode {
  // The seat adds what it needs to find these lines again.
  const answer = useAnswer(seat, { what: "place", place: selected });
  const place = answer?.what === "place" ? answer.place : selected;
  const draft = plan.draft("code-comment");
  const mentions = useMentions(plan, draft, false);
  const comment = mayComment(plan) && {
    action: "Comment",
    reachesAgent: false,
    onSend(text: string): void {
      plan.send({ kind: "comment.add", payload: { id: newLabel(), code: place, text } });
      if (layout.tab.value === "Code") notify("Your comment is on the Activity tab.");
      onClose();
    },
  };
  const ask = mayAsk(plan) && {
    action: "Ask",
    reachesAgent: true,
    onSend(text: string): void {
      plan.send({ kind: "ask.request", payload: { id: newLabel(), intent: "chat", code: place, text } });
      showPanel("Activity", ".composer textarea");
    },
  };
  const [main, other] = (purpose === "ask" ? [ask, comment] : [comment, ask]).filter((way) => way !== false);
  return (
    <div class="composer">
      {mentions.list}
      {main && (
        <PromptBox
          {...main}
          other={other}
          field={mentions.field}
          label="Comment or question on these lines"
          placeholder={main === ask ? "Your question" : "Your comment"}
          draft={draft}
          onCancel={onClose}
          takesFocus
        >
          <span class="soft clip">{placeLabel({ ...place, path: place.path.split("/").at(-1) ?? "" })}</span>
        </PromptBox>
      )}
    </div>
  );
}
