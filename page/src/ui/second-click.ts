/**
 * What a click does may put another control under the pointer, or give the same one a new meaning.
 * A second click that was meant for the first control must not act on that.
 */

const CONTROLS = "button, summary, input[type=checkbox], [role=option], a[href]:not(.cm-content a)";
/** Switches, and the buttons that step through something, are meant to be clicked in a row. */
const REPEATING = "button.icon, summary, input, [aria-pressed], [data-repeats]";

/** About how long it takes to notice that a button has changed. */
const NOTICE_MS = 400;
/** How late the answer to a click may come. */
const WATCH_MS = 10_000;
const RESTING_PIXELS = 4;

const meaningOf = (control: Element | null): string => `${control?.ariaLabel} ${control?.textContent}`;

const controlAround = (target: EventTarget | null): Element | null =>
  target instanceof Element ? target.closest(CONTROLS) : null;

/** A double-click on a control is one action, so its second click goes nowhere. */
function guardDoubleClicks(): void {
  let first = { control: null as Element | null, meaning: "" };
  let ignoring = false;
  function guard(event: MouseEvent): void {
    if (event.type === "mousedown") {
      const control = controlAround(event.target);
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

/**
 * On a slow connection one clicks again, just as the answer arrives. So until the pointer moves or a key is
 * pressed, a control that comes under it takes no click for a moment. Gives the function that ends this.
 */
function holdArrivals(clicked: Element, { clientX: x, clientY: y }: MouseEvent): () => void {
  let known = { control: clicked, meaning: meaningOf(clicked) };
  let noticed: number | undefined;
  const release = (): void => {
    clearTimeout(noticed);
    known.control.removeAttribute("data-arriving");
  };
  function look(): void {
    const control = controlAround(document.elementFromPoint(x, y));
    const meaning = meaningOf(control);
    if (!control || (control === known.control && (meaning === known.meaning || control.matches(REPEATING))))
      return;
    release();
    known = { control, meaning };
    control.setAttribute("data-arriving", "");
    noticed = window.setTimeout(release, NOTICE_MS);
  }
  const [changes, watching] = [new MutationObserver(look), new AbortController()];
  const limit = setTimeout(end, WATCH_MS);
  function end(): void {
    release();
    clearTimeout(limit);
    changes.disconnect();
    watching.abort();
  }
  const options = { signal: watching.signal, capture: true, passive: true };
  const isAway = (event: MouseEvent): boolean =>
    Math.hypot(event.clientX - x, event.clientY - y) > RESTING_PIXELS;
  changes.observe(document.body, { subtree: true, childList: true, characterData: true });
  addEventListener("pointermove", (event) => isAway(event) && end(), options);
  // A press that has reached a control is let through to its click.
  addEventListener(
    "pointerdown",
    (event) => (isAway(event) || controlAround(event.target)) && end(),
    options,
  );
  for (const type of ["keydown", "input", "wheel"]) addEventListener(type, end, options);
  return end;
}

export function guardSecondClicks(): void {
  guardDoubleClicks();
  let end = (): void => {};
  function watch(event: MouseEvent): void {
    const control = controlAround(event.target);
    // A click by a key has no count, and no pointer.
    if (!control || event.detail === 0) return;
    end();
    end = holdArrivals(control, event);
  }
  addEventListener("click", watch, true);
}
