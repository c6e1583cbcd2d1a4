//! The shape of the changes, which carets and anchors are mapped through.

use planseat_text::{Range, Replacement};

use crate::{checked, merged, quoted};

#[track_caller]
fn changes(old: &str, new: &str) -> Vec<Replacement> {
    let (result, found) = checked(old, old, new);
    assert!(result == new && found.conflicts.is_empty());
    found.changes
}

#[test]
fn a_new_block_is_one_insertion_of_whole_lines() {
    for (old, at, text) in [
        ("One.\n\nTwo.\n", 6, "## New\n\nText.\n\n"),
        ("- a\n\nTwo.\n", 4, "- b\n"),
        ("One.\n", 5, "\nTwo.\n"),
    ] {
        assert_eq!(
            changes(old, &[&old[..at], text, &old[at..]].concat()),
            [Replacement::new(Range::at(at), text)]
        );
    }
}

#[test]
fn splitting_a_paragraph_rewrites_none_of_its_words() {
    let (joined, split) =
        ("We store rows. We retry them often.\n", "We store rows.\n\nWe retry them often.\n");
    assert_eq!(changes(joined, split), [Replacement::new(Range::new(14, 15), "\n\n")]);
    assert_eq!(changes(split, joined), [Replacement::new(Range::new(14, 16), " ")]);
}

#[test]
fn one_word_on_each_of_many_lines_is_a_change_each() {
    for marker in ["", "- ", "| "] {
        let lines = |word: &str| -> String {
            (0..2_000)
                .map(|line| format!("{marker}Line {line} of the plan has the {word} wording in it\n"))
                .collect()
        };
        let found = changes(&lines("old"), &lines("new"));
        assert_eq!(
            found.iter().map(|it| (it.range.len(), &*it.text)).collect::<Vec<_>>(),
            [(3, "new"); 2_000]
        );
    }
}

#[test]
fn a_moved_section_is_reported_though_it_was_edited() {
    let (short, long) = (
        "## Größe\n\nKeep it small, 🌍.",
        "## Queue\n\nStore all rows in Redis, and retry them every minute.",
    );
    let (old, edited) = (format!("{short}\n\n{long}\n"), short.replace("small", "tiny"));
    let (result, found) = checked(&old, &old, &format!("{long}\n\n{edited}\n"));
    let moves: Vec<_> =
        found.moves.iter().map(|it| [quoted(&old, it.from), quoted(&result, it.to)]).collect();
    assert_eq!(moves, [[short, &edited]]);
}

#[test]
fn awkward_texts_merge() {
    let one_line: String = (0..20_000).map(|step| format!("Step {step} runs. ")).collect();
    let chinese: String = ('\u{4e00}'..'\u{8000}').map(|letter| format!("配置{letter}，")).collect();
    for (base, word) in [(one_line, "runs"), ("- [ ] It runs\n".repeat(10_000), "runs"), (chinese, "配")] {
        let (head, tail) = base.split_at(base.match_indices(word).nth(5_000).unwrap().0);
        let (ours, theirs) = (head.replacen(word, "waits", 1), tail.replacen(word, "stops", 1));
        assert!(merged(&base, &[&ours, tail].concat(), &[head, &theirs].concat()) == ours + &theirs);
    }
}

#[test]
fn past_the_budget_the_current_text_stands() {
    let plan =
        |word: &str| -> String { (0..9_000).map(|at| format!("{at} {}\n\n", word.repeat(20))).collect() };
    let (base, proposed) = (plan("older "), plan("newer "));
    let found = checked(&base, &format!("Mine.\n\n{base}"), &proposed).1;
    assert_eq!((found.changes.len(), found.conflicts.len()), (0, 1));
    assert_ne!(changes(&base, &proposed), []);
}
