/** The `todos` in front matter, where Cursor keeps a plan's checklist, drawn as one. */

import { marksAt, type Span } from "../editor/marks";
import type { TaskStatus } from "../wire";
import { type DecorationBuilder, styled } from "./builder";
import { Marker } from "./lists";
import type { Row } from "./parser-input";

const STATUSES: Record<string, TaskStatus> = {
  pending: "todo",
  in_progress: "doing",
  completed: "done",
  cancelled: "dropped",
};
const CONTENT = /^[\s-]*content:\s*(["']?)/;
const STATUS = /^([\s-]*status:\s*["']?)([\w-]+)/;

function todosIn({ text }: DecorationBuilder, node: Span): Row[][] {
  const todos: Row[][] = [];
  let bullet: string | undefined;
  let inside = false;
  for (let row = text.rowAt(0); row.to < node.to; row = text.rowAt(row.to + 1)) {
    if (/^[^\s-]/.test(row.text)) inside = row.text.trimEnd() === "todos:";
    else if (inside) {
      bullet ??= /^\s*- /.exec(row.text)?.[0];
      if (bullet && row.text.startsWith(bullet)) todos.push([]);
      todos.at(-1)?.push(row);
    }
  }
  return todos;
}

function drawTodo(builder: DecorationBuilder, rows: Row[]): void {
  const [content, state] = [CONTENT, STATUS].map((name) => rows.find((row) => name.test(row.text)));
  const [, before = "", word = ""] = STATUS.exec(state?.text ?? "") ?? [];
  const [lead = "", quote = ""] = CONTENT.exec(content?.text ?? "") ?? [];
  const status = STATUSES[word.replace("-", "_")];
  if (!content || !state || !status) return;
  const from = state.from + before.length - content.from;
  const click = { from, to: from + word.length, insert: status === "done" ? "pending" : "completed" };
  let isContent = false;
  for (const each of rows) {
    // Lines that are indented further go on with the content.
    isContent = each === content || (isContent && each.text.search(/\S/) > lead.indexOf("c"));
    const row = builder.rowAt(each.from);
    if (!row) continue;
    const text = row.text.trimEnd();
    const to = row.from + text.length - Number(quote !== "" && text.endsWith(quote));
    if (each === content) {
      row.content = row.from + (/^[>|][+-]?$/.test(text.slice(lead.length)) ? text.length : lead.length);
      row.marker = new Marker("", { status, optional: false, click }, null);
    } else {
      row.content = isContent ? row.from + row.text.search(/\S/) : row.to;
    }
    if (!isContent) row.classes.push("md-front-lead");
    else builder.hide({ from: Math.max(to, row.content), to: row.to });
    if (isContent && status === "done") builder.mark({ from: row.content, to }, styled("md-done"));
  }
}

/** They stay YAML while the front matter is edited, or has a suggestion. */
export function drawTodos(builder: DecorationBuilder, node: Span): void {
  if (builder.isEdited(node) || marksAt(builder.text.marks, builder.text.span(node)).length > 0) return;
  for (const rows of todosIn(builder, node)) drawTodo(builder, rows);
}
