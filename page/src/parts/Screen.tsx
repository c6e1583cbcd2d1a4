import type { ComponentChildren, VNode } from "preact";
import { CommandLine } from "./Notices";

/** A whole page that says one thing, and what to do about it. */
export function Screen({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <main class="screen">
      <h1>{title}</h1>
      {children}
    </main>
  );
}

export function NoChannel(): VNode {
  return (
    <Screen title="The channel is not answering">
      <p>This page keeps trying. If the channel has stopped, this starts it again:</p>
      <CommandLine command="planseat open" />
    </Screen>
  );
}

export function Loading({ what }: { what: string }): VNode {
  return (
    <main class="screen loading" aria-busy="true">
      <p role="status">{what}</p>
    </main>
  );
}
