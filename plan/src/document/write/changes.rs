//! Changes to the marked text, and what a merge of clean texts comes to there.

use std::{cell::LazyCell, collections::HashSet};

use ropey::Rope;

use crate::{
    document::{numbers::Numbered, state::Document, suggestions::Mark},
    event::{AnchorKey, DocumentEvent},
    text::{
        self, Edges, Mapping, Op, Range, Replacement, diff,
        merge::{Merge, Move},
    },
};

#[derive(Default)]
pub struct Changes {
    /// In order and apart.
    pub replacements: Vec<Replacement>,
    /// What they delete and insert again unchanged, in the order of the text before them.
    pub moves: Vec<Move>,
}

impl From<Vec<Replacement>> for Changes {
    fn from(replacements: Vec<Replacement>) -> Self {
        Self { replacements, moves: Vec::new() }
    }
}

impl Changes {
    /// From the first to the last.
    pub fn span(&self) -> Option<Range> {
        Some(Range::new(self.replacements.first()?.range.from, self.replacements.last()?.range.to))
    }

    /// Where a range goes, if they move all of it in one piece.
    pub fn moved(&self, range: Range) -> Option<Range> {
        moved(&self.moves, range)
    }
}

fn moved(moves: &[Move], range: Range) -> Option<Range> {
    let Move { from, to } = moves[..moves.partition_point(|it| it.from.from <= range.from)].last()?;
    from.contains(range).then(|| Range::sized(range.from - from.from + to.from, range.len()))
}

/// The stretches that stay the same in blocks that were moved and perhaps edited.
fn unchanged(blocks: &[Move], before: &Rope, after: &Rope) -> Vec<Move> {
    let mut stretches = Vec::new();
    for block in blocks {
        let edits = diff::replacements(&text::slice(before, block.from), &text::slice(after, block.to));
        let op = Op::replacing(block.from.len(), &edits);
        let (mapping, all) = (Mapping::of(&op), Range::new(0, block.from.len()));
        stretches.extend(all.without(edits.iter().map(|edit| edit.range)).into_iter().map(|same| Move {
            from: same.offset_by(block.from.from),
            to: mapping.range(same, Edges::Closed).offset_by(block.to.from),
        }));
    }
    stretches
}

impl Document {
    /// Carries a merge into the clean text over to the marked text. With `may_move`, the suggestions in
    /// moved text go with it.
    pub(super) fn among_suggestions(&self, merge: &Merge, may_move: bool) -> Changes {
        let (clean, marks) = (self.clean(), self.marks());
        let shown: Vec<(Range, &Mark)> =
            marks.iter().map(|mark| (clean.to_clean(mark.layout.range), mark)).collect();
        let to_marked = |range: Range| outside_marks(clean.to_marked(range), &marks);
        if merge.moves.is_empty() || !may_move {
            let place = |change: &Replacement| Replacement::new(to_marked(change.range), &change.text);
            return merge.changes.iter().map(place).collect::<Vec<_>>().into();
        }
        let op = Op::replacing(clean.rope().len_chars(), &merge.changes);
        let (splices, mut after) = (op.splices(), clean.rope().clone());
        op.apply(&mut after);
        let mut stretches = unchanged(&merge.moves, clean.rope(), &after);
        let is_cut = |range: Range| {
            let first = shown.partition_point(|(old, _)| old.to <= range.from);
            let mut inside = shown[first..].iter().take_while(|(old, _)| old.from < range.to);
            inside.any(|(old, mark)| !range.contains(*old) || mark.suggestion.is_damaged())
        };
        let deleted: Vec<Range> = splices.iter().map(|splice| splice.old).collect();
        let is_deleted = |range: Range| {
            deleted.get(deleted.partition_point(|it| it.to < range.to)).is_some_and(|it| it.contains(range))
        };
        stretches.retain(|stretch| is_deleted(stretch.from) && !is_cut(stretch.from));
        stretches.sort_by_key(|stretch| stretch.to);

        // A suggested insertion at the edge of moved text goes with the words on its line.
        let with_insertions = |range: Range, starts_deletion: bool| {
            let starts_line = |position: usize| position == 0 || clean.rope().char(position - 1) == '\n';
            let insertions = |position: usize| {
                let here = &shown[shown.partition_point(|(old, _)| old.from < position)..];
                here.iter()
                    .take_while(move |(old, _)| *old == Range::at(position))
                    .map(|it| it.1.layout.range)
            };
            let marked = to_marked(range);
            let first = insertions(range.from).next().filter(|_| starts_line(range.from) && !starts_deletion);
            let last = insertions(range.to).last().filter(|_| !starts_line(range.to));
            Range::new(first.map_or(marked.from, |it| it.from), last.map_or(marked.to, |it| it.to))
        };
        let ends: HashSet<usize> = stretches.iter().map(|stretch| stretch.from.to).collect();
        let starts_deletion = |at: usize| deleted.binary_search_by_key(&at, |it| it.from).is_ok();

        let (mut changes, mut stretches) = (Changes::default(), stretches.into_iter().peekable());
        // How much of the marked text lies before the splice, and how long that is afterwards.
        let (mut passed, mut position) = (0, 0);
        for splice in &splices {
            let ends_move = !splice.old.is_empty() && ends.contains(&splice.old.to);
            let range = if ends_move { with_insertions(splice.old, true) } else { to_marked(splice.old) };
            let (mut text, mut done) = (String::new(), splice.new.from);
            position += range.from.saturating_sub(passed);
            while let Some(stretch) = stretches.next_if(|stretch| stretch.to.from < splice.new.to) {
                if stretch.to.from < done || stretch.to.to > splice.new.to {
                    continue;
                }
                let from = with_insertions(stretch.from, starts_deletion(stretch.from.from));
                text.extend([text::slice(&after, Range::new(done, stretch.to.from)), self.slice(from)]);
                let to = Range::sized(position + stretch.to.from - done, from.len());
                changes.moves.push(Move { from, to });
                (done, position) = (stretch.to.to, to.to);
            }
            text.push_str(&text::slice(&after, Range::new(done, splice.new.to)));
            (passed, position) = (range.to, position + splice.new.to - done);
            changes.replacements.push(Replacement { range, text });
        }
        changes.moves.sort_by_key(|stretch| stretch.from);
        changes
    }

    /// The suggestions that the changes would break.
    pub(super) fn marks_in_the_way(&self, changes: &Changes) -> Vec<Mark<'_>> {
        let ranges: Vec<Range> = changes.replacements.iter().map(|change| change.range).collect();
        let mut marks = self.marks_in(&ranges);
        marks.retain(|Mark { layout, .. }| {
            layout.range.overlaps_any(&ranges) && changes.moved(layout.range).is_none()
        });
        marks
    }

    /// The marked text after an operation.
    pub(super) fn changed(&self, op: &Op) -> Rope {
        let mut text = self.text().clone();
        op.apply(&mut text);
        text
    }

    /// The events that put anchors where the operation moves their text.
    pub(super) fn moved_anchors(&self, op: &Op, moves: &[Move]) -> Vec<DocumentEvent> {
        let mapping = Mapping::of(op);
        let after = LazyCell::new(|| self.changed(op));
        // An anchor that begins with its item's number goes where the words go, and takes the new number.
        let renumbered = |anchor: Range| {
            let near = mapping.splices().partition_point(|splice| splice.old.to < anchor.from);
            mapping.splices().get(near).filter(|splice| splice.old.from < anchor.to)?;
            let item = Numbered::at(self.text(), anchor.from)?;
            let words = Some(Range::new(item.digits.to + 2, anchor.to))
                .filter(|words| anchor.from < item.digits.to && words.from < words.to)?;
            let words = moved_anchor(words, moves, &mapping).unwrap_or(mapping.range(words, Edges::Closed));
            let now = Numbered::at(&after, words.from).filter(|it| it.digits.to + 2 == words.from)?;
            let start = if anchor.from == item.line { now.line } else { now.digits.from };
            Some(Range::new(start, words.to)).filter(|_| !words.is_empty())
        };
        let follow = |(key, anchor): (&AnchorKey, Range)| match key {
            AnchorKey::Suggestion(id) => {
                let Mark { suggestion, layout } = self.mark(id).ok()?;
                let [old, new] = [layout.old, layout.new].map(|half| moved(moves, half?));
                Some(DocumentEvent::Suggested(
                    suggestion.placed(moved(moves, layout.range)?, old, new).into(),
                ))
            }
            _ => (renumbered(anchor).or_else(|| moved_anchor(anchor, moves, &mapping)))
                .filter(|range| !moves.is_empty() || *range != mapping.range(anchor, Edges::Closed))
                .map(|range| DocumentEvent::Anchored(key.clone(), range)),
        };
        let may_follow =
            |(key, _): &(&AnchorKey, Range)| !moves.is_empty() || !matches!(key, AnchorKey::Suggestion(_));
        let mut anchors: Vec<_> = self.anchors().iter().filter(may_follow).collect();
        anchors.sort_unstable();
        anchors.into_iter().filter_map(follow).collect()
    }
}

/// A range that begins or ends with a suggestion's old text does so with its whole mark. A point before
/// the old text is before the mark.
fn outside_marks(mut range: Range, marks: &[Mark<'_>]) -> Range {
    let around = |position: usize| {
        let next = marks.get(marks.partition_point(|mark| mark.layout.range.to <= position))?;
        Some((next.layout.range, next.layout.old?)).filter(|_| next.layout.range.from < position)
    };
    let is_point = range.is_empty();
    if let Some((whole, _)) = around(range.from).filter(|(_, old)| old.from == range.from) {
        range = Range::new(whole.from, if is_point { whole.from } else { range.to });
    }
    if let Some((whole, _)) = around(range.to).filter(|(_, old)| old.to == range.to && !is_point) {
        range.to = whole.to;
    }
    range
}

/// An anchor goes where most of its text goes. None if most of it stays.
fn moved_anchor(anchor: Range, moves: &[Move], mapping: &Mapping<'_>) -> Option<Range> {
    if anchor.is_empty() {
        return moved(moves, anchor).filter(|_| moves.iter().any(|it| it.from.overlaps(anchor)));
    }
    let first = moves.partition_point(|it| it.from.to <= anchor.from);
    let pieces: Vec<Range> = (moves[first..].iter().take_while(|it| it.from.from < anchor.to))
        .filter_map(|it| moved(moves, Range::new(it.from.from.max(anchor.from), it.from.to.min(anchor.to))))
        .collect();
    let longest = *pieces.iter().max_by_key(|piece| piece.len())?;
    let stayed = mapping.pieces(&[anchor]);
    let hull = |pieces: &[Range]| {
        pieces.iter().copied().reduce(|a, b| Range::new(a.from.min(b.from), a.to.max(b.to)))
    };
    let is_together = |hull: &Range| hull.len() <= anchor.len() + anchor.len() / 2 + 8;
    let total = |pieces: &[Range]| pieces.iter().map(|piece| piece.len()).sum::<usize>();
    // Blocks may only have changed places within it.
    hull(&[pieces.as_slice(), &stayed].concat()).filter(is_together).or_else(|| {
        (total(&pieces) > total(&stayed)).then(|| hull(&pieces).filter(is_together).unwrap_or(longest))
    })
}
