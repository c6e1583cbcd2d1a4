//! An agent and a person change random words of one plan. Every word is unique, so the result shows whose it is.

use std::collections::BTreeMap;

use proptest::{
    collection::btree_map,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::json;

use crate::table::Table;

const MARKERS: [&str; 6] = ["## ", "", "- [ ] ", "- [ ] ", "> ", "1. "];
const WORDS_PER_LINE: usize = 8;
const WORDS: usize = MARKERS.len() * WORDS_PER_LINE;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Change {
    Retype,
    AddAfter,
    Delete,
}

type Changes = BTreeMap<usize, Change>;

/// Distinct in their first letters too, by which the merge tells how alike two blocks are.
fn word(author: char, at: usize) -> String {
    format!("{}{}{author}word", char::from(b'a' + (at % 26) as u8), char::from(b'a' + (at / 26) as u8))
}

/// With the space before it. The first word of a line is never changed.
fn changed(old: &str, new: &str, change: Option<&Change>) -> String {
    match change {
        None => format!(" {old}"),
        Some(Change::Retype) => format!(" {new}"),
        Some(Change::AddAfter) => format!(" {old} {new}"),
        Some(Change::Delete) => String::new(),
    }
}

fn plan(by_agent: &Changes) -> String {
    let line = |(line, marker): (usize, &&str)| {
        let first = line * WORDS_PER_LINE;
        let rest = (first + 1..first + WORDS_PER_LINE)
            .map(|at| changed(&word('b', at), &word('a', at), by_agent.get(&at)));
        format!("{marker}{}{}\n\n", word('b', first), rest.collect::<String>())
    };
    MARKERS.iter().enumerate().map(line).collect()
}

/// The heading stays: under one that is reworded, all matches may be unsure.
fn changes() -> impl Strategy<Value = Changes> {
    let places: Vec<usize> = (WORDS_PER_LINE..WORDS).filter(|at| at % WORDS_PER_LINE > 0).collect();
    btree_map(select(places), select(vec![Change::Retype, Change::AddAfter, Change::Delete]), 1..10)
}

/// Changes the word that stands at each place, and gives what was done.
fn type_in(table: &mut Table, changes: &Changes, standing: impl Fn(usize) -> String) -> Changes {
    let mut done = Changes::new();
    for (&at, &change) in
        changes.iter().filter(|(at, _)| table.text().contains(&standing(**at))).collect::<Vec<_>>()
    {
        let (old, new) = (standing(at), word('p', at));
        match change {
            Change::Retype => table.replace(&old, &new),
            Change::AddAfter => table.type_after(&old, &format!(" {new}")),
            Change::Delete if table.text().split(&old).next().is_some_and(|before| before.ends_with(' ')) => {
                table.replace(&format!(" {old}"), "")
            }
            Change::Delete => continue,
        }
        done.insert(at, change);
    }
    done
}

/// `wanted` is the text that the accept or the undo would give if the person had changed nothing.
fn check(text: &str, wanted: &str, by_person: &Changes) -> Result<(), TestCaseError> {
    let lines: Vec<&str> = text.split_terminator("\n\n").collect();
    prop_assert_eq!(lines.len(), MARKERS.len(), "{}", text);
    for (index, (line, wanted)) in lines.iter().zip(wanted.split_terminator("\n\n")).enumerate() {
        let places = index * WORDS_PER_LINE..(index + 1) * WORDS_PER_LINE;
        let words: Vec<&str> = line.strip_prefix(MARKERS[index]).unwrap_or("broken").split(' ').collect();
        let has = |author: char, at: usize| words.contains(&word(author, at).as_str());
        let written =
            places.clone().flat_map(|at| ['a', 'b', 'p'].map(|author| has(author, at))).filter(|has| *has);
        prop_assert_eq!(written.count(), words.len(), "a word that nobody wrote, or one twice: {}", line);
        let mine: Vec<_> = by_person.range(places).collect();
        prop_assert!(!mine.is_empty() || *line == wanted, "{line} is not {wanted}");
        for (&at, change) in mine {
            prop_assert_eq!(has('p', at), *change != Change::Delete, "{}", line);
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(2027), failure_persistence: None, cases: 200, ..Config::default() })]

    #[test]
    fn an_accept_keeps_the_persons_words_and_makes_up_none(by_agent in changes(), by_person in changes()) {
        let (base, proposed) = (plan(&Changes::new()), plan(&by_agent));
        let mut table = Table::new(&base);
        table.call("suggest", json!({ "revision": 0, "document": proposed })).unwrap();
        let by_person = type_in(&mut table, &by_person, |at| word('b', at));
        table.settle_all("accept");
        let text = table.text();
        check(&text, &proposed, &by_person)?;
        for (at, _) in by_person.iter().filter(|(_, change)| **change != Change::AddAfter) {
            let rival = (by_agent.get(at) == Some(&Change::Retype)).then(|| word('a', *at));
            prop_assert!(!rival.into_iter().chain([word('b', *at)]).any(|gone| text.contains(&gone)), "{text}");
        }
    }

    #[test]
    fn an_undo_keeps_the_persons_words_and_makes_up_none(by_agent in changes(), by_person in changes()) {
        let base = plan(&Changes::new());
        let mut table = Table::new(&base);
        let run = table.call("apply", json!({ "revision": 0, "text": plan(&by_agent) })).unwrap()["run"].take();
        let standing = |at: usize| word(if by_agent.get(&at) == Some(&Change::Retype) { 'a' } else { 'b' }, at);
        let by_person = type_in(&mut table, &by_person, standing);
        table.signal("run.undo", json!({ "run": run })).unwrap();
        let text = table.text();
        check(&text, &base, &by_person)?;
        for (at, _) in by_person.iter().filter(|(_, change)| **change != Change::AddAfter) {
            prop_assert!(!text.contains(&word('b', *at)), "{text}");
        }
    }
}
