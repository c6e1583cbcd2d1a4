/** Hovering over references and clicking them. */

import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { isRemote } from "../../editor/anchors";
import { DRAG_PIXELS } from "../../preview/links";
import type { Code, Peek } from "./code";
import { referenceAt } from "./references";

/** A pointer that only passes over a reference never rests this long. */
const REST_MS = 20;
/** Time to reach the card. */
const LINGER_MS = 250;

let timer: number | undefined;

export function holdPeek(): void {
  clearTimeout(timer);
  timer = undefined;
}

function after(delay: number, act: () => void): void {
  holdPeek();
  timer = window.setTimeout(() => {
    holdPeek();
    act();
  }, delay);
}

export function hoverOver(code: Code, find: () => Peek | null): void {
  after(REST_MS, () => {
    const [shown, peek] = [code.peek.value, find()];
    if (!peek || shown?.opener) return;
    if (shown?.reference !== peek.reference) code.peek.value = peek;
  });
}

export function hoverAway(code: Code): void {
  after(LINGER_MS, () => {
    if (!code.peek.value?.opener) code.peek.value = null;
  });
}

/** Of an element that wraps, the line that the pointer is on. */
export function boxOf(element: Element, y = 0): DOMRect {
  const line = [...element.getClientRects()].find(({ top, bottom }) => top <= y && y <= bottom);
  return line ?? element.getBoundingClientRect();
}

const around = ({ target }: Event, selector: string): HTMLElement | null =>
  target instanceof Element ? target.closest<HTMLElement>(selector) : null;

function peekOf(view: EditorView, mark: Element, y: number): Peek | null {
  const placed = mark.isConnected ? referenceAt(view.state, view.posAtDOM(mark)) : undefined;
  return placed ? { reference: placed.reference, at: placed.from, box: boxOf(mark, y) } : null;
}

/** A press moves the caret and so redraws what was pressed. `pressed` says beforehand what its click does. */
function clicks(pressed: (event: MouseEvent, view: EditorView) => (() => void) | null): Extension {
  let press: { x: number; y: number; act: () => void } | null = null;
  return EditorView.domEventObservers({
    mousedown(event, view): void {
      const plain = event.button === 0 && event.detail < 2 && !event.altKey && !event.shiftKey;
      const act = plain && pressed(event, view);
      press = act ? { x: event.clientX, y: event.clientY, act } : null;
    },
    mouseup({ clientX, clientY }): void {
      if (press && Math.hypot(clientX - press.x, clientY - press.y) < DRAG_PIXELS) press.act();
      press = null;
    },
  });
}

/** The preview leads nowhere with a link that is no web address. */
function relativeLink(code: Code, event: MouseEvent, from: string): (() => void) | null {
  const url = around(event, ".md-link-inert")?.title;
  return url && !URL.canParse(url) ? () => code.follow(url, from) : null;
}

export const linksFrom = (code: Code, from: string): Extension =>
  clicks((event) => relativeLink(code, event, from));

export function referencePointer(code: Code): Extension {
  return [
    clicks((event, view) => {
      const mark = around(event, ".reference");
      const peek = mark && peekOf(view, mark, event.clientY);
      const { head } = view.state.selection.main;
      // As with any link, a plain click in one that is being edited only moves the caret.
      const edited = view.hasFocus && !event.ctrlKey && !event.metaKey;
      if (peek)
        return edited && referenceAt(view.state, head)?.from === peek.at ? null : () => code.choose(peek);
      const link = around(event, ".md-link-inert");
      const revealed = link?.nextElementSibling?.matches(".md-syntax");
      return edited && revealed ? null : relativeLink(code, event, "");
    }),
    EditorView.domEventObservers({
      mousemove(event, view): void {
        const mark = event.buttons === 0 && around(event, ".reference");
        if (mark) hoverOver(code, () => peekOf(view, mark, event.clientY));
        // A mark that was drawn anew under the pointer sends no `mouseout`.
        else if (timer === undefined && code.peek.value) hoverAway(code);
      },
      mouseout(event): void {
        if (around(event, ".reference")) hoverAway(code);
      },
    }),
    EditorView.updateListener.of(({ docChanged, transactions, changes }) => {
      const peek = docChanged && code.peek.peek();
      if (!peek || peek.at === null) return;
      const followed = { ...peek, at: changes.mapPos(peek.at, 1) };
      code.peek.value = transactions.every(isRemote) ? followed : null;
    }),
  ];
}

/** False if no relative link is at the caret. */
export function followAtCaret(code: Code, view: EditorView, from: string): boolean {
  const { node } = view.domAtPos(view.state.selection.main.head);
  const url = (node instanceof Element ? node : node.parentElement)?.closest<HTMLElement>(
    ".md-link-inert",
  )?.title;
  if (!url || URL.canParse(url)) return false;
  code.follow(url, from);
  return true;
}
