//! What holds for random plans and edits.

use std::collections::HashSet;

use planseat_text::diff;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::{
    checked, merged,
    model::{self, Case, Verdict},
};

fn seeds() -> std::ops::Range<u64> {
    let set = |name: &str, usual: u64| std::env::var(name).map_or(usual, |number| number.parse().unwrap());
    let first = set("PLANSEAT_FIRST_SEED", 0);
    first..first + set("PLANSEAT_SEEDS", 600)
}

fn words<'a>(texts: &[&'a str]) -> HashSet<&'a str> {
    texts
        .iter()
        .flat_map(|text| diff::words(text))
        .filter(|word| word.contains(char::is_alphabetic))
        .collect()
}

/// Nothing is wrong, and nine in ten of the cases that have a right result merge.
fn judge(make: fn(&str, &mut StdRng) -> Case) {
    let (mut right, mut missed) = (0, 0);
    for seed in seeds() {
        let random = &mut StdRng::seed_from_u64(seed);
        let case = make(&model::plan(4, random), random);
        let (result, found) = checked(&case.base, &case.current, &case.proposed);
        let report = || format!("seed {seed}\n{}", case.report(&result));
        assert!(words(&[&result]).is_subset(&words(&[&case.current, &case.proposed])), "{}", report());
        let typed = &words(&[&case.current]) - &words(&[&case.base]);
        assert!(typed.is_subset(&words(&[&result])), "{}", report());
        assert!(model::is_sound(&result), "{}", report());
        match case.judge(found.conflicts.is_empty().then_some(&result)) {
            Verdict::Right => right += 1,
            Verdict::Conflict => missed += usize::from(!case.right.is_empty()),
            Verdict::Wrong => panic!("{}", report()),
        }
        assert_eq!(merged(&case.base, &case.base, &case.proposed), case.proposed);
    }
    assert!(right >= 9 * missed, "{right} merged and {missed} did not");
}

#[test]
fn concurrent_edits_give_what_the_model_gives() {
    judge(|plan, random| Case::concurrent(plan, random.random_range(1..=2), random));
}

#[test]
fn an_undo_leaves_what_the_person_did() {
    judge(Case::undo);
}

#[test]
fn any_scraps_of_markdown_merge_without_loss() {
    const SCRAPS: [&str; 24] = [
        "\n",
        "\n",
        "\n",
        "\n\n",
        "\n\n",
        " ",
        " ",
        "  ",
        "- ",
        "1. ",
        "2. ",
        "[ ] ",
        "# ",
        "## ",
        "> ",
        "|",
        "|-|",
        "```",
        "---",
        "one ",
        "two ",
        "größe",
        "配置。",
        ". ",
    ];
    for seed in seeds().flat_map(|seed| 10 * seed..10 * (seed + 1)) {
        let random = &mut StdRng::seed_from_u64(seed);
        let base: Vec<&str> =
            (0..random.random_range(0..30)).map(|_| *SCRAPS.choose(random).unwrap()).collect();
        let [current, proposed] = ["mine ", "theirs "].map(|word| {
            let mut side = base.clone();
            for scrap in [SCRAPS.choose(random).unwrap(), "", word] {
                let at = random.random_range(0..=side.len());
                side.splice(at..side.len().min(at + random.random_range(0..3)), [scrap]);
            }
            side.concat()
        });
        let base = base.concat();
        assert_eq!(merged(&base, &base, &proposed), proposed);
        let (result, found) = checked(&base, &current, &proposed);
        let kept = |word| result.matches(word).count();
        let report = format!("{base:?}\n{current:?}\n{proposed:?}\n{result:?}");
        assert_eq!(kept("mine"), current.matches("mine").count(), "{report}");
        assert!(
            kept("theirs") == proposed.matches("theirs").count() || !found.conflicts.is_empty(),
            "{report}"
        );
    }
}
