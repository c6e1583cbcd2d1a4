/**
 * A server that does nothing. It greets a client with the file that its path numbers, and answers whatever
 * comes with one fixed frame to everyone on that path. It has no WebSocket library, whose work would
 * raise the floor.
 */

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { announce } from "./announce";

/** From RFC 6455. */
const [KEY_SUFFIX, TEXT, CLOSE] = ["258EAFA5-E914-47DA-95CA-C5AB0DC85B11", 0x81, 0x88];
const SWITCHING = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n";

function frameOf(body: Buffer): Buffer {
  const head = Buffer.of(TEXT, 127, 0, 0, 0, 0, 0, 0, 0, 0);
  head.writeBigUInt64BE(BigInt(body.length), 2);
  return Buffer.concat([head, body]);
}

const EDIT = frameOf(Buffer.alloc(80, "x"));
const rooms = new Map<string, { text: Buffer; sockets: Set<Socket> }>();

function greet(socket: Socket, request: string): void {
  const path = /^GET \/(\d+) /.exec(request)?.[1] ?? "";
  const room = rooms.get(path) ?? {
    text: frameOf(readFileSync(`${process.argv[2]}/${path}`)),
    sockets: new Set(),
  };
  rooms.set(path, room);
  room.sockets.add(socket);
  const accept = createHash("sha1")
    .update(/Key: (\S+)/.exec(request)?.[1] + KEY_SUFFIX)
    .digest("base64");
  socket.cork();
  socket.write(`${SWITCHING}Sec-WebSocket-Accept: ${accept}\r\n\r\n`);
  socket.write(room.text);
  socket.uncork();
  socket.on("data", (bytes) => {
    if (bytes[0] === CLOSE) {
      room.sockets.delete(socket);
      socket.end(Buffer.of(CLOSE, 0));
      return;
    }
    for (const other of room.sockets) if (other !== socket) other.write(EDIT);
    socket.write(EDIT);
  });
}

const server = createServer({ noDelay: true }, (socket) =>
  socket.once("data", (bytes) => greet(socket, String(bytes))),
);
server.listen(0, "127.0.0.1", () => announce(server));
