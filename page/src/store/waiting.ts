import { newAgents } from "./agents";
import { isOpenComment, type RecordStore } from "./records";
import { awaitsAnswer, awaitsReview, type Thread } from "./threads";

/** How many things wait for the person. One who cannot change the text only has new agents to decide on. */
export function countWaiting(records: RecordStore, threads: Thread[], frozen: boolean): number {
  const agents = newAgents(records).length;
  if (frozen) return agents;
  const runs = [...records.runs.value.values()].filter(awaitsReview);
  const questions = threads.filter(awaitsAnswer);
  const agentSpokeLast = [...records.comments.value.values()].filter(
    (comment) =>
      isOpenComment(comment) && records.who((comment.replies.at(-1) ?? comment).author).kind === "agent",
  );
  return agents + records.suggestions.value.size + runs.length + questions.length + agentSpokeLast.length;
}
