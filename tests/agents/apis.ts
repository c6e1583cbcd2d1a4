/** What a scripted model can do, and how each provider's stream says it. */

import type { Json } from "../mcp/fixture";

/** Words end the turn. Codex's tools are called from a script, so there the `input` is text. */
export type Action = { say: string } | { tool: string; input: object | string };

type Api = {
  isSideCall(body: Json): boolean;
  news(body: Json): string;
  events(action: Action, id: string): Json[];
};

/** The words in a message, however its blocks are nested. */
function wordsOf(content: Json): string[] {
  if (typeof content === "string") return [content];
  if (Array.isArray(content)) return content.flatMap(wordsOf);
  return content ? wordsOf(content.text ?? content.content ?? content.output) : [];
}

function since(items: Json[], isModels: (item: Json) => boolean): string {
  return wordsOf(items.slice(items.findLastIndex(isModels) + 1)).join("\n");
}

const anthropic: Api = {
  isSideCall: (body) => !body.tools?.length,
  news: (body) => since(body.messages, (message) => message.role === "assistant"),
  events(action, id) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [content_block, delta, stop_reason] =
      "say" in action
        ? [{ type: "text", text: "" }, { type: "text_delta", text: action.say }, "end_turn"]
        : [
            { type: "tool_use", id, name: action.tool, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(action.input) },
            "tool_use",
          ];
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model: "scripted", content: [] };
    return [
      { type: "message_start", message: { ...message, usage } },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage },
      { type: "message_stop" },
    ];
  },
};

const openai: Api = {
  isSideCall: (body) => Boolean(body.text?.format),
  news: (body) => since(body.input, (item) => item.role === "assistant" || item.type?.endsWith("_call")),
  events(action, id) {
    const begun = { type: "response.created", response: { id } };
    const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
    const done = (item: object) => [
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id, usage } },
    ];
    if ("say" in action) {
      const message = { type: "message", id: `msg_${id}`, role: "assistant" };
      return [
        begun,
        { type: "response.output_item.added", item: { ...message, content: [] } },
        { type: "response.output_text.delta", item_id: message.id, delta: action.say },
        ...done({ ...message, content: [{ type: "output_text", text: action.say }] }),
      ];
    }
    const { tool: name, input } = action;
    const call =
      typeof input === "string"
        ? { type: "custom_tool_call", input }
        : { type: "function_call", arguments: JSON.stringify(input) };
    return [begun, ...done({ ...call, name, call_id: id })];
  },
};

const google: Api = {
  isSideCall: (body) => !body.tools?.length,
  news: (body) =>
    JSON.stringify(
      body.contents.slice(body.contents.findLastIndex(({ role }: Json) => role === "model") + 1),
    ),
  events(action) {
    const part =
      "say" in action ? { text: action.say } : { functionCall: { name: action.tool, args: action.input } };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
  },
};

const APIS = { "/v1/messages": anthropic, "/v1/responses": openai, ":streamGenerateContent": google };

export const apiAt = (path: string): Api | undefined =>
  Object.entries(APIS).find(([ending]) => path.endsWith(ending))?.[1];
