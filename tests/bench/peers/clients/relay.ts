import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { launchNode, scratch } from "../process";
import type { Document, Server } from "../socket";

export const RELAY = "Relay";
/** As long as a usual edit, and short enough to arrive in one piece, since the relay parses nothing. */
const EDIT = Buffer.alloc(60, "x");

/** The floor under every figure: the client, the loopback, and a server that does nothing. */
export async function relay(): Promise<Server> {
  const texts = mkdtempSync(join(scratch, "relay-"));
  const server = await launchNode("relay", texts);
  const always = (): boolean => true;
  let documents = 0;
  const create = async (text: string): Promise<Document> => {
    writeFileSync(join(texts, `${++documents}`), text);
    const url = `${server.url}/${documents}`;
    return { url, greeting: () => [], textIn: String, encode: () => EDIT, isAck: always, isEdit: always };
  };
  return { ...server, name: RELAY, create };
}
