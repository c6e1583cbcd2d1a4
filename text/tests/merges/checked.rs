//! What holds of every merge, whatever its texts. `scripts/fuzz` searches for texts that fail.

use planseat_text::{
    Op, Replacement,
    merge::{Merge, merge},
};

pub fn applied(text: &str, changes: &[Replacement]) -> String {
    Op::replacing(text.chars().count(), changes).applied_to(text)
}

/// Merges, and checks that the changes, conflicts and moves fit the texts.
#[track_caller]
pub fn checked(base: &str, current: &str, proposed: &str) -> (String, Merge) {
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

/// The input is pieces parted by `§`. One that begins with `<`, `>` or `-` is only in the current text, only in the
/// proposed one, or only in the base; with `[` or `]`, it is in the base and in that one side. So the three stay alike.
pub fn check(input: &[u8]) {
    let input = String::from_utf8_lossy(input).replace('\r', "");
    let text = |marks: &str| -> String {
        let wanted = |piece: &str| match piece.split_at_checked(1).filter(|(mark, _)| "<>-[]".contains(mark))
        {
            Some((mark, rest)) => marks.contains(mark).then(|| rest.to_owned()),
            None => Some(piece.to_owned()),
        };
        input.split('§').filter_map(wanted).collect()
    };
    let (base, current, proposed) = (text("-[]"), text("<["), text(">]"));
    assert_eq!(checked(&base, &base, &proposed).0, proposed);
    let (result, Merge { conflicts, .. }) = checked(&base, &current, &proposed);
    // Letters that only one side has cannot have been deleted by the other.
    let own = |side: &str, other: &str| -> Vec<char> {
        side.chars().filter(|it| it.is_alphabetic() && !base.contains(*it) && !other.contains(*it)).collect()
    };
    for letter in own(&current, &proposed) {
        assert!(
            result.contains(letter),
            "the person's {letter:?} is lost: {base:?} {current:?} {proposed:?} {result:?}"
        );
    }
    for letter in own(&proposed, &current) {
        let is_kept = result.contains(letter) || conflicts.iter().any(|it| it.proposed.contains(letter));
        assert!(
            is_kept,
            "the proposer's {letter:?} is lost: {base:?} {current:?} {proposed:?} {result:?} {conflicts:?}"
        );
    }
}

#[test]
fn every_input_of_the_corpus_passes() {
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/corpus/merges")).unwrap() {
        check(&std::fs::read(file.unwrap().path()).unwrap());
    }
}
