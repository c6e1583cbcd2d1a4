/**
 * Gives part of a paragraph a style, or takes it away. The text is read as characters with styles, and its
 * delimiters are written afresh around those. A change is made only if the parser reads it as it was meant.
 */

import { contains, overlaps, type Span, textWithHalf } from "../editor/marks";
import { marksIn } from "../editor/suggestion/markup";
import { type Change, Edit, narrowed } from "./edit";
import {
  asWrapper,
  contentOf,
  flattened,
  type Inline,
  isStyle,
  type Prose,
  parseInline,
  STYLES,
  type StyleName,
} from "./inline";
import type { Source } from "./source";

const PUNCTUATION = /[\p{P}\p{S}]/u;

/** One stretch of a style. Two with the same name and marks are still two. */
type Style = { name: StyleName; open: string; close: string };

/** A character, or something that no delimiter may enter, such as a link. `code` is inside its backticks. */
type Unit = Span & { text: string; styles: Style[]; code?: Span };

const slice = (prose: Prose, { from, to }: Span): string =>
  prose.text.slice(from - prose.from, to - prose.from);
const isSpace = ({ text }: Unit): boolean => /^(?:\s+|\\\n)$/.test(text);
const has = (unit: Unit, name: StyleName): boolean =>
  name === "InlineCode" ? unit.code !== undefined : unit.styles.some((style) => style.name === name);

function unitsOf(prose: Prose): Unit[] {
  const units: Unit[] = [];
  const walk = (nodes: readonly Inline[], within: Span, styles: Style[]): void => {
    let at = within.from;
    const addText = (to: number): void => {
      for (const text of slice(prose, { from: at, to })) {
        units.push({ from: at, to: at + text.length, text, styles });
        at += text.length;
      }
    };
    for (const node of nodes.filter((each) => contains(within, each))) {
      addText(node.from);
      const [{ name, from, to }, wrapper] = [node, asWrapper(node)];
      if (wrapper && isStyle(name) && name !== "InlineCode") {
        const mark = slice(prose, wrapper.open);
        walk(node.children, contentOf(wrapper), [...styles, { name, open: mark, close: mark }]);
      } else {
        const code = wrapper && name === "InlineCode" ? contentOf(wrapper) : undefined;
        units.push({ from, to, text: slice(prose, code ?? node), styles, code });
      }
      at = to;
    }
    addText(within.to);
  };
  walk(parseInline(prose), prose, []);
  return units;
}

/** What a reader sees. */
function appearance(units: readonly Unit[], withStyles: boolean): string {
  const looks = units.map(({ text, styles, code }) => {
    const names = new Set([...styles.map(({ name }) => name), ...(code ? ["InlineCode"] : [])]);
    const look = withStyles ? [...names].sort().join() : "";
    return text.replace(/\s/g, "").replace(/./gsu, (character) => character + look);
  });
  return looks.join("");
}

const reread = (text: string): Unit[] => unitsOf({ from: 0, to: text.length, text });

/** The delimiters before each unit, and after the last. None has a space just inside it. */
function delimiters(units: readonly Unit[]): string[] {
  const ends = new Map(units.flatMap(({ styles }, index) => styles.map((style) => [style, index] as const)));
  const open: Style[] = [];
  const closeUnless = (stays: (style: Style) => boolean): string => {
    const first = open.findIndex((style) => !stays(style));
    return first < 0 ? "" : open.splice(first).reduce((text, { close }) => close + text, "");
  };
  const gaps = units.map((unit, index) => {
    let next = index;
    while (units[next] && isSpace(units[next] as Unit)) next++;
    const closed = closeUnless((style) => [unit, units[next]].every((it) => it?.styles.includes(style)));
    const opened = next > index ? [] : unit.styles.filter((style) => !open.includes(style));
    open.push(...opened.sort((a, b) => (ends.get(b) ?? 0) - (ends.get(a) ?? 0)));
    return closed + opened.map((style) => style.open).join("");
  });
  return [...gaps, closeUnless(() => false)];
}

function codeStyle(text: string): Style {
  const longest = Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length));
  const [ticks, space] = ["`".repeat(longest + 1), /^`|`$/.test(text) ? " " : ""];
  return { name: "InlineCode", open: ticks + space, close: space + ticks };
}

/** The units with the style on or off from `first` to `last`. */
function restyled(units: Unit[], [first, last]: [number, number], name: StyleName, on: boolean): Unit[] {
  const chosen = units.slice(first, last + 1);
  if (name === "InlineCode") {
    const shared = chosen[0]?.styles.filter((style) => chosen.every((it) => it.styles.includes(style))) ?? [];
    const styles = [...shared, codeStyle(chosen.map(({ text }) => text).join(""))];
    const changed = chosen.map((unit) => ({ ...unit, ...unit.code, code: undefined, ...(on && { styles }) }));
    return [...units.slice(0, first), ...changed, ...units.slice(last + 1)];
  }
  // It joins up with the same style beside it.
  const reach = (start: number, step: -1 | 1): number => {
    let [end, at] = [start, start + step];
    for (; on && (units[at]?.text === " " || (units[at] && has(units[at] as Unit, name))); at += step)
      if (units[at]?.text !== " ") end = at;
    return end;
  };
  const [from, to] = [reach(first, -1), reach(last, 1)];
  const known = units.slice(from, to + 1).flatMap(({ styles }) => styles);
  const mark = known.find((style) => style.name === name)?.open ?? STYLES[name];
  const added = on ? [{ name, open: mark, close: mark }] : [];
  return units.map((unit, index) =>
    index < from || index > to
      ? unit
      : { ...unit, styles: [...unit.styles.filter((style) => style.name !== name), ...added] },
  );
}

/** Undefined if the parser would read it otherwise. Underscores do not work inside a word, but stars do. */
function rewritten(prose: Prose, units: Unit[], withStars: boolean): Change[] | undefined {
  const gaps = delimiters(units).map((gap, index) => ({
    from: units[index - 1]?.to ?? prose.from,
    to: units[index]?.from ?? prose.to,
    insert: withStars ? gap.replaceAll("_", "*") : gap,
  }));
  const text = gaps
    .map(({ insert }, index) => insert + (units[index] ? slice(prose, units[index]) : ""))
    .join("");
  if (/^~~~/m.test(text) || appearance(reread(text), true) !== appearance(units, true)) return undefined;
  return gaps
    .filter((gap) => gap.insert !== slice(prose, gap))
    .map((gap) => narrowed(slice(prose, gap), gap));
}

/** Code that is set free must not turn into markup. */
function escaped(prose: Prose, units: readonly Unit[]): Change[] {
  return units.flatMap(({ from, to, code, text }) => {
    if (!code) return [];
    const isMarkup = parseInline({ text, from: 0 }).some(({ name }) => name !== "URL") || /[*`]/.test(text);
    const insert = isMarkup ? text.replace(/[*_`~[<&]|\\(?!\|)/g, "\\$&") : slice(prose, code);
    return isMarkup
      ? { from, to, insert }
      : [
          { from, to: code.from, insert: "" },
          { from: code.to, to, insert: "" },
        ];
  });
}

/** Whether the words are the same whichever way the suggestions among them are decided. */
function suitsSuggestions({ state }: Source, prose: Prose, changes: readonly Change[]): boolean {
  const lines = { from: state.doc.lineAt(prose.from).from, to: state.doc.lineAt(prose.to).to };
  if (marksIn(state, lines).length === 0) return true;
  const after = state.update({ changes, filter: false }).state;
  const grown = { from: lines.from, to: lines.to + after.doc.length - state.doc.length };
  return (["old", "new"] as const).every(
    (half) =>
      appearance(reread(textWithHalf(state, lines, half)), false) ===
      appearance(reread(textWithHalf(after, grown, half)), false),
  );
}

/** A link's words, if the span lies in them and the link as a whole lacks the style. */
function scopeOf(prose: Prose, span: Span, name: StyleName): Prose {
  const around = flattened(parseInline(prose)).filter((node) => contains(node, span));
  const link = around.flatMap((node) => (node.name === "Link" && asWrapper(node)) || [])[0];
  const words = link && contentOf(link);
  if (!words || !contains(words, span) || around.some((it) => it.name === name && contains(it, link)))
    return prose;
  return { ...words, text: slice(prose, words) };
}

/** The selected part of one paragraph, without the spaces and delimiters at its ends. */
export class Passage {
  private readonly prose: Prose;
  private readonly units: Unit[];

  constructor(
    private readonly source: Source,
    whole: Prose,
    private readonly selected: Span,
    private readonly name: StyleName,
  ) {
    this.prose = scopeOf(whole, selected, name);
    this.units = unitsOf(this.prose);
  }

  get span(): Span | undefined {
    const chosen = this.chosen(this.selected);
    const [first, last] = [chosen[0], chosen.at(-1)];
    return first && last && { from: first.from, to: last.to };
  }

  get isStyled(): boolean {
    return this.chosen(this.selected).every((unit) => has(unit, this.name));
  }

  /** Between places. Where markdown cannot start or end a style just there, the nearest stretch that works. */
  changes(on: boolean): Change[] | undefined {
    const { source, prose, units, name } = this;
    for (const span of this.attempts()) {
      const chosen = this.chosen(span);
      const [first, last] = [chosen[0], chosen.at(-1)];
      if (!first || !last) continue;
      const frees = name === "InlineCode" && !on;
      const wanted = restyled(units, [units.indexOf(first), units.indexOf(last)], name, on);
      const changes = frees
        ? escaped(prose, chosen)
        : (rewritten(prose, wanted, false) ?? rewritten(prose, wanted, true));
      const edit = new Edit(source);
      for (const change of changes ?? [])
        edit.replace(change, change.insert, { from: first.from, to: last.to });
      if (changes && (frees || suitsSuggestions(source, prose, edit.changes))) return edit.changes;
    }
    return this.inParts(on);
  }

  /**
   * A style cannot reach over a space to a suggestion at its end, since deciding on that may leave the
   * delimiter beside the space. So the suggestion gets a pair of its own.
   */
  private inParts(on: boolean): Change[] | undefined {
    const { source, prose, span, name } = this;
    if (!span) return undefined;
    const marks = marksIn(source.state, source.text.span(span)).map((mark) => source.spanOf(mark));
    const cut = marks
      .flatMap(({ from, to }) => (to >= span.to ? from : from <= span.from ? to : []))
      .find((at) => span.from < at && at < span.to && /\s/.test(slice(prose, { from: at - 1, to: at + 1 })));
    if (cut === undefined) return undefined;
    const parts = [
      { from: span.from, to: cut },
      { from: cut, to: span.to },
    ];
    return parts.flatMap((part) => new Passage(source, prose, part, name).changes(on) ?? []);
  }

  private chosen(span: Span): Unit[] {
    return this.units.filter((unit) => overlaps(unit, span) && !isSpace(unit));
  }

  private *attempts(): Generator<Span> {
    const { source, prose, span } = this;
    if (!span) return;
    yield span;
    const isPunctuation = ({ text, from, to }: Unit): boolean => to - from === 1 && PUNCTUATION.test(text);
    const words = this.chosen(span).filter((unit) => !isPunctuation(unit));
    yield { from: words[0]?.from ?? span.from, to: words.at(-1)?.to ?? span.to };
    const suggested = marksIn(source.state, source.text.span(span)).map((mark) => source.spanOf(mark));
    const from = Math.max(prose.from, Math.min(span.from, ...suggested.map((mark) => mark.from)));
    const to = Math.max(span.to, ...suggested.map((mark) => mark.to));
    for (const more of [/^[\p{P}\p{S}]*/u, /^\S*/, /^\s*\S*/]) {
      const before = [...slice(prose, { from: prose.from, to: from })].reverse().join("");
      const [left = 0, right = 0] = [before, slice(prose, { from: to, to: prose.to })].map(
        (text) => more.exec(text)?.[0].length,
      );
      yield { from: from - left, to: to + right };
    }
  }
}
