import { useLayoutEffect } from "preact/hooks";

/** Code needs a wider panel. A `:has` rule would be matched again at each key in the plan. */
export function useWidePanel(isWide: boolean): void {
  useLayoutEffect(() => {
    document.body.classList.toggle("reading-code", isWide);
    return () => document.body.classList.remove("reading-code");
  }, [isWide]);
}
