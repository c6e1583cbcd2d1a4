/**
 * A double-click on a control is one action. What the first click does may put another control under
 * the pointer, or give the same one a new meaning, so the second click goes nowhere.
 */

const CONTROLS = "button, summary, input[type=checkbox], [role=option], a[href]:not(.cm-content a)";
/** Switches, and the buttons that step through something, are meant to be clicked in a row. */
const REPEATING = "button.icon, summary, input, [aria-pressed], [data-repeats]";

const meaningOf = (control: Element | null): string => `${control?.ariaLabel} ${control?.textContent}`;

export function guardDoubleClicks(): void {
  let first = { control: null as Element | null, meaning: "" };
  let ignoring = false;
  function guard(event: MouseEvent): void {
    if (event.type === "mousedown") {
      const control = event.target instanceof Element ? event.target.closest(CONTROLS) : null;
      if (event.detail < 2) first = { control, meaning: meaningOf(control) };
      const isSame = control === first.control && meaningOf(control) === first.meaning;
      ignoring = event.detail > 1 && !(isSame && (control?.matches(REPEATING) ?? true));
    }
    if (!ignoring || event.detail < 2) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  for (const type of ["mousedown", "click", "dblclick"] as const) addEventListener(type, guard, true);
}
