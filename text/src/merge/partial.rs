//! What must not land of a merge that has conflicts.

use ropey::Rope;

use super::{Conflict, Merge};
use crate::{Range, Replacement, diff, slice};

/// Of conflicts, and of the words in one.
const MOST_COMPARED: usize = 100;
/// Shorter words can be the same by chance, unless they stand right beside the conflict.
const TELLING_BYTES: usize = 8;
/// A blank line and a list marker.
const WIDEST_GAP: usize = 8;

/// Words that the proposal carries from one block to another, as when it joins two, would be doubled or lost
/// if one end landed while the other is contested. So both are.
pub fn without_halves(mut merge: Merge, base: &str, current: &str) -> Merge {
    if merge.conflicts.is_empty() {
        return merge;
    }
    let (base_text, current_text) = (Rope::from_str(base), Rope::from_str(current));
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let contested: Vec<(Range, String, String)> = (merge.conflicts.iter().take(MOST_COMPARED))
        .map(|it| (it.current, words(&slice(&base_text, it.base)), words(&it.proposed)))
        .collect();
    let is_half = |Replacement { range, text }: &Replacement| {
        let [removed, added] = [words(&slice(&current_text, *range)), words(text)];
        contested.iter().any(|(place, was, wanted)| {
            let is_beside = range.from <= place.to + WIDEST_GAP && place.from <= range.to + WIDEST_GAP;
            let gains = |text: &str, from: &str, to: &str| {
                let is_gained = |text: &&str| to.matches(text).count() > from.matches(text).count();
                let words = || {
                    diff::words(text).filter(|word| word.contains(char::is_alphanumeric)).take(MOST_COMPARED)
                };
                let most_words = || 2 * words().filter(is_gained).count() >= words().count().max(1);
                (text.len() >= TELLING_BYTES && is_gained(&text)) || (is_beside && most_words())
            };
            (gains(was, &removed, &added) && !wanted.contains(was))
                || (gains(&removed, was, wanted) && !added.contains(&removed))
        })
    };
    let (mut halves, mut changes): (Vec<_>, Vec<_>) =
        std::mem::take(&mut merge.changes).into_iter().partition(is_half);
    if !halves.is_empty() {
        // One of them may be an end of a move, whose other end must not land alone.
        if !std::mem::take(&mut merge.moves).is_empty() {
            halves.append(&mut changes);
        }
        let base = merge.conflicts[0].base;
        merge.conflicts.extend(halves.into_iter().map(|it| Conflict {
            base,
            current: it.range,
            proposed: it.text,
        }));
        merge.conflicts.sort_by_key(|conflict| conflict.current);
    }
    Merge { changes, ..merge }
}
