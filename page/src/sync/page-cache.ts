/** Keeps this build's code in the browser, for the service worker. */

import workerUrl from "./service-worker?worker&url";

/** The mark by which `main.tsx` knows a page that came from the cache. */
const marked = (html: string): string => html.replace("<body", "<body data-offline");

/** Browsers allow it on this machine and over HTTPS. Without it, a reload only needs the channel. */
export async function cachePage(): Promise<void> {
  const build = document.querySelector("script[type=module]")?.getAttribute("src");
  if (!build || !navigator.serviceWorker) return;
  await navigator.serviceWorker.register(workerUrl, { scope: "/p/" });
  if (await caches.match("/p/", { cacheName: build })) return;
  const page = await fetch("/");
  const html = await page.text();
  // The channel has been upgraded since this page was loaded.
  if (!html.includes(build)) return;
  for (const name of await caches.keys()) if (name.startsWith("/assets/")) await caches.delete(name);
  const loaded = performance.getEntriesByType("resource").map(({ name }) => name);
  const cache = await caches.open(build);
  await cache.addAll([...new Set(loaded.filter((url) => url.startsWith(`${location.origin}/assets/`)))]);
  await cache.put("/p/", new Response(marked(html), { headers: page.headers }));
}
