/** Puts pasted images into the plan once the channel has them. Their place follows all edits meanwhile. */

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import { Label } from "../editor/label";
import type { Span } from "../editor/marks";
import { storeImages } from "../ui/clipboard";
import { proseIn } from "./inline";
import { isBlank, point, Source } from "./source";

type Upload = Span & { id: symbol };

const began = StateEffect.define<Upload>();
const ended = StateEffect.define<symbol>();
const waiting = Decoration.widget({
  widget: new Label({ class: "uploading", hint: "Uploading…" }),
  side: -1,
});

export const uploads = StateField.define<readonly Upload[]>({
  create: () => [],
  update(was, { changes, effects }) {
    if (was.length === 0 && effects.length === 0) return was;
    const going = was.filter(({ id }) => !effects.some((effect) => effect.is(ended) && effect.value === id));
    const moved = going.map(({ id, from, to }) => {
      const end = changes.mapPos(to, -1);
      // Text that has been edited since is no longer the image's to replace.
      return { id, from: changes.touchesRange(from, to) ? end : changes.mapPos(from, -1), to: end };
    });
    return [...moved, ...effects.flatMap((effect) => (effect.is(began) ? effect.value : []))];
  },
  provide: (field) =>
    EditorView.decorations.from(field, (all) =>
      Decoration.set(
        all.map(({ to }) => waiting.range(to)),
        true,
      ),
    ),
});

/** Where there can be no image, as in code, it goes below the block. */
function placed(source: Source, places: Span, markdown: string): Span & { insert: string } {
  const { from, to } = source.spanOf(places);
  const [leaf, words] = [source.leafAt(from), source.wordsAt(from)];
  if (from < to || proseIn(source, point(from)).length > 0)
    return { from: places.from, to: places.to, insert: markdown };
  if (leaf && from < words && proseIn(source, point(words)).length > 0)
    return { ...point(source.text.place(words, 1)), insert: markdown };
  const row = source.rowAt(leaf?.to ?? from);
  const [above, below, line] = [source.above(row), source.below(row), `\n${source.prefixAt(from)}`];
  const isApart = (it: typeof above): boolean => !it || isBlank(it.text) || (!leaf && !isBlank(row.text));
  const insert = (leaf ? line + line : isApart(above) ? "" : line) + markdown + (isApart(below) ? "" : line);
  return { ...point(source.placeFor(row.to, row)), insert };
}

/** Marks a place while images are being stored. Gives their markdown, and where that place is by then. */
export async function whenStored(
  view: EditorView,
  { from, to }: Span,
  storing: Promise<string>,
): Promise<{ markdown: string; place: Span }> {
  const id = Symbol();
  view.dispatch({ effects: began.of({ id, from, to }) });
  const markdown = await storing;
  const { state } = view;
  // The editor gets a new state whenever the channel sends the whole text.
  const place = state.field(uploads, false)?.find((it) => it.id === id) ?? point(state.selection.main.head);
  view.dispatch({ effects: ended.of(id) });
  return { markdown, place };
}

/** Pastes what was meant for a place. The caret goes along only if it is still there. */
export function pasteLate(view: EditorView, place: Span, change: Span & { insert: string }): void {
  const { main } = view.state.selection;
  const isThere = main.from === place.from && main.to === place.to;
  const selection = isThere ? { anchor: change.from + change.insert.length } : undefined;
  view.dispatch({ changes: change, selection, userEvent: "input.paste", scrollIntoView: isThere });
}

export async function insertImages(view: EditorView, images: readonly File[], span: Span): Promise<void> {
  const { markdown, place } = await whenStored(view, span, storeImages(images));
  if (markdown) pasteLate(view, place, placed(new Source(view.state), place, markdown));
}
