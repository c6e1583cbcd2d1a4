/** The browser's notifications. */

import { computed, signal } from "@preact/signals";
import type { Plan } from "../../plan/plan";
import { storedSignal } from "../../storage";
import { closeDialog, layout, showPanel } from "../../store/layout";
import { threadKey } from "../../store/threads";
import { notify } from "../../ui/Notices";
import { truncate } from "../../ui/words";
import { cardOfThread } from "../activity/places";
import type { News } from "./news";
import { isMineToTell } from "./tabs";

const BODY_UNITS = 200;

/** A page that is not served over HTTPS or from this machine can have none. */
const currentPermission = (): NotificationPermission =>
  isSecureContext && "Notification" in window ? Notification.permission : "denied";

export const permission = signal(currentPermission());
/** A page cannot give its permission back, so the person can also switch them off here. */
const muted = storedSignal("notifications-off", false);
export const notifying = computed(() => permission.value === "granted" && !muted.value);

const showing = new Set<Notification>();

/** Call it on a click only, since the browser may ask the person. */
export async function switchNotifications(): Promise<void> {
  muted.value = notifying.value;
  if (muted.value) return;
  permission.value = await Notification.requestPermission();
  if (permission.value === "denied")
    notify("The browser blocks notifications from this page. Its site settings can allow them.");
}

export function closeNotifications(): void {
  for (const notification of showing) notification.close();
  showing.clear();
  permission.value = currentPermission();
}

function cardOf(plan: Plan, { about }: News): string {
  if ("comment" in about) return `comment-${about.comment}`;
  return cardOfThread(plan, threadKey(about.request));
}

export async function showNotification(plan: Plan, news: News): Promise<void> {
  // Another tab may have been given the permission.
  permission.value = currentPermission();
  const { artifact } = plan.address;
  if (!notifying.peek() || !(await isMineToTell(artifact, news.key))) return;
  const body = truncate(news.text.replace(/\s+/g, " "), BODY_UNITS);
  try {
    const title = `${news.headline} · ${plan.title.peek()}`;
    const notification = new Notification(title, { body, tag: `${artifact}:${news.key}` });
    showing.add(notification);
    notification.addEventListener("click", () => {
      window.focus();
      notification.close();
      closeDialog();
      showPanel("Activity");
      layout.wantedCard.value = cardOf(plan, news);
    });
  } catch {
    // On Android only a service worker may show one. The title still tells.
  }
}
