import { commonmarkLanguage } from "@codemirror/lang-markdown";
import { Language, language, languageDataProp, ParseContext } from "@codemirror/language";
import { type EditorState, type Extension, StateField, type Transaction } from "@codemirror/state";
import { type Input, Parser, type PartialParse, TreeFragment } from "@lezer/common";
import { tags } from "@lezer/highlight";
import { type MarkdownConfig, parseCode } from "@lezer/markdown";
import { outlineLines } from "../editor/headings";
import { contains, type Span, type SuggestionMark, suggestionMarks } from "../editor/marks";
import { frontMatterEnd } from "../text/markdown/front-matter";
import { markdownParser } from "../text/markdown/syntax";
import { codeParser } from "./colours";
import { halfSeparator, ParserInput } from "./parser-input";
import { areSmall, parseRegions, regionsAround } from "./regions";
import { drawnWindow, moveWindow, unfoldedWindow } from "./window";

const FIRST_CUT = 8_000;
const CUT_GROWTH = 8;

function* rowsOf(text: ParserInput): Iterable<string> {
  for (let at = 0; at <= text.length; at = text.rowAt(at).to + 1) yield text.rowAt(at).text;
}

/** Only here, since a block's parser cannot look far enough ahead without the editor's state. */
const frontMatter: MarkdownConfig = {
  defineNodes: [{ name: "FrontMatter", block: true, style: tags.meta }],
  parseBlock: [
    {
      name: "FrontMatter",
      before: "HorizontalRule",
      parse(context): boolean {
        const state = ParseContext.get()?.state;
        const end = context.lineStart === 0 && state ? frontMatterEnd(rowsOf(new ParserInput(state))) : 0;
        if (end === 0) return false;
        while (context.lineStart <= end && context.nextLine());
        context.addElement(context.elt("FrontMatter", 0, end));
        return true;
      },
    },
  ],
};

const markdown = markdownParser.configure([
  frontMatter,
  parseCode({ codeParser }),
  // By this, CodeMirror's commands know that they are in markdown.
  { props: [languageDataProp.add({ Document: commonmarkLanguage.data })] },
]);

/**
 * Places that are parsed again at every edit. The parser takes over an old branch whole only if it is
 * small beside the text before the place where reuse began. From 0 that means block by block, through
 * the whole plan; beginning again at growing distances makes it logarithmic.
 */
function cutsIn(text: ParserInput): number[] {
  // Whether a first `---` opens front matter depends on lines far below it.
  const cuts = text.chunk(0).startsWith("---") ? [0] : [];
  for (let at = FIRST_CUT; at * 2 < text.length; at *= CUT_GROWTH) cuts.push(at);
  return cuts;
}

class PlanParser extends Parser {
  createParse(input: Input, fragments: readonly TreeFragment[], ranges: readonly Span[]): PartialParse {
    const state = ParseContext.get()?.state;
    if (!state) return markdown.createParse(input, fragments, ranges);
    const text = new ParserInput(state);
    const regions = state.field(parsing).regions;
    if (regions)
      return parseRegions(regions, text.length, (region) => markdown.parse(text, fragments, [region]));
    const cuts = cutsIn(text).map((at) => ({ fromA: at, toA: at + 1, fromB: at, toB: at + 1 }));
    return markdown.createParse(text, TreeFragment.applyChanges(fragments, cuts), ranges);
  }
}

/** Whether a line that the transaction leaves alone now reads differently to the parser. */
function changesParserInput(transaction: Transaction): boolean {
  const { startState, state, changes } = transaction;
  const before = startState.facet(suggestionMarks);
  const after = state.facet(suggestionMarks);
  if (before === after) return false;
  const changed = (mark: SuggestionMark): boolean => changes.touchesRange(mark.from, mark.to) !== false;
  const restacked = (was: SuggestionMark, now: SuggestionMark): boolean =>
    changed(was) &&
    startState.doc.lineAt(was.from).to < was.to &&
    halfSeparator(startState.doc, was) !== halfSeparator(state.doc, now);

  if (before.length === after.length && before.every((mark, index) => mark.id === after[index]?.id)) {
    return before.some((mark, index) => restacked(mark, after[index] ?? mark));
  }
  const added = new Map(after.map((mark) => [mark.id, mark]));
  for (const was of before) {
    const now = added.get(was.id);
    added.delete(was.id);
    if (now ? restacked(was, now) : !changed(was)) return true;
  }
  const undo = changes.invertedDesc;
  return [...added.values()].some((mark) => !undo.touchesRange(mark.from, mark.to));
}

type Parsing = { language: Language; regions: readonly Span[] | null };

/** Keys such as Enter read the tree at the caret, which may have been scrolled away. */
function wantedSpans(state: EditorState): Span[] {
  const { head } = state.selection.main;
  return [...unfoldedWindow(state), { from: head, to: head }];
}

/** CodeMirror starts over only for a new language, so a change of its input makes one, and so do new regions. */
function newParsing(regions: Parsing["regions"]): Parsing {
  return { language: new Language(commonmarkLanguage.data, new PlanParser(), [], "markdown"), regions };
}

const parsing: StateField<Parsing> = StateField.define<Parsing>({
  create: (state) => newParsing(regionsAround(state, wantedSpans(state))),
  update(was, transaction): Parsing {
    const { changes, effects, state } = transaction;
    const { doc } = state;
    const regions =
      was.regions?.map(({ from, to }) => ({
        from: doc.lineAt(changes.mapPos(from, -1)).from,
        to: doc.lineAt(changes.mapPos(to, 1)).to,
      })) ?? null;
    const spoiled =
      regions &&
      (!areSmall(regions) || regions.some(({ from }, index) => from <= (regions[index - 1]?.to ?? -1)));
    const moved = effects.some((effect) => effect.is(moveWindow));
    const covered = (span: Span): boolean => regions?.some((region) => contains(region, span)) ?? false;
    if (spoiled || (moved && !wantedSpans(state).every(covered))) {
      const fresh = regionsAround(state, wantedSpans(state));
      if (fresh || regions) return newParsing(fresh);
    }
    return changesParserInput(transaction) ? newParsing(regions) : { language: was.language, regions };
  },
  provide: (field) => language.from(field, (value) => value.language),
});

/** The plan's markdown. */
export const planLanguage: Extension = [outlineLines, drawnWindow, parsing];
