//! Stretches of text, counted in code points.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum BadRange {
    #[error("range {0} ends before it starts; the text is {1} code points long")]
    Backwards(Range, usize),
    #[error("range {0} runs off the end of the text; the text is {1} code points long")]
    OffTheEnd(Range, usize),
}

/// `[from, to]` in code points, end excluded.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS, JsonSchema,
)]
#[serde(from = "[usize; 2]", into = "[usize; 2]")]
#[ts(type = "[number, number]")]
#[schemars(inline)]
pub struct Range {
    pub from: usize,
    pub to: usize,
}

impl Range {
    pub const fn new(from: usize, to: usize) -> Self {
        Self { from, to }
    }

    pub const fn at(position: usize) -> Self {
        Self::new(position, position)
    }

    pub const fn sized(from: usize, len: usize) -> Self {
        Self::new(from, from + len)
    }

    pub const fn len(self) -> usize {
        self.to - self.from
    }

    pub const fn is_empty(self) -> bool {
        self.from == self.to
    }

    /// Whether the two share a character, or one is a point strictly inside the other.
    pub const fn overlaps(self, other: Self) -> bool {
        self.from < other.to && other.from < self.to
    }

    /// The others must be in order and apart.
    pub fn overlaps_any(self, others: &[Self]) -> bool {
        others
            .get(others.partition_point(|other| other.to <= self.from))
            .is_some_and(|other| other.overlaps(self))
    }

    pub const fn contains(self, other: Self) -> bool {
        self.from <= other.from && other.to <= self.to
    }

    /// For a range from outside, before anything else is done with it.
    pub fn check_within(self, len: usize) -> Result<(), BadRange> {
        match self {
            Self { from, to } if from > to => Err(BadRange::Backwards(self, len)),
            Self { to, .. } if to > len => Err(BadRange::OffTheEnd(self, len)),
            _ => Ok(()),
        }
    }

    /// How many code points the two share.
    pub fn shared_len(self, other: Self) -> usize {
        self.to.min(other.to).saturating_sub(self.from.max(other.from))
    }

    /// What is left between sorted cuts. An empty cut still splits.
    pub fn without(self, cuts: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut left = Vec::new();
        let mut from = self.from;
        for cut in cuts.into_iter().chain([Self::at(self.to)]) {
            if from < cut.from.min(self.to) {
                left.push(Self::new(from, cut.from.min(self.to)));
            }
            from = from.max(cut.to);
        }
        left
    }

    /// With so much more on each side. It may then reach past the end of its text.
    #[must_use]
    pub const fn widened(self, by: usize) -> Self {
        Self::new(self.from.saturating_sub(by), self.to + by)
    }

    #[must_use]
    pub const fn offset_by(self, offset: usize) -> Self {
        Self::new(self.from + offset, self.to + offset)
    }
}

impl From<[usize; 2]> for Range {
    fn from([from, to]: [usize; 2]) -> Self {
        Self { from, to }
    }
}

impl From<Range> for [usize; 2] {
    fn from(range: Range) -> Self {
        [range.from, range.to]
    }
}

impl fmt::Display for Range {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "[{},{}]", self.from, self.to)
    }
}

/// How many code points at each end of a text some edits have left alone.
#[derive(Clone, Copy, Debug)]
pub struct Unchanged {
    start: usize,
    end: usize,
}

impl Unchanged {
    /// All outside a range of a text that is `len` long.
    pub fn outside(range: Range, len: usize) -> Self {
        Self { start: range.from.min(len), end: len.saturating_sub(range.to) }
    }

    /// What two edits, one after the other, have both left alone.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.min(other.end) }
    }

    /// What lies between, in the text before or after the edits, which is `len` long.
    pub const fn rest(self, len: usize) -> Range {
        Range::new(self.start, len - self.end)
    }
}

/// Joins sorted ranges that overlap or touch, and drops the empty ones.
pub fn coalesce(ranges: impl IntoIterator<Item = Range>) -> Vec<Range> {
    let mut joined: Vec<Range> = Vec::new();
    for range in ranges.into_iter().filter(|range| !range.is_empty()) {
        match joined.last_mut() {
            Some(last) if range.from <= last.to => last.to = last.to.max(range.to),
            _ => joined.push(range),
        }
    }
    joined
}
