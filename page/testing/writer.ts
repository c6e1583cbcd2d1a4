/** For tests: presses keys on an editor state that has the commands for writing, with no browser. */

import { standardKeymap } from "@codemirror/commands";
import { codeFolding } from "@codemirror/language";
import {
  type EditorState,
  type StateCommand,
  StateEffect,
  type Transaction,
  type TransactionSpec,
} from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { markupOf, suggestionMarks } from "../src/editor/marks";
import { suggestionGuard } from "../src/editor/suggestion/guard";
import { nextStep, undoHistory } from "../src/editor/undo/history";
import * as writing from "../src/writing/writing";
import { parsed, sample } from "./sample";

export const FORMATS: Record<string, StateCommand> = {
  bold: writing.toggleStyle("StrongEmphasis"),
  italic: writing.toggleStyle("Emphasis"),
  code: writing.toggleStyle("InlineCode"),
  strike: writing.toggleStyle("Strikethrough"),
  link: writing.insertLink,
  heading: writing.toggleHeading(2),
  bullets: writing.toggleList("bullets"),
  numbers: writing.toggleList("numbers"),
  checkboxes: writing.toggleList("checkboxes"),
  quote: writing.toggleQuote,
  tick: writing.toggleCheckbox,
  addColumn: writing.addColumn,
  removeColumn: writing.removeColumn,
  removeRow: writing.removeRow,
};

export class Writer {
  constructor(public state: EditorState) {}

  /** With the commands added. */
  static on(state: EditorState): Writer {
    const extensions = [
      suggestionGuard,
      undoHistory,
      codeFolding(),
      keymap.of(standardKeymap),
      writing.extension,
    ];
    return new Writer(parsed(state.update({ effects: StateEffect.appendConfig.of(extensions) }).state));
  }

  /** From a sample, in which `⟦` and `⟧` may mark a selection. */
  static of(text: string): Writer {
    const state = sample(text.replace("‸", "⟦⟧"));
    const [from = 0, to = 0] = ["⟦", "⟧"].map((sign) => state.doc.toString().indexOf(sign));
    const changes = [from, to].map((at) => ({ from: at, to: at + 1 }));
    return Writer.on(state.update({ changes, selection: { anchor: from, head: to - 1 } }).state);
  }

  readonly dispatch = (first: Transaction | TransactionSpec, ...rest: TransactionSpec[]): void => {
    this.state = ("state" in first ? first : this.state.update(first, ...rest)).state;
  };

  /** Each is a format's name, a key, `undo`, `cut`, `paste:TEXT`, or `type:TEXT`. */
  does(...steps: string[]): this {
    for (const step of steps) {
      const [, name = "", text = ""] = /^([^:]*):?(.*)$/s.exec(step) ?? [];
      const write = (insert: string, userEvent: string): void =>
        this.dispatch(this.state.replaceSelection(insert), { userEvent });
      if (name === "type") for (const character of text) write(character, "input.type");
      else if (name === "paste") write(text, "input.paste");
      else if (name === "cut") write("", "delete.cut");
      else if (name === "undo") this.dispatch(nextStep(this.state, "undo")?.transaction ?? {});
      else if (FORMATS[name]) FORMATS[name](this);
      else this.press(name);
    }
    return this;
  }

  copied(): string {
    return this.state
      .facet(EditorView.clipboardOutputFilter)
      .reduce((text, filter) => filter(text, this.state), "");
  }

  /** As a sample. */
  toString(): string {
    const units = this.state.doc.toString().split("").concat("");
    for (const mark of this.state.facet(suggestionMarks)) {
      const signs = mark.old && mark.new ? ["«", "→", "»"] : mark.old ? ["«", "→»"] : ["«→", "»"];
      for (const [index, { from, to }] of markupOf(mark).entries())
        units.splice(from, to - from, signs[index] ?? "", ...Array(to - from - 1).fill(""));
    }
    const { from, to, empty } = this.state.selection.main;
    units[to] = (empty ? "‸" : "⟧") + units[to];
    if (!empty) units[from] = `⟦${units[from]}`;
    return units.join("");
  }

  private press(key: string): void {
    const bindings = this.state.facet(keymap).flat();
    const commands = bindings.map((it) =>
      it.key === key ? it.run : `Shift-${it.key}` === key ? it.shift : undefined,
    );
    if (!commands.some(Boolean)) throw new Error(`${key} is no key`);
    commands.some((command) => command?.(this as unknown as EditorView));
  }
}
