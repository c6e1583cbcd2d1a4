//! States a new text as changes to the old one, given the blocks that they share.

use super::{Contest, Merge, Move, hunks, sequence};
use crate::{
    Bytes, CodePoints, Range, Replacement,
    diff::{self, Hunk},
};

/// Outweighs any text, so that all else moves around a contested block.
const CONTESTED_WEIGHT: u64 = 1 << 36;

/// One block in both texts.
pub struct Pair {
    pub old: Bytes,
    pub new: Bytes,
    pub contested: bool,
}

impl Pair {
    pub fn new(old: Bytes, new: Bytes) -> Self {
        Self { old, new, contested: false }
    }
}

#[derive(Default)]
pub struct Changes {
    hunks: Vec<Hunk>,
    /// So many hunks come before a contested block, and may not grow past it.
    sealed: usize,
    moves: Vec<Hunk>,
    pub moves_a_contest: bool,
}

/// The pairs are in the order of the new text.
pub fn between(old: &str, new: &str, pairs: &[Pair]) -> Changes {
    let weight = |pair: &Pair| if pair.contested { CONTESTED_WEIGHT } else { pair.old.len() as u64 + 1 };
    let weighed: Vec<(usize, u64)> =
        pairs.iter().map(|pair| (pair.old.start + pair.old.end, weight(pair))).collect();
    let end = Pair::new(old.len()..old.len(), new.len()..new.len());
    let (mut changes, mut done, mut budget) = (Changes::default(), (0, 0), hunks::BUDGET);
    for (pair, stays) in pairs.iter().zip(sequence::in_order(&weighed)).chain([(&end, true)]) {
        let block = Hunk { old: pair.old.clone(), new: pair.new.clone() };
        if !stays {
            changes.moves_a_contest |= pair.contested;
            changes.add_move(old, new, block);
            continue;
        }
        let gap = Hunk { old: done.0..block.old.start, new: done.1..block.new.start };
        let (before, after) = (&old[gap.old.clone()], &new[gap.new.clone()]);
        if before != after {
            changes.add(old, new, diff::differing_lines(before, after).within(&gap));
        }
        let (before, after) = (&old[block.old.clone()], &new[block.new.clone()]);
        if before != after {
            for hunk in hunks::between(before, after, &mut budget) {
                changes.add(old, new, hunk.within(&block));
            }
        }
        done = (block.old.end, block.new.end);
        if pair.contested {
            changes.sealed = changes.hunks.len();
        }
    }
    changes
}

impl Changes {
    /// Words that go at the end of one block and come at the start of the next have not changed: a
    /// paragraph was split or joined.
    fn add(&mut self, old: &str, new: &str, hunk: Hunk) {
        let Some(last) = self.hunks[self.sealed..].last_mut() else { return self.hunks.push(hunk) };
        if (last.old.is_empty() || last.new.is_empty()) && hunk.old.start - last.old.end < last.size() {
            let both = Hunk { old: last.old.start..hunk.old.end, new: last.new.start..hunk.new.end };
            let rest = diff::trim(&old[both.old.clone()], &new[both.new.clone()]).within(&both);
            if 2 * rest.size() < last.size() + hunk.size() {
                return *last = rest;
            }
        }
        if last.old.end == hunk.old.start {
            (last.old.end, last.new.end) = (hunk.old.end, hunk.new.end);
        } else {
            self.hunks.push(hunk);
        }
    }

    /// Neighbours that moved together are one move.
    fn add_move(&mut self, old: &str, new: &str, block: Hunk) {
        let is_blank = |text: &str| text.bytes().all(|byte| byte.is_ascii_whitespace());
        match self.moves.last_mut() {
            Some(last)
                if old.get(last.old.end..block.old.start).is_some_and(is_blank)
                    && is_blank(&new[last.new.end..block.new.start]) =>
            {
                (last.old.end, last.new.end) = (block.old.end, block.new.end);
            }
            _ => self.moves.push(block),
        }
    }

    /// Finds a contested run of the new text in the old one. Changes within it split it.
    pub fn locate(&self, run: Contest) -> Vec<Contest> {
        let Bytes { start, end } = run.merged;
        let first = self.hunks.partition_point(|hunk| hunk.new.end <= start);
        let within = || self.hunks[first..].iter().take_while(|hunk| hunk.new.start < end);
        let to_old = |passed: &[Hunk], at: usize| {
            passed.last().map_or(at, |last| last.old.end + at.saturating_sub(last.new.end))
        };
        let from = to_old(&self.hunks[..first], start);
        let from = within().next().map_or(from, |hunk| from.min(hunk.old.start));
        let to = to_old(&self.hunks[..first + within().count()], end);
        let mut pieces =
            Range::new(from, to).without(within().map(|hunk| Range::new(hunk.old.start, hunk.old.end)));
        pieces.extend(pieces.is_empty().then_some(Range::at(from)));
        let mut proposed = run.proposed;
        let contest = |piece: Range| Contest {
            base: run.base.clone(),
            current: piece.from..piece.to,
            merged: start..end,
            proposed: std::mem::take(&mut proposed),
        };
        pieces.into_iter().map(contest).collect()
    }

    pub fn into_merge(self, old: &str, new: &str) -> Merge {
        let (mut in_old, mut in_new) = (CodePoints::new(old), CodePoints::new(new));
        let replacement = |hunk: Hunk| Replacement::new(in_old.range(&hunk.old), &new[hunk.new]);
        let changes = self.hunks.into_iter().filter(|hunk| hunk.size() > 0).map(replacement).collect();
        // Counting code points is cheap only in order.
        let mut moves: Vec<(Range, Bytes)> =
            self.moves.into_iter().map(|it| (in_new.range(&it.new), it.old)).collect();
        moves.sort_by_key(|(_, from)| from.start);
        let moves = moves.into_iter().map(|(to, from)| Move { from: in_old.range(&from), to }).collect();
        Merge { changes, moves, conflicts: Vec::new() }
    }
}
