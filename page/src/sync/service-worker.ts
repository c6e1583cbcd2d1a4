/**
 * Stands in for a channel that is down when a plan's page is loaded. The channel is always asked first,
 * and the cache holds the page's code and nothing of any plan.
 */

type FetchEvent = Event & {
  request: Request;
  clientId: string;
  resultingClientId: string;
  preloadResponse?: Promise<Response | undefined>;
  respondWith(response: Promise<Response>): void;
};

/** The pages that were loaded from the cache. No other page's files are touched. */
const offline = new Set<string>();

async function page({ request, resultingClientId, preloadResponse }: FetchEvent): Promise<Response> {
  const answer = await Promise.resolve(preloadResponse)
    .then((preloaded) => preloaded ?? fetch(request))
    .catch(() => null);
  // The channel has a page for every address, so these come from a proxy or from another program on its port.
  if (answer && answer.status !== 404 && answer.status < 500) return answer;
  const kept = await caches.match("/p/");
  if (kept) offline.add(resultingClientId);
  return kept ?? answer ?? Response.error();
}

async function asset(request: Request): Promise<Response> {
  return (await caches.match(request, { ignoreVary: true })) ?? fetch(request);
}

addEventListener("install", () => Reflect.get(self, "skipWaiting").call(self));

// The browser then asks the channel while this worker is still starting.
addEventListener("activate", (event) => {
  const { navigationPreload }: Partial<ServiceWorkerRegistration> = Reflect.get(self, "registration");
  Reflect.get(event, "waitUntil").call(event, navigationPreload?.enable());
});

addEventListener("fetch", (given) => {
  const event = given as FetchEvent;
  const { request } = event;
  if (request.mode === "navigate") event.respondWith(page(event));
  else if (offline.has(event.clientId) && request.url.includes("/assets/")) event.respondWith(asset(request));
});
