import { randomUUID } from "node:crypto";
import { launchNode } from "../process";
import { type Document, holding, json, type Server, Socket } from "../socket";

const HANDSHAKE = json({ a: "hs", protocol: 1, protocolMinor: 2 });
const isOp = holding('"a":"op"');

export async function sharedb(): Promise<Server> {
  const server = await launchNode("sharedb");
  let documents = 0;
  const create = async (text: string): Promise<Document> => {
    const names = { c: "plans", d: `plan${documents++}` };
    const creation = { a: "op", ...names, src: randomUUID(), seq: 1, v: 0 };
    await Socket.tell(
      server,
      [HANDSHAKE, json({ ...creation, create: { type: "text-unicode", data: text } })],
      isOp,
    );
    let version = 0;
    return {
      url: server.url,
      greeting: () => [HANDSHAKE, json({ a: "s", ...names })],
      textIn: (frame) => JSON.parse(frame.toString()).data?.data,
      encode: ([position, deleted, inserted]) => {
        const op = [position, inserted, deleted && { d: deleted }].filter(Boolean);
        return json({ a: "op", ...names, v: ++version, seq: version, op });
      },
      isAck: isOp,
      isEdit: isOp,
    };
  };
  return { ...server, name: "ShareDB", create };
}
