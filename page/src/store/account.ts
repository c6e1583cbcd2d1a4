/** Who is signed in to a team server, and the requests that are made in their name. */

import { computed, signal } from "@preact/signals";
import { fromFragment, ownerToken } from "../address";
import { store, storedKeys, storedSignal } from "../storage";
import type { Code, SignedIn } from "../wire";

type User = Omit<SignedIn, "token">;

export type Failure = { code: Code | null; message: string };

const TIMEOUT_MS = 15_000;

type Answer<Value> = { value: Value } | Failure;

/** `local` is one person's channel, which has no accounts. Null until the server has said. */
export const account = signal<User | "signed out" | "local" | null>(null);

/** Remembered, since it decides what to advise while the server does not answer. */
export const onTeamServer = storedSignal("team-server", false);

export const signedIn = computed(() => (typeof account.value === "string" ? null : account.value));

export async function request<Value>(
  method: string,
  path: string,
  body?: object,
  token = ownerToken.value,
): Promise<Answer<Value>> {
  try {
    const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
    const response = await fetch(`/api/${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const answer = await response.json();
    return response.ok
      ? { value: answer }
      : { code: answer.error.code, message: sentence(answer.error.message) };
  } catch {
    return { code: null, message: "The server is not answering. Try again in a moment." };
  }
}

const sentence = (words: string): string => `${words.charAt(0).toUpperCase()}${words.slice(1)}.`;

export async function lookUpAccount(): Promise<void> {
  const answer = await request<User>("GET", "me");
  if ("value" in answer) account.value = answer.value;
  else
    account.value = answer.code === "UNAUTHORIZED" || answer.code === "RATE_LIMITED" ? "signed out" : "local";
  if ("value" in answer || answer.code) onTeamServer.value = account.value !== "local";
}

/** Gives the reason if it fails. */
export async function redeem(code: string): Promise<Failure | null> {
  const answer = await request<SignedIn>("POST", "sign-in", { code });
  if (!("value" in answer)) return answer;
  ownerToken.value = answer.value.token;
  return null;
}

/**
 * Gives the reason if it fails, and then changes nothing. On a team server the browser gets a token of
 * its own, so that signing out leaves the given one working.
 */
export async function signInWith(token: string): Promise<Failure | null> {
  const link = await request<string>("POST", "me/link", undefined, token);
  if ("value" in link) return redeem(link.value.split("#signin=")[1] ?? "");
  if (link.code !== "NOT_FOUND") return link;
  // One person's channel has no links. No plan's id has this prefix, so only the token is looked at.
  const checked = await request("GET", "plans?prefix=.", undefined, token);
  if (!("value" in checked)) return checked;
  ownerToken.value = token;
  return null;
}

/** Takes a token out of the address bar, where it could be shared by accident. Gives the reason if it fails. */
export async function signInFromAddress(): Promise<string | null> {
  const token = fromFragment("token");
  if (!token) return null;
  const failure = await signInWith(token);
  // Without an answer it stays, so that a reload tries again.
  if (failure?.code !== null) history.replaceState(null, "", location.pathname);
  return failure?.code === "UNAUTHORIZED"
    ? "The token in that link is not valid."
    : (failure?.message ?? null);
}

/** Drafts and unsent edits go too, since the next person at this browser could read them. */
export async function signOut(): Promise<string | null> {
  const answer = await request("DELETE", "me");
  if ("code" in answer && answer.code !== "UNAUTHORIZED") return answer.message;
  for (const key of storedKeys("")) store(key, null);
  location.replace("/");
  return null;
}

/** Takes up a plan's link. Its code stays in the address until it has worked, so that it outlasts a sign-in. */
export async function followLink(artifact: string, code: string): Promise<void> {
  const answer = await request("POST", `plans/${artifact}/link`, { code });
  if ("value" in answer) history.replaceState(null, "", location.pathname);
}
