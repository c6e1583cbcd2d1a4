/** Browser storage that never throws: it may be full, switched off, or hold something unreadable. */

import { type Signal, signal } from "@preact/signals";

const PREFIX = "planseat:";

export function load<Value>(key: string): Value | null {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key) ?? "null");
  } catch {
    return null;
  }
}

/** `null` removes. If the value does not fit, the older one goes too, and the result is false. */
export function store(key: string, value: unknown): boolean {
  try {
    if (value === null) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify(value));
    return true;
  } catch {
    if (value !== null) store(key, null);
    return false;
  }
}

export function storedKeys(prefix: string): string[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX + prefix));
    return keys.map((key) => key.slice(PREFIX.length));
  } catch {
    return [];
  }
}

const storedSignals = new Map<string, Signal<unknown>>();

/** The one signal for a key. It outlives the page, is shared by tabs, and takes no room while it holds `initial`. */
export function storedSignal<Value>(key: string, initial: Value): Signal<Value> {
  const known = storedSignals.get(key);
  if (known) return known as Signal<Value>;
  let stored = load<Value>(key) ?? initial;
  const kept = signal(stored);
  kept.subscribe((value) => {
    if (value !== stored) store(key, value === initial ? null : value);
    stored = value;
  });
  addEventListener("storage", (event) => {
    if (event.key !== PREFIX + key) return;
    stored = load<Value>(key) ?? initial;
    kept.value = stored;
  });
  storedSignals.set(key, kept);
  return kept;
}
