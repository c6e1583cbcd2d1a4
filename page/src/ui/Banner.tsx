/** A message across the plan, with its buttons. */

import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";

type BannerProps = {
  tone: "good" | "bad" | "waiting" | "plain";
  actions?: ComponentChildren;
  children: ComponentChildren;
};

export function Banner({ tone, actions, children }: BannerProps): VNode {
  return (
    <div class={`banner ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <div class="grow">{children}</div>
      <div class="row">{actions}</div>
    </div>
  );
}

type DelayProps = { milliseconds: number; children: VNode | null };

export function AfterAWhile({ milliseconds, children }: DelayProps): VNode | null {
  const [due, setDue] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setDue(true), milliseconds);
    return () => clearTimeout(timer);
  }, [milliseconds]);
  return due ? children : null;
}

export function Action({ run, children }: { run(): unknown; children: ComponentChildren }): VNode {
  return (
    <button type="button" onClick={run}>
      {children}
    </button>
  );
}
