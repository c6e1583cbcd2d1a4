import type { ComponentChildren, VNode } from "preact";
import { onTeamServer } from "../store/account";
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
  if (onTeamServer.value) {
    return (
      <Screen title="The server is not answering">
        <p>This page keeps trying.</p>
      </Screen>
    );
  }
  return (
    <Screen title="The channel is not answering">
      <p>This page keeps trying. If the channel has stopped, this starts it again:</p>
      <CommandLine command="planseat open" />
    </Screen>
  );
}

/** Ends a message about a channel that is not answering. */
export function HowToRestart(): VNode | null {
  return onTeamServer.value ? null : (
    <>
      If it has stopped, <code>planseat open</code> starts it.
    </>
  );
}

/** Ends a message about unsent work, which the browser keeps for one address. */
export function IfMoved(): VNode | null {
  return onTeamServer.value ? null : (
    <>
      If it comes back at another address than <code>{location.host}</code>, copy your words from here.
    </>
  );
}

export function Loading({ what }: { what: string }): VNode {
  return (
    <main class="screen loading" aria-busy="true">
      <p role="status">{what}</p>
    </main>
  );
}
