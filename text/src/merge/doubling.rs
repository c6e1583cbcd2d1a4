//! A last check of a merge, for words that a side carried from one block to another unnoticed.

use super::{Merge, count};
use crate::replaced;

/// A shorter clause can come and go by chance.
const TELLING_BYTES: usize = 20;
const MOST_CLAUSES: usize = 64;

/// Whether the merge writes a clause that the proposer has only kept, although the current text has it in another
/// place, has reworded it or has deleted it.
pub fn doubles(merge: &Merge, base: &str, current: &str, proposed: &str) -> bool {
    let written = merge.changes.iter().map(|change| &change.text);
    let offered = merge.conflicts.iter().map(|conflict| &conflict.proposed);
    let mut kept = (written.chain(offered))
        .flat_map(|text| text.split(['.', ',', ';', ':', '!', '?', '|', '\n', '。', '，']))
        .map(str::trim)
        .filter(|clause| clause.len() >= TELLING_BYTES)
        .take(MOST_CLAUSES)
        .filter(|clause| count(base, clause) == 1 && count(proposed, clause) == 1)
        .peekable();
    if kept.peek().is_none() {
        return false;
    }
    let (landed, accepted) = (replaced(current, &merge.changes), replaced(current, &merge.all_accepted()));
    kept.any(|clause| {
        let had = count(current, clause);
        count(&landed, clause) > had || count(&accepted, clause) > had.max(1)
    })
}
