/** A picture cannot use the page's variables, so each diagram is drawn in the colours of the moment. */

const DARK = "(prefers-color-scheme: dark)";
/** Mermaid's theme variables, by the page's variable that gives each its colour. */
const COLOURS: Record<string, readonly string[]> = {
  "--paper": ["background"],
  "--wash": ["primaryColor"],
  "--accent": ["primaryBorderColor"],
  "--side": ["secondaryColor", "tertiaryColor", "edgeLabelBackground"],
  "--line": ["clusterBorder", "noteBorderColor"],
  "--note": ["noteBkgColor"],
  "--soft": ["lineColor"],
  "--ink": ["primaryTextColor", "textColor", "noteTextColor"],
};

export function isDark(): boolean {
  const { theme } = document.documentElement.dataset;
  return theme === "dark" || (theme !== "light" && matchMedia(DARK).matches);
}

export function themeVariables(): Record<string, string | boolean> {
  const variables: Record<string, string | boolean> = { darkMode: isDark(), fontSize: "14px" };
  // Only a property that takes a colour resolves `light-dark()`.
  const probe = document.body.appendChild(document.createElement("span"));
  for (const [variable, names] of Object.entries(COLOURS)) {
    probe.style.color = `var(${variable})`;
    for (const name of names) variables[name] = getComputedStyle(probe).color;
  }
  probe.remove();
  return variables;
}

export function onThemeChange(listener: () => void, signal: AbortSignal): void {
  matchMedia(DARK).addEventListener("change", listener, { signal });
  const choice = new MutationObserver(listener);
  choice.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  signal.addEventListener("abort", () => choice.disconnect());
}
