/** Ghost text: a model's guess at the next words, shown at the caret and written only when taken. */

import {
  type EditorState,
  type Extension,
  Facet,
  Prec,
  StateEffect,
  StateField,
  Transaction,
} from "@codemirror/state";
import { Decoration, EditorView, keymap, type ViewUpdate } from "@codemirror/view";
import { toCodePoints } from "../text/offsets";
import type { Completion, PersonSignal } from "../wire";
import { Label } from "./label";
import { marksIn } from "./suggestion/markup";

const PAUSE_MS = 180;
/** Typing, a new line, or taking a ghost. A ghost after an indent would be taken by the next Tab. */
const WRITING = /^input(?:$|\.type|\.complete)/;
const NEXT_WORD = /^\s*(?:[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}\p{M}_'’]+|\S)/u;

type Ghost = { at: number; options: string[]; index: number };

const showGhost = StateEffect.define<Ghost | null>();

/** Where Tab has other work, as in a table, the right arrow takes a ghost. */
export const needsTab = Facet.define<(state: EditorState) => boolean>();

const keyFor = (state: EditorState): string =>
  state.facet(needsTab).some((test) => test(state)) ? "→" : "Tab";

const textOf = ({ options, index }: Ghost): string => options[index] ?? "";

/** Typing a ghost's own next characters shortens it. Any other edit of one's own ends it. */
function typedAlong(ghost: Ghost, { changes, newDoc, newSelection }: Transaction): Ghost | null {
  const { head } = newSelection.main;
  const growth = changes.newLength - changes.length;
  if (growth <= 0 || head !== ghost.at + growth) return null;
  const typed = newDoc.sliceString(ghost.at, head);
  const rest = (option: string): string => (option.startsWith(typed) ? option.slice(typed.length) : "");
  const options = ghost.options.map(rest).filter(Boolean);
  const index = options.indexOf(rest(textOf(ghost)));
  return index < 0 ? null : { at: head, options, index };
}

const ghostField = StateField.define<Ghost | null>({
  create: () => null,
  update(value, transaction) {
    const shown = transaction.effects.find((effect) => effect.is(showGhost));
    let ghost: Ghost | null = shown ? shown.value : value;
    if (ghost && !shown && transaction.docChanged) {
      const { changes } = transaction;
      if (!transaction.annotation(Transaction.remote)) ghost = typedAlong(ghost, transaction);
      else ghost = changes.touchesRange(ghost.at) ? null : { ...ghost, at: changes.mapPos(ghost.at) };
    }
    const { empty, head } = transaction.newSelection.main;
    return ghost && empty && head === ghost.at && !transaction.startState.readOnly ? ghost : null;
  },
  provide: (field) =>
    EditorView.decorations.compute([field], (state) => {
      const ghost = state.field(field);
      if (!ghost) return Decoration.none;
      const count = ghost.options.length > 1 ? ` ${ghost.index + 1}/${ghost.options.length}` : "";
      const widget = new Label({ class: "ghost", text: textOf(ghost), hint: keyFor(state) + count });
      return Decoration.set(Decoration.widget({ widget, side: 1 }).range(ghost.at));
    }),
});

function take(view: EditorView, part: (text: string) => string): boolean {
  const ghost = view.state.field(ghostField);
  if (!ghost) return false;
  const insert = part(textOf(ghost));
  view.dispatch({
    changes: { from: ghost.at, insert },
    selection: { anchor: ghost.at + insert.length },
    userEvent: "input.complete",
    scrollIntoView: true,
  });
  return true;
}

const takeAllWith =
  (key: string) =>
  (view: EditorView): boolean =>
    view.state.field(ghostField) !== null && keyFor(view.state) === key && take(view, (text) => text);

/** Only where a guess can help: outside suggestions, and not in the middle of a word. */
function invitesGhost(state: EditorState): boolean {
  const { main } = state.selection;
  const inSuggestion = marksIn(state, main).some(({ from, to }) => from < main.head && main.head < to);
  const beforeWord = /[\p{L}\p{N}]/u.test(state.sliceDoc(main.head, main.head + 1));
  return main.empty && !state.readOnly && !inSuggestion && !beforeWord;
}

export type GhostSource = { available(): boolean; send(signal: PersonSignal): void };

/** Asks for ghosts after a pause in typing, and shows an answer only while its request is the live one. */
export class GhostCompleter {
  private pause: number | undefined;
  private requests = 0;
  private live: { request: number; seen: string[] } | null = null;

  constructor(private readonly source: GhostSource) {}

  readonly extension: Extension = [
    ghostField,
    EditorView.updateListener.of((update) => this.follow(update)),
    EditorView.domEventObservers({
      blur: (_event, view) => this.dismiss(view),
      compositionstart: (_event, view) => this.dismiss(view),
      compositionend: (_event, view) => this.askAfterPause(view),
    }),
    Prec.highest(
      keymap.of([
        { key: "Tab", run: takeAllWith("Tab") },
        { key: "ArrowRight", run: takeAllWith("→") },
        { key: "Mod-ArrowRight", run: (view) => take(view, (text) => NEXT_WORD.exec(text)?.[0] ?? text) },
        { key: "Escape", run: (view) => this.dismiss(view) },
        { key: "Alt-]", run: (view) => this.cycle(view, 1) },
        { key: "Alt-[", run: (view) => this.cycle(view, -1) },
        // On a Mac, Option turns the brackets into these, which can still be typed while no ghost shows.
        { mac: "Alt-‘", run: (view) => view.state.field(ghostField) !== null && this.cycle(view, 1) },
        { mac: "Alt-“", run: (view) => view.state.field(ghostField) !== null && this.cycle(view, -1) },
      ]),
    ),
  ];

  receive(view: EditorView, { request, text, alternatives, partial }: Completion): void {
    const { live } = this;
    if (!live || String(live.request) !== String(request)) return;
    if (!partial) this.live = null;
    const options = [...new Set([...live.seen, text, ...(alternatives ?? [])])].filter(Boolean);
    if (options.length === 0 && !view.state.field(ghostField)) return;
    const index = options.length > live.seen.length ? live.seen.length : 0;
    const ghost = options.length > 0 ? { at: view.state.selection.main.head, options, index } : null;
    view.dispatch({ effects: showGhost.of(ghost) });
  }

  /** True if there was a ghost to dismiss. */
  dismiss(view: EditorView): boolean {
    this.cancel();
    if (!view.state.field(ghostField, false)) return false;
    view.dispatch({ effects: showGhost.of(null) });
    return true;
  }

  private cycle(view: EditorView, step: -1 | 1): boolean {
    const ghost = view.state.field(ghostField);
    const count = ghost?.options.length ?? 0;
    if (ghost && (step < 0 || ghost.index < count - 1)) {
      view.dispatch({ effects: showGhost.of({ ...ghost, index: (ghost.index + step + count) % count }) });
    } else if (step > 0 && !this.live?.seen.length) {
      this.ask(view, ghost?.options ?? []);
    }
    return true;
  }

  private follow({ view, docChanged, state, startState, transactions }: ViewUpdate): void {
    if (!docChanged && state.selection.eq(startState.selection)) return;
    const waiting = this.live !== null || this.pause !== undefined;
    // The seat drops a request on any edit without being told.
    if (docChanged) this.live = null;
    this.cancel();
    const typed = transactions.some((each) => WRITING.test(each.annotation(Transaction.userEvent) ?? ""));
    const interrupted = waiting && transactions.every((each) => each.annotation(Transaction.remote));
    if ((typed || interrupted) && !state.field(ghostField)) this.askAfterPause(view);
  }

  private askAfterPause(view: EditorView): void {
    clearTimeout(this.pause);
    if (this.source.available()) this.pause = window.setTimeout(() => this.ask(view, []), PAUSE_MS);
  }

  private ask(view: EditorView, seen: string[]): void {
    this.cancel();
    const { state } = view;
    if (!this.source.available() || view.composing || !view.hasFocus || !invitesGhost(state)) return;
    const request = ++this.requests;
    this.live = { request, seen };
    const position = toCodePoints(state.doc, state.selection.main.head);
    this.source.send({
      kind: "complete.request",
      payload: { request, position, ...(seen.length ? { seen } : {}) },
    });
  }

  private cancel(): void {
    clearTimeout(this.pause);
    this.pause = undefined;
    if (this.live) this.source.send({ kind: "complete.cancel", payload: { request: this.live.request } });
    this.live = null;
  }
}
