import type { ComponentChildren, VNode } from "preact";

type ActionProps = { look?: string; run(): unknown; children: ComponentChildren };

/** A small button. */
export function Action({ look = "flat", run, children }: ActionProps): VNode {
  return (
    <button type="button" class={`small ${look}`} onClick={run}>
      {children}
    </button>
  );
}
