/** List items, with their bullets, numbers and checkboxes. */

import { type EditorView, WidgetType } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";
import { type Half, halfHolding } from "../editor/marks";
import { statusOf } from "../text/markdown/spelling";
import { type DecorationBuilder, element, styled } from "./builder";
import { type Checkbox, checkboxFor, isSameBox } from "./checkbox";
import { numberOf } from "./numbering";

const BULLETS = ["disc", "circle", "square"];

export class Marker extends WidgetType {
  constructor(
    /** A number, or the name of a bullet. */
    private readonly label: string,
    private readonly checkbox: Checkbox | null,
    private readonly half: Half | null,
  ) {
    super();
  }

  override eq(other: Marker): boolean {
    return other.label === this.label && other.half === this.half && isSameBox(other.checkbox, this.checkbox);
  }

  toDOM(view: EditorView): HTMLElement {
    const hanging = element("span", "md-hanging");
    const marker = element("span", this.half ? `md-marker md-${this.half}` : "md-marker", hanging);
    const numbered = !BULLETS.includes(this.label);
    if (numbered) hanging.append(element("span", "md-number", this.label));
    if (this.checkbox) (numbered ? marker : hanging).append(checkboxFor(view, marker, this.checkbox));
    else if (!numbered) hanging.append(element("span", `md-bullet md-bullet-${this.label}`));
    return marker;
  }

  override ignoreEvent(event: Event): boolean {
    return event.target instanceof HTMLInputElement;
  }
}

export function drawListItem(builder: DecorationBuilder, item: SyntaxNode): void {
  for (const row of builder.rowsOf(item)) row.depth++;
  const mark = item.getChild("ListMark");
  const row = mark && builder.rowAt(mark.from);
  if (!mark || !row) return;
  const task = item.getChild("Task");
  const brackets = task && task.from <= row.to ? task.getChild("TaskMarker") : null;
  const end = (brackets ?? mark).to;
  // A lone `-` or `*` may yet become a rule or emphasis.
  if (end === row.to && builder.isEdited(row)) return;
  row.content = Math.max(row.content, Math.min(end + 1, row.to));
  row.classes.push("md-item");

  const { text } = builder;
  let checkbox: Checkbox | null = null;
  if (task && brackets) {
    const box = builder.read(brackets);
    const status = statusOf(box);
    const from = text.place(brackets.from + 1, 1) - text.place(row.from, 1);
    const click = { from, to: from + 1, insert: status === "done" ? " " : "x" };
    checkbox = { status, optional: box.endsWith("*"), click };
    if (status === "done" || status === "dropped")
      builder.mark({ from: row.content, to: task.to }, styled("md-done"));
  }
  const written = builder.read(mark);
  const bullet = BULLETS[(row.depth - row.quotes - 1) % BULLETS.length];
  const label = written.length > 1 || !bullet ? numberOf(builder, item) + written.slice(-1) : bullet;
  row.marker = new Marker(label, checkbox, halfHolding(text.marks, text.span(mark)));
}
