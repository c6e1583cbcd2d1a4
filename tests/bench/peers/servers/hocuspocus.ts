import { Hocuspocus } from "@hocuspocus/server";
import { WebSocketServer } from "ws";
import { announce } from "./announce";

// It has no store here, so a document that was unloaded would be lost.
const server = new Hocuspocus({ beforeUnloadDocument: () => Promise.reject() });
const sockets: WebSocketServer = new WebSocketServer({ host: "127.0.0.1", port: 0 }, () => announce(sockets));
sockets.on("connection", (socket, request) => server.handleConnection(socket, request));
