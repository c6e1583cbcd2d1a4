import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join, resolve } from "node:path";
import { launch, scratch } from "../process";
import { type Document, holding, json, type Server } from "../socket";
import { operation } from "./operation";

export const PLANSEAT = "Planseat";

export async function planseat(): Promise<Server> {
  const program = resolve(process.env.PLANSEAT_BIN ?? "target/release/planseat");
  const env = { PLANSEAT_HOME: join(scratch, randomUUID()), PLANSEAT_PORT: "0", PLANSEAT_NO_OPEN: "1" };
  const server = await launch(program, ["serve"], env);
  const create = async (text: string): Promise<Document> => {
    const captured: { artifact: string; url: string } = JSON.parse(
      execFileSync(program, ["capture", "--stdin"], { env, cwd: scratch, input: text, encoding: "utf8" }),
    );
    const token = captured.url.split("#token=")[1];
    let revision = 0;
    return {
      url: `${server.url.replace("http", "ws")}/api/plans/${captured.artifact}/channel`,
      greeting: () => [json({ type: "join", token, client: randomUUID() })],
      textIn: (frame) => JSON.parse(frame.toString()).content,
      encode: (edit, length) => json({ type: "op", revision, seq: ++revision, op: operation(edit, length) }),
      isAck: holding('"type":"ack"'),
      isEdit: holding('"type":"op"'),
    };
  };
  return { ...server, name: PLANSEAT, create };
}
