import type { ComponentChildren, VNode } from "preact";

/** A whole page that says one thing, and what to do about it. */
export function Screen({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <main class="screen">
      <h1>{title}</h1>
      {children}
    </main>
  );
}
