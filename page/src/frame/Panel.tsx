import { useComputed } from "@preact/signals";
import type { VNode } from "preact";
import { Activity } from "../features/activity/Activity";
import { Agents } from "../features/agents/Agents";
import { codeParts } from "../features/code/parts";
import { History } from "../features/history/History";
import type { Plan } from "../plan/plan";
import { layout, showPanel, type Tab } from "../store/layout";
import { notify } from "../ui/Notices";
import { onDemand } from "../ui/on-demand";
import { Divider } from "./Divider";

const Work = onDemand(
  async () => (await import("../features/work/Tab")).Tab,
  () => notify("The work cannot be shown. Reload the page when the channel is back."),
);

const Code = (): VNode | null => codeParts.value?.tab ?? null;
const CodeHint = onDemand(async () => (await import("../features/code/Hint")).Hint);

const CONTENTS: Record<Tab, (props: { plan: Plan }) => VNode | null> = {
  Activity,
  Work,
  Code,
  Agents,
  History,
};

export function Panel({ plan }: { plan: Plan }): VNode {
  const hasWork = plan.records.approved.value || Boolean(plan.records.plan.value?.tasks);
  const offered: Partial<Record<Tab, boolean>> = { Work: hasWork, Code: codeParts.value !== null };
  const tabs = (Object.keys(CONTENTS) as Tab[]).filter((tab) => offered[tab] ?? true);
  const lacksCode = useComputed(
    () => plan.seatsKnown.value && !plan.records.seats.value.some(({ code }) => code),
  ).value;
  const current = tabs.includes(layout.tab.value) ? layout.tab.value : "Activity";
  const Content = CONTENTS[current];

  function onKeyDown({ key }: KeyboardEvent): void {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    const next = step && tabs.at((tabs.indexOf(current) + step) % tabs.length);
    if (next) showPanel(next, `#tab-${next}`);
  }

  return (
    <aside class="panel" aria-label="Agent panel">
      <div class="tabs" role="tablist" onKeyDown={onKeyDown}>
        {tabs.map((tab) => (
          <button
            key={tab}
            id={`tab-${tab}`}
            type="button"
            role="tab"
            aria-selected={tab === current}
            tabIndex={tab === current ? 0 : -1}
            onClick={() => showPanel(tab)}
          >
            {tab}
          </button>
        ))}
      </div>
      <div class="tab-content" role="tabpanel" aria-labelledby={`tab-${current}`}>
        {lacksCode && current === "Activity" && <CodeHint plan={plan} />}
        <Content plan={plan} />
      </div>
      <Divider />
    </aside>
  );
}
