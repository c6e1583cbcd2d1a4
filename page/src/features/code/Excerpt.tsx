/** The few lines that a card shows of a file, and fetching them before they are asked for. */

import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { highlightTree } from "@lezer/highlight";
import type { ComponentChild, VNode } from "preact";
import { useEffect } from "preact/hooks";
import { highlighter } from "../../preview/colours";
import { truncate } from "../../ui/words";
import type { CodeQuery, CodeResult } from "../../wire";
import { type Code, type Lines, type Target, targetOf } from "./code";
import { languageOf, loadLanguage } from "./languages";
import { references, referencesIn } from "./references";
import { useAnswer } from "./seat";

const CONTEXT_LINES = 3;
const MOST_LINES = 14;
const LINE_UNITS = 240;
const MOST_FETCHED_AHEAD = 60;
const SCROLL_REST_MS = 100;

function excerptQuery({ path, lines }: Target): CodeQuery {
  const first = Math.max(1, (lines?.[0] ?? 1) - CONTEXT_LINES);
  const last = Math.min((lines?.[1] ?? MOST_LINES) + CONTEXT_LINES, first + MOST_LINES - 1);
  return { what: "file", path, lines: [first, last] };
}

export function colouredLines(path: string, text: string, lineUnits = LINE_UNITS): ComponentChild[][] {
  const lines = text.split("\n");
  const shown = lines.map((line) => truncate(line, lineUnits)).join("\n");
  const rows: ComponentChild[][] = [[]];
  let done = 0;
  const add = (to: number, classes?: string): void => {
    for (const [index, piece] of shown.slice(done, to).split("\n").entries()) {
      if (index > 0) rows.push([]);
      rows.at(-1)?.push(classes ? <span class={classes}>{piece}</span> : piece);
    }
    done = to;
  };
  const tree = languageOf(path)?.parser.parse(shown);
  if (tree) {
    highlightTree(tree, highlighter, (from, to, classes) => {
      add(from);
      add(to, classes);
    });
  }
  add(shown.length);
  return rows;
}

function Rows({ file, lines }: { file: Extract<CodeResult, { what: "file" }>; lines?: Lines }): VNode {
  useEffect(() => void loadLanguage(file.path), [file.path]);
  return (
    <div class="code-lines md-source">
      {colouredLines(file.path, file.text).map((row, index) => {
        const number = file.first_line + index;
        return (
          <div key={number} class={lines && lines[0] <= number && number <= lines[1] ? "named-line" : ""}>
            <span class="line-number">{number}</span>
            {row}
          </div>
        );
      })}
    </div>
  );
}

export function Excerpt({ code, target }: { code: Code; target: Target }): VNode {
  const result = useAnswer(code.seat, excerptQuery(target));
  if (result?.what === "file") return <Rows file={result} lines={target.lines} />;
  if (result?.what !== "folder")
    return <p class="soft">{result?.what === "notice" ? result.text : "Loading…"}</p>;
  const more = result.more + Math.max(0, result.entries.length - MOST_LINES);
  return (
    <div class="code-lines entries md-source">
      {result.entries.slice(0, MOST_LINES).map((entry) => (
        <div key={entry}>{entry}</div>
      ))}
      {more > 0 && <div class="soft">and {more} more</div>}
    </div>
  );
}

export async function fetchExcerpt(code: Code, target: Target): Promise<void> {
  const result = await code.seat.read(excerptQuery(target));
  if (result?.what === "file") await loadLanguage(result.path);
}

/** For the references on screen. One at a time, since the person's edits queue behind each question. */
export function fetchingAhead(code: Code): Extension {
  let timer: number | undefined;
  let round = 0;
  async function fetchAll(view: EditorView): Promise<void> {
    const mine = ++round;
    const { top, bottom } = view.scrollDOM.getBoundingClientRect();
    const from = view.lineBlockAtHeight(top - view.documentTop).from;
    const to = view.lineBlockAtHeight(bottom - view.documentTop).to;
    const targets = referencesIn(view.state, { from, to }).flatMap(
      ({ reference }) => targetOf(reference) ?? [],
    );
    for (const target of targets.slice(0, MOST_FETCHED_AHEAD)) {
      if (mine === round) await fetchExcerpt(code, target);
    }
  }
  function schedule(view: EditorView, delay: number): void {
    clearTimeout(timer);
    timer = window.setTimeout(() => fetchAll(view), delay);
  }
  return [
    EditorView.domEventObservers({ scroll: (_event, view) => schedule(view, SCROLL_REST_MS) }),
    EditorView.updateListener.of(({ docChanged, startState, state, view }) => {
      if (docChanged) round++;
      else if (startState.field(references, false) !== state.field(references)) schedule(view, 0);
    }),
  ];
}
