/** The clean plan, for the clipboard or as a file. */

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
  const href = URL.createObjectURL(file);
  const download = plan.records.plan.value?.file_name ?? "plan.md";
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
