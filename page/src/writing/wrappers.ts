/** Keeps the delimiters of styles and links in pairs, and off spaces, whatever is cut or typed among them. */

import { contains, overlaps, type Span } from "../editor/marks";
import { type Change, narrowed } from "./edit";
import { contentOf, isStyle, proseIn, proseOf, type StyleName, type Wrapper, wrappersIn } from "./inline";
import { point, type Source } from "./source";

type Token =
  | { type: "open" | "close"; text: string; wrapper: Wrapper }
  | { type: "space" | "words" | "caret"; text: string };

/** `carried` are the styles that the caret has left, and that typing should go on in. */
export type Mended = { change: Change; carried: StyleName[] };

/** In the paragraphs at the two ends of a stretch. Both are between places. */
function wrappersAround(source: Source, places: Span): Wrapper[] {
  const { from, to } = source.spanOf(places);
  const stretches = [from, to].flatMap((at) =>
    // A long plan has a tree only near the screen, but a replacement may be anywhere.
    source.leafAt(at) ? proseIn(source, point(at)) : proseOf(source, source.rowAt(at)),
  );
  const { text } = source;
  return stretches
    .filter((prose, index) => prose.from !== stretches[index - 1]?.from)
    .flatMap(wrappersIn)
    .map((it) => ({ ...it, ...text.span(it), open: text.span(it.open), close: text.span(it.close) }));
}

const openAt = (wrappers: readonly Wrapper[], place: number): Wrapper[] =>
  wrappers.filter((wrapper) => contains(contentOf(wrapper), point(place)));

/** An end that takes one delimiter of a pair, or part of one, moves to the words inside. */
function amongWords(wrappers: readonly Wrapper[], span: Span): Span {
  let { from, to } = span;
  for (const { open, close } of wrappers) {
    if (open.from <= from && from < open.to) from = to <= close.from ? open.to : open.from;
    if (close.from < to && to <= close.to) to = from >= open.to ? close.from : close.to;
    if (close.from < from && from < close.to) from = close.to;
    if (open.from < to && to < open.to) to = open.from;
  }
  return { from, to: Math.max(from, to) };
}

/** Moves spaces out of wrappers, drops those that are empty, and joins those that meet. */
function tidy(tokens: Token[], carried: StyleName[]): void {
  const carry = ({ name }: Wrapper): unknown => isStyle(name) && carried.unshift(name);
  for (let index = 0; index < tokens.length - 1; index++) {
    const between = tokens[index + 1]?.type === "caret" ? tokens.slice(index + 1, index + 2) : [];
    const [left, right] = [tokens[index], tokens[index + 1 + between.length]];
    if (!left || !right) continue;
    const isTight = (wrapper: Wrapper): boolean => isStyle(wrapper.name) && wrapper.name !== "InlineCode";
    let mended: Token[];
    if (left.type === "open" && right.type === "close" && left.wrapper === right.wrapper) {
      if (between.length > 0) carry(left.wrapper);
      mended = between;
    } else if (left.type === "close" && right.type === "open" && left.text === right.text) mended = between;
    else if (left.type === "open" && right.type === "space" && left.wrapper.name !== "InlineCode")
      mended = [...between, right, left];
    else if (left.type === "space" && right.type === "close" && isTight(right.wrapper)) {
      if (between.length > 0) carry(right.wrapper);
      mended = [right, left, ...between];
    } else continue;
    tokens.splice(index, 2 + between.length, ...mended);
    index = -1;
  }
}

/** The spaces and delimiters that lie next to a place, from the nearest. */
function tokensBeside(source: Source, wrappers: readonly Wrapper[], place: number, side: -1 | 1): Token[] {
  const { state } = source;
  const line = state.doc.lineAt(place);
  const tokens: Token[] = [];
  for (let at = place; ; at += side * (tokens.at(-1)?.text.length ?? 0)) {
    const adjoins = (span: Span): boolean => (side < 0 ? span.to : span.from) === at;
    const wrapper = wrappers.find(({ open, close }) => adjoins(open) || adjoins(close));
    const character = line.text[at - line.from + Math.min(side, 0)];
    if (wrapper) tokens.push(tokenOf(source, wrapper, adjoins(wrapper.open) ? "open" : "close"));
    else if (character === " ") tokens.push({ type: "space", text: " " });
    else return tokens;
  }
}

const tokenOf = ({ state }: Source, wrapper: Wrapper, type: "open" | "close"): Token => ({
  type,
  wrapper,
  text: state.sliceDoc(wrapper[type].from, wrapper[type].to),
});

const textOf = (tokens: readonly Token[]): string => tokens.map(({ text }) => text).join("");

/** The spaces at its start, the rest, and the spaces at its end. */
function trimmed(text: string): [string, string, string] {
  const rest = text.trimStart();
  const words = rest.trimEnd();
  return [text.slice(0, text.length - rest.length), words, rest.slice(words.length)];
}

/** The change to make in place of one between places. New lines end the styles, and start them again. */
export function mended(source: Source, wanted: Change): Mended {
  const { insert } = wanted;
  const plain = { change: { ...wanted, caret: wanted.caret ?? insert.length }, carried: [] };
  if (wanted.from === wanted.to && !/^\s|\s$|\n/.test(insert)) return plain;
  const wrappers = wrappersAround(source, wanted);
  // One who edits the syntax itself can see it.
  const isSyntax = (delimiter: Span): boolean => contains(delimiter, wanted) && overlaps(delimiter, wanted);
  if (wrappers.length === 0 || wrappers.some(({ open, close }) => isSyntax(open) || isSyntax(close)))
    return plain;

  const { from, to } = amongWords(wrappers, wanted);
  const [left, right] = [openAt(wrappers, from), openAt(wrappers, to)];
  const breaks = insert.includes("\n");
  const closed = left.filter((it) => breaks || !right.includes(it)).map((it) => tokenOf(source, it, "close"));
  const opened = right.filter((it) => breaks || !left.includes(it)).map((it) => tokenOf(source, it, "open"));
  const parts = breaks ? ["", insert] : trimmed(insert);
  const written = parts.flatMap((text, index): Token | [] =>
    text ? { type: index === 1 ? "words" : "space", text } : [],
  );
  const caret: Token = { type: "caret", text: "" };
  const before = tokensBeside(source, wrappers, from, -1).reverse();
  const after = tokensBeside(source, wrappers, to, 1);
  closed.reverse();
  const middle = breaks ? [...closed, ...written, caret] : [...written, caret, ...closed];
  const [tokens, carried] = [[...before, ...middle, ...opened, ...after], [] as StyleName[]];
  const untidy = textOf(tokens);
  tidy(tokens, carried);
  const isSame = from === wanted.from && to === wanted.to && closed.length + opened.length === 0;
  if (isSame && textOf(tokens) === untidy) return plain;

  const whole = { from: from - textOf(before).length, to: to + textOf(after).length, insert: textOf(tokens) };
  const change = narrowed(source.state.sliceDoc(whole.from, whole.to), whole);
  const offset = whole.from + textOf(tokens.slice(0, tokens.indexOf(caret))).length - change.from;
  return { change: { ...change, caret: offset }, carried: breaks ? [] : carried };
}

/** A selection with the delimiters that it lacks at either end, given its text. */
export function balanced(source: Source, selection: Span, read: (places: Span) => string): string {
  const wrappers = wrappersAround(source, selection);
  if (wrappers.some(({ open, close }) => contains(open, selection) || contains(close, selection)))
    return read(selection);
  let { from, to } = amongWords(wrappers, selection);
  // Nor does it take a delimiter without any of its words.
  for (const { open, close } of wrappers.toReversed()) {
    if (from === close.from && to > from) from = close.to;
    if (to === open.to && to > from) to = open.from;
  }
  const [left, right] = [openAt(wrappers, from), openAt(wrappers, to)];
  const only = (these: Wrapper[], others: Wrapper[], type: "open" | "close"): Token[] =>
    these.filter((it) => !others.includes(it)).map((it) => tokenOf(source, it, type));
  const [opened, closed] = [only(left, right, "open"), only(right, left, "close").reverse()];
  const [lead, words, trail] = trimmed(read({ from, to }));
  return lead + textOf(opened) + words + textOf(closed) + trail;
}
