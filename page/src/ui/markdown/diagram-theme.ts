/** A picture cannot use the page's variables, so each diagram is drawn in the colours of the moment. */

const DARK = "(prefers-color-scheme: dark)";
/** Mermaid's theme variables, by the page's variable that gives each its colour. */
const COLOURS: Record<string, readonly string[]> = {
  "--paper": ["background", "pieStrokeColor", "pieOuterStrokeColor"],
  "--wash": ["primaryColor"],
  "--accent": ["primaryBorderColor"],
  "--side": ["secondaryColor", "tertiaryColor", "edgeLabelBackground"],
  "--line": ["clusterBorder", "noteBorderColor"],
  "--note": ["noteBkgColor"],
  "--soft": ["lineColor"],
  "--ink": ["primaryTextColor", "textColor", "noteTextColor", "pieTitleTextColor", "pieLegendTextColor"],
};
/** Mermaid would derive these from one pale or dark colour. They take dark labels, on either paper. */
const SLICES =
  "#a5a0ff #f2b866 #7fd8a0 #f29a93 #86bdf7 #e3d96b #dba3e8 #72d0cf #c9a888 #b3d178 #f5b5d0 #b0b5bd".split(
    " ",
  );

export function isDark(): boolean {
  const { theme } = document.documentElement.dataset;
  return theme === "dark" || (theme !== "light" && matchMedia(DARK).matches);
}

export function themeVariables(darkMode: boolean): Record<string, string | boolean> {
  const variables: Record<string, string | boolean> = { darkMode, fontSize: "14px", pieOpacity: "1" };
  for (const [index, colour] of SLICES.entries()) variables[`pie${index + 1}`] = colour;
  variables.pieSectionTextColor = "#17181b";
  // Only a property that takes a colour resolves `light-dark()`.
  const probe = document.body.appendChild(document.createElement("span"));
  probe.dataset.theme = darkMode ? "dark" : "light";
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
