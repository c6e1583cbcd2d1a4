//! The CriticMarkup that a suggestion is written in.

use std::borrow::Cow;

use memchr::memmem;

use crate::{
    ids::Label,
    refusal::{Code, Refusal},
    text::{Bytes, CodePoints, Range},
    values::SuggestionKind,
};

pub const DELIMITERS: [&str; 9] = ["{++", "{--", "{~~", "{>>", "++}", "--}", "~~}", "<<}", "~>"];
pub const ARROW: &str = "~>";
const TRAILER_START: &str = "{>>id:";
const TRAILER_END: &str = "<<}";
/// The longest id and the longest author, with room to spare.
pub const LONGEST_TRAILER: usize = 512;

const KINDS: [SuggestionKind; 3] = [SuggestionKind::Insert, SuggestionKind::Delete, SuggestionKind::Replace];

/// The opening and closing delimiters.
pub fn brackets(kind: SuggestionKind) -> (&'static str, &'static str) {
    match kind {
        SuggestionKind::Insert => ("{++", "++}"),
        SuggestionKind::Delete => ("{--", "--}"),
        SuggestionKind::Replace => ("{~~", "~~}"),
    }
}

pub fn trailer(id: &str, author: &str) -> String {
    format!("{TRAILER_START}{id} by:{author}{TRAILER_END}")
}

pub fn delimiter_in(text: &str) -> Option<&'static str> {
    DELIMITERS.into_iter().find(|delimiter| text.contains(delimiter))
}

pub fn check_plain(what: &str, text: &str) -> Result<(), Refusal> {
    match delimiter_in(text) {
        Some(delimiter) => {
            Err(Code::MarkupInText.because(format!("{what} holds the delimiter `{delimiter}`")))
        }
        None => Ok(()),
    }
}

/// Refuses a mark whose halves hold delimiters that would make it read as something else.
pub fn check_reads_back(mark: &str, old: &str, new: &str) -> Result<(), Refusal> {
    let half = |bytes: &Option<Bytes>| bytes.clone().map_or("", |bytes| &mark[bytes]);
    match scan(mark).as_slice() {
        [found] if found.whole == (0..mark.len()) && [half(&found.old), half(&found.new)] == [old, new] => {
            Ok(())
        }
        _ => check_plain("the new text", new).and(check_plain("the covered text", old)),
    }
}

/// A trailer, with the mark before it if that is whole.
#[derive(Clone, Debug)]
pub struct Found<'a> {
    pub id: &'a str,
    pub author: &'a str,
    pub whole: Bytes,
    pub old: Option<Bytes>,
    pub new: Option<Bytes>,
}

impl Found<'_> {
    pub fn is_whole(&self) -> bool {
        self.old.is_some() || self.new.is_some()
    }

    pub fn old_in<'a>(&self, text: &'a str) -> &'a str {
        self.old.clone().map_or("", |old| &text[old])
    }

    /// The whole and its halves, in code points.
    pub fn ranges(&self, positions: &mut CodePoints<'_>) -> (Range, Option<Range>, Option<Range>) {
        let from = positions.at(self.whole.start);
        let old = self.old.as_ref().map(|bytes| positions.range(bytes));
        let new = self.new.as_ref().map(|bytes| positions.range(bytes));
        (Range::new(from, positions.at(self.whole.end)), old, new)
    }
}

/// Everything that is written like a suggestion. Only a record makes it one.
pub fn scan(text: &str) -> Vec<Found<'_>> {
    let mut found = Vec::new();
    let mut searched = 0;
    for start in memmem::find_iter(text.as_bytes(), TRAILER_START) {
        let Some((id, author, end)) = read_trailer(text, start).filter(|_| start >= searched) else {
            continue;
        };
        found.push(match read_mark(text, searched..start) {
            Some((from, old, new)) => Found { id, author, whole: from..end, old, new },
            None => Found { id, author, whole: start..end, old: None, new: None },
        });
        searched = end;
    }
    found
}

/// A mark stays where `replacement` gives nothing for it.
pub fn replace_marks<'a, 'b>(
    text: &'a str,
    replacement: impl Fn(&Found<'_>) -> Option<&'b str>,
) -> Cow<'a, str> {
    let (mut replaced, mut done) = (String::new(), 0);
    for mark in scan(text) {
        if let Some(replacement) = replacement(&mark) {
            replaced.extend([&text[done..mark.whole.start], replacement]);
            done = mark.whole.end;
        }
    }
    if done == 0 { text.into() } else { (replaced + &text[done..]).into() }
}

fn read_trailer(text: &str, start: usize) -> Option<(&str, &str, usize)> {
    let near = &text.as_bytes()[start..text.len().min(start + LONGEST_TRAILER)];
    let close = start + memmem::find(near, TRAILER_END.as_bytes())?;
    let (id, author) = text.get(start + TRAILER_START.len()..close)?.split_once(" by:")?;
    (Label::is_valid(id) && !author.contains('\n')).then_some((id, author, close + TRAILER_END.len()))
}

/// The mark that ends where `within` does: its start and its halves.
fn read_mark(text: &str, within: Bytes) -> Option<(usize, Option<Bytes>, Option<Bytes>)> {
    let before = &text[within.clone()];
    let (kind, body) =
        KINDS.into_iter().find_map(|kind| Some((kind, before.strip_suffix(brackets(kind).1)?)))?;
    let open = brackets(kind).0;
    let start = within.start + body.rfind(open)?;
    let inner = start + open.len()..within.start + body.len();
    Some(match kind {
        SuggestionKind::Insert => (start, None, Some(inner)),
        SuggestionKind::Delete => (start, Some(inner), None),
        SuggestionKind::Replace => {
            let arrow = inner.start + text[inner.clone()].find(ARROW)?;
            (start, Some(inner.start..arrow), Some(arrow + ARROW.len()..inner.end))
        }
    })
}

/// Where hand-written marks begin, with or without a trailer.
pub fn bare_marks(text: &str) -> Vec<usize> {
    let mut starts = Vec::new();
    for (open, close) in KINDS.map(brackets) {
        let mut searched = 0;
        for end in memmem::find_iter(text.as_bytes(), close) {
            let paragraph = text[searched..end].rsplit("\n\n").next().unwrap_or_default();
            starts.extend(paragraph.rfind(open).map(|start| end - paragraph.len() + start));
            searched = end;
        }
    }
    starts.extend(memmem::find_iter(text.as_bytes(), TRAILER_START));
    starts.sort_unstable();
    starts
}
