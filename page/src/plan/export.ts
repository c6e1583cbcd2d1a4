/** The plan for the clipboard, or as a file. */

import { cleanText } from "../editor/suggestion/markup";
import { copy, notify } from "../ui/Notices";
import type { Plan } from "./plan";

export function copyPlan(plan: Plan): Promise<void> {
  return copy(cleanText(plan.view.state), "Copied the plan");
}

/** The channel's export has the draft's own encoding and line ends, but not what it has yet to hear. */
export async function downloadPlan(plan: Plan): Promise<void> {
  const exported = plan.connection.client.unsaved ? null : await plan.fetch("export");
  if (!exported) notify("Downloaded this page's copy of the plan, in UTF-8");
  const file = exported ?? new Blob([cleanText(plan.view.state)], { type: "text/markdown" });
  download(file, fileName(plan));
}

/** Null if the channel is away, or has yet to hear some of the text. */
export async function htmlOf(plan: Plan): Promise<string | null> {
  const answer = plan.connection.client.unsaved ? null : await plan.fetch("html");
  return answer && JSON.parse(await answer.text()).text;
}

export async function downloadHtml(plan: Plan): Promise<void> {
  const html = await htmlOf(plan);
  if (html) download(new Blob([html], { type: "text/html" }), `${fileName(plan).replace(/\.\w+$/, "")}.html`);
  else notify("The channel makes that file. Try again once the plan is saved.");
}

const fileName = (plan: Plan): string => plan.records.plan.value?.file_name ?? "plan.md";

function download(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
