//! One file of a task list: its headings and items, and where each stands in the text.
//!
//! A markdown parser says what is code and what is a heading. Items nest by their indentation alone,
//! because people indent more loosely than CommonMark allows.

use std::ops::Range;

use planseat_text::Bytes;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::{
    Mark,
    todos::{self, Todo},
    words::{self, Token},
};

/// Items deeper than this count as siblings.
const DEEPEST: usize = 32;
const TAB_STOP: usize = 4;
/// A child is indented by at least a bullet and its space.
const STEP: usize = 2;
/// One of these right after a marked box makes it a link.
pub const LINK_STARTS: [char; 3] = ['(', '[', ':'];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Heading(u8),
    /// With the place of the character in its box, or of its status in front matter.
    Task(Mark, usize),
    /// With the place of its path.
    Graft(Bytes),
    /// A list item with no box. It may group tasks.
    Bullet,
    /// A list item whose box, at this place, holds no known mark.
    UnknownMark(usize),
}

/// A heading or a list item. Each end is that of a line, before its line break.
#[derive(Clone, Debug)]
pub struct Entry {
    pub kind: Kind,
    pub parent: Option<usize>,
    /// Counted from 1.
    pub line: usize,
    /// Its first line.
    pub span: Bytes,
    pub bullet: Bytes,
    pub words: Bytes,
    pub tokens: Range<usize>,
    /// The end of its first paragraph.
    pub head_end: usize,
    /// The end of all that is indented under an item, or of what follows a heading up to the next.
    pub end: usize,
    pub answers: Vec<Bytes>,
    pub notes: Vec<Bytes>,
    /// Its box is written `[ ]*`.
    pub optional: bool,
    pub in_front_matter: bool,
}

#[derive(Clone, Debug)]
pub struct TaskFile {
    pub name: String,
    pub text: String,
    pub entries: Vec<Entry>,
    pub tokens: Vec<Token>,
}

enum Block {
    /// Code, a comment or front matter.
    Verbatim,
    Heading(u8),
}

fn blocks(text: &str) -> Vec<(Bytes, Block)> {
    // The parser does not end a fence's line at a lone CR.
    if text.contains('\r') && !text.contains('\n') {
        return blocks(&text.replace('\r', "\n"));
    }
    // A rule at the top of a list also looks like the start of front matter.
    let front_matter =
        text.starts_with("---") && text.lines().nth(1).is_some_and(|line| list_item(line).is_none());
    let options = if front_matter { Options::ENABLE_YAML_STYLE_METADATA_BLOCKS } else { Options::empty() };
    let mut blocks = Vec::new();
    let mut lists = 0;
    for (event, bytes) in Parser::new_ext(text, options).into_offset_iter() {
        match event {
            Event::Start(Tag::List(_)) => lists += 1,
            Event::End(TagEnd::List(_)) => lists -= 1,
            Event::Start(Tag::CodeBlock(_) | Tag::MetadataBlock(_)) => blocks.push((bytes, Block::Verbatim)),
            Event::Start(Tag::HtmlBlock)
                if ["<!--", "<pre", "<script", "<style"]
                    .iter()
                    .any(|opening| text[bytes.clone()].trim_start().starts_with(opening)) =>
            {
                blocks.push((bytes, Block::Verbatim));
            }
            Event::Start(Tag::Heading { level, .. }) if lists == 0 => {
                blocks.push((bytes, Block::Heading(level as u8)));
            }
            _ => {}
        }
    }
    blocks
}

/// Each line without its break, which is LF, CRLF or CR.
pub fn lines(text: &str) -> impl Iterator<Item = Bytes> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = text.as_bytes().get(start..).filter(|rest| !rest.is_empty())?;
        let line = start..start + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        start = line.end + if text[line.end..].starts_with("\r\n") { 2 } else { 1 };
        Some(line)
    })
}

/// The bytes and the columns that a line is indented by. Quote marks count as indentation.
fn indentation(line: &str) -> (usize, usize) {
    let indent = line.len() - line.trim_start_matches(|c: char| c.is_whitespace() || c == '>').len();
    let step = |column: usize, c| match c {
        '\t' => column + TAB_STOP - column % TAB_STOP,
        '\u{3000}' => column + 2,
        _ => column + 1,
    };
    (indent, line[..indent].chars().fold(0, step))
}

/// The length of the bullet or number that this starts with, and what follows it.
pub fn list_item(rest: &str) -> Option<(usize, &str)> {
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    let after = match digits {
        0 => rest.strip_prefix(['-', '*', '+'])?,
        1..=9 => rest[digits..].strip_prefix(['.', ')'])?,
        _ => return None,
    };
    after.starts_with(char::is_whitespace).then(|| (digits + 1, after.trim_start()))
}

/// The character in the box that this starts with, and what follows it. `[x](url)` is a link.
pub fn checkbox(rest: &str) -> Option<(char, &str)> {
    let mut inside = rest.strip_prefix('[')?.chars();
    let sign = inside.next()?;
    let after = inside.as_str().strip_prefix(']')?;
    let sign = if sign.is_whitespace() { ' ' } else { sign };
    (sign == ' ' || !after.starts_with(LINK_STARTS)).then(|| (sign, after.trim_start()))
}

/// What an item is, and its words. `content` follows its bullet, and starts at `start`.
fn classify(content: &str, start: usize) -> (Kind, &str) {
    if let Some((path, after)) = content.strip_prefix("[[").and_then(|rest| rest.split_once("]]")) {
        // A wiki link that opens a sentence is no graft.
        let mut tokens = Vec::new();
        words::scan(after, 0..after.len(), &mut tokens);
        if words::label(after, 0..after.len(), &tokens).is_empty() {
            return (Kind::Graft(start + 2..start + 2 + path.len()), after);
        }
    }
    match checkbox(content).map(|(sign, after)| (Mark::of(sign), sign, after)) {
        Some((Some(mark), _, after)) => (Kind::Task(mark, start + 1), after),
        // "[1]" is a footnote.
        Some((None, sign, _)) if !sign.is_ascii_alphanumeric() => (Kind::UnknownMark(start + 1), content),
        _ if content.starts_with("[] ") => (Kind::UnknownMark(start + 1), content),
        _ => (Kind::Bullet, content),
    }
}

struct Reader<'a> {
    text: &'a str,
    entries: Vec<Entry>,
    tokens: Vec<Token>,
    /// The headings above the current line, each with its level.
    headings: Vec<(usize, u8)>,
    /// The items that the current line may belong to, each with its column.
    items: Vec<(usize, usize)>,
    /// The entry whose first paragraph has not ended.
    paragraph: Option<usize>,
}

impl Reader<'_> {
    fn open(&mut self, kind: Kind, line: usize, span: Bytes, bullet: Bytes, words: Bytes) -> usize {
        let parent = self.items.last().map(|item| item.0).or(self.headings.last().map(|heading| heading.0));
        let first = self.tokens.len();
        words::scan(self.text, words.clone(), &mut self.tokens);
        let (tokens, end) = (first..self.tokens.len(), span.end);
        let (answers, notes) = Default::default();
        self.entries.push(Entry {
            kind,
            parent,
            line,
            span,
            bullet,
            words,
            tokens,
            head_end: end,
            end,
            answers,
            notes,
            optional: false,
            in_front_matter: false,
        });
        self.entries.len() - 1
    }

    fn leave_items(&mut self, column: usize) {
        while self.items.pop_if(|(_, own)| column < *own + STEP).is_some() {}
    }

    fn heading(&mut self, level: u8, line: usize, span: Bytes, start: usize) {
        self.items.clear();
        while self.headings.pop_if(|(_, above)| *above >= level).is_some() {}
        let title = self.text[start..span.end].trim_start_matches('#');
        let from = span.end - title.len();
        let unclosed = title.trim_end().trim_end_matches('#');
        let len = if unclosed.ends_with(' ') { unclosed.len() } else { title.len() };
        let index = self.open(Kind::Heading(level), line, span, start..from, from..from + len);
        self.headings.push((index, level));
    }

    fn list_item(&mut self, line: usize, span: Bytes, bullet: Bytes, column: usize, content: &str) {
        self.leave_items(column);
        self.items.truncate(DEEPEST - 1);
        let (kind, words) = classify(content, span.end - content.len());
        let starred = words.strip_prefix('*').filter(|rest| {
            matches!(kind, Kind::Task(..))
                && content[..content.len() - words.len()].ends_with(']')
                && rest.starts_with(char::is_whitespace)
        });
        let words = span.end - starred.map_or(words, str::trim_start).len()..span.end;
        if let (Kind::Bullet, Some(&(parent, _))) = (&kind, self.items.last()) {
            self.entries[parent].notes.push(words.clone());
        }
        let index = self.open(kind, line, span, bullet, words);
        self.entries[index].optional = starred.is_some();
        self.items.push((index, column));
        self.paragraph = Some(index);
    }

    fn todo(&mut self, Todo { id, content, mark, status_at }: Todo) {
        let index =
            self.open(Kind::Task(mark, status_at), content.line, content.span, content.name, content.value);
        self.tokens.extend(id.filter(|id| words::is_name(&self.text[id.clone()])).map(Token::key_at));
        let entry = &mut self.entries[index];
        (entry.in_front_matter, entry.tokens.end) = (true, self.tokens.len());
    }

    fn prose(&mut self, content: Bytes, column: usize) {
        match self.paragraph {
            Some(entry) => self.entries[entry].head_end = content.end,
            None => self.leave_items(column),
        }
        let Some(&(index, _)) = self.items.last() else { return };
        let entry = &mut self.entries[index];
        let answer =
            self.text[content.clone()].strip_prefix('=').filter(|rest| !rest.starts_with(['=', '>']));
        match answer.map(str::trim_start) {
            Some("") => {}
            Some(answer) => entry.answers.push(content.end - answer.len()..content.end),
            None => entry.notes.push(content),
        }
    }

    fn extend_to(&mut self, end: usize) {
        for index in self.items.iter().map(|item| item.0).chain(self.headings.last().map(|heading| heading.0))
        {
            self.entries[index].end = end;
        }
    }
}

/// The one stretch of text that an edit replaces.
pub(crate) struct Splice {
    pub file: usize,
    pub old: Bytes,
    pub new: String,
    /// Where, in the new text, the lines of the tasks that it is about start.
    pub subjects: Vec<usize>,
}

impl TaskFile {
    pub fn read(name: String, text: String) -> Self {
        let (entries, tokens, headings, items) = Default::default();
        let mut reader = Reader { text: &text, entries, tokens, headings, items, paragraph: None };
        let mut blocks = blocks(&text).into_iter().peekable();
        if let Some((bytes, Block::Verbatim)) = blocks.peek().filter(|_| text.starts_with("---"))
            && bytes.start == 0
        {
            todos::read(&text[..bytes.end]).for_each(|todo| reader.todo(todo));
        }
        for (line, span) in (1..).zip(lines(&text)) {
            let (indent, column) = indentation(&text[span.clone()]);
            let (start, end) = (span.start + indent, span.end);
            while blocks.next_if(|(bytes, _)| bytes.end <= start).is_some() {}
            let block = blocks.peek().filter(|(bytes, _)| bytes.start < end);
            if start == end || block.is_some() {
                reader.paragraph = None;
            }
            match (block, list_item(&text[start..end])) {
                _ if start == end => continue,
                (Some((bytes, _)), _) if bytes.start < span.start => {}
                (Some((_, Block::Heading(level))), _) => reader.heading(*level, line, span, start),
                (Some((_, Block::Verbatim)), _) => reader.leave_items(column),
                (None, Some((len, content))) => {
                    reader.list_item(line, span, start..start + len, column, content)
                }
                (None, None) => reader.prose(start..end, column),
            }
            reader.extend_to(end);
        }
        let Reader { entries, tokens, .. } = reader;
        Self { name, text, entries, tokens }
    }

    /// The line break to write after the line that ends here.
    pub fn line_break(&self, at: usize) -> &'static str {
        let bytes = self.text.as_bytes();
        let after = Some(at).filter(|at| matches!(bytes.get(*at), Some(b'\r' | b'\n')));
        match after.or_else(|| memchr::memchr2(b'\r', b'\n', bytes)).map(|at| &bytes[at..]) {
            Some([b'\r', b'\n', ..]) => "\r\n",
            Some([b'\r', ..]) => "\r",
            _ => "\n",
        }
    }
}
