/** Commands that add or remove markdown syntax. */

import { type ChangeSpec, EditorSelection, type Line, type StateCommand } from "@codemirror/state";

const LINE_PREFIX = /^(\s*)(#{1,6} |> |[-*+] \[[ xX]\] |[-*+] |\d+[.)] )?/;
const CHECKBOX = /^(\s*(?:[-*+]|\d+[.)]) \[)([ xX~/>-])\]/;

/** Wraps the selection, or else the word at the caret, in `mark`; unwraps it if it is wrapped. */
export function toggleInline(mark: string): StateCommand {
  return ({ state, dispatch }) => {
    const { main } = state.selection;
    const target = main.empty ? (state.wordAt(main.head) ?? main) : main;
    // Emphasis does not work with a space just inside it.
    const text = state.sliceDoc(target.from, target.to);
    const from = target.to - text.trimStart().length;
    const to = from + text.trim().length;
    const run = (start: number, step: number): number => {
      let count = 0;
      while (count < 3 && state.sliceDoc(start + count * step, start + count * step + 1) === mark[0]) count++;
      return count;
    };
    const around = Math.min(from > 0 ? run(from - 1, -1) : 0, run(to, 1));
    // Two stars are bold and not italic; three are both.
    const wrapped = mark === "*" ? around % 2 === 1 : around >= mark.length;
    const size = mark.length;
    const changes: ChangeSpec = wrapped
      ? [
          { from: from - size, to: from },
          { from: to, to: to + size },
        ]
      : [
          { from, insert: mark },
          { from: to, insert: mark },
        ];
    const shift = wrapped ? -size : size;
    const selection = main.empty
      ? EditorSelection.cursor(main.head + shift)
      : EditorSelection.range(from + shift, to + shift);
    dispatch(state.update({ changes, selection, userEvent: "format", scrollIntoView: true }));
    return true;
  };
}

export const insertLink: StateCommand = ({ state, dispatch }) => {
  const { from, to, empty } = state.selection.main;
  const changes = [
    { from, insert: "[" },
    { from: to, insert: "]()" },
  ];
  dispatch(state.update({ changes, selection: { anchor: empty ? from + 1 : to + 3 }, userEvent: "format" }));
  return true;
};

function editLines(edit: (lines: Line[]) => ChangeSpec): StateCommand {
  return ({ state, dispatch }) => {
    const { from, to } = state.selection.main;
    const [first, last] = [state.doc.lineAt(from).number, state.doc.lineAt(Math.max(from, to - 1)).number];
    const all = Array.from({ length: last - first + 1 }, (_, index) => state.doc.line(first + index));
    const changes = state.changes(edit(all.length > 1 ? all.filter(({ text }) => text.trim()) : all));
    dispatch(state.update({ changes, selection: state.selection.map(changes, 1), userEvent: "format" }));
    return true;
  };
}

/** Gives the selected lines a prefix in place of any other; takes it away if they all have it. */
export function toggleLinePrefix(prefix: string): StateCommand {
  const kind = (found: string): string =>
    found
      .replace(/\d+[.)]/, "1.")
      .replace(/^[*+]/, "-")
      .replace(/x/i, " ");
  return editLines((lines) => {
    const parts = lines.map((line) => {
      const [, indent = "", found = ""] = LINE_PREFIX.exec(line.text) ?? [];
      return { from: line.from + indent.length, found };
    });
    const present = parts.every(({ found }) => kind(found) === prefix);
    return parts.map(({ from, found }, index) => ({
      from,
      to: from + found.length,
      insert: present ? "" : prefix.replace("1", String(index + 1)),
    }));
  });
}

export const toggleCheckbox: StateCommand = editLines((lines) =>
  lines.flatMap((line) => {
    const [, lead, tick] = CHECKBOX.exec(line.text) ?? [];
    if (lead === undefined) return [];
    const from = line.from + lead.length;
    return { from, to: from + 1, insert: tick === "x" || tick === "X" ? " " : "x" };
  }),
);
