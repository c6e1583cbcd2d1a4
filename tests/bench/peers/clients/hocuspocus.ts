import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import * as Y from "yjs";
import { launchNode } from "../process";
import { type Document, type Server, Socket } from "../socket";

/** A frame is the document's name, these bytes, and a body. */
const KINDS = { ask: [0, 0], state: [0, 1], update: [0, 2], token: [2, 0], saved: [8, 1] };
type Kind = keyof typeof KINDS;

function frameOf(name: string, kind: Kind, body: Uint8Array): Buffer {
  const encoder = encoding.createEncoder();
  encoding.writeVarString(encoder, name);
  encoding.writeUint8Array(encoder, Uint8Array.from(KINDS[kind]));
  encoding.writeVarUint8Array(encoder, body);
  return Buffer.from(encoding.toUint8Array(encoder));
}

function documentAt(url: string, name: string): Document {
  const kindAt = name.length + 1;
  const is = (kind: Kind) => (frame: Buffer) =>
    frame[kindAt] === KINDS[kind][0] && frame[kindAt + 1] === KINDS[kind][1];
  const greeting = [
    frameOf(name, "token", Uint8Array.of()),
    frameOf(name, "ask", Y.encodeStateVector(new Y.Doc())),
  ];
  const writer = new Y.Doc();
  let update: Uint8Array = Y.encodeStateAsUpdate(writer);
  writer.on("update", (latest: Uint8Array) => {
    update = latest;
  });
  return {
    url,
    binary: true,
    greeting: () => greeting,
    textIn: (frame) => {
      if (!is("state")(frame)) return undefined;
      const copy = new Y.Doc();
      Y.applyUpdate(copy, decoding.readVarUint8Array(decoding.createDecoder(frame.subarray(kindAt + 2))));
      return copy.getText().toString();
    },
    encode: ([position, deleted, inserted]) => {
      writer.transact(() => {
        writer.getText().delete(position, deleted);
        writer.getText().insert(position, inserted);
      });
      return frameOf(name, "update", update);
    },
    isAck: is("saved"),
    isEdit: is("update"),
  };
}

export async function hocuspocus(): Promise<Server> {
  const server = await launchNode("hocuspocus");
  let documents = 0;
  const create = async (text: string): Promise<Document> => {
    const document = documentAt(server.url, `plan${documents++}`);
    await Socket.tell(document, [...document.greeting(), document.encode([0, 0, text], 0)], document.isAck);
    return document;
  };
  return { ...server, name: "Hocuspocus", create };
}
