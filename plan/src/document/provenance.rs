//! Who wrote each character, in which run, and where runs' deletions lie.
//!
//! The text is shadowed by a list of spans. What a run deletes stays in the list as a tombstone,
//! which shows where the run worked and whose text an undo puts back. So does what a verdict on a suggestion deletes.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{
    event::{Cause, Edit},
    ids::{ActorId, Revision, RunNumber},
    text::{Mapping, Range, Splice},
};

/// Spans per chunk. An edit touches one chunk, however long the plan is.
const CHUNK_SPANS: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Credit {
    /// An index into the list of authors; None for the starting draft.
    author: Option<u32>,
    run: Option<RunNumber>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "CompactSpan", into = "CompactSpan")]
struct Span {
    len: usize,
    credit: Credit,
    /// Such a span is a tombstone, and has no width.
    deletion: Option<Deletion>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Deletion(pub Revision, pub Option<RunNumber>);

type CompactSpan = (usize, Option<u32>, Option<RunNumber>, Option<Deletion>);

impl From<CompactSpan> for Span {
    fn from((len, author, run, deletion): CompactSpan) -> Self {
        Self { len, credit: Credit { author, run }, deletion }
    }
}

impl From<Span> for CompactSpan {
    fn from(span: Span) -> Self {
        (span.len, span.credit.author, span.credit.run, span.deletion)
    }
}

impl Span {
    fn width(&self) -> usize {
        if self.deletion.is_some() { 0 } else { self.len }
    }

    fn deleted_by(&self) -> Option<RunNumber> {
        self.deletion?.1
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
            let alike = next.credit == last.credit && next.deletion == last.deletion;
            last.len += if alike { next.len } else { 0 };
            alike
        });
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Flat", into = "Flat")]
pub struct Provenance {
    authors: Vec<ActorId>,
    /// Never empty.
    chunks: Vec<Chunk>,
    /// The last chunk edited and where it starts: edits come in order, or close together.
    cursor: (usize, usize),
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Flat(Vec<ActorId>, Vec<Span>);

impl From<Flat> for Provenance {
    fn from(Flat(authors, spans): Flat) -> Self {
        let mut chunks: Vec<Chunk> = spans.chunks(CHUNK_SPANS / 2).map(Chunk::of).collect();
        chunks.resize_with(chunks.len().max(1), Chunk::default);
        Self { authors, chunks, cursor: (0, 0) }
    }
}

impl From<Provenance> for Flat {
    fn from(provenance: Provenance) -> Self {
        let spans = provenance.chunks.into_iter().flat_map(|chunk| chunk.spans).collect();
        let mut whole = Chunk { width: 0, spans };
        whole.merge_neighbours();
        Self(provenance.authors, whole.spans)
    }
}

impl Default for Provenance {
    fn default() -> Self {
        Flat::default().into()
    }
}

impl PartialEq for Provenance {
    fn eq(&self, other: &Self) -> bool {
        Flat::from(self.clone()) == Flat::from(other.clone())
    }
}

impl Provenance {
    pub(super) fn of_draft(len: usize) -> Self {
        let mut provenance = Self::default();
        provenance.insert(0, len, Credit::default());
        provenance
    }

    pub(super) fn follow(&mut self, edit: &Edit, mapping: &Mapping<'_>) {
        let (run, deleted_by_runs) = match &edit.cause {
            Cause::Undid(runs) => return self.undo(runs, mapping),
            Cause::Typed(..) => (None, &[][..]),
            Cause::Wrote(run) => (*run, &[][..]),
            Cause::Settled(deleted) => (None, &deleted[..]),
        };
        let by = |run| Some(Deletion(edit.revision, run));
        let deletion = by(run).filter(|_| run.is_some() || matches!(edit.cause, Cause::Settled(_)));
        let mut deleted_by_runs = deleted_by_runs.iter().peekable();
        let author = self.authors.iter().position(|author| *author == edit.by).unwrap_or_else(|| {
            self.authors.push(edit.by.clone());
            self.authors.len() - 1
        });
        for splice in mapping.splices() {
            let at = splice.new.from;
            // Inserting first puts the new text right after what it replaces, not after older tombstones.
            self.insert(at + splice.old.len(), splice.new.len(), Credit { author: Some(author as u32), run });
            let mut done = splice.old.from;
            while let Some((range, run)) = deleted_by_runs.next_if(|(range, _)| range.to <= splice.old.to) {
                self.remove(Range::sized(at, range.from - done), deletion);
                self.remove(Range::sized(at, range.len()), by(Some(*run)));
                done = range.to;
            }
            self.remove(Range::sized(at, splice.old.to - done), deletion);
        }
    }

    /// New text goes before any tombstones at its position.
    fn insert(&mut self, position: usize, len: usize, credit: Credit) {
        if len == 0 {
            return;
        }
        let (chunk, start) = self.seek(position);
        let index = chunk.cut(position - start);
        chunk.spans.insert(index, Span { len, credit, deletion: None });
        chunk.width += len;
        self.rebalance();
    }

    /// With a deletion it leaves a tombstone.
    fn remove(&mut self, range: Range, deletion: Option<Deletion>) {
        let mut left = range.len();
        while left > 0 {
            let (chunk, start) = self.seek(range.from + 1);
            let offset = range.from - start;
            let taken = left.min(chunk.width - offset);
            let (first, end) = (chunk.cut(offset), chunk.cut(offset + taken));
            for span in chunk.spans[first..end].iter_mut().filter(|span| span.deletion.is_none()) {
                span.deletion = deletion;
                match deletion {
                    None => span.len = 0,
                    // No undo of a run puts this back.
                    Some(Deletion(_, None)) => span.credit = Credit::default(),
                    Some(_) => {}
                }
            }
            chunk.spans.retain(|span| span.len > 0);
            chunk.width -= taken;
            left -= taken;
            self.rebalance();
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

    fn rebalance(&mut self) {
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

    /// Each span with its place in the text; a tombstone's is a point.
    fn placed(&self) -> impl Iterator<Item = (Range, &Span)> {
        self.chunks.iter().flat_map(|chunk| &chunk.spans).scan(0, |position, span| {
            let range = Range::sized(*position, span.width());
            *position = range.to;
            Some((range, span))
        })
    }

    /// The standing text in order, with who wrote it and in which run. The starting draft has no author.
    pub fn credits(&self) -> impl Iterator<Item = (Range, Option<&ActorId>, Option<RunNumber>)> {
        self.placed().filter(|(range, _)| !range.is_empty()).map(|(range, Span { credit, .. })| {
            (range, credit.author.and_then(|index| self.authors.get(index as usize)), credit.run)
        })
    }

    /// Each tombstone's position and length, in order.
    pub fn deletions(&self) -> impl Iterator<Item = (usize, usize, Deletion)> {
        self.placed().filter_map(|(range, span)| Some((range.from, span.len, span.deletion?)))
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
        let of_runs = |span: &&Span| !matches!(span.deletion, Some(Deletion(_, None)));
        let spans: Vec<&Span> = self.placed().map(|(_, span)| span).filter(of_runs).collect();
        let mut found: BTreeSet<RunNumber> =
            spans.iter().filter(|span| ours(span.credit.run)).filter_map(|span| span.deleted_by()).collect();
        let later = |run: &RunNumber, than: Option<RunNumber>| Some(*run) > than;
        let stretches: Vec<&Span> = (spans
            .chunk_by(|a, b| a.credit.run == b.credit.run && a.deleted_by() == b.deleted_by()))
        .map(|alike| alike[0])
        .collect();
        for window in stretches.windows(3) {
            let &[before, middle, after] = window else { continue };
            if ours(before.credit.run)
                && before.credit.run == after.credit.run
                && middle.deleted_by().is_none()
            {
                found.extend(middle.credit.run.filter(|run| later(run, before.credit.run)));
            }
            if ours(middle.deleted_by()) && before.deleted_by() == after.deleted_by() {
                found.extend(before.deleted_by().filter(|run| later(run, middle.deleted_by())));
            }
        }
        &found - runs
    }

    /// What an undo puts back is its first author's again, and what it leaves is no longer the runs'.
    fn undo(&mut self, runs: &[RunNumber], mapping: &Mapping<'_>) {
        let ours = |run: Option<RunNumber>| run.is_some_and(|run| runs.contains(&run));
        let deleted: Vec<(usize, usize, Credit)> = (self.placed())
            .filter(|(_, span)| ours(span.deleted_by()) && !ours(span.credit.run))
            .map(|(range, span)| (range.from, span.len, span.credit))
            .collect();
        let Flat(authors, mut spans) = std::mem::take(self).into();
        spans.retain(|span| !ours(span.deleted_by()));
        spans.iter_mut().filter(|span| ours(span.credit.run)).for_each(|span| span.credit.run = None);
        *self = Flat(authors, spans).into();
        for Splice { old, new, .. } in mapping.splices() {
            self.remove(Range::sized(new.from, old.len()), None);
            // A merge may put a block back on the other side of a blank line.
            let near = &deleted[deleted.partition_point(|(at, ..)| at + 2 < old.from)..];
            let (mut done, mut last) = (new.from, Credit::default());
            for &(_, len, credit) in near.iter().take_while(|(at, ..)| *at <= old.to + 2) {
                let len = len.min(new.to - done);
                self.insert(done, len, credit);
                (done, last) = (done + len, credit);
            }
            self.insert(done, new.to - done, last);
        }
    }
}
