/** WebDriver cannot read the console, so a proxy gives the page a first script that keeps its errors. */

import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { pipeline } from "node:stream";
import { text } from "node:stream/consumers";

const SCRIPT = "/error-log.js";

/** Runs in the page. The session's storage outlasts a reload. */
function keepErrors(): void {
  const keep = (error: unknown): void => {
    sessionStorage.setItem("errors", `${sessionStorage.getItem("errors") ?? ""}${error}\n`);
  };
  console.error = (...parts: unknown[]): void => keep(parts.join(" "));
  // Firefox fails a preload of the page's own script, which is already running. Nothing waits for it.
  const isOwnPreload = (element: Element): boolean =>
    element instanceof HTMLLinkElement && [...document.scripts].some(({ src }) => src === element.href);
  const onError = ({ message, target }: ErrorEvent): void => {
    if (!(target instanceof Element)) keep(message);
    else if (!isOwnPreload(target)) keep(`Not loaded: ${target.outerHTML}`);
  };
  addEventListener("error", onError, true);
  // Firefox does not tell the page of what a WebDriver script throws, so the test's own errors start here.
  addEventListener("fail-on-purpose", () => {
    console.error("Logged");
    throw new Error("Thrown");
  });
  addEventListener("unhandledrejection", ({ reason }) => keep(reason));
  addEventListener("securitypolicyviolation", (event) =>
    keep(`${event.violatedDirective} ${event.blockedURI}`),
  );
}

/** Runs in the page. */
export const loggedErrors = (): string[] => sessionStorage.getItem("errors")?.trim().split("\n") ?? [];

async function relay(answer: IncomingMessage, response: ServerResponse): Promise<void> {
  const { "content-length": _, ...headers } = answer.headers;
  response.writeHead(answer.statusCode ?? 502, headers);
  if (!headers["content-type"]?.startsWith("text/html")) pipeline(answer, response, () => {});
  else response.end((await text(answer)).replace("<head>", `<head><script src="${SCRIPT}"></script>`));
}

/** The address of the same page by way of the proxy, which ends with the test's process. */
export async function withErrorLog(address: string): Promise<string> {
  const url = new URL(address);
  const channel = { host: url.hostname, port: Number(url.port) };
  const server = createServer((asked, response) => {
    if (asked.url === SCRIPT) {
      response.writeHead(200, { "content-type": "text/javascript" }).end(`(${keepErrors})()`);
      return;
    }
    const { method, headers, url: path } = asked;
    const onward = request({ ...channel, method, headers, path }, (answer) => relay(answer, response));
    asked.pipe(onward).on("error", () => response.destroy());
  });
  server.on("upgrade", (asked, browser) => {
    const headers = Object.entries(asked.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    const onward = connect(channel);
    onward.write(`GET ${asked.url} HTTP/1.1\r\n${headers.join("")}\r\n`);
    pipeline(browser, onward, browser, () => {});
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  url.port = String((server.address() as AddressInfo).port);
  return url.href;
}
