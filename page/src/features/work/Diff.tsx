/** One file's diff, with the comments on its lines and the box for a new one. */

import { useSignal } from "@preact/signals";
import type { ComponentChild, VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { CodePlace } from "../../wire";
import { Action } from "../code/Action";
import { colouredLines } from "../code/Excerpt";
import { LineBox, mayWriteOnCode } from "../code/LineBox";
import { languageOf, loadLanguage } from "../code/languages";
import { NO_ANSWER } from "../code/seat";
import { CommentCard } from "../review/CommentCard";
import { hunksOf, type Row } from "./rows";
import type { Change, WorkStore } from "./work";

const ROWS_AT_ONCE = 600;
const LINE_UNITS = 2_000;
const MEANINGS = { " ": "", "+": "added", "-": "removed" };

type Drawn = Row & { content: ComponentChild; beginsHunk: boolean };

/** Each side of a hunk is coloured by itself, since only so is it the code of its language. */
function drawn(path: string, hunks: Row[][], most: number): Drawn[] {
  const all: Drawn[] = [];
  for (const hunk of hunks) {
    const rows = hunk.slice(0, most - all.length);
    if (rows.length === 0) break;
    const [before, after] = ["+", "-"].map((absent) => {
      const side = rows.filter(({ sign }) => sign !== absent);
      return colouredLines(path, side.map(({ text }) => text).join("\n"), LINE_UNITS).values();
    });
    for (const [index, row] of rows.entries()) {
      const old = row.sign === "+" ? undefined : before?.next().value;
      const content = row.sign === "-" ? old : after?.next().value;
      all.push({ ...row, content, beginsHunk: index === 0 });
    }
  }
  return all;
}

function moveFocus(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const from = event.currentTarget as HTMLElement;
  const buttons = [...(from.closest(".diff")?.querySelectorAll<HTMLElement>("button.line-number") ?? [])];
  const next = step && buttons[buttons.indexOf(from) + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

/** `isCurrent`: its lines are those of the file as it is now, so comments can be on them. */
type DiffProps = { store: WorkStore; change: Change; isCurrent: boolean };

export function Diff({ store, change: { file, step }, isCurrent }: DiffProps): VNode {
  const { plan, code } = store;
  const { path, stamp } = file;
  const diff = useSignal<string | null>(null);
  const problem = useSignal<string | null>(null);
  const most = useSignal(ROWS_AT_ONCE);
  const chosen = useSignal<{ anchor: number; head: number; place: CodePlace } | null>(null);
  const opener = useRef<HTMLElement | null>(null);
  const isWriting = chosen.value !== null;
  const isLive = !store.problem.value;

  useEffect(() => void loadLanguage(path), []);
  // While a comment is being written, the lines that it is about stay where they are.
  useEffect(() => {
    if (isWriting) return;
    let wanted = true;
    void store.ask({ ask: "diff", path, step }).then((result) => {
      if (!wanted) return;
      if (result?.what === "diff") diff.value = result.diff;
      problem.value = result?.what === "diff" ? null : result?.what === "notice" ? result.text : NO_ANSWER;
    });
    return () => {
      wanted = false;
    };
  }, [stamp, isWriting, isLive]);

  const { hunks, isCut } = useMemo(() => hunksOf(diff.value ?? ""), [diff.value]);
  const rows = useMemo(() => drawn(path, hunks, most.value), [hunks, most.value, languageOf(path)]);
  const left = hunks.reduce((count, hunk) => count + hunk.length, 0) - rows.length;

  async function choose(head: number, event: MouseEvent): Promise<void> {
    const anchor = (event.shiftKey ? chosen.value?.anchor : undefined) ?? head;
    const [one = 1, other = 1] = [rows[anchor]?.line, rows[head]?.line];
    const choice = {
      anchor,
      head,
      place: { path, lines: [Math.min(one, other), Math.max(one, other)] } as CodePlace,
    };
    opener.current = event.currentTarget as HTMLElement;
    chosen.value = choice;
    // With their fingerprint, the lines are followed if the file changes meanwhile.
    const result = await code.seat.ask({ what: "place", place: choice.place });
    if (result?.what === "place" && chosen.peek() === choice)
      chosen.value = { ...choice, place: result.place };
  }
  function close(): void {
    chosen.value = null;
    opener.current?.focus();
  }

  const comments = [...plan.records.comments.value.values()].flatMap((comment) => {
    if (!isCurrent || !comment.open || comment.code?.path !== path) return [];
    const [, last] = code.places.locate(comment.code).place.lines;
    return { comment, under: rows.findLastIndex(({ line }) => line === last) };
  });
  const cardsUnder = (index: number): VNode[] =>
    comments.flatMap(({ comment, under }) =>
      under === index ? <CommentCard key={`comment ${comment.id}`} plan={plan} comment={comment} /> : [],
    );
  const ends = chosen.value ? [chosen.value.anchor, chosen.value.head] : [-1];
  const [first, last] = [Math.min(...ends), Math.max(...ends)];
  const mayWrite = isCurrent && mayWriteOnCode(plan);

  const line = ({ sign, line, content, beginsHunk }: Drawn, index: number): VNode => {
    const number = sign === "-" ? "" : line;
    const looks = [MEANINGS[sign], beginsHunk && "hunk", first <= index && index <= last && "chosen"];
    return (
      <div key={index} class={`diff-line md-source ${looks.filter(Boolean).join(" ")}`}>
        {mayWrite ? (
          <button
            type="button"
            class="line-number"
            aria-label={`Comment ${sign === "-" ? "on what was removed at" : "on"} line ${line}`}
            tabIndex={index === 0 ? 0 : -1}
            onClick={(event) => choose(index, event)}
            onKeyDown={moveFocus}
          >
            {number}
          </button>
        ) : (
          <span class="line-number">{number}</span>
        )}
        <span class="grow">{content}</span>
      </div>
    );
  };
  const box = chosen.value && (
    <LineBox key="box" code={code} place={chosen.value.place} purpose="comment" onClose={close} />
  );
  return (
    <div class="diff">
      {rows.flatMap((row, index) => [
        line(row, index),
        ...cardsUnder(index),
        ...(index === last && box ? [box] : []),
      ])}
      {left > 0 && (
        <Action
          run={() => {
            most.value += ROWS_AT_ONCE;
          }}
        >
          Show more of the other {left} lines
        </Action>
      )}
      {isCut && left === 0 && <p class="soft">The rest of this diff is too long to show.</p>}
      {(problem.value || diff.value === null) && <p class="soft">{problem.value ?? "Loading…"}</p>}
      {diff.value !== null && cardsUnder(-1)}
    </div>
  );
}
