import { randomUUID } from "node:crypto";
import { Text } from "../script";
import { type Document, holding, json, type Server, Socket } from "../socket";
import { type Operation, operation } from "./operation";

const isHistory = holding('"History"');

/** A join brings every edit ever made, and no text. */
function textIn(frame: Buffer): string | undefined {
  const history: { operations: { operation: Operation }[] } | undefined = JSON.parse(
    frame.toString(),
  ).History;
  if (!history) return undefined;
  const text = new Text();
  for (const entry of history.operations) {
    let position = 0;
    for (const step of entry.operation) {
      if (typeof step === "string") {
        text.apply([position, 0, step]);
        position += step.length;
      } else if (step < 0) text.apply([position, -step, ""]);
      else position += step;
    }
  }
  return text.toString();
}

/** A server that is already running, at `host:port`. */
export async function rustpad(address: string, pid?: number): Promise<Server> {
  const create = async (text: string): Promise<Document> => {
    const url = `ws://${address}/api/socket/${randomUUID()}`;
    let revision = 0;
    const encode: Document["encode"] = (edit, length) =>
      json({ Edit: { revision: revision++, operation: operation(edit, length) } });
    await Socket.tell({ url }, [encode([0, 0, text], 0)], isHistory);
    return { url, greeting: () => [], textIn, encode, isAck: isHistory, isEdit: isHistory };
  };
  return { name: "Rustpad", pid, create, stop: async () => {} };
}
