//! The text that an anchor has lost, by which it finds its place again after an undo or a paste.

use std::cell::OnceCell;

use memchr::memmem;
use ropey::Rope;
use serde::{Deserialize, Serialize};

use crate::text::{self, Mapping, Range};

/// An anchor on more text than this does not return.
const LONGEST_TEXT: usize = 64 << 10;
/// How much that was deleted with it is remembered on each side.
const CONTEXT_CHARS: usize = 24;
/// Shorter texts can stand elsewhere by chance.
const TELLING_CHARS: usize = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lost {
    /// With the words around it on its lines that were deleted too.
    context: String,
    context_len: usize,
    /// Where its own text lies in that.
    own: Range,
}

/// A text after an edit, with what the edit inserted, in order.
pub struct Edited<'a> {
    text: &'a Rope,
    inserted: Vec<Range>,
    /// One copy serves all the anchors that search it.
    flat: OnceCell<String>,
}

impl<'a> Edited<'a> {
    pub fn new(text: &'a Rope, mapping: &Mapping<'_>) -> Self {
        let inserted = mapping.splices().iter().map(|splice| splice.new).filter(|new| !new.is_empty());
        Self { text, inserted: inserted.collect(), flat: OnceCell::new() }
    }

    /// Where the needle starts within the window.
    fn find(&self, needle: &str, window: Range) -> Vec<usize> {
        let [from, to] = [window.from, window.to].map(|position| self.text.char_to_byte(position));
        let haystack = &self.flat.get_or_init(|| self.text.into()).as_bytes()[from..to];
        memmem::find_iter(haystack, needle).map(|start| self.text.byte_to_char(from + start)).collect()
    }
}

impl Lost {
    /// None if the edit leaves both ends of the anchor, for then it holds whatever is put back between them.
    pub fn of(text: &Rope, anchor: Range, mapping: &Mapping<'_>) -> Option<Self> {
        if !(1..=LONGEST_TEXT).contains(&anchor.len()) {
            return None;
        }
        let deleting = |position: usize| {
            let splices = mapping.splices();
            let splice = splices.get(splices.partition_point(|splice| splice.old.to <= position))?;
            (splice.old.from <= position).then_some(splice.old)
        };
        let (start, end) = (deleting(anchor.from), deleting(anchor.to - 1));
        start.or(end)?;
        let on_line = |characters: ropey::iter::Chars<'_>, most: usize| {
            characters.take(most.min(CONTEXT_CHARS)).take_while(|character| *character != '\n').count()
        };
        let before =
            on_line(text.chars_at(anchor.from).reversed(), start.map_or(0, |it| anchor.from - it.from));
        let after = on_line(text.chars_at(anchor.to), end.map_or(0, |it| it.to - anchor.to));
        let context = Range::new(anchor.from - before, anchor.to + after);
        let own = Range::sized(before, anchor.len());
        Some(Self { context: text::slice(text, context), context_len: context.len(), own })
    }

    /// Text that is deleted key by key is remembered as it was before the first.
    pub fn includes(&self, later: &Self) -> bool {
        later.own.len() < self.own.len() && self.own_text().contains(&later.own_text())
    }

    fn own_text(&self) -> String {
        self.context.chars().skip(self.own.from).take(self.own.len()).collect()
    }

    /// Where the anchor's text is, if the edit has brought it back.
    pub fn find(&self, edited: &Edited<'_>, anchor: Range) -> Option<Range> {
        let Edited { text, inserted, .. } = edited;
        let around = |range: Range| {
            let reach = self.context_len;
            Range::new(range.from.saturating_sub(reach), text.len_chars().min(range.to + reach))
        };
        let touches = |range: &Range| range.from <= anchor.to && anchor.from <= range.to;
        let there =
            inserted.get(inserted.partition_point(|new| new.to < anchor.from)).copied().filter(touches);
        let near = there.map_or(anchor, |new| Range::new(new.from.min(anchor.from), new.to.max(anchor.to)));
        let near = Some(around(near)).filter(|near| near.overlaps_any(inserted));
        // While most of its text stands, the rest is not looked for elsewhere.
        let is_gone = 2 * anchor.len() < self.own.len();
        let large =
            inserted.iter().filter(|new| is_gone && new.len() >= TELLING_CHARS.max(self.own.len() / 4));
        let far = text::coalesce(large.map(|new| around(*new)));
        if near.is_none() && far.is_empty() {
            return None;
        }
        let own = self.own_text();
        let needles = [(self.context.as_str(), self.context_len, self.own.from), (&own, self.own.len(), 0)];
        let places = |window: Range, (needle, len, offset): (&str, usize, usize)| -> Vec<(Range, Range)> {
            (edited.find(needle, window).into_iter())
                .map(|start| Range::sized(start, len))
                .filter(|found| found.overlaps_any(inserted))
                .map(|found| (found, Range::sized(found.from + offset, self.own.len())))
                .collect()
        };
        let in_place = |needle| {
            let found = places(near?, needle);
            let only = found.first().filter(|_| is_gone && there.is_some() && found.len() == 1);
            found.iter().find(|(found, _)| touches(found)).or(only).copied()
        };
        let elsewhere = |needle: (&str, usize, usize)| {
            let found: Vec<_> = far.iter().flat_map(|window| places(*window, needle)).collect();
            (needle.1 >= TELLING_CHARS && found.len() == 1).then(|| found[0])
        };
        needles.into_iter().find_map(|needle| in_place(needle).or_else(|| elsewhere(needle))).map(|it| it.1)
    }
}
