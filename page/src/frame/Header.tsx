import { useSignalEffect } from "@preact/signals";
import type { VNode } from "preact";
import { codeParts } from "../features/code/parts";
import { FileLabel } from "../features/file/FileLabel";
import { ChangesButton } from "../features/history/History";
import { SendButton } from "../features/review/Sending";
import { copyPlan, downloadPlan } from "../plan/export";
import type { Plan } from "../plan/plan";
import { agentStatuses, isHere } from "../store/agents";
import { layout, openDialog } from "../store/layout";
import { may, mayShare } from "../store/permissions";
import { Avatar } from "../ui/Avatar";
import { IconButton } from "../ui/Icon";
import { onDemand } from "../ui/on-demand";
import { tabTitle } from "../ui/words";
import { NEEDS } from "../wire";

const ApprovedActions = onDemand(async () => (await import("../features/approved/Actions")).Actions);

function Participants({ plan }: { plan: Plan }): VNode {
  const people = [...new Set([plan.me, ...plan.records.peers.value.values()])];
  const agents = agentStatuses(plan.records).filter(isHere);
  return (
    <div class="row participants">
      {people.map((actor) => (
        <Avatar
          key={actor}
          who={plan.who(actor)}
          label={plan.who(actor).name + (actor === plan.me ? " (you)" : "")}
        />
      ))}
      {agents.map(({ agent, who, words }) => (
        <Avatar key={agent.actor} who={who} label={`${who.name} ${words}`} />
      ))}
    </div>
  );
}

function PanelSwitch({ plan }: { plan: Plan }): VNode {
  const open = layout.panelOpen.value;
  const waiting = plan.waiting.value;
  return (
    <button
      type="button"
      class="panel-switch"
      onClick={() => {
        layout.panelOpen.value = !open;
      }}
    >
      {open ? "Plan" : "Agent"} {!open && waiting > 0 && <span class="count">{waiting}</span>}
    </button>
  );
}

/** Such as "draft", or "building · 2 of 4". */
function stageOf({ records }: Plan): string {
  const [approval, progress] = [records.plan.value?.approval, records.board.value?.progress];
  if (!approval) return "draft";
  const hasBegun =
    approval.builder || progress?.rows.some(({ status }) => status === "doing" || status === "done");
  const stage = approval.done ? "done" : hasBegun ? "building" : "approved";
  return progress?.total ? `${stage} · ${progress.done} of ${progress.total}` : stage;
}

export function Header({ plan }: { plan: Plan }): VNode {
  const approved = plan.records.approved.value;
  useSignalEffect(() => {
    const news = layout.news.value && `${layout.news.value} · `;
    document.title = tabTitle(news + plan.title.value, plan.waiting.value);
  });
  const left = plan.records.blockers.value.size;
  return (
    <header class="bar">
      <a class="crumb" href="/">
        Plans
      </a>
      <h1 class="clip" dir="auto">
        {plan.title}
      </h1>
      <span class={`pill state${approved ? " approved" : ""}`}>
        v{plan.records.latestVersion.value} · {stageOf(plan)}
      </span>
      <FileLabel plan={plan} />
      {!may(plan, NEEDS.edit) && plan.connection.status.value !== "denied" && (
        <span class="pill">{may(plan, NEEDS.comment) ? "comment only" : "view only"}</span>
      )}
      <span class="grow" />
      <Participants plan={plan} />
      <div class="row tools">
        <span class="row narrow">
          {!plan.frozen.value && (
            <IconButton name="undo" label="Undo your last change" onClick={() => plan.actions.step("undo")} />
          )}
          {mayShare(plan) && <IconButton name="share" label="Share" onClick={() => openDialog("share")} />}
        </span>
        <IconButton name="search" label="Commands and sections" onClick={() => openDialog("palette")} />
        <IconButton name="copy" label="Copy the plan" onClick={() => copyPlan(plan)} wide />
        <IconButton name="download" label="Download the plan" onClick={() => downloadPlan(plan)} wide />
      </div>
      {codeParts.value?.count}
      <ChangesButton plan={plan} />
      <PanelSwitch plan={plan} />
      {!approved && <SendButton plan={plan} />}
      {mayShare(plan) && (
        <button type="button" class="wide" onClick={() => openDialog("share")}>
          Share
        </button>
      )}
      {approved ? (
        <ApprovedActions plan={plan}>
          <SendButton plan={plan} />
        </ApprovedActions>
      ) : (
        <button type="button" class="main for-editors" onClick={() => openDialog("approve")}>
          Approve{left > 0 && <span class="wide"> · {left} left</span>}
        </button>
      )}
    </header>
  );
}
