import { WidgetType } from "@codemirror/view";

/** `hint` is for the style sheet to draw, so that it is no part of the text that a person can select. */
type LabelSpec = { tag?: string; class: string; text?: string; hint?: string; colour?: string };

/** A small inline element that is drawn in the text without being part of it. */
export class Label extends WidgetType {
  constructor(private readonly spec: LabelSpec) {
    super();
  }

  override eq(other: Label): boolean {
    return JSON.stringify(other.spec) === JSON.stringify(this.spec);
  }

  toDOM(): HTMLElement {
    const { tag = "span", text = "", hint, colour } = this.spec;
    const element = Object.assign(document.createElement(tag), {
      className: this.spec.class,
      textContent: text,
    });
    if (hint) element.dataset.hint = hint;
    if (colour) element.style.setProperty("--who", colour);
    return element;
  }
}
