//! The three-way merge, by example and against a model.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod blocks;
mod changes;
mod checked;
mod laws;
mod model;
mod splits;
mod undo;
mod words;

use checked::{applied, checked};
use planseat_text::Range;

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
    let (result, found) = checked(base, current, proposed);
    assert_ne!(found.conflicts, [], "{result}");
    [result, applied(current, &found.all_accepted())]
}
