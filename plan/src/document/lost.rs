//! The text that an anchor has lost, by which it finds its place again after an undo or a paste.

use std::cell::OnceCell;

use memchr::memmem;
use ropey::Rope;
use serde::{Deserialize, Serialize};

use super::uniform::Uniform;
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
    uniform: OnceCell<Uniform>,
}

/// A text to look for.
struct Needle {
    text: String,
    len: usize,
    /// Where the anchor's text lies in it.
    own: Range,
    is_uniform: bool,
}

impl Needle {
    /// As it was, and then with any markers and indentation, since a list gives a moved item its own.
    fn forms(text: String, len: usize, own: Range) -> impl Iterator<Item = Self> {
        let uniform = Uniform::matters(&text).then(|| Uniform::of(&text)).map(|it| Self {
            len: it.text.len_chars(),
            own: it.range(own),
            text: it.flat,
            is_uniform: true,
        });
        std::iter::once(Self { text, len, own, is_uniform: false }).chain(uniform)
    }

    /// Each place within the window, with the anchor's text there. `flat` is a copy of `text`.
    fn places(&self, text: &Rope, flat: &str, window: Range) -> Vec<[Range; 2]> {
        let [from, to] = [window.from, window.to].map(|position| text.char_to_byte(position));
        memmem::find_iter(&flat.as_bytes()[from..to], &self.text)
            .map(|start| text.byte_to_char(from + start))
            .map(|start| [Range::sized(start, self.len), self.own.offset_by(start)])
            .collect()
    }
}

impl<'a> Edited<'a> {
    pub fn new(text: &'a Rope, mapping: &Mapping<'_>) -> Self {
        let inserted = mapping.splices().iter().map(|splice| splice.new).filter(|new| !new.is_empty());
        Self { text, inserted: inserted.collect(), flat: OnceCell::new(), uniform: OnceCell::new() }
    }

    /// The needle's places within the window that the edit has had a part in.
    fn find(&self, needle: &Needle, window: Range) -> Vec<[Range; 2]> {
        let flat = self.flat.get_or_init(|| self.text.into());
        let mut places = if needle.is_uniform {
            let uniform = self.uniform.get_or_init(|| Uniform::of(flat));
            let places = needle.places(&uniform.text, &uniform.flat, uniform.range(window));
            places.into_iter().map(|place| place.map(|range| uniform.source_range(range))).collect()
        } else {
            needle.places(self.text, flat, window)
        };
        places.retain(|[found, own]| found.overlaps_any(&self.inserted) && !own.is_empty());
        places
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
        let in_place = |needle: &Needle| {
            let found = edited.find(needle, near?);
            let only = found.first().filter(|_| is_gone && there.is_some() && found.len() == 1);
            found.iter().find(|[found, _]| touches(found)).or(only).copied()
        };
        let elsewhere = |needle: &Needle| {
            let found: Vec<_> = far.iter().flat_map(|window| edited.find(needle, *window)).collect();
            (needle.len >= TELLING_CHARS && found.len() == 1).then(|| found[0])
        };
        Needle::forms(self.context.clone(), self.context_len, self.own)
            .chain(Needle::forms(self.own_text(), self.own.len(), Range::sized(0, self.own.len())))
            .find_map(|needle| in_place(&needle).or_else(|| elsewhere(&needle)))
            .map(|[_, own]| own)
    }
}
