import type { AddressInfo } from "node:net";

/** Tells the benchmark which port the server got. */
export function announce(server: { address(): AddressInfo | string | null }): void {
  console.log(JSON.stringify({ url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}` }));
}
