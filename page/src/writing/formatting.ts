/** Bold, italic, code and links. */

import {
  EditorSelection,
  type EditorState,
  type StateCommand,
  type TransactionSpec,
} from "@codemirror/state";
import { editDeclined } from "../editor/input";
import { contains, overlaps, type Span } from "../editor/marks";
import { marksIn } from "../editor/suggestion/markup";
import { command } from "./edit";
import {
  asWrapper,
  contentOf,
  flattened,
  isStyle,
  parseInline,
  proseIn,
  type StyleName,
  type Wrapper,
  wrappersIn,
} from "./inline";
import { nextStyles, styleNext } from "./next-styles";
import { isVerbatim, point, Source } from "./source";
import { Passage } from "./styles";

function restyle(source: Source, span: Span, name: StyleName, on?: boolean): TransactionSpec {
  const { state, text } = source;
  const passages = proseIn(source, span)
    .map((prose) => new Passage(source, prose, span, name))
    .filter((passage) => passage.span);
  const wanted = on ?? !passages.every(({ isStyled }) => isStyled);
  const changes = state.changes(passages.flatMap((passage) => passage.changes(wanted) ?? []));
  const [first, last] = [passages[0]?.span, passages.at(-1)?.span];
  if (!first || !last) return {};
  if (changes.empty)
    return { effects: editDeclined.of("Markdown cannot give that style to just this text.") };
  const { main } = state.selection;
  const styled = text.span({ from: first.from, to: last.to });
  const caret = main.empty && changes.mapPos(main.head, main.head < styled.to ? 1 : -1);
  const [from, to] = [changes.mapPos(styled.from, 1), changes.mapPos(styled.to, -1)];
  return { changes, selection: caret === false ? EditorSelection.single(from, to) : { anchor: caret } };
}

/** Leaves a style that the caret is at the end of. Others that end there too go on. */
function steppingOut(source: Source, around: Wrapper[], left: Wrapper): TransactionSpec | undefined {
  const inner = around.slice(around.indexOf(left));
  const isAtEnd = inner.every(({ close }, index) => close.from === (inner[index + 1] ?? source.selection).to);
  if (!isAtEnd) return undefined;
  const names = inner.slice(1).flatMap(({ name }) => (isStyle(name) ? name : []));
  return { selection: { anchor: source.text.place(left.to, -1) }, effects: styleNext.of(names) };
}

function toggleAtCaret(source: Source, name: StyleName): TransactionSpec {
  const { state, selection } = source;
  const { names, isTyping } = state.field(nextStyles);
  if (isVerbatim(source.leafAt(selection.from))) return {};
  if (names.includes(name)) return { effects: styleNext.of(names.filter((other) => other !== name)) };
  const around = proseIn(source, selection)
    .flatMap(wrappersIn)
    .filter((wrapper) => wrapper.from < selection.from && selection.from < wrapper.to);
  const same = around.findLast((wrapper) => wrapper.name === name);
  if (same) return (isTyping && steppingOut(source, around, same)) || restyle(source, same, name, false);
  const word = names.length === 0 && (around.find((it) => it.name === "InlineCode") ?? wordAtCaret(source));
  return word ? restyle(source, word, name) : { effects: styleNext.of([...names, name]) };
}

/** Chinese and Japanese put no spaces between words, so one who is typing them has no word at the caret. */
function wordAtCaret(source: Source): Span | null {
  const { state } = source;
  const { head } = state.selection.main;
  const isUnspaced = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u.test(
    state.sliceDoc(Math.max(0, head - 1), head),
  );
  const word = isUnspaced && state.field(nextStyles).isTyping ? null : state.wordAt(head);
  return word && source.spanOf(word);
}

/** Acts on the selection, on the styled text or the word at the caret, or else on what is typed next. */
export function toggleStyle(name: StyleName): StateCommand {
  return ({ state, dispatch }) => {
    const source = new Source(state);
    const spec = state.selection.main.empty
      ? toggleAtCaret(source, name)
      : restyle(source, source.selection, name);
    dispatch(state.update(spec, { userEvent: "format", scrollIntoView: true }));
    return true;
  };
}

/** The selected words of one paragraph, grown so that a link around them cuts nothing in two. */
export function linkable(source: Source): Span | undefined {
  const { state, selection } = source;
  const [prose, other] = proseIn(source, selection).filter((it) => overlaps(it, selection));
  if (!prose || other) return undefined;
  const [start, end] = [Math.max(selection.from, prose.from), Math.min(selection.to, prose.to)];
  const text = prose.text.slice(start - prose.from, end - prose.from);
  let span = { from: end - text.trimStart().length, to: start + text.trimEnd().length };
  const grow = (whole: Span, insides: (Span | null | undefined)[]): void => {
    if (!overlaps(whole, span) || insides.some((inside) => inside && contains(inside, span))) return;
    span = { from: Math.min(span.from, whole.from), to: Math.max(span.to, whole.to) };
  };
  for (const mark of marksIn(state, state.selection.main))
    grow(source.spanOf(mark), [mark.old && source.spanOf(mark.old), mark.new && source.spanOf(mark.new)]);
  const nodes = flattened(parseInline(prose));
  for (const node of nodes.toReversed()) {
    const wrapper = node.name === "InlineCode" ? undefined : asWrapper(node);
    grow(node, [wrapper && contentOf(wrapper)]);
  }
  const holdsLink = nodes.some((node) => /^(?:Link|Autolink|URL)$/.test(node.name) && overlaps(node, span));
  return span.from < span.to && contains(prose, span) && !holdsLink ? span : undefined;
}

function addressAtCaret(state: EditorState): Span | undefined {
  const source = new Source(state);
  const links = proseIn(source, source.selection).flatMap(wrappersIn);
  const link = links.find(
    (it) => it.name === "Link" && it.from < source.selection.to && source.selection.from < it.to,
  );
  return link && source.text.span({ from: link.close.from + 2, to: link.to - 1 });
}

/** Whether the caret is among words, or on a blank row that is no part of the blocks beside it. */
function takesText(source: Source): boolean {
  const { selection } = source;
  const [prose] = proseIn(source, selection);
  if (!prose) return !source.leafAt(selection.from) && selection.from >= source.wordsAt(selection.from);
  const isAround = ({ from, to }: Span): boolean => from < selection.from && selection.from < to;
  return flattened(parseInline(prose)).every(
    (it) => !isAround(it) || (isStyle(it.name) && it.name !== "InlineCode"),
  );
}

const addLink = command("format", (edit, source) => {
  const { selection } = source;
  const span = linkable(source);
  if (span) {
    edit.replace(point(span.from), "[", span);
    edit.replace(point(span.to), "]()", span).caret = 2;
  } else if (selection.from === selection.to && takesText(source)) {
    const insert = `${source.lackingAt(selection.from)}[]()`;
    edit.changes.push({ ...point(source.state.selection.main.head), insert, caret: insert.length - 3 });
    edit.subject = source.rowAt(selection.from);
  }
});

/** In a link, it selects the address. */
export const insertLink: StateCommand = (target) => {
  const address = addressAtCaret(target.state);
  if (!address) return addLink(target);
  target.dispatch(target.state.update({ selection: { anchor: address.from, head: address.to } }));
  return true;
};
