//! The little that the rules need to know of markdown: headings and code.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use ropey::Rope;

use crate::{Bytes, CodePoints, Range, Unchanged, diff, slice};

/// The HTML that the page draws, which is about what GitHub does. Any other tag is text.
pub const HTML_TAGS: &str = "a b blockquote br caption code dd del details div dl dt em figcaption figure h1 h2 h3 h4 h5 \
    h6 hr i img ins kbd li mark ol p picture pre q rp rt ruby s samp small source span strike \
    strong sub summary sup table tbody td tfoot th thead tr tt u ul var";
const FRONT_MATTER_LINES: usize = 400;

#[derive(Clone, Debug, thiserror::Error)]
#[error("no section is headed {wanted:?}")]
pub struct NoSuchSection {
    wanted: String,
    /// The first headings that there are.
    pub titles: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    pub level: u8,
    /// Its words, without emphasis or links.
    pub title: String,
    /// The heading as it is written, after its `#` signs.
    pub source: String,
    pub line: Range,
    /// The heading and all under it, subsections included.
    pub section: Range,
    /// Its `#` starts a line, which ends every block. So what follows parses the same by itself.
    is_boundary: bool,
}

impl Heading {
    /// Whether its title says that the section is about what will not be done. "Goals and non-goals" does not.
    pub fn is_non_goals(&self) -> bool {
        const TITLES: [&str; 12] = [
            "nongoal",
            "notagoal",
            "outofscope",
            "notinscope",
            "notdoing",
            "wontdo",
            "whatwerenotdoing",
            "whatwearenotdoing",
            "donottouch",
            "filesnotto",
            "非目标",
            "非目標",
        ];
        let letters: String = self.title.to_lowercase().chars().filter(|it| it.is_alphabetic()).collect();
        TITLES.iter().any(|title| letters.trim_start_matches("explicitly").starts_with(title))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    pub headings: Vec<Heading>,
    pub fences: Vec<Fence>,
    /// Code of every kind, in order.
    pub code: Vec<Range>,
    /// Of the text.
    len: usize,
    /// It defines links, or begins with front matter that has no end yet. Then an edit can change the meaning
    /// of other sections.
    has_far_effects: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fence {
    pub range: Range,
    pub closed: bool,
}

impl Heading {
    fn trimmed(self) -> Self {
        Self { title: self.title.trim().into(), ..self }
    }
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let (front_matter, text) = text.split_at(front_matter_len(text));
        let (skipped, parser) = (
            front_matter.chars().count(),
            Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH),
        );
        let mut outline = Self {
            len: skipped + text.chars().count(),
            has_far_effects: parser.reference_definitions().iter().next().is_some()
                || (skipped == 0 && text.starts_with("---")),
            ..Self::default()
        };
        let mut positions = CodePoints::new(text);
        let mut range_of = |bytes: &Bytes| positions.range(bytes).offset_by(skipped);
        let mut heading: Option<Heading> = None;
        for (event, bytes) in parser.into_offset_iter() {
            match event {
                // A line of `=` in a formula underlines nothing.
                Event::Start(Tag::Heading { .. }) if opens_math(&text[bytes.clone()]) => {}
                Event::Start(Tag::Heading { level, .. }) => {
                    let (line, before, written) = (range_of(&bytes), &text[..bytes.start], &text[bytes]);
                    let source = bare(written.lines().next().unwrap_or_default()).into();
                    let is_boundary = (before.is_empty() || before.ends_with('\n'))
                        && written.starts_with('#')
                        && written.strip_suffix('\n').is_some_and(|it| !it.contains(['\n', '\r']));
                    let (level, title) = (level as u8, String::new());
                    heading = Some(Heading { level, title, source, line, section: line, is_boundary });
                }
                Event::End(TagEnd::Heading(_)) => {
                    outline.headings.extend(heading.take().map(Heading::trimmed))
                }
                Event::Start(Tag::CodeBlock(kind)) => {
                    let range = range_of(&bytes);
                    outline.code.push(range);
                    if matches!(kind, CodeBlockKind::Fenced(_)) {
                        outline.fences.push(Fence { range, closed: is_closed(&text[bytes]) });
                    }
                }
                Event::Code(words) => {
                    outline.code.push(range_of(&bytes));
                    heading.iter_mut().for_each(|heading| heading.title.push_str(&words));
                }
                Event::InlineHtml(tag) if is_drawn(&tag) => {}
                Event::Text(words)
                    if heading.is_some() && &*words == "*" && is_cjk_bold(text, bytes.start) => {}
                Event::Text(words) | Event::InlineHtml(words) => {
                    heading.iter_mut().for_each(|heading| heading.title.push_str(&words));
                }
                Event::SoftBreak => heading.iter_mut().for_each(|heading| heading.title.push(' ')),
                _ => {}
            }
        }
        outline.with_sections()
    }

    /// The outline of an edited text, for which only the sections around the edits are parsed.
    pub fn after_edits(&self, text: &Rope, unchanged: Unchanged) -> Self {
        self.reparsed(text, unchanged).unwrap_or_else(|| Self::of(&String::from(text)))
    }

    /// None if the edits may bear on other sections.
    fn reparsed(&self, text: &Rope, unchanged: Unchanged) -> Option<Self> {
        if self.has_far_effects {
            return None;
        }
        let (edited, len) = (unchanged.rest(self.len), text.len_chars());
        let boundaries = || self.headings.iter().filter(|it| it.is_boundary).map(|it| it.line);
        let from = boundaries().rfind(|line| line.to <= edited.from).map_or(0, |line| line.from);
        let next = boundaries().find(|line| line.from >= edited.to);
        let old = Range::new(from, next.map_or(self.len, |line| line.to));
        let moved = |range: Range| Range::sized(range.from + len - self.len, range.len());
        let part = Self::of(&slice(text, Range::new(from, old.to + len - self.len)));
        // A fence that was opened, for one, swallows the next heading.
        let last = part.headings.last().filter(|it| it.is_boundary).map(|it| it.line.offset_by(from));
        if part.has_far_effects || next.is_some_and(|next| last != Some(moved(next))) {
            return None;
        }
        let headings = spliced(&self.headings, part.headings, old, moved, |it| &mut it.line);
        let fences = spliced(&self.fences, part.fences, old, moved, |it| &mut it.range);
        let code = spliced(&self.code, part.code, old, moved, |it| it);
        Some(Self { headings, fences, code, len, has_far_effects: false }.with_sections())
    }

    fn with_sections(mut self) -> Self {
        let mut open: Vec<&mut Heading> = Vec::new();
        for heading in &mut self.headings {
            heading.section = Range::new(heading.line.from, self.len);
            while let Some(ended) = open.pop_if(|open| open.level >= heading.level) {
                ended.section.to = heading.line.from;
            }
            open.push(heading);
        }
        self
    }

    pub fn in_code(&self, position: usize) -> bool {
        let next = self.code.partition_point(|code| code.to <= position);
        self.code.get(next).is_some_and(|code| code.from <= position)
    }

    /// The innermost section around a position.
    pub fn section_at(&self, position: usize) -> Option<&Heading> {
        self.headings[..self.headings.partition_point(|heading| heading.line.from <= position)].last()
    }

    /// The sections with this heading, given with or without its `#` signs. Case counts only if it
    /// tells sections apart.
    pub fn sections_named(&self, name: &str) -> Result<Vec<&Heading>, NoSuchSection> {
        let wanted = bare(name);
        let matching = |same: &dyn Fn(&str) -> bool| -> Vec<&Heading> {
            self.headings.iter().filter(|heading| same(&heading.title) || same(&heading.source)).collect()
        };
        let mut found = matching(&|title| title == wanted);
        if found.is_empty() {
            let wanted = wanted.to_lowercase();
            found = matching(&|title| title.to_lowercase() == wanted);
        }
        if found.is_empty() {
            let titles = self.headings.iter().take(100).map(|heading| heading.title.clone()).collect();
            return Err(NoSuchSection { wanted: wanted.into(), titles });
        }
        Ok(found)
    }
}

/// Puts `part`, which counts from the start of `old`, in place of what lay there. What follows is `moved`.
fn spliced<T: Clone>(
    all: &[T],
    mut part: Vec<T>,
    old: Range,
    moved: impl Fn(Range) -> Range,
    range: impl Fn(&mut T) -> &mut Range,
) -> Vec<T> {
    let (mut all, mut replaced) = (all.to_vec(), 0..0);
    for place in all.iter_mut().map(&range) {
        replaced.start += usize::from(place.from < old.from);
        match place.from < old.to {
            true => replaced.end += 1,
            false => *place = moved(*place),
        }
    }
    part.iter_mut().map(&range).for_each(|place| *place = place.offset_by(old.from));
    all.splice(replaced, part);
    all
}

/// In bytes, with its last line. Zero if there is none. The page has the same rule.
pub fn front_matter_len(text: &str) -> usize {
    let mut lines = diff::lines(text).take(FRONT_MATTER_LINES + 1);
    let Some(first) = lines.next().filter(|line| line.trim_end() == "---") else { return 0 };
    let (mut len, mut keyed, mut gapped) = (first.len(), false, false);
    for line in lines {
        len += line.len();
        match line.trim_end() {
            "---" | "..." => return if keyed { len } else { 0 },
            "" => gapped |= !keyed,
            line if has_key(line) => keyed = true,
            // After a gap it is more often a rule, so then every line must look like YAML.
            line if gapped && keyed && (line.starts_with([' ', '\t']) || line.starts_with("- ")) => {}
            line if !gapped && (keyed || line.starts_with('#')) => {}
            _ => return 0,
        }
    }
    0
}

fn has_key(line: &str) -> bool {
    let starts_value = |rest: &str| rest.is_empty() || rest.starts_with(char::is_whitespace);
    !line.starts_with([' ', '\t', '#', ':', '-'])
        && line.split_once(':').is_some_and(|(_, rest)| starts_value(rest))
}

fn opens_math(block: &str) -> bool {
    matches!(block.lines().next().map(str::trim), Some("$$" | "\\["))
}

/// Whether the page draws this tag or comment, so that it is no part of the words.
pub fn is_drawn(html: &str) -> bool {
    let name =
        html.trim_start_matches(['<', '/']).split([' ', '\t', '\n', '/', '>']).next().unwrap_or_default();
    html.starts_with("<!--") || HTML_TAGS.split(' ').any(|tag| tag.eq_ignore_ascii_case(name))
}

/// Whether a star that CommonMark leaves as text is one of two beside Chinese, Japanese or Korean.
/// The page draws those as bold.
fn is_cjk_bold(text: &str, star: usize) -> bool {
    let stars = |bytes: &mut dyn Iterator<Item = u8>| bytes.take(3).take_while(|&it| it == b'*').count();
    let before = &text[..star - stars(&mut text[..star].bytes().rev())];
    let after = &text[star + stars(&mut text[star..].bytes())..];
    let is_cjk = |c| matches!(c, '\u{3000}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{ff00}'..='\u{ffef}');
    text.len() - before.len() - after.len() == 2 && (before.ends_with(is_cjk) || after.starts_with(is_cjk))
}

/// A heading's line without its `#` signs.
pub fn bare(heading: &str) -> &str {
    heading.trim().trim_start_matches('#').trim_start()
}

fn is_closed(block: &str) -> bool {
    let mut lines = block.lines().map(|line| line.trim_start_matches([' ', '\t', '>']).trim_end());
    let (Some(first), Some(last)) = (lines.next(), lines.next_back()) else { return false };
    let marker = first.chars().next();
    let width = first.chars().take_while(|&c| Some(c) == marker).count();
    last.len() >= width && last.chars().all(|c| Some(c) == marker)
}
