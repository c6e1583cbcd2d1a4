//! Carries ranges through an operation.

use crate::{Op, Range, Splice};

/// Whether text typed at the very edge of a range joins it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edges {
    Closed,
    Open,
}

#[derive(Debug)]
pub struct Mapping<'a>(Vec<Splice<'a>>);

impl<'a> Mapping<'a> {
    pub fn of(op: &'a Op) -> Self {
        Self(op.splices())
    }

    /// From the text after the operation to the text before it. It knows only positions, not the inserted text.
    pub fn reversed(&self) -> Mapping<'static> {
        Mapping(self.0.iter().map(|splice| Splice { old: splice.new, new: splice.old, text: "" }).collect())
    }

    pub fn splices(&self) -> &[Splice<'a>] {
        &self.0
    }

    /// From the first change to the last, in the text before and in the text after.
    pub fn span(&self) -> Option<(Range, Range)> {
        let (first, last) = (self.0.first()?, self.0.last()?);
        Some((Range::new(first.old.from, last.old.to), Range::new(first.new.from, last.new.to)))
    }

    /// Text that replaces something inside the range joins it; text that replaces something across
    /// one of its edges does not.
    pub fn range(&self, range: Range, edges: Edges) -> Range {
        let joins = |splice: &Splice<'_>| {
            range.contains(splice.old) && (edges == Edges::Open || range.overlaps(splice.old))
        };
        let from = match self.touching(range.from) {
            Ok(splice) if joins(splice) => splice.new.from,
            // A point just before replaced text stays before it.
            Ok(splice) if range == Range::at(splice.old.from) && !splice.old.is_empty() => splice.new.from,
            Ok(splice) => splice.new.to,
            Err(moved) => moved,
        };
        let to = match self.touching(range.to) {
            Ok(splice) if joins(splice) => splice.new.to,
            Ok(splice) => splice.new.from,
            Err(moved) => moved,
        };
        Range::new(from, to.max(from))
    }

    pub fn position(&self, position: usize) -> usize {
        self.range(Range::at(position), Edges::Closed).from
    }

    /// Follows the very characters: a piece shrinks with deletions and splits around insertions.
    #[must_use]
    pub fn pieces(&self, pieces: &[Range]) -> Vec<Range> {
        let kept = |piece: &Range| {
            let first = self.0.partition_point(|splice| splice.old.to <= piece.from);
            let cuts = self.0[first..].iter().take_while(|splice| splice.old.from < piece.to);
            piece.without(cuts.map(|splice| splice.old))
        };
        pieces.iter().flat_map(kept).map(|part| self.range(part, Edges::Closed)).collect()
    }

    /// The splice at a position, or else where the position moves to.
    fn touching(&self, position: usize) -> Result<&Splice<'a>, usize> {
        let next = self.0.partition_point(|splice| splice.old.to < position);
        match self.0.get(next) {
            Some(splice) if splice.old.from <= position => Ok(splice),
            _ => Err(self.0[..next].last().map_or(position, |last| position - last.old.to + last.new.to)),
        }
    }
}

/// Carries ranges through one operation after another.
pub fn carry<'a>(ops: &[&Op], ranges: impl IntoIterator<Item = &'a mut Range>, edges: Edges) {
    let mut ranges: Vec<&mut Range> = ranges.into_iter().collect();
    for op in ops {
        let mapping = Mapping::of(op);
        ranges.iter_mut().for_each(|range| **range = mapping.range(**range, edges));
    }
}
