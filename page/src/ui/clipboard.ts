/** What was pasted or dropped. The browser lets it be read only during the event. */

import { notify } from "./Notices";

export type Clipboard = { text: string; html: string; images: File[] };

export function clipboardOf(data: DataTransfer): Clipboard {
  const text = data.getData("text/plain") || data.getData("text/uri-list");
  const html = data.types.includes("vscode-editor-data") ? "" : data.getData("text/html");
  // Office programs add a picture of the text that they copy. A copied image comes with at most its address.
  const isText = html !== "" && !/^(?:\w+:\S+)?$/.test(text.trim());
  return {
    text,
    html,
    images: isText ? [] : [...data.files].filter(({ type }) => type.startsWith("image/")),
  };
}

/** The markdown that shows those that the channel took. */
export async function storeImages(images: readonly File[]): Promise<string> {
  const loaded = await import("./upload").catch(() =>
    notify("The image was not added: the channel cannot be reached."),
  );
  return loaded ? loaded.uploadImages(images) : "";
}
