/**
 * Tells a plan's page on one port that unsent work is kept under another. Browser storage belongs to
 * one port, and only cookies are shared between them. The cookie holds a port number and no more.
 */

import { signal } from "@preact/signals";

const NAME = "planseat-unsent-";
const KEPT_SECONDS = 90 * 24 * 3_600;

export const ownPort = (): string => location.port || "80";

/** The other ports under which this plan has unsent work. */
export const strandedAt = signal<string[]>([]);

export function lookForStranded(): void {
  const ports = [...document.cookie.matchAll(new RegExp(`${NAME}(\\d{1,5})=`, "g"))];
  strandedAt.value = ports.flatMap(([, port]) => (port && port !== ownPort() ? port : []));
}

export function markUnsent(artifact: string, port: string, unsent: boolean): void {
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is missing from older browsers.
  document.cookie = `${NAME}${port}=1; path=/p/${artifact}; samesite=strict; max-age=${unsent ? KEPT_SECONDS : 0}`;
  lookForStranded();
}
