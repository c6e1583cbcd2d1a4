import type { VNode } from "preact";
import { KEYS, keyLabel } from "./keys";

/** Hidden from screen readers, so that it does not become part of its button's name. */
export function KeyHint({ command }: { command: keyof typeof KEYS }): VNode {
  return (
    <span aria-hidden="true">
      <kbd>{keyLabel(KEYS[command])}</kbd>
    </span>
  );
}
