/** Find and replace, blind to suggestion markup. */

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
  type SelectionRange,
  type StateEffect,
} from "@codemirror/state";
import { EditorView, type Panel } from "@codemirror/view";
import { type Signal, signal } from "@preact/signals";
import { render, type VNode } from "preact";
import { IconButton } from "../ui/Icon";
import { isComposing } from "../ui/PromptBox";
import { matchesOf } from "./matches";
import { delimitersIn } from "./suggestion/markup";

const MOST_COUNTED = 999;
const COUNT_DELAY_MS = 80;
const SWITCHES = [
  ["caseSensitive", "Match case", "Aa"],
  ["wholeWord", "Whole words", "ab"],
  ["regexp", "Regular expression", ".*"],
] as const;

type Choices = Partial<ConstructorParameters<typeof SearchQuery>[0]>;

const outsideMarkup = (_match: string, state: EditorState, from: number, to: number): boolean =>
  delimitersIn(state, { from, to }).length === 0;

const scrollToMatch = (range: SelectionRange): StateEffect<unknown> =>
  EditorView.scrollIntoView(range, { y: "nearest", yMargin: 120 });

function choose(view: EditorView, choices: Choices): void {
  const query = new SearchQuery({ ...getSearchQuery(view.state), ...choices, test: outsideMarkup });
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

type FindProps = { view: EditorView; query: Signal<SearchQuery>; found: Signal<string> };

function Find({ view, query, found }: FindProps): VNode {
  const keys = (enter: (event: KeyboardEvent) => void) => (event: KeyboardEvent) => {
    if (isComposing(event)) return;
    if (event.key === "Enter") enter(event);
    else if (event.key === "Escape") closeSearchPanel(view);
    else return;
    event.preventDefault();
  };
  return (
    <search class="find">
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
          onKeyDown={keys(() => replaceNext(view))}
        />
        <button type="button" onClick={() => replaceNext(view)}>
          Replace
        </button>
        <button type="button" aria-label="Replace all" onClick={() => replaceAll(view)}>
          All
        </button>
      </div>
    </search>
  );
}

function createPanel(view: EditorView): Panel {
  const dom = document.createElement("div");
  const [query, found] = [signal(getSearchQuery(view.state)), signal("")];
  let counting: number | undefined;
  const refresh = (): void => {
    query.value = getSearchQuery(view.state);
    clearTimeout(counting);
    counting = window.setTimeout(() => {
      // A query that the editor made from the selection lacks the test.
      if (!query.value.test) choose(view, {});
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

export function finding(): Extension {
  return search({
    createPanel,
    literal: true,
    scrollToMatch,
  });
}
