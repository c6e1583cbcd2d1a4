/** Completes paths in the plan. */

import { syntaxTree } from "@codemirror/language";
import { type EditorState, type Extension, Prec, StateEffect, StateField } from "@codemirror/state";
import { EditorView, showTooltip, type Tooltip } from "@codemirror/view";
import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { isRemote } from "../../editor/anchors";
import { popover } from "../../editor/popover";
import { type Paths, typedPath } from "./paths";

const LIST_ID = "plan-paths";

const dismiss = StateEffect.define();

function typedAtCaret(state: EditorState): string | null {
  const { head, empty } = state.selection.main;
  const start = empty ? typedPath(state.sliceDoc(state.doc.lineAt(head).from, head)) : null;
  return start && !/^(FencedCode|CodeBlock|CodeText)$/.test(syntaxTree(state).resolve(head, -1).name)
    ? start
    : null;
}

/** Typing opens the list, and moving the caret closes it. */
const typing = StateField.define<string | null>({
  create: () => null,
  update(value, transaction) {
    if (transaction.effects.some((effect) => effect.is(dismiss))) return null;
    const types = transaction.isUserEvent("input.type");
    const goesOn = transaction.isUserEvent("delete") || isRemote(transaction);
    if (types || (value && goesOn)) return typedAtCaret(transaction.state);
    return transaction.docChanged || transaction.selection ? null : value;
  },
});

export function pathCompletion(view: EditorView, paths: Paths): Extension {
  const typed = signal<string | null>(null);
  const steps = signal(0);
  const offered = (): string[] => (typed.value === null ? [] : paths.matching(typed.value));

  function take(path: string): void {
    const start = view.state.field(typing);
    if (!start) return;
    const { head } = view.state.selection.main;
    const [from, insert] = [head - start.length, `\`${path}\``];
    // In a span that is closed already, the path takes the place of all of it.
    const after = view.state.sliceDoc(head, view.state.doc.lineAt(head).to);
    const rest = (start.startsWith("`") && /^[^\s`]*`/.exec(after)?.[0]) || "";
    view.dispatch({
      changes: { from, to: head + rest.length, insert },
      selection: { anchor: from + insert.length },
      userEvent: "input.complete",
    });
  }

  function List(): VNode | null {
    const shown = offered();
    const chosen = steps.value % shown.length;
    useLayoutEffect(() => {
      if (shown.length === 0) return;
      view.contentDOM.setAttribute("aria-controls", LIST_ID);
      view.contentDOM.setAttribute("aria-activedescendant", `${LIST_ID}-${chosen}`);
      return () => {
        for (const name of ["aria-controls", "aria-activedescendant"]) view.contentDOM.removeAttribute(name);
      };
    });
    // The tooltip was placed while it was still empty.
    useLayoutEffect(() => view.requestMeasure(), [shown.length]);
    if (shown.length === 0) return null;
    return (
      <div id={LIST_ID} class="mentions" role="listbox" aria-label="Paths">
        {shown.map((path, index) => (
          <div
            key={path}
            id={`${LIST_ID}-${index}`}
            class="clip"
            role="option"
            tabIndex={-1}
            aria-selected={index === chosen}
            onMouseDown={() => take(path)}
          >
            {path}
          </div>
        ))}
      </div>
    );
  }

  function onKey(event: KeyboardEvent): boolean {
    const shown = offered();
    const path = shown[steps.value % shown.length];
    if (!path || event.isComposing || event.shiftKey || event.altKey || event.ctrlKey || event.metaKey)
      return false;
    const step = { ArrowDown: 1, ArrowUp: shown.length - 1 }[event.key];
    if (step !== undefined) steps.value += step;
    else if (event.key === "Enter" || event.key === "Tab") take(path);
    else if (event.key === "Escape") view.dispatch({ effects: dismiss.of(null) });
    else return false;
    return true;
  }

  const create = popover("path-list", 10, () => <List />);
  return [
    typing,
    showTooltip.compute([typing], (state): Tooltip | null => {
      const start = state.field(typing);
      return start ? { pos: state.selection.main.head - start.length, create } : null;
    }),
    EditorView.updateListener.of(({ state }) => {
      const now = state.field(typing);
      if (now !== typed.peek()) steps.value = 0;
      typed.value = now;
    }),
    // Ahead of every keymap, so that Tab takes the path and not ghost text.
    Prec.highest(EditorView.domEventHandlers({ keydown: onKey })),
  ];
}
