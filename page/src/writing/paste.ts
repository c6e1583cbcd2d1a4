/** Decides what a paste is: an image, an address for the selected words, a piece of a web page, or text. */

import type { EditorState, Extension, StateCommand } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { contains } from "../editor/marks";
import { type Clipboard, clipboardOf } from "../ui/clipboard";
import { notify } from "../ui/Notices";
import { command } from "./edit";
import { storeEmbedded, takeEmbedded } from "./embedded-images";
import { linkable } from "./formatting";
import { insertImages, pasteLate, whenStored } from "./images";
import { contentOf, proseIn, wrappersIn } from "./inline";
import { asBlocks } from "./paste-fitting";
import { isVerbatim, point, Source } from "./source";
import { placeOf } from "./table-editing";
import { inTurn } from "./turns";

const ADDRESS = /^(?:https?:\/\/|mailto:)[^\s<>]+$/i;

export const linkTo = (address: string): StateCommand =>
  command("input", (edit, source) => {
    const { selection } = source;
    if (!ADDRESS.test(address) || selection.from === selection.to) return false;
    const closing = `](${address.replace(/[()|\\]/g, "\\$&")})`;
    const link = proseIn(source, selection)
      .flatMap(wrappersIn)
      .find((it) => it.name === "Link" && contains(it, selection));
    if (link) return edit.write(link.close, closing);
    const span = linkable(source);
    if (!span) return false;
    edit.replace(point(span.from), "[", span);
    edit.replace(point(span.to), closing, span).caret = closing.length;
  });

/** In code, or in the address of a link. */
function takesOnlyText(state: EditorState): boolean {
  const source = new Source(state);
  const { selection } = source;
  const isLiteral = proseIn(source, selection)
    .flatMap(wrappersIn)
    .some((it) =>
      it.name === "InlineCode"
        ? contains(contentOf(it), selection)
        : it.close.from < selection.from && selection.to < it.to,
    );
  const leaf = source.leafAt(selection.from);
  return isLiteral || (leaf !== undefined && isVerbatim(leaf) && selection.from > leaf.from);
}

function pasteText(view: EditorView, text: string): void {
  const spec = view.state.replaceSelection(text.replaceAll("\r\n", "\n"));
  if (text) view.dispatch(spec, { userEvent: "input.paste", scrollIntoView: true });
}

async function pasteHtml(view: EditorView, { html, text }: Clipboard): Promise<void> {
  const { rest, embedded } = takeEmbedded(html);
  const converted = await import("./html")
    .then(({ markdownOf }) => markdownOf(rest))
    .catch(() => notify("That was pasted as plain text, since it could not be converted."));
  if (!converted) return pasteText(view, text);
  const { main } = view.state.selection;
  const { markdown, place } = await whenStored(view, main, storeEmbedded(converted, embedded));
  if (!markdown) return;
  const { from, to } = place;
  const { state } = view.state.update({ selection: { anchor: from, head: to }, filter: false });
  const placed = placeOf(state) ? markdown : asBlocks(new Source(state), markdown);
  // The converter trims, which would run a few words into their neighbours.
  const space = (edge: RegExp): string => (!placed.includes("\n") && edge.test(text) ? " " : "");
  pasteLate(view, place, { from, to, insert: space(/^[ \u00a0]/) + placed + space(/[ \u00a0]$/) });
}

/** False if it is only text. A promise if the keys that follow must wait for it. */
function pasteSpecial(view: EditorView, clipboard: Clipboard): boolean | Promise<void> {
  const { html, text, images } = clipboard;
  if (images.length > 0) void insertImages(view, images, view.state.selection.main);
  else if (takesOnlyText(view.state)) return false;
  else if (!linkTo(text.trim())(view))
    return html && !ADDRESS.test(text.trim()) ? pasteHtml(view, clipboard) : false;
  return true;
}

/** For a paste that had to wait. */
export async function paste(view: EditorView, clipboard: Clipboard): Promise<void> {
  if ((await pasteSpecial(view, clipboard)) === false) pasteText(view, clipboard.text);
}

export const pasting: Extension = EditorView.domEventHandlers({
  paste({ clipboardData }, view) {
    if (!clipboardData || view.state.readOnly) return false;
    const clipboard = clipboardOf(clipboardData);
    const pasted = pasteSpecial(view, clipboard);
    if (pasted instanceof Promise) inTurn(view, () => pasted);
    // With nothing to paste, the editor would still delete the selection.
    return pasted !== false || clipboard.text === "";
  },
  drop(event, view) {
    const images = event.dataTransfer && !view.state.readOnly ? clipboardOf(event.dataTransfer).images : [];
    if (images.length > 0) void insertImages(view, images, point(view.posAtCoords(event, false)));
    return images.length > 0;
  },
});
