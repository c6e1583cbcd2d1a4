//! The three-way merge, by example and against a model.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod blocks;
mod changes;
mod laws;
mod model;
mod undo;
mod words;

use planseat_text::{
    Op, Range, Replacement,
    merge::{Merge, merge},
};

fn applied(text: &str, changes: &[Replacement]) -> String {
    Op::replacing(text.chars().count(), changes).applied_to(text)
}

fn quoted(text: &str, range: Range) -> String {
    text.chars().skip(range.from).take(range.len()).collect()
}

/// Merges, and checks what holds of every merge.
#[track_caller]
fn checked(base: &str, current: &str, proposed: &str) -> (String, Merge) {
    let found = merge(base, current, proposed);
    let result = applied(current, &found.changes);
    assert!(found.changes.is_sorted_by(|a, b| a.range.to <= b.range.from), "{found:?}");
    assert!(found.conflicts.is_sorted_by(|a, b| a.current.to <= b.current.from), "{found:?}");
    for conflict in &found.conflicts {
        conflict.base.check_within(base.chars().count()).unwrap();
        conflict.current.check_within(current.chars().count()).unwrap();
        assert!(found.changes.iter().all(|change| !change.range.overlaps(conflict.current)), "{found:?}");
    }
    for moved in &found.moves {
        moved.from.check_within(current.chars().count()).unwrap();
        moved.to.check_within(result.chars().count()).unwrap();
    }
    (result, found)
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
