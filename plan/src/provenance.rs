//! Who wrote each character, in which run, and where runs' deletions lie.
//!
//! The text is shadowed by a list of spans. What a run deletes stays in the list as a grave that
//! points into the log, so any run can be undone without replaying what came after it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{Revision, RunNumber, text::Range};

/// Spans per chunk. An edit touches one chunk, however long the plan is.
const CHUNK_SPANS: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Credit {
    /// An index into the plan's actors; None for the starting draft.
    pub author: Option<u32>,
    pub run: Option<RunNumber>,
}

/// Text that a run deleted. It is at `offset` in what the edit of `revision` removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grave {
    pub run: RunNumber,
    pub revision: Revision,
    pub offset: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredSpan", into = "StoredSpan")]
struct Span {
    len: usize,
    credit: Credit,
    grave: Option<Box<Grave>>,
}

type StoredSpan = (usize, Option<u32>, Option<RunNumber>, Option<Box<Grave>>);

impl From<StoredSpan> for Span {
    fn from((len, author, run, grave): StoredSpan) -> Self {
        Self { len, credit: Credit { author, run }, grave }
    }
}

impl From<Span> for StoredSpan {
    fn from(span: Span) -> Self {
        (span.len, span.credit.author, span.credit.run, span.grave)
    }
}

impl Span {
    fn width(&self) -> usize {
        if self.grave.is_some() { 0 } else { self.len }
    }

    fn deleted_by(&self) -> Option<RunNumber> {
        self.grave.as_ref().map(|grave| grave.run)
    }
}

#[derive(Clone, Debug, Default)]
struct Chunk {
    width: usize,
    spans: Vec<Span>,
}

impl Chunk {
    fn of(spans: &[Span]) -> Self {
        Self { width: spans.iter().map(Span::width).sum(), spans: spans.to_vec() }
    }

    /// Splits the span across `offset`, and gives the index just after the character before it.
    fn cut(&mut self, mut offset: usize) -> usize {
        let mut index = 0;
        while offset > 0 {
            let span = &mut self.spans[index];
            index += 1;
            if offset < span.width() {
                let rest = Span { len: span.len - offset, ..span.clone() };
                span.len = offset;
                self.spans.insert(index, rest);
                break;
            }
            offset -= span.width();
        }
        index
    }

    fn merge_neighbours(&mut self) {
        self.spans.dedup_by(|next, last| {
            let alike = next.credit == last.credit && next.grave.is_none() && last.grave.is_none();
            last.len += if alike { next.len } else { 0 };
            alike
        });
    }
}

/// One step of undoing: text to remove, or a grave to open at a point.
pub enum Reversal {
    Remove(Range),
    Restore { at: usize, len: usize, grave: Grave },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Vec<Span>", into = "Vec<Span>")]
pub struct Provenance {
    /// Never empty.
    chunks: Vec<Chunk>,
    /// The last chunk edited and where it starts: edits come in order, or close together.
    cursor: (usize, usize),
}

impl From<Vec<Span>> for Provenance {
    fn from(spans: Vec<Span>) -> Self {
        let mut chunks: Vec<Chunk> = spans.chunks(CHUNK_SPANS / 2).map(Chunk::of).collect();
        chunks.resize_with(chunks.len().max(1), Chunk::default);
        Self { chunks, cursor: (0, 0) }
    }
}

impl From<Provenance> for Vec<Span> {
    fn from(provenance: Provenance) -> Self {
        let spans = provenance.chunks.into_iter().flat_map(|chunk| chunk.spans).collect();
        let mut whole = Chunk { width: 0, spans };
        whole.merge_neighbours();
        whole.spans
    }
}

impl Default for Provenance {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl PartialEq for Provenance {
    fn eq(&self, other: &Self) -> bool {
        Vec::from(self.clone()) == Vec::from(other.clone())
    }
}

impl Provenance {
    /// New text goes before any graves at its position.
    pub fn insert(&mut self, position: usize, len: usize, credit: Credit) {
        if len == 0 {
            return;
        }
        let (chunk, start) = self.seek(position);
        let index = chunk.cut(position - start);
        chunk.spans.insert(index, Span { len, credit, grave: None });
        chunk.width += len;
        self.tidy();
    }

    /// With a grave, the text can be restored later.
    pub fn remove(&mut self, range: Range, mut grave: Option<Grave>) {
        let mut left = range.len();
        while left > 0 {
            let (chunk, start) = self.seek(range.from + 1);
            let offset = range.from - start;
            let taken = left.min(chunk.width - offset);
            let (first, end) = (chunk.cut(offset), chunk.cut(offset + taken));
            for span in chunk.spans[first..end].iter_mut().filter(|span| span.grave.is_none()) {
                match &mut grave {
                    Some(grave) => {
                        span.grave = Some(Box::new(*grave));
                        grave.offset += span.len;
                    }
                    None => span.len = 0,
                }
            }
            chunk.spans.retain(|span| span.len > 0);
            chunk.width -= taken;
            left -= taken;
            self.tidy();
        }
    }

    /// The first chunk that reaches `position`, and where it starts.
    fn seek(&mut self, position: usize) -> (&mut Chunk, usize) {
        let (index, start) = &mut self.cursor;
        while *index > 0 && position <= *start {
            *index -= 1;
            *start -= self.chunks[*index].width;
        }
        while position > *start + self.chunks[*index].width {
            *start += self.chunks[*index].width;
            *index += 1;
        }
        (&mut self.chunks[*index], *start)
    }

    fn tidy(&mut self) {
        let index = self.cursor.0;
        self.chunks[index].merge_neighbours();
        let spans = &self.chunks[index].spans;
        if spans.len() > CHUNK_SPANS {
            let halves = spans.split_at(spans.len() / 2);
            let halves = [Chunk::of(halves.0), Chunk::of(halves.1)];
            self.chunks.splice(index..=index, halves);
        } else if spans.is_empty() && index + 1 < self.chunks.len() {
            self.chunks.remove(index);
        }
    }

    /// Each span with its place in the text; a grave's is a point.
    fn placed(&self) -> impl Iterator<Item = (Range, &Span)> {
        self.chunks.iter().flat_map(|chunk| &chunk.spans).scan(0, |position, span| {
            let range = Range::sized(*position, span.width());
            *position = range.to;
            Some((range, span))
        })
    }

    /// The standing text in order, with who wrote it.
    pub fn credits(&self) -> impl Iterator<Item = (Range, Credit)> {
        self.placed().filter(|(range, _)| !range.is_empty()).map(|(range, span)| (range, span.credit))
    }

    /// For each of these runs, its standing text and the points where it only deleted.
    pub fn footprints(&self, runs: &BTreeSet<RunNumber>) -> BTreeMap<RunNumber, Vec<Range>> {
        let mut footprints: BTreeMap<RunNumber, Vec<Range>> = BTreeMap::new();
        if runs.is_empty() {
            return footprints;
        }
        for (range, span) in self.placed() {
            let Some(run) = span.deleted_by().or(span.credit.run).filter(|run| runs.contains(run)) else {
                continue;
            };
            let ranges = footprints.entry(run).or_default();
            match ranges.last_mut() {
                Some(last) if last.to == range.from => last.to = range.to,
                _ => ranges.push(range),
            }
        }
        footprints
    }

    /// Other runs that deleted these runs' text, wrote in the middle of it, or deleted all around
    /// one of their deletions.
    pub fn dependants(&self, runs: &BTreeSet<RunNumber>) -> BTreeSet<RunNumber> {
        let ours = |run: Option<RunNumber>| run.is_some_and(|run| runs.contains(&run));
        let spans: Vec<&Span> = self.placed().map(|(_, span)| span).collect();
        let mut found: BTreeSet<RunNumber> =
            spans.iter().filter(|span| ours(span.credit.run)).filter_map(|span| span.deleted_by()).collect();
        let later = |run: &RunNumber, than: Option<RunNumber>| Some(*run) > than;
        let stretches: Vec<&Span> = (spans
            .chunk_by(|a, b| a.credit.run == b.credit.run && a.deleted_by() == b.deleted_by()))
        .map(|alike| alike[0])
        .collect();
        for window in stretches.windows(3) {
            let &[before, middle, after] = window else { continue };
            if ours(before.credit.run) && before.credit.run == after.credit.run && middle.grave.is_none() {
                found.extend(middle.credit.run.filter(|run| later(run, before.credit.run)));
            }
            if ours(middle.deleted_by()) && before.deleted_by() == after.deleted_by() {
                found.extend(before.deleted_by().filter(|run| later(run, middle.deleted_by())));
            }
        }
        &found - runs
    }

    /// What undoing these runs does to the text, in order.
    pub fn reversal(&self, runs: &BTreeSet<RunNumber>) -> Vec<Reversal> {
        let step = |(range, span): (Range, &Span)| match (
            &span.grave,
            span.credit.run.is_some_and(|run| runs.contains(&run)),
        ) {
            (None, true) => Some(Reversal::Remove(range)),
            (Some(grave), false) if runs.contains(&grave.run) => {
                Some(Reversal::Restore { at: range.from, len: span.len, grave: **grave })
            }
            _ => None,
        };
        self.placed().filter_map(step).collect()
    }

    /// Follows the text through [`Self::reversal`]. Restored text is its first author's again.
    pub fn undo(&mut self, runs: &[RunNumber]) {
        let mut spans = Vec::from(std::mem::take(self));
        spans.retain(|span| !span.credit.run.is_some_and(|run| runs.contains(&run)));
        for span in &mut spans {
            span.grave.take_if(|grave| runs.contains(&grave.run));
        }
        *self = spans.into();
    }
}
