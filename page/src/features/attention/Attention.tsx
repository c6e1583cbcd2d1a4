/** Tells a person who is elsewhere what has arrived: in the tab's title, and by a notification. */

import { effect, untracked, useComputed, useSignalEffect } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { Plan } from "../../plan/plan";
import { layout } from "../../store/layout";
import { allNews } from "./news";
import {
  closeNotifications,
  notifying,
  permission,
  showNotification,
  switchNotifications,
} from "./notifications";
import { inFront, showInFront } from "./tabs";

/** What arrives together, as the replies to a review do, is told once. */
function watchNews(plan: Plan): () => void {
  const old = allNews(plan);
  const known = new Set(old.map(({ key }) => key));
  // Earlier messages, which are fetched later, are no news.
  const since = old.reduce((latest, { at = 0 }) => Math.max(latest, at), 0);
  let urgentInTitle = false;
  return effect(() => {
    const fresh = allNews(plan).filter(({ key, at = since }) => at >= since && !known.has(key));
    for (const { key } of fresh) known.add(key);
    const [news] = fresh;
    if (!news) return;
    untracked(() => {
      void showNotification(plan, news);
      if (inFront.value || (layout.news.value && urgentInTitle && !news.urgent)) return;
      layout.news.value = `● ${news.headline}`;
      urgentInTitle = news.urgent;
    });
  });
}

/** The switch is offered once the plan has something that an agent could answer. */
export function Attention({ plan }: { plan: Plan }): VNode | null {
  useEffect(() => watchNews(plan), [plan]);
  useSignalEffect(() => {
    if (!inFront.value) return undefined;
    layout.news.value = "";
    untracked(closeNotifications);
    return showInFront(plan.address.artifact);
  });
  const hasRequests = useComputed(() => plan.records.requests.value.size > 0).value;
  if (permission.value === "denied" || (permission.value === "default" && !hasRequests)) return null;
  return (
    <button
      type="button"
      class="wide switch"
      title="Show a notification when an agent answers or asks while this tab is not in front"
      aria-pressed={notifying.value}
      onClick={switchNotifications}
    >
      Notify me
    </button>
  );
}
