//! Diffs of short texts by their laws, and of large and awkward ones by example.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

use planseat_text::{self as text, Op, Replacement, diff};
use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

/// Few kinds of line, so that a hunk could stand in many places.
fn lines() -> impl Strategy<Value = String> {
    (vec(select(vec!["\n", "\n", "a\n", "a\n", "é b\n"]), 0..30), select(vec!["", "", "a"]))
        .prop_map(|(lines, last)| lines.concat() + last)
}

/// As strict as `git apply`: exact line numbers, and three lines of context unless the text ends.
fn patched(old: &str, patch: &str) -> String {
    let old: Vec<&str> = old.split_inclusive('\n').collect();
    let (mut new, mut done) = (Vec::new(), 0);
    for hunk in patch.split("\n@@ ").skip(1) {
        let (header, body) = hunk.split_once(" @@\n").unwrap();
        let numbers: Vec<usize> =
            header.split([' ', ',']).map(|number| number.trim_matches(['-', '+']).parse().unwrap()).collect();
        let start = |first: usize, count: usize| first - usize::from(count > 0);
        new.extend(old[done..start(numbers[0], numbers[1])].iter().map(ToString::to_string));
        done = start(numbers[0], numbers[1]);
        assert_eq!(new.len(), start(numbers[2], numbers[3]));
        let body = format!("{}\n", body.strip_suffix('\n').unwrap_or(body))
            .replace("\n\\ No newline at end of file\n", "\0");
        let body: Vec<&str> = body.split_inclusive(['\n', '\0']).collect();
        assert!(done == 0 || body[..3].iter().all(|line| line.starts_with(' ')));
        for line in &body {
            let (sign, line) = line.trim_end_matches('\0').split_at(1);
            if sign != "+" {
                assert_eq!(old[done], line);
                done += 1;
            }
            new.extend((sign != "-").then(|| line.to_string()));
        }
        assert_eq!(
            [done, new.len()],
            [0, 2].map(|side| start(numbers[side], numbers[side + 1]) + numbers[side + 1])
        );
        assert!(done == old.len() || body.iter().rev().take(3).all(|line| line.starts_with(' ')));
    }
    new.concat() + &old[done..].concat()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(2027), failure_persistence: None, cases: 1_000, ..Config::default() })]

    #[test]
    fn a_unified_diff_patches_one_text_into_the_other(head in lines(), old in lines(), new in lines(), tail in lines()) {
        let [old, new] = [old, new].map(|middle| format!("{head}{middle}{tail}"));
        prop_assert_eq!(patched(&old, &text::unified(["a", "b"], &old, &new, usize::MAX)), new);
    }
}

#[track_caller]
fn changes(old: &str, new: &str) -> Vec<Replacement> {
    let found = diff::replacements(old, new);
    assert!(Op::replacing(old.chars().count(), &found).applied_to(old) == new);
    found
}

#[test]
fn words_far_apart_in_a_huge_line_or_among_repeated_lines_are_changed_alone() {
    let one_line: String = (0..20_000).map(|number| format!("Step {number} runs. ")).collect();
    for old in [one_line, "- [ ] It runs\n\n".repeat(20_000)] {
        let mut parts: Vec<&str> = old.split_inclusive(' ').collect();
        let places: Vec<usize> =
            (0..parts.len()).filter(|&index| parts[index].starts_with("runs")).step_by(3_000).collect();
        let changed: Vec<String> =
            places.iter().map(|&index| parts[index].replace("runs", "waits")).collect();
        places.iter().zip(&changed).for_each(|(&index, word)| parts[index] = word);
        let found = changes(&old, &parts.concat());
        assert_eq!(
            found.iter().map(|change| (change.range.len(), &*change.text)).collect::<Vec<_>>(),
            [(4, "waits"); 7]
        );
    }
}

#[test]
fn a_sweeping_rewrite_leaves_alone_the_lines_that_it_kept() {
    let plan = |word: &str| -> String {
        let paragraph = |number| {
            if number == 9_000 {
                "Kept as it was.\n\n".into()
            } else {
                format!("{word} {number} {}\n\n", word.repeat(9))
            }
        };
        (0..12_000).map(paragraph).collect()
    };
    let old = plan("old");
    let kept = text::Range::sized(old.find("Kept").unwrap(), 15);
    assert!(changes(&old, &plan("newer")).iter().all(|change| !change.range.overlaps(kept)));
}

#[test]
fn words_are_counted_as_a_reader_would() {
    let counts =
        ["", "- **Don't** use --force, e.g. on a well-kept v1.2", "Größe 配置"].map(diff::word_count);
    assert_eq!(counts, [0, 8, 3]);
}
