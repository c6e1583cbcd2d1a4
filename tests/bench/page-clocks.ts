/** Clocks that run in the page, so that no figure includes the time that Playwright takes to ask. */

/** Some element that matches has this text in it. */
export type Sight = { selector: string; text?: string };

declare global {
  interface Window {
    /** Milliseconds from the navigation to the first frame with editable text, and with the whole page. */
    editable: Promise<number>;
    complete: Promise<number>;
    /** Milliseconds from each key to its frame. */
    paints: number[];
    /** Milliseconds from the last key, click or hover over a reference to the first frame that shows this. */
    timeUntil(sight: Sight): Promise<number>;
  }
}

export function installClocks(): void {
  /** A task posted from a frame's callback runs once the main thread has painted it, where a key would. */
  const painted = (): Promise<number> =>
    new Promise((resolve) =>
      requestAnimationFrame(() =>
        scheduler.postTask(() => resolve(performance.now()), { priority: "user-blocking" }),
      ),
    );
  const seen = ({ selector, text = "" }: Sight): Promise<number> =>
    new Promise((resolve) => {
      const watcher = new MutationObserver(() => {
        const found = [...document.querySelectorAll(selector)].some((each) =>
          each.textContent?.includes(text),
        );
        if (!found) return;
        watcher.disconnect();
        resolve(painted());
      });
      watcher.observe(document, { subtree: true, childList: true, characterData: true });
    });
  let pressedAt = 0;
  const press = (event: Event): void => {
    pressedAt = event.timeStamp;
  };
  for (const type of ["keydown", "click"]) addEventListener(type, press, true);
  addEventListener(
    "mouseover",
    (event) => (event.target as Element).closest(".reference") && press(event),
    true,
  );
  window.editable = seen({ selector: ".cm-content[contenteditable=true]", text: "The first word" });
  window.complete = seen({ selector: ".save-state" });
  window.paints = [];
  addEventListener(
    "input",
    async () => {
      const from = pressedAt;
      const to = await painted();
      window.paints.push(to - from);
    },
    true,
  );
  window.timeUntil = async (sight) => (await seen(sight)) - pressedAt;
}
