import { useComputed } from "@preact/signals";
import type { VNode } from "preact";
import { toggleGhost, toggleSource } from "../features/commands/commands";
import type { Plan } from "../plan/plan";
import { ghostWanted, sourceView } from "../preferences";
import { agentStatuses } from "../store/agents";
import { openDialog, showPanel } from "../store/layout";

function saveState({ connection, backup, unsavedText }: Plan): string {
  const waiting = backup.saving.value || unsavedText.recovering.value.length > 0;
  const kept = backup.hasRoom.value ? "your edits are kept in this browser" : "keep this tab open";
  if (connection.status.value === "denied") return "Not connected";
  if (connection.storeError.value && waiting) return `Not saved · ${kept}`;
  if (connection.status.value !== "online") return waiting ? `Offline · ${kept}` : "Offline · reconnecting";
  return waiting ? "Saving…" : "Saved";
}

function SaveState({ plan }: { plan: Plan }): VNode {
  const words = useComputed(() => saveState(plan)).value;
  const tone = { Saved: "good", "Saving…": "pending" }[words] ?? "bad";
  return (
    <span class={`save-state ${tone}`} data-testid="save-state">
      {words}
    </span>
  );
}

function AgentState({ plan }: { plan: Plan }): VNode | null {
  if (plan.connection.status.value !== "online" || !plan.seatsKnown.value) return null;
  const [first] = agentStatuses(plan.records);
  const client = first?.agent.declared.client;
  return (
    <button type="button" class="clip" onClick={() => showPanel("Agents")}>
      {first ? `${first.who.name} ${first.words}${client ? ` · ${client}` : ""}` : "Reviewing in rounds"}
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

export function Footer({ plan }: { plan: Plan }): VNode {
  return (
    <footer class="bar">
      <SaveState plan={plan} />
      <AgentState plan={plan} />
      <GhostState plan={plan} />
      <span class="grow" />
      <button type="button" class="switch" aria-pressed={sourceView.value} onClick={toggleSource}>
        Source view
      </button>
      <button type="button" class="wide" onClick={() => openDialog("keys")}>
        <kbd>?</kbd> Keys
      </button>
    </footer>
  );
}
