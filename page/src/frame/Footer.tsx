import { useComputed } from "@preact/signals";
import type { VNode } from "preact";
import { cardAtCaret, showCard } from "../features/activity/places";
import { toggleGhost, toggleOutline, toggleSource, toggleWideText } from "../features/commands/commands";
import { fileSaveState, type SaveState, savingTo } from "../features/file/FileLabel";
import type { Plan } from "../plan/plan";
import { ghostWanted, outlineShown, sourceView, wideText } from "../preferences";
import { agentStatuses } from "../store/agents";
import { standIn } from "../store/hosting";
import { openDialog, showPanel } from "../store/layout";
import { strandedAt } from "../sync/stranded";
import { onDemand } from "../ui/on-demand";

const Attention = onDemand(async () => (await import("../features/attention/Attention")).Attention);

function saveState(plan: Plan): SaveState {
  const { connection, backup, unsavedText, file } = plan;
  const waiting = backup.saving.value || unsavedText.recovering.value.length > 0;
  const kept = backup.hasRoom.value ? "your edits are kept in this browser" : "keep this tab open";
  const bad = (words: string): SaveState => ({ words, tone: "bad" });
  if (connection.status.value === "denied") return bad("Not connected");
  if (connection.storeError.value && waiting) return bad(`Not saved · ${kept}`);
  if (connection.status.value !== "online")
    return bad(waiting ? `Offline · ${kept}` : "Offline · reconnecting");
  if (strandedAt.value.length > 0) return bad(`Edits are left at port ${strandedAt.value.join(", ")}`);
  if (file.record.value) return fileSaveState(plan, waiting);
  return waiting ? { words: "Saving…", tone: "pending" } : { words: "Saved", tone: "good" };
}

function SaveLabel({ plan }: { plan: Plan }): VNode {
  const { words, tone } = saveState(plan);
  const widest = plan.file.record.value && savingTo(plan.file.shortName.value);
  return (
    <span class={`save-state clip ${tone}`} data-widest={widest} data-testid="save-state">
      {words}
    </span>
  );
}

function AgentState({ plan }: { plan: Plan }): VNode | null {
  if (plan.connection.status.value !== "online" || !plan.seatsKnown.value) return null;
  const [first] = agentStatuses(plan.records);
  const client = first?.agent.declared.client;
  const ready = standIn(plan.records);
  const alone = ready
    ? `${ready.title} answers when you ask`
    : plan.file.record.value
      ? "No agent has joined"
      : "Reviewing in rounds";
  return (
    <button type="button" class="clip" onClick={() => showPanel("Agents")}>
      {first ? `${first.who.name} ${first.words}${client ? ` · ${client}` : ""}` : alone}
    </button>
  );
}

function GhostState({ plan }: { plan: Plan }): VNode {
  const ghost = plan.ghostModel.value;
  if (!ghost) {
    return (
      <span class="wide for-askers" title="Start the seat with --model @alias to turn it on">
        Ghost text is off
      </span>
    );
  }
  const state = ghost.trouble ? `${ghost.model} · ${ghost.trouble}` : ghost.model;
  return (
    <button
      type="button"
      class="wide clip"
      title="Switch ghost text"
      aria-pressed={ghostWanted.value}
      onClick={toggleGhost}
    >
      Ghost text: {ghostWanted.value ? state : "switched off"}
    </button>
  );
}

function ThreadLink({ plan }: { plan: Plan }): VNode | null {
  const key = useComputed(() => plan.snapshot.value && cardAtCaret(plan, plan.snapshot.value)).value;
  if (!key) return null;
  return (
    <button
      type="button"
      class="thread-link"
      title="Show the thread of the text at the caret"
      onClick={() => showCard(key)}
    >
      Its thread
    </button>
  );
}

export function Footer({ plan }: { plan: Plan }): VNode {
  return (
    <footer class="bar">
      <SaveLabel plan={plan} />
      <AgentState plan={plan} />
      <GhostState plan={plan} />
      <span class="grow" />
      <ThreadLink plan={plan} />
      <Attention plan={plan} />
      <button
        type="button"
        class="switch for-outline"
        aria-pressed={outlineShown.value}
        onClick={toggleOutline}
      >
        Outline
      </button>
      <button type="button" class="switch wide" aria-pressed={wideText.value} onClick={toggleWideText}>
        Wide text
      </button>
      <button type="button" class="switch" aria-pressed={sourceView.value} onClick={toggleSource}>
        Source view
      </button>
      <button type="button" class="wide" onClick={() => openDialog("keys")}>
        <kbd>?</kbd> Keys
      </button>
    </footer>
  );
}
