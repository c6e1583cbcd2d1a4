//! The clean text around a few places of the marked text, read without making all of it.

use ropey::Rope;

use super::state::Document;
use crate::{
    text::{self, Range, coalesce, merge::Neighbours},
    values::Seen,
};

/// Its positions are those of the marked text.
pub struct Shown<'a> {
    pub text: &'a Rope,
    /// Markup and proposed text, in order and apart.
    hidden: Vec<Range>,
}

impl Document {
    /// Only for reading within these ranges.
    pub(super) fn shown(&self, ranges: &[Range]) -> Shown<'_> {
        let mut ranges = ranges.to_vec();
        ranges.sort_unstable();
        let ranges = coalesce(ranges);
        let marks = self.marks_in(&ranges);
        let mut hidden: Vec<Range> =
            marks.iter().flat_map(|mark| mark.layout.range.without(mark.layout.old)).collect();
        hidden.sort_unstable();
        Shown { text: self.text(), hidden: coalesce(hidden) }
    }

    /// The words beside a range, leaving suggestions out.
    pub(super) fn neighbours(&self, range: Range) -> Neighbours {
        let shown = self.shown(&[range.widened(16 * Neighbours::REACH)]);
        shown.neighbours(range, &shown.slice(range))
    }

    /// What tells later whether a selection, or a word beside it, has changed.
    pub(crate) fn seen(&self, range: Range) -> Seen {
        Seen::InPlace { digest: text::digest(&self.slice(range)), neighbours: self.neighbours(range) }
    }
}

impl Shown<'_> {
    pub fn slice(&self, range: Range) -> String {
        let first = self.hidden.partition_point(|hidden| hidden.to <= range.from);
        let inside = self.hidden[first..].iter().copied().take_while(|hidden| hidden.from < range.to);
        range.without(inside).into_iter().map(|piece| text::slice(self.text, piece)).collect()
    }

    /// So many code points before a place, and after it.
    pub fn around(&self, place: Range, reach: usize) -> [String; 2] {
        let (mut from, mut to) = (place.from.saturating_sub(reach), place.to + reach);
        let (above, below) = self.hidden.split_at(self.hidden.partition_point(|it| it.from < place.from));
        for hidden in above.iter().rev() {
            if hidden.to <= from {
                break;
            }
            from = from.saturating_sub(hidden.to.min(place.from) - hidden.from);
        }
        for hidden in above.last().into_iter().chain(below).filter(|hidden| hidden.to > place.to) {
            if hidden.from >= to {
                break;
            }
            to += hidden.to - hidden.from.max(place.to);
        }
        [Range::new(from, place.from), Range::new(place.to, to.min(self.text.len_chars()))]
            .map(|side| self.slice(side))
    }

    /// The same, up to the nearest line breaks.
    pub fn rest_of_lines(&self, place: Range, reach: usize) -> [String; 2] {
        let [before, after] = self.around(place, reach);
        [before.rsplit('\n').next(), after.split('\n').next()].map(|rest| rest.unwrap_or_default().into())
    }

    /// `own` is what counts as the text of the place.
    pub fn neighbours(&self, place: Range, own: &str) -> Neighbours {
        let [before, after] = self.around(place, Neighbours::REACH);
        Neighbours::of(&before, own, &after)
    }
}
