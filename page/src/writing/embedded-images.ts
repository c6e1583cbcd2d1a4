/** Images that pasted HTML carries in itself are stored with the plan, as one that is pasted alone is. */

import { storeImages } from "../ui/clipboard";
import { notify } from "../ui/Notices";
import { pluralize } from "../ui/words";

/** The address of an image that has none on the web. An embedded one's number follows. */
export const UNSTORED = "unstored:";

const EMBEDDED = /(?<=\ssrc=["'])data:image\/[\w.+-]+;base64,([^"']*)/gi;
const UNSTORED_IMAGE = new RegExp(String.raw`!\[((?:\\.|[^\]\\])*)\]\(${UNSTORED}(\d*)\)`, "g");

/** The HTML without its images' bytes, which would be most of what the converter has to read. */
export function takeEmbedded(html: string): { rest: string; embedded: string[] } {
  const embedded: string[] = [];
  const rest = html.replace(EMBEDDED, (_address, base64: string) => UNSTORED + (embedded.push(base64) - 1));
  return { rest, embedded };
}

function fileOf(base64: string | undefined, description: string): File | null {
  try {
    const bytes = Uint8Array.from(atob(base64 ?? ""), (byte) => byte.charCodeAt(0));
    // The channel tells the format by the content.
    return bytes.length > 0 ? new File([bytes], `${description || "image"}.png`) : null;
  } catch {
    return null;
  }
}

/** Each image gets its address in the plan. One that cannot be stored is left out, and a notice says so. */
export async function storeEmbedded(markdown: string, embedded: readonly string[]): Promise<string> {
  const files = [...markdown.matchAll(UNSTORED_IMAGE)].map(([, description = "", number]) =>
    fileOf(number ? embedded[Number(number)] : undefined, description),
  );
  const missing = files.filter((file) => !file).length;
  if (missing > 0)
    notify(`Left out ${pluralize(missing, "image")} that the clipboard does not hold. Paste each by itself.`);
  const stored = await Promise.all(files.map((file) => (file ? storeImages([file]) : "")));
  return markdown.replace(UNSTORED_IMAGE, () => stored.shift() ?? "");
}
