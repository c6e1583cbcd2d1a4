/** The plan's title, as the channel will have it. It is worked out here too, so that it follows typing, even offline. */

import type { Heading } from "../editor/headings";
import { type PlanRecord, TITLE_CHARS, TITLE_WITHIN_CHARS } from "../wire";

export function titleOf(record: Pick<PlanRecord, "title" | "file_name"> | null, headings: Heading[]): string {
  const heading = headings.find(({ text, from }) => text && from < TITLE_WITHIN_CHARS);
  const letters = [...(record?.title || heading?.text || record?.file_name || "Untitled plan")];
  return letters.slice(0, TITLE_CHARS).join("") + (letters.length > TITLE_CHARS ? "…" : "");
}
