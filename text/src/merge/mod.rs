//! The three-way merge of markdown: blocks first, then words.
//!
//! Each text is parsed into a tree of blocks (`blocks`), and each side's blocks are matched to the
//! base's (`matching`). Their order is merged (`order`, `outline`) apart from their words (`words`).
//! The result is written out (`render`) and stated as changes to the current text (`changes`).

mod blocks;
mod carried;
mod changes;
mod columns;
mod doubling;
mod hunks;
mod matching;
mod neighbours;
mod numbering;
mod opening;
mod order;
mod outline;
mod partial;
mod render;
mod sequence;
mod shortcuts;
mod similarity;
mod splits;
mod versions;
mod words;

use blocks::Document;
pub use blocks::ends_paragraph;
pub use carried::carried;
use changes::Pair;
use matching::Matching;
pub use neighbours::{Neighbours, is_repeat};
pub use opening::Opening;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use versions::Versions;

use crate::{Bytes, CodePoints, Range, Replacement, diff, replaced};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Merge {
    /// What lands: replacements on the current text, in order and apart.
    pub changes: Vec<Replacement>,
    /// Whole blocks, perhaps edited.
    pub moves: Vec<Move>,
    /// In order. None overlaps a change.
    pub conflicts: Vec<Conflict>,
}

impl Merge {
    /// What lands if every conflict is settled for the proposer, in order.
    pub fn all_accepted(&self) -> Vec<Replacement> {
        let offered = self.conflicts.iter().map(Conflict::accepted);
        let mut changes: Vec<Replacement> = self.changes.iter().cloned().chain(offered).collect();
        changes.sort_by_key(|change| change.range);
        changes
    }
}

/// Text that is deleted and inserted again elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Move {
    /// In the text before.
    pub from: Range,
    /// In the text after.
    pub to: Range,
}

/// A contested phrase or run of blocks, where the current text stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    pub base: Range,
    /// A point, if the current text has nothing there.
    pub current: Range,
    /// What the proposer wanted in place of `current`.
    pub proposed: String,
}

impl Conflict {
    /// The change that settles it for the proposer.
    pub fn accepted(&self) -> Replacement {
        Replacement::new(self.current, &self.proposed)
    }
}

/// A [`Conflict`] in bytes, with the place where its current text stands in the merged text.
struct Contest {
    base: Bytes,
    current: Bytes,
    merged: Bytes,
    proposed: String,
}

/// The sides cannot be merged block by block, or not within the work budget.
struct Unmergeable;

/// Carries what `proposed` changed in `base` over to `current`.
pub fn merge(base: &str, current: &str, proposed: &str) -> Merge {
    if proposed == base || proposed == current {
        Merge::default()
    } else if base == current {
        compare(current, proposed)
    } else if let Some(merged) = shortcuts::in_untouched_sections(base, current, proposed) {
        compare(current, &merged)
    } else {
        let found = merge_blocks(base, current, proposed).ok();
        let merge = (found.map(|merge| partial::without_halves(merge, base, current)))
            .filter(|merge| !doubling::doubles(merge, base, current, proposed))
            .unwrap_or_else(|| one_conflict(base, current, proposed));
        if merge.conflicts.is_empty() {
            return merge;
        }
        merge_splits(base, current, proposed).map_or(merge, |merged| compare(current, &merged))
    }
}

fn compare(old: &str, new: &str) -> Merge {
    if let Some(lines) = shortcuts::reworded_lines(old, new) {
        return Merge { changes: diff::replacements_in(old, new, &lines), ..Merge::default() };
    }
    if similarity::is_sweeping_rewrite(old, new) {
        return Merge { changes: diff::replacements(old, new), ..Merge::default() };
    }
    let (before, after) = (Document::parse(old), Document::parse(new));
    let matching = Matching::of(&before, &after);
    let pairs: Vec<Pair> = (1..after.blocks.len())
        .filter_map(|index| Some(Pair::new(before[matching.to_base[index]?].bytes(), after[index].bytes())))
        .collect();
    changes::between(old, new, &pairs).into_merge(old, new)
}

fn merge_blocks(base: &str, current: &str, proposed: &str) -> Result<Merge, Unmergeable> {
    let versions = Versions::of(base, current, proposed)?;
    let entries = outline::merge(&versions)?;
    let rendered = render::render(&versions, &entries)?;
    let changes = changes::between(current, &rendered.text, &rendered.pairs);
    if changes.moves_a_contest {
        return Err(Unmergeable);
    }
    let mut contests = rendered.phrases;
    contests.extend(rendered.runs.into_iter().flat_map(|run| changes.locate(run)));
    contests.sort_by_key(|contest| (contest.current.start, contest.current.end));
    let (mut in_base, mut in_current) = (CodePoints::new(base), CodePoints::new(current));
    let conflict = |contest: Contest| Conflict {
        base: in_base.range(&contest.base),
        current: in_current.range(&contest.current),
        proposed: contest.proposed,
    };
    let conflicts = contests.into_iter().map(conflict).collect();
    Ok(Merge { conflicts, ..changes.into_merge(current, &rendered.text) })
}

/// The merged text, if all that stood in the way was paragraphs that a side split or joined.
fn merge_splits(base: &str, current: &str, proposed: &str) -> Option<String> {
    splits::by_words(base, current, proposed).or_else(|| {
        let [base, current, proposed] = splits::shared([base, current, proposed])?;
        let merge = merge_blocks(&base, &current, &proposed).ok()?;
        let is_clean = merge.conflicts.is_empty() && !doubling::doubles(&merge, &base, &current, &proposed);
        is_clean.then(|| replaced(&current, &merge.changes))
    })
}

fn one_conflict(base: &str, current: &str, proposed: &str) -> Merge {
    let [old, ours, theirs] = changed_lines(base, current, proposed);
    let conflict = Conflict {
        base: CodePoints::new(base).range(&old),
        current: CodePoints::new(current).range(&ours),
        proposed: proposed[theirs].into(),
    };
    Merge { conflicts: vec![conflict], ..Merge::default() }
}

/// In each text, all the lines from the first that either side changed to the last.
fn changed_lines(base: &str, current: &str, proposed: &str) -> [Bytes; 3] {
    let [ours, theirs] = [current, proposed].map(|side| diff::differing_lines(base, side).old);
    let (head, tail) = (ours.start.min(theirs.start), base.len() - ours.end.max(theirs.end));
    [base, current, proposed].map(|text| head..text.len() - tail)
}

fn count(text: &str, part: &str) -> usize {
    memchr::memmem::find_iter(text.as_bytes(), part).count()
}
