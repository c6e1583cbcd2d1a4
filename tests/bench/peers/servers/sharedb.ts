import { Duplex } from "node:stream";
import text from "ot-text-unicode";
import ShareDB from "sharedb";
import { WebSocketServer } from "ws";
import { announce } from "./announce";

ShareDB.types.register(text.type);
const backend = new ShareDB();
const sockets: WebSocketServer = new WebSocketServer({ host: "127.0.0.1", port: 0 }, () => announce(sockets));

sockets.on("connection", (socket) => {
  const stream = new Duplex({
    objectMode: true,
    read() {},
    write(message: unknown, _encoding, done) {
      socket.send(JSON.stringify(message));
      done();
    },
  });
  socket.on("message", (frame: Buffer) => stream.push(JSON.parse(frame.toString())));
  socket.on("close", () => stream.push(null));
  backend.listen(stream);
});
