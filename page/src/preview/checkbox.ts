/** The box of a task. */

import { Facet } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import type { TaskStatus } from "../wire";
import { element } from "./builder";

/** Takes a click on the box at a position, where that is no edit of the text. False if it is one. */
export const boxClicked = Facet.define<(position: number) => boolean>();

export interface Checkbox {
  readonly status: TaskStatus;
  readonly optional: boolean;
  /** What a click changes, counted from the start of the box's widget. */
  readonly click: { from: number; to: number; insert: string };
}

export const isSameBox = (one: Checkbox | null, other: Checkbox | null): boolean =>
  JSON.stringify(one) === JSON.stringify(other);

export function checkboxFor(view: EditorView, widget: HTMLElement, checkbox: Checkbox): HTMLElement {
  const { status, optional, click } = checkbox;
  const box = element("input", `md-checkbox md-task-${status}${optional ? " md-optional" : ""}`);
  const title = [status !== "todo" && status !== "done" && status, optional && "optional"].filter(Boolean);
  Object.assign(box, {
    type: "checkbox",
    checked: status === "done",
    indeterminate: status === "doing",
    tabIndex: -1,
    ariaLabel: "Done",
    title: title.join(", "),
  });
  // The caret and the focus stay where they are.
  box.addEventListener("mousedown", (event) => event.preventDefault());
  box.addEventListener("click", (event) => {
    // The box follows the text.
    event.preventDefault();
    const at = view.posAtDOM(widget);
    if (view.state.facet(boxClicked).some((take) => take(at)) || view.state.readOnly) return;
    view.dispatch({
      changes: { ...click, from: at + click.from, to: at + click.to },
      userEvent: "input.tick",
    });
  });
  return box;
}
