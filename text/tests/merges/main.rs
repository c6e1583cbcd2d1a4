//! The three-way merge, by example and against a model.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod blocks;
mod changes;
mod checked;
mod laws;
mod model;
mod undo;
mod words;

use checked::{applied, checked};
use planseat_text::{Range, Replacement, merge::Merge};

fn quoted(text: &str, range: Range) -> String {
    text.chars().skip(range.from).take(range.len()).collect()
}

#[track_caller]
fn merged(base: &str, current: &str, proposed: &str) -> String {
    let (result, found) = checked(base, current, proposed);
    assert_eq!(found.conflicts, [], "{result}");
    result
}

/// The result is the same whichever side made which edit.
#[track_caller]
fn assert_merges(base: &str, one: &str, other: &str, expected: &str) {
    assert_eq!(merged(base, one, other), expected);
    assert_eq!(merged(base, other, one), expected);
}

/// The text that stands, and the text if every conflict is then settled for the proposer.
#[track_caller]
fn contested(base: &str, current: &str, proposed: &str) -> [String; 2] {
    let (result, Merge { mut changes, conflicts, .. }) = checked(base, current, proposed);
    assert_ne!(conflicts, [], "{result}");
    changes.extend(conflicts.into_iter().map(|it| Replacement::new(it.current, it.proposed)));
    changes.sort_by_key(|change| change.range);
    [result, applied(current, &changes)]
}
