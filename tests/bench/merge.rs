//! Pairs of concurrent edits whose right result is known, beside `git merge-file`; and the merge's speed.

#[path = "../../text/tests/merges/model/mod.rs"]
#[expect(dead_code, reason = "only the tests use its undo cases")]
mod model;

use std::{fs, path::Path, process::Command};

use model::{Case, Verdict};
use planseat_text::{Op, Range, Replacement, diff, merge::merge};

use crate::{
    measure::{heading, median, ms, targets},
    options, plans,
};

const PAIRS_PER_PLAN: usize = 200;

pub fn main() {
    accuracy();
    speed();
}

fn applied(text: &str, changes: &[Replacement]) -> String {
    Op::replacing(text.chars().count(), changes).applied_to(text)
}

fn by_git(case: &Case, folder: &Path) -> Option<String> {
    for (name, text) in [("current", &case.current), ("base", &case.base), ("proposed", &case.proposed)] {
        fs::write(folder.join(name), text).unwrap();
    }
    let arguments = ["merge-file", "--stdout", "current", "base", "proposed"];
    let output = Command::new("git").args(arguments).current_dir(folder).output().unwrap();
    output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
}

fn accuracy() {
    let (random, folder) = (&mut plans::seeded(0), tempfile::tempdir().unwrap());
    let mut texts: Vec<String> =
        options::values("plan").iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    if texts.is_empty() {
        texts.extend((0..5).map(|_| model::plan(8, random)));
    }
    let (mut ours, mut gits, mut contradictory) = (Vec::new(), Vec::new(), 0);
    for (text, pair) in texts.iter().flat_map(|text| (0..PAIRS_PER_PLAN).map(move |pair| (text, pair))) {
        let case = Case::concurrent(text, 1 + pair % 2, random);
        let found = merge(&case.base, &case.current, &case.proposed);
        let result = applied(&case.current, &found.changes);
        let verdict = case.judge(found.conflicts.is_empty().then_some(&result));
        if verdict == Verdict::Wrong {
            eprintln!("Wrong: {}", case.report(&result));
        } else if verdict == Verdict::Conflict && !case.right.is_empty() && options::has("--conflicts") {
            eprintln!("Conflict: {}", case.report(&result));
        }
        ours.push(verdict);
        gits.push(case.judge(by_git(&case, folder.path()).as_deref()));
        contradictory += usize::from(case.right.is_empty());
    }
    heading(&[&format!("{} pairs of edits", ours.len()), "Right", "Conflict", "Wrong"]);
    for (name, verdicts) in [("Planseat", ours), ("`git merge-file`", gits)] {
        let [right, conflict, wrong] = [Verdict::Right, Verdict::Conflict, Verdict::Wrong]
            .map(|wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count());
        println!("| {name} | {right} | {conflict} | {wrong} |");
    }
    println!("\nIn {contradictory} pairs the edits contradict each other, so only a conflict will do.");
}

/// Each side changes five words.
fn merge_ms(base: &str) -> f64 {
    let places = plans::places(base, 10);
    let [current, proposed] = [0, 1].map(|side| {
        let longer = places.iter().skip(side).step_by(2).map(|&at| Replacement::new(Range::at(at), "ish"));
        applied(base, &longer.collect::<Vec<_>>())
    });
    median((0..9).map(|_| ms(|| assert_eq!(merge(base, &current, &proposed).changes.len(), 5))))
}

fn speed() {
    const LARGE: usize = 2_000_000;
    let large = plans::plan(LARGE, 0);
    let rewritten = plans::rewritten(&large);
    let rewrite_ms =
        |changes: &dyn Fn() -> Vec<Replacement>| median((0..9).map(|_| ms(|| assert_ne!(changes(), []))));
    targets([
        ("A merge of 60 KB, ms".into(), merge_ms(&plans::plan(60_000, 0)), 5.0),
        ("A merge of 2 MB, ms".into(), merge_ms(&large), 100.0),
        ("The same on one line".into(), merge_ms(&plans::one_line(LARGE)), 100.0),
        ("The same in repeated lines".into(), merge_ms(&plans::repeated_lines(LARGE)), 100.0),
        ("The same in Chinese".into(), merge_ms(&plans::chinese(LARGE)), 100.0),
        (
            "A rewrite of 2 MB against the plain diff, ms".into(),
            rewrite_ms(&|| merge(&large, &large, &rewritten).changes),
            rewrite_ms(&|| diff::replacements(&large, &rewritten)),
        ),
    ]);
}
