/** One file in the Code tab: as source or, if it is markdown, drawn. */

import { standardKeymap } from "@codemirror/commands";
import { openSearchPanel } from "@codemirror/search";
import { Compartment, type Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { useSignal } from "@preact/signals";
import type { ComponentChild, VNode } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { outlineLines } from "../../editor/headings";
import { styleNonce } from "../../editor/setup";
import { reveal } from "../../plan/navigation";
import { headingAt } from "../../preview/links";
import { markdownView } from "../../preview/setup";
import { may, mayAsk } from "../../store/permissions";
import { IconButton } from "../../ui/Icon";
import { KEYS } from "../../ui/keys";
import { notify } from "../../ui/Notices";
import { NEEDS } from "../../wire";
import { Action } from "./Action";
import type { Code, Lines, Target } from "./code";
import { EditorChoice, EditorLink } from "./EditorLink";
import { RepositoryImages } from "./images";
import { LineBox, mayComment, mayWriteOnCode, type Purpose } from "./LineBox";
import { languageOf, loadLanguage } from "./languages";
import { followAtCaret, linksFrom } from "./pointer";
import { NO_ANSWER } from "./seat";
import { asSource, markedLines, selectedLines, showSaved, spanOfLines, viewerState } from "./viewer";

const MARKDOWN = /\.(md|markdown|mdx)$/i;

const [look, marks] = [new Compartment(), new Compartment()];

async function openAsPlan({ seat }: Code, path: string): Promise<void> {
  const result = await seat.ask({ what: "open", path });
  const url = result?.what === "open" ? new URL(result.page, location.href) : null;
  if (url?.origin === location.origin) window.open(url, "_blank", "noopener");
  else notify(result?.what === "notice" ? result.text : NO_ANSWER);
}

function goTo(view: EditorView, { lines, heading }: Target): void {
  // Only drawn markdown has headings.
  const start = (heading && view.state.field(outlineLines, false) && headingAt(view.state, heading)) || 0;
  const { from, to } = lines ? spanOfLines(view.state, lines) : { from: start, to: start };
  view.dispatch({
    selection: { anchor: to, head: from },
    effects: EditorView.scrollIntoView(from, { y: "start", yMargin: lines ? 120 : 24 }),
  });
}

type FileProps = { code: Code; target: Target; path: string; text: string; back: ComponentChild };

export function FileView({ code, target, path, text, back }: FileProps): VNode {
  const { plan, seat } = code;
  const host = useRef<HTMLDivElement>(null);
  const view = useMemo(() => new EditorView({ extensions: styleNonce() }), []);
  const isMarkdown = MARKDOWN.test(path);
  const drawn = useSignal(isMarkdown && !target.lines);
  const lines = useSignal<Lines>(target.lines ?? [1, 1]);
  const writing = useSignal<Purpose | null>(null);
  const write = (purpose: Purpose | null) => (): boolean => {
    writing.value = mayWriteOnCode(plan) ? purpose : null;
    if (!purpose) view.focus();
    return true;
  };

  const backToPlan = (): boolean => {
    reveal(plan, plan.view.state.selection.main.head, "nearest");
    return true;
  };

  const language = languageOf(path);
  const images = useMemo(() => new RepositoryImages(seat, path), []);
  useEffect(() => seat.version.subscribe(() => void images.check()), []);
  const appearance = useMemo(
    (): Extension =>
      drawn.value
        ? [markdownView({ source: false, image: images.source.value }), linksFrom(code, path)]
        : asSource(language),
    [drawn.value, language, images.source.value],
  );
  const commented = [...plan.records.comments.value.values()].flatMap(({ open, code: place }) =>
    open && place?.path === path ? [code.places.locate(place).place.lines] : [],
  );
  const named = writing.value ? lines.value : target.lines;
  const marked = useMemo(
    (): Extension => [
      markedLines(named ? [named] : [], "named-line"),
      markedLines(commented, "commented-line"),
    ],
    [String(named), String(commented)],
  );

  useEffect(() => void loadLanguage(path), []);
  useLayoutEffect(() => {
    const keys = keymap.of([
      { key: "Mod-f", run: openSearchPanel },
      { key: KEYS.comment, run: write("comment") },
      { key: KEYS.ask, run: write("ask") },
      { key: "Alt-Enter", run: () => followAtCaret(code, view, path) },
      { key: "Escape", run: backToPlan },
      ...standardKeymap,
    ]);
    const following = EditorView.updateListener.of(({ selectionSet, docChanged, state }) => {
      if (selectionSet || docChanged) lines.value = selectedLines(state);
    });
    view.setState(viewerState(path, text, [look.of(appearance), marks.of(marked), keys, following]));
    host.current?.append(view.dom);
    return () => view.destroy();
  }, []);
  useLayoutEffect(() => showSaved(view, text), [text]);
  useLayoutEffect(() => view.dispatch({ effects: look.reconfigure(appearance) }), [appearance]);
  useLayoutEffect(() => view.dispatch({ effects: marks.reconfigure(marked) }), [marked]);
  useLayoutEffect(() => {
    goTo(view, target);
    const arrival = code.takeArrival();
    writing.value = arrival === "comment" ? arrival : null;
    if (arrival === "read") view.focus();
  }, [target]);

  const [first, last] = lines.value;
  const toggle = (): void => {
    drawn.value = !drawn.value;
  };
  return (
    <>
      <div class="row wraps code-bar">
        {back}
        <h2 class="grow clip" title={path}>
          {path}
        </h2>
        {isMarkdown && <Action run={toggle}>{drawn.value ? "Source" : "Drawn"}</Action>}
        {isMarkdown && may(plan, NEEDS.edit) && (
          <Action run={() => openAsPlan(code, path)}>Open as a plan</Action>
        )}
        <IconButton name="search" label="Find in the file" onClick={() => openSearchPanel(view)} />
      </div>
      <div ref={host} class={`editor-host code-file${drawn.value ? "" : " source"}`} />
      {writing.value ? (
        <LineBox
          code={code}
          place={{ path, lines: lines.value }}
          purpose={writing.value}
          onClose={write(null)}
        />
      ) : (
        <div class="row wraps code-bar foot">
          <span class="soft">{last > first ? `Lines ${first}–${last}` : `Line ${first}`}</span>
          {mayComment(plan) && (
            <Action look="" run={write("comment")}>
              Comment
            </Action>
          )}
          {mayAsk(plan) && (
            <Action look="" run={write("ask")}>
              Ask
            </Action>
          )}
          <span class="grow" />
          <EditorLink code={code} path={path} line={first} />
          <EditorChoice />
        </div>
      )}
    </>
  );
}
