/** The plans that the page is measured on. */

import { on, once } from "node:events";
import WebSocket from "ws";
import type { Agent } from "../browser/fixture";

export const FIRST_LINE = "The first word is here.";
export const LAST_LINE = "The last word is here.";

const IN_FLIGHT = 100;
/** Keys in one place: six letters, and four of them taken back. */
const BURST = ["w", "o", "r", "d", "y", " ", -1, -1, -1, -1];

function section(number: number, store: string): string {
  return `## Step ${number}: deliver the queue

Store each failed delivery in ${store} and let a **worker** pick it up. The worker claims
rows with \`FOR UPDATE SKIP LOCKED\`, as [the manual](https://example.com/locks) describes, and
sends an *idempotency key* with each attempt.

- [x] Add \`next_attempt_at\` and \`attempts\` to the table
- [ ] Claim due rows, fifty at a time
  - Alert when the oldest row is an hour overdue

| Risk | Likelihood | Answer |
|---|---|---|
| Duplicate delivery | High | Idempotency key |
| One endpoint fills the queue | Medium | Cap per endpoint |

\`\`\`
SELECT id FROM deliveries WHERE next_attempt_at < now() LIMIT 50;
\`\`\`

`;
}

export function planOf(bytes: number, suggestions: number): string {
  const count = Math.floor(bytes / section(10_000, "a Redis list").length);
  const every = Math.floor(count / suggestions);
  const sections = Array.from({ length: count }, (_, index) => {
    const left = count - 1 - index;
    const id = `s_${String(index).padStart(8, "0")}`;
    const suggested = left % every === 0 && left / every < suggestions;
    return section(index, suggested ? `{~~a Redis list~>a table~~}{>>id:${id} by:Claude<<}` : "a Redis list");
  });
  return `# Retry queue\n\n${FIRST_LINE}\n\n${sections.join("")}${LAST_LINE}\n`;
}

/** Source files, and a plan that names each of their functions beside its line. One line in ten is wrong. */
export function referringPlan(references: number): { draft: string; files: Record<string, string> } {
  const [perFile, files, sections] = [5, {} as Record<string, string>, [] as string[]];
  for (let file = 0; file < references / 2 / perFile; file++) {
    const path = `src/queue/step_${file}.rs`;
    const names = Array.from({ length: perFile }, (_, index) => `deliver_${file}_${index}`);
    files[path] = names
      .map((name) => `pub fn ${name}(hook: &Hook) {\n    post(hook, "${name}");\n}\n\n`)
      .join("");
    const items = names.map((name, index) => {
      const line = file % 2 === 1 && index === 0 ? 900 : index * 4 + 1;
      return `- Today \`${name}()\` in \`${path}:${line}\` drops a failure.\n`;
    });
    sections.push(`## Step ${file}\n\n${items.join("")}\n`);
  }
  const end = `See [the manual](https://example.com/locks).\n\n${LAST_LINE}\n`;
  return { draft: `# Retry queue\n\n${FIRST_LINE}\n\n${sections.join("")}${end}`, files };
}

/** Types one character at a time as a person, all over the plan but for its ends and its suggestions. */
export async function edit(agent: Agent, count: number): Promise<void> {
  const { host, pathname, hash } = new URL(agent.url);
  const socket = new WebSocket(`ws://${host}/api/plans/${pathname.split("/").at(-1)}/channel`);
  const frames = on(socket, "message");
  const next = async (type: string): Promise<{ content: string; revision: number }> => {
    for (;;) {
      const message = JSON.parse(String((await frames.next()).value[0]));
      if (message.type === "error") throw new Error(message.message);
      if (message.type === type) return message;
    }
  };
  await once(socket, "open");
  socket.send(JSON.stringify({ type: "join", token: hash.slice("#token=".length), client: "typist" }));
  const { content, revision } = await next("welcome");
  const places = [...content.matchAll(/(?<=The worker |with each |Claim due )/g)]
    .map(({ index }) => index)
    .slice(6, -6);
  let [length, caret, place] = [content.length, 0, 0];
  for (let index = 0; index < count; index++) {
    if (index % BURST.length === 0) {
      place = (place + 7) % places.length;
      caret = places[place] ?? 0;
    }
    const key = BURST[index % BURST.length];
    const growth = key === -1 ? -1 : 1;
    const op = [Math.min(caret, caret + growth), key, length - caret];
    socket.send(JSON.stringify({ type: "op", seq: index + 1, revision: revision + index, op }));
    [length, caret] = [length + growth, caret + growth];
    for (let later = place + 1; later < places.length; later++) places[later] = (places[later] ?? 0) + growth;
    if (index >= IN_FLIGHT) await next("ack");
  }
  for (let left = Math.min(count, IN_FLIGHT); left > 0; left--) await next("ack");
  socket.close();
}
