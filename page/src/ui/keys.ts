/** The keys that buttons hint at, in CodeMirror's notation, and how keys are written for people. */

export const KEYS = {
  ask: "Mod-j",
  comment: "Mod-Alt-m",
  accept: "Mod-Enter",
  reject: "Mod-Shift-Enter",
  next: "Alt-ArrowDown",
  previous: "Alt-ArrowUp",
  palette: "Mod-k",
};

const ON_MAC = /Mac|iPhone|iPad/.test(navigator.platform);
const SIGNS: Record<string, string> = {
  ...(ON_MAC ? { Mod: "⌘", Alt: "⌥", Shift: "⇧" } : { Mod: "Ctrl" }),
  Enter: "↵",
  Escape: "Esc",
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
};

export function keyLabel(key: string): string {
  const parts = key.split("-").map((part) => SIGNS[part] ?? (part.length === 1 ? part.toUpperCase() : part));
  return parts.join(ON_MAC ? "" : " ");
}
