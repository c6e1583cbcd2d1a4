/** The margin beside the text: a fold handle for each section, and a strip for a lock or for who wrote each line. */

import {
  codeFolding,
  foldEffect,
  foldedRanges,
  foldState,
  syntaxTree,
  unfoldEffect,
} from "@codemirror/language";
import type { EditorState, Extension } from "@codemirror/state";
import { type BlockInfo, type EditorView, GutterMarker, gutter } from "@codemirror/view";
import type { Who } from "../store/records";
import type { ActorId } from "../wire";
import { anchors, locksAt, touches } from "./anchors";
import { authorship, mainAuthor } from "./authorship";
import { type Heading, headingsOf, sectionAt, startsHeading } from "./headings";
import type { Span } from "./marks";

class Marker extends GutterMarker {
  constructor(
    readonly classes: string,
    readonly title: string,
    readonly colour = "",
  ) {
    super();
  }

  override eq(other: Marker): boolean {
    return other.classes === this.classes && other.title === this.title && other.colour === this.colour;
  }

  override toDOM(): HTMLElement {
    const element = Object.assign(document.createElement("div"), {
      className: this.classes,
      title: this.title,
    });
    element.style.color = this.colour;
    return element;
  }
}

function foldAt(state: EditorState, position: number): Span | undefined {
  let found: Span | undefined;
  foldedRanges(state).between(position, position, (from, to) => {
    if (from === position) found = { from, to };
  });
  return found;
}

function toggleFold(view: EditorView, heading: Heading | undefined): boolean {
  if (!heading) return false;
  const { state } = view;
  const folded = foldAt(state, heading.to);
  if (folded) {
    view.dispatch({ effects: unfoldEffect.of(folded) });
    return true;
  }
  // The blank line before the next heading stays, to keep the two apart.
  let to = heading.end === state.doc.length ? heading.end : heading.end - 1;
  if (state.doc.lineAt(to).length === 0) to -= 1;
  if (to <= heading.to) return false;
  const body = { from: heading.to, to };
  const hidesCaret = touches(body, state.selection.main.head);
  view.dispatch({ effects: foldEffect.of(body), selection: hidesCaret ? { anchor: heading.to } : undefined });
  return true;
}

export function toggleCurrentFold(view: EditorView): boolean {
  return toggleFold(view, sectionAt(headingsOf(view.state), view.state.selection.main.head));
}

/** Unfolds whatever hides a position. */
export function unfolding(state: EditorState, position: number): ReturnType<typeof unfoldEffect.of>[] {
  const effects: ReturnType<typeof unfoldEffect.of>[] = [];
  foldedRanges(state).between(position, position, (from, to) => {
    if (from < position) effects.push(unfoldEffect.of({ from, to }));
  });
  return effects;
}

const foldHandles = gutter({
  class: "fold-gutter",
  lineMarker({ state }, { from }) {
    if (!startsHeading(state, from)) return null;
    return foldAt(state, state.doc.lineAt(from).to)
      ? new Marker("fold-handle folded", "Unfold this section")
      : new Marker("fold-handle", "Fold this section");
  },
  lineMarkerChange: ({ startState, state }) =>
    startState.field(foldState) !== state.field(foldState) || syntaxTree(startState) !== syntaxTree(state),
  domEventHandlers: {
    click: (view, { from }) =>
      toggleFold(
        view,
        headingsOf(view.state).find((heading) => heading.from === from),
      ),
  },
});

export type MarginHost = { who(actor: ActorId): Who; unlock(lines: Span): void };

export function margin({ who, unlock }: MarginHost): Extension {
  function strip({ state }: EditorView, block: BlockInfo): Marker | null {
    const [lock] = locksAt(state, block);
    if (lock && touches(block, lock.from))
      return new Marker(
        "strip locked first",
        `Locked as ${lock.key}${state.readOnly ? "" : ". Click to unlock."}`,
      );
    if (lock) return new Marker("strip locked", `Locked as ${lock.key}: no agent can change this`);
    const inRun = state
      .field(anchors)
      .runs.some(({ from, to }) => touches(block, from, Math.max(from, to - 1)));
    if (inRun) return new Marker("strip unreviewed", "Changed by a run that you have not reviewed");
    const actor = mainAuthor(state, { from: block.from, to: Math.max(block.to, block.from + 1) });
    if (actor === undefined) return null;
    const { name, colour } = who(actor);
    return new Marker("strip", `Written by ${name}`, colour);
  }
  return [
    codeFolding({ placeholderText: "…" }),
    foldHandles,
    gutter({
      class: "author-gutter",
      lineMarker: strip,
      widgetMarker: (view, _widget, block) => (block.length > 0 ? strip(view, block) : null),
      lineMarkerChange: ({ startState, state }) =>
        startState.field(anchors) !== state.field(anchors) ||
        startState.field(authorship) !== state.field(authorship),
      domEventHandlers: {
        click({ state }, block, { target }) {
          const onPadlock = !state.readOnly && (target as Element).matches(".locked.first");
          if (onPadlock) unlock(block);
          return onPadlock;
        },
      },
    }),
  ];
}
