/** What stands in the text of an approved plan: a card under each amendment, and findings beside the headings. */

import { Compartment, type EditorState, type Range, StateEffect, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import { effect, untracked } from "@preact/signals";
import { type ComponentType, render } from "preact";
import { anchors } from "../../editor/anchors";
import { headingsOf, sectionAt } from "../../editor/headings";
import type { Plan } from "../../plan/plan";
import { AmendmentCards } from "./Amendments";
import { FindingCounts } from "./Findings";

type Content = ComponentType<{ plan: Plan; ids: string[] }>;

const sizes = new WeakMap<HTMLElement, ResizeObserver>();

/** Its content reads the records itself, since those arrive just after the editor has drawn. */
class Records extends WidgetType {
  constructor(
    private readonly plan: Plan,
    private readonly content: Content,
    private readonly ids: string[],
  ) {
    super();
  }

  override eq(other: Records): boolean {
    return other.content === this.content && other.ids.join() === this.ids.join();
  }

  toDOM(view: EditorView): HTMLElement {
    const isCard = this.content === AmendmentCards;
    const dom = document.createElement(isCard ? "div" : "span");
    dom.className = isCard ? "amendments" : "findings";
    render(<this.content plan={this.plan} ids={this.ids} />, dom);
    sizes
      .set(dom, new ResizeObserver(() => view.requestMeasure()))
      .get(dom)
      ?.observe(dom);
    return dom;
  }

  override destroy(dom: HTMLElement): void {
    sizes.get(dom)?.disconnect();
    render(null, dom);
  }
}

const OPENS_BLOCK = /^\s*(?:$|#|(?:[-*+]|\d+[.)])\s)/;

/** The end of the paragraph, item or table that a position is in. */
function endOfBlock(doc: Text, position: number): number {
  let line = doc.lineAt(position);
  while (line.number < doc.lines && !OPENS_BLOCK.test(doc.line(line.number + 1).text))
    line = doc.line(line.number + 1);
  return line.to;
}

function draw(plan: Plan, state: EditorState): DecorationSet {
  const { suggestions, comments } = state.field(anchors);
  const headings = comments.length > 0 ? headingsOf(state) : [];
  const widgets = (content: Content, places: [number | undefined, string][]): Range<Decoration>[] => {
    const groups = new Map<number, string[]>();
    for (const [at, id] of places) if (at !== undefined) groups.set(at, [...(groups.get(at) ?? []), id]);
    const block = content === AmendmentCards;
    return [...groups].map(([at, ids]) =>
      Decoration.widget({ widget: new Records(plan, content, ids), block, side: 1 }).range(at),
    );
  };
  return Decoration.set(
    [
      ...widgets(
        AmendmentCards,
        suggestions.map(({ id, to }) => [endOfBlock(state.doc, to), id]),
      ),
      ...widgets(
        FindingCounts,
        comments.map(({ key, from }) => [sectionAt(headings, from)?.to, key]),
      ),
    ],
    true,
  );
}

const drawing = new Compartment();

/** Gives the way to stop, after which typing pays nothing for it. */
export function startDrawing(plan: Plan): () => void {
  const { view } = plan;
  const extension = EditorView.decorations.compute([anchors], (state) => draw(plan, state));
  // The editor gets a new state whenever the channel sends the whole text.
  const stop = effect(() => {
    const current = plan.snapshot.value && drawing.get(view.state);
    if (current === extension) return;
    const effects = current
      ? drawing.reconfigure(extension)
      : StateEffect.appendConfig.of(drawing.of(extension));
    untracked(() => view.dispatch({ effects }));
  });
  return () => {
    stop();
    view.dispatch({ effects: drawing.reconfigure([]) });
  };
}
