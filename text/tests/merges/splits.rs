//! Paragraphs that are split and joined.

use crate::{assert_merges, checked, checked::applied};

const PLAN: &str = "# Queue\n\nThe sender writes each failure to a list. A worker polls it every 30 seconds.\n\n\
    Backoff doubles on each attempt. We give up after eight attempts and page someone.\n\n## Risks\n\nNone yet.\n";

type Edit = [&'static str; 2];
const SPLIT: Edit = ["attempt. We", "attempt.\n\nWe"];
const JOIN: Edit = ["seconds.\n\nBackoff", "seconds. Backoff"];
const HEADING: Edit = ["Backoff doubles", "## Delays\n\nBackoff doubles"];

fn edited(edits: &[Edit]) -> String {
    edits.iter().fold(PLAN.into(), |text: String, [old, new]| text.replace(old, new))
}

#[test]
fn words_land_in_paragraphs_that_were_split_or_joined_whatever_else_changed() {
    let words = [["doubles", "triples"], ["eight", "nine"], ["a list", "a table"], ["None", "Few"]];
    for (form, count) in [SPLIT, JOIN].into_iter().flat_map(|form| (1..=4).map(move |count| (form, count))) {
        let (words, own) = (&words[..count], [form, ["Queue", "Retries"]]);
        assert_merges(PLAN, &edited(&own), &edited(words), &edited(&[&own, words].concat()));
    }
}

#[test]
fn no_sentence_stands_twice_however_a_conflict_is_decided() {
    let deletion =
        ["Backoff doubles on each attempt. We give up after eight attempts and page someone.\n\n", ""];
    let others: [&[Edit]; 4] =
        [&[HEADING], &[HEADING, ["eight", "nine"]], &[HEADING, [". We", ". Add jitter. We"]], &[deletion]];
    for (form, other) in [SPLIT, JOIN].into_iter().flat_map(|form| others.map(|other| (form, other))) {
        let (one, other) = (edited(&[form]), edited(other));
        for (current, proposed) in [(&one, &other), (&other, &one)] {
            let (stands, found) = checked(PLAN, current, proposed);
            let accepted = applied(current, &found.all_accepted());
            for words in ["doubles on each", "give up after"] {
                let [had, has] = [current, &stands].map(|text| text.matches(words).count());
                assert!(has <= had && accepted.matches(words).count() <= 1, "{stands}\n{accepted}");
            }
        }
    }
}
