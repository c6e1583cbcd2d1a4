/** Find and replace. Every search is a regular expression underneath, which is quick in a huge plan too. */

import {
  closeSearchPanel,
  findNext,
  findPrevious,
  getSearchQuery,
  replaceAll,
  replaceNext,
  SearchQuery,
  search,
  setSearchQuery,
} from "@codemirror/search";
import {
  EditorSelection,
  type EditorState,
  type Extension,
  Facet,
  Prec,
  type SelectionRange,
  type StateEffect,
} from "@codemirror/state";
import { EditorView, keymap, type Panel, runScopeHandlers } from "@codemirror/view";
import { type Signal, signal } from "@preact/signals";
import { render, type VNode } from "preact";
import { useRef } from "preact/hooks";
import { IconButton } from "../ui/Icon";
import { isComposing } from "../ui/PromptBox";
import type { Span } from "./marks";
import { delimitersIn } from "./suggestion/markup";

const MOST_COUNTED = 999;
const COUNT_DELAY_MS = 80;
const SWITCHES = [
  ["caseSensitive", "Match case", "Aa"],
  ["wholeWord", "Whole words", "ab"],
  ["regexp", "Regular expression", ".*"],
] as const;

/** How words are looked for: the expression for them, and which of its matches count. */
export type Reading = {
  pattern(words: string): string;
  accepts(words: string, state: EditorState, match: Span): boolean;
  /** What to look for, given a selection. */
  wordsIn?(state: EditorState, selected: Span): string;
};

/** Matches just this text, however its accents are encoded. */
export function literal(text: string): string {
  const forms = new Set([text, text.normalize("NFC"), text.normalize("NFD")]);
  const any = [...forms].map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll("\n", "\\n"));
  return any.length > 1 ? `(?:${any.join("|")})` : any.join("");
}

const outsideMarkup = (_words: string, state: EditorState, match: Span): boolean =>
  delimitersIn(state, match).length === 0;

const reading = Facet.define<Reading, Reading>({
  combine: ([first]) => first ?? { pattern: literal, accepts: outsideMarkup },
});

const NO_CHOICES = { search: "", replace: "", caseSensitive: false, wholeWord: false, regexp: false };
type Choices = typeof NO_CHOICES;

/** What the person asked for, as the query that the editor runs. */
class Query extends SearchQuery {
  constructor(
    readonly choices: Choices,
    { pattern, accepts }: Reading,
  ) {
    const { search, replace, regexp } = choices;
    super({
      ...choices,
      search: regexp ? search : pattern(search),
      replace: regexp ? replace : replace.replaceAll("$", "$$$$"),
      regexp: true,
      literal: true,
      test: (_text, state, from, to) => (regexp ? outsideMarkup : accepts)(search, state, { from, to }),
    });
  }
}

/** The editor makes a query of its own from the selection, with the switches of the last. */
function choicesOf(state: EditorState): Choices {
  const query = getSearchQuery(state);
  if (query instanceof Query) return query.choices;
  const [{ caseSensitive, wholeWord }, { main }] = [query, state.selection];
  const seen = query.search && !main.empty ? state.facet(reading).wordsIn?.(state, main) : undefined;
  return { ...NO_CHOICES, search: seen ?? query.search, caseSensitive, wholeWord };
}

/** Whether the search is for markdown as it is written, and not for words as they are drawn. */
export function seeksSyntax(state: EditorState): boolean {
  const { search, regexp } = choicesOf(state);
  return regexp || /[*~`[\]|]/.test(search);
}

function* matchesOf(state: EditorState, query: SearchQuery, start = 0): Generator<Span> {
  const cursor = query.getCursor(state, start);
  for (let match = cursor.next(); !match.done; match = cursor.next()) yield match.value;
}

const scrollToMatch = (range: SelectionRange): StateEffect<unknown> =>
  EditorView.scrollIntoView(range, { y: "nearest", yMargin: 120 });

function choose(view: EditorView, choices: Partial<Choices>): void {
  const query = new Query({ ...choicesOf(view.state), ...choices }, view.state.facet(reading));
  view.dispatch({ effects: setSearchQuery.of(query) });
}

/** Goes to the first match from the caret on, as the person types. */
function seek(view: EditorView, words: string): void {
  choose(view, { search: words });
  const { state } = view;
  const query = getSearchQuery(state);
  if (!query.valid) return;
  const [ahead] = matchesOf(state, query, state.selection.main.from);
  const [match] = ahead ? [ahead] : matchesOf(state, query);
  if (!match) return;
  const range = EditorSelection.range(match.from, match.to);
  view.dispatch({ selection: range, effects: scrollToMatch(range), userEvent: "select.search" });
}

function tally(state: EditorState): string {
  const query = getSearchQuery(state);
  if (!query.valid) return query.search ? "Not a pattern" : "";
  let [count, here] = [0, 0];
  for (const match of matchesOf(state, query)) {
    if (++count > MOST_COUNTED) return `${MOST_COUNTED}+ found`;
    if (match.from === state.selection.main.from) here = count;
  }
  return here ? `${here} of ${count}` : `${count || "None"} found`;
}

type FindProps = { view: EditorView; query: Signal<Choices>; found: Signal<string> };

function Find({ view, query, found }: FindProps): VNode {
  const keys = (enter: (event: KeyboardEvent) => void) => (event: KeyboardEvent) => {
    if (isComposing(event) || event.key !== "Enter") return;
    enter(event);
    event.preventDefault();
  };
  /** Right after a replacement, undo is meant for the plan and not for the box. */
  const hasReplaced = useRef(false);
  const replace = (command: typeof replaceNext) => (): void => {
    hasReplaced.current = command(view);
  };
  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event)) return;
    if (hasReplaced.current && (event.ctrlKey || event.metaKey) && /^z$/i.test(event.key)) view.focus();
    if (runScopeHandlers(view, event, "search-panel")) event.preventDefault();
  }
  return (
    <search
      class="find"
      onKeyDown={onKeyDown}
      onInput={() => {
        hasReplaced.current = false;
      }}
    >
      <div class="row">
        <input
          main-field="true"
          aria-label="Find"
          placeholder="Find"
          value={query.value.search}
          onInput={({ currentTarget }) => seek(view, currentTarget.value)}
          onKeyDown={keys(({ shiftKey }) => (shiftKey ? findPrevious : findNext)(view))}
        />
        <output class="soft">{found}</output>
        <IconButton name="up" label="Previous match" onClick={() => findPrevious(view)} />
        <IconButton name="down" label="Next match" onClick={() => findNext(view)} />
        {SWITCHES.map(([name, label, sign]) => (
          <button
            key={name}
            type="button"
            class="flat icon"
            title={label}
            aria-label={label}
            aria-pressed={query.value[name]}
            onClick={() => choose(view, { [name]: !query.value[name] })}
          >
            {sign}
          </button>
        ))}
        <IconButton name="close" label="Close find" onClick={() => closeSearchPanel(view)} />
      </div>
      <div class="row replacing">
        <input
          aria-label="Replace with"
          placeholder="Replace with"
          value={query.value.replace}
          onInput={({ currentTarget }) => choose(view, { replace: currentTarget.value })}
          onKeyDown={keys(replace(replaceNext))}
        />
        <button type="button" onClick={replace(replaceNext)}>
          Replace
        </button>
        <button type="button" aria-label="Replace all" onClick={replace(replaceAll)}>
          All
        </button>
      </div>
    </search>
  );
}

function createPanel(view: EditorView): Panel {
  const dom = document.createElement("div");
  const [query, found] = [signal(choicesOf(view.state)), signal("")];
  let counting: number | undefined;
  const refresh = (): void => {
    query.value = choicesOf(view.state);
    // Not during the editor's update.
    queueMicrotask(() => getSearchQuery(view.state) instanceof Query || choose(view, {}));
    clearTimeout(counting);
    counting = window.setTimeout(() => {
      found.value = tally(view.state);
    }, COUNT_DELAY_MS);
  };
  render(<Find view={view} query={query} found={found} />, dom);
  return {
    dom,
    top: true,
    mount() {
      dom.querySelector("input")?.focus();
      dom.querySelector("input")?.select();
      refresh();
    },
    update: ({ transactions }) => transactions.length > 0 && refresh(),
    destroy() {
      clearTimeout(counting);
      render(null, dom);
    },
  };
}

/** With Find closed, they go on with the last search. */
const steps = ["F3", "Mod-g"].map((key) => ({
  key,
  run: findNext,
  shift: findPrevious,
  scope: "editor search-panel page",
  preventDefault: true,
}));

export function finding(how?: Reading): Extension {
  return [
    search({ createPanel, literal: true, scrollToMatch }),
    how ? reading.of(how) : [],
    Prec.high(keymap.of([...steps, { key: "Escape", run: closeSearchPanel, scope: "editor search-panel" }])),
  ];
}
