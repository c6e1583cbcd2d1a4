/** What the address bar asks for, and the token that allows it. */

import { storedSignal } from "./storage";

export type PlanAddress = { artifact: string; token: string };

/** The token from `planseat open`, or from signing in to a team server. It covers all of a person's plans. */
export const ownerToken = storedSignal("owner-token", "");

/** Secrets travel in the fragment, which reaches no server or proxy. */
export const fromFragment = (name: "token" | "signin" | "share"): string =>
  new URLSearchParams(location.hash.slice(1)).get(name) ?? "";

/** A plan's own token stays in the address, so that reloads and bookmarks keep working. */
export function planAddress(): PlanAddress | null {
  const artifact = /^\/p\/([^/]+)/.exec(location.pathname)?.[1];
  return artifact ? { artifact, token: fromFragment("token") || ownerToken.value } : null;
}

export const authorized = (token: string): RequestInit => ({ headers: { Authorization: `Bearer ${token}` } });

export function randomId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(12));
  return Array.from(bytes, (byte) => (byte % 36).toString(36)).join("");
}
