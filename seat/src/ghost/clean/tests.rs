use proptest::prelude::*;

use super::{
    Source::{Chat, Text},
    *,
};

/// `‸` marks the caret.
fn window(plan: &str) -> Window {
    let (before, after) = plan.split_once('‸').unwrap();
    let in_code = before.matches("```").count() % 2 == 1;
    Window { headings: String::new(), before: before.into(), after: after.into(), in_code }
}

/// What is on show after each character of the reply, ending with the whole ghost.
fn shown(plan: &str, source: Source, reply: &str) -> Vec<String> {
    let cleaner = Cleaner { window: &window(plan), source };
    let growing = reply.char_indices().map(|(at, last)| (&reply[..at + last.len_utf8()], false));
    let mut shown = Vec::new();
    for (reply, finished) in growing.chain([(reply, true)]) {
        let ghost = cleaner.clean(reply, finished).unwrap();
        shown.push(ghost.text);
        if ghost.whole {
            break;
        }
    }
    shown.dedup();
    shown
}

fn only_grows(shown: &[String]) -> bool {
    shown.windows(2).all(|pair| pair[1].starts_with(&pair[0]))
}

#[track_caller]
fn check(source: Source, cases: &[(&str, &str, &str)]) {
    for &(plan, reply, expected) in cases {
        let at_once = Cleaner { window: &window(plan), source }.clean(reply, true).unwrap();
        assert_eq!(at_once.text, expected, "{reply:?} at {plan:?}");
        let shown = shown(plan, source, reply);
        assert!(only_grows(&shown) && shown.ends_with(&[at_once.text]), "{reply:?} at {plan:?}: {shown:?}");
    }
}

#[test]
fn words_show_as_soon_as_they_are_whole() {
    let shown = shown("Back up‸", Text, " every table first. Then");
    assert_eq!(shown, ["", " every", " every table", " every table first."]);
}

#[test]
fn wrapping_comes_off() {
    let plan = "Back up the ‸";
    for reply in [
        "Sure! Here's the continuation:\n\n\"orders table.\"",
        "Of course, here is a way to go on: orders table.",
        "```markdown\norders table.\n```",
        "```orders table.```",
        "“orders table.”",
        "'orders table.'",
        "<think>It is a database. Tables, then.</think>\n\norders table.",
        "Continuation: \"Back up the orders table.\" I hope that helps!",
        "<plan>\nBack up the <caret/>orders table.\n</plan>",
    ] {
        check(Chat, &[(plan, reply, "orders table.")]);
        check(Text, &[(plan, reply, "orders table.")]);
    }
    check(Chat, &[(plan, "I'm sorry, but I need more context.", ""), (plan, "<think>Hm, the", "")]);
}

#[test]
fn what_only_looks_like_wrapping_stays() {
    check(
        Chat,
        &[
            ("Make ‸", "sure that it runs.", "sure that it runs."),
            ("Here is the‸", "Here is the order: read, then write.", " order: read, then write."),
            ("Call it \"fast‸", "\" for now.", "\" for now."),
            ("Use the ‸", "\"the \"fast\" queue\"", "\"fast\" queue"),
            ("The team‸", "'s own queue.", "'s own queue."),
            ("```toml\nname = ‸", "\"fast\"", "\"fast\""),
        ],
    );
    check(Text, &[("Call it‸", " \"fast\" for now.", " \"fast\" for now.")]);
}

#[test]
fn the_text_before_the_caret_is_not_repeated() {
    check(
        Chat,
        &[
            ("1. Back up the‸", "Back up the database.", " database."),
            ("1. Back up the‸", "1. back up the database.", " database."),
            ("# Plan\n\nWe move. Back up the ‸", "# Plan\n\nWe move. Back up the database.", "database."),
            ("Back up the datab‸", "database first.", "ase first."),
            ("1. Back up the‸", "Backup the orders table.", " orders table."),
            ("Lock **all** of `orders`‸", "all of orders for a minute.", " for a minute."),
            ("Write a ‸", "ample test.", "ample test."),
            ("- one\n- ‸", "- two", "two"),
            ("- one\n- ‸", "* two", "two"),
            ("Back up the‸", "Back up the", ""),
            ("我们先备份‸", "先备份数据库。然后迁移", "数据库。"),
        ],
    );
    check(Text, &[("Then re‸", "read it.", "read it."), ("f(g(x)‸", ") is safe.", ") is safe.")]);
}

#[test]
fn the_text_after_the_caret_is_not_repeated() {
    check(
        Text,
        &[
            ("Back up ‸ before the move.", " the database before the move.", "the database"),
            ("Back up ‸before the move.", " the database before the move starts.", "the database "),
            ("Back up ‸ before the move.", " before the move.", ""),
            ("Back up ‸ before the move.", " the rows before noon and", "the rows before noon and"),
            ("Back up the‸.", " database.", " database"),
            ("Deploy ‸ before the release.", " with this command:\n", "with this command"),
            ("Use a queue (‸).", "Kafka).", "Kafka"),
            ("Back up ‸ and move on.", " the database. Then", "the database"),
        ],
    );
}

#[test]
fn a_nearby_line_is_not_copied() {
    check(
        Text,
        &[
            ("- Add the column\n- ‸", " Add the column\n", ""),
            ("- ‸\n- Add the column", " Add the column\n", ""),
            ("- Add the column\n- ‸", " Add the index\n", "Add the index"),
            ("We copy all the rows in one go. Then‸", " copy all the rows in one go.", ""),
            ("Lock the table.\nUnlock‸", " the table.", " the table."),
        ],
    );
}

#[test]
fn the_join_has_one_space_or_none() {
    check(
        Chat,
        &[
            ("Back up the‸", "database.", " database."),
            ("Back up the ‸", "  database.", "database."),
            ("Start the migra‸", "tion today.", "tion today."),
            ("# Database\nBack up the data‸", "base.", "base."),
            ("It is done.‸", "Next we test.", " Next we test."),
            ("Wait‸", ", then go.", ", then go."),
            ("Wait ‸", ", then go.", ""),
            ("Run `cargo‸", "-fmt` first.", "-fmt` first."),
            ("-‸", "Add it", " Add it"),
            ("- Add it‸", "\n- Test it", ""),
        ],
    );
    check(Text, &[("the data‸", "base", "base"), ("Edit ‸", " .gitignore too", ".gitignore too")]);
}

#[test]
fn it_stops_with_the_sentence_the_item_or_the_cell() {
    check(
        Text,
        &[
            ("1. Back up the‸", " database\n2. Create a new database", " database"),
            ("Use‸", " a queue, e.g. Kafka 3.1. It is fast.", " a queue, e.g. Kafka 3.1."),
            ("Run‸", " `git add . && make` (twice!) Then", " `git add . && make` (twice!)"),
            ("1. One\n‸", "2. Two. Three.", "2. Two."),
            ("Done.\n\n‸", "\n\nNext we test. And", "Next we test."),
            ("Done.‸", "\n\nNext we test.", ""),
            ("| Ada | ‸ |", " the worker | Friday |", "the worker"),
            ("```sh\ncp‸", " -r . /srv\nls", " -r . /srv"),
            ("Use‸", " Kafka<|im_end|>", " Kafka"),
        ],
    );
    assert!(shown("Go‸", Text, &" on and".repeat(99)).last().unwrap().len() <= 241);
}

#[test]
fn no_delimiter_is_offered_or_completed() {
    check(
        Text,
        &[
            ("Use‸", " the {~~old~>new~~} queue", " the"),
            ("Use‸", " Kafka{>>id:s_1<<}", " Kafka"),
            ("Use {‸", "++Kafka", ""),
            ("Use ‸}", " C++", "C+"),
        ],
    );
}

#[test]
fn bytes_that_are_not_text_are_a_fault() {
    for reply in [" a\u{1b}[31m b", " \u{fffd}\u{fffd}", "\0"] {
        let cleaned = Cleaner { window: &window("Use‸"), source: Text }.clean(reply, true);
        assert_eq!(cleaned, Err(ModelError::Garbled("it is not text")));
    }
}

fn prose(pieces: usize) -> impl Strategy<Value = String> {
    let piece = prop::sample::select(
        &[
            " ", " ", " ", " ", " the", " the ", "a", " rows ", "Sure", "Here is", "of ", ".", ". ", ",",
            ":", "\n", "- ", "1. ", "[ ]", "\"", "'", "`", "*", "```", "(", ")", "|", "{", "}", "++", "~",
            ">", "é", "😎", "数据", "。", "e.g.", "<think>", "</think>", "<caret/>",
        ][..],
    );
    prop::collection::vec(piece, 0..pieces).prop_map(|pieces| pieces.concat())
}

#[test]
fn a_ghost_is_not_the_middle_of_a_delimiter() {
    assert_eq!(shown("- ++‸}", Chat, "++\n").last().unwrap(), "");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn nothing_shown_is_taken_back_and_no_delimiter_is_added(
        before in prose(8), after in prose(6), reply in prose(14), source in prop::sample::select(&[Chat, Text][..]),
    ) {
        let shown = shown(&format!("{before}‸{after}"), source, &reply);
        prop_assert!(only_grows(&shown), "{shown:?}");
        let ghost = shown.last().unwrap();
        prop_assert!(!ghost.contains('\n'));
        for mark in ["{++", "++}", "{~~", "~>", "~~}", "{>>"] {
            let taken = [&before, ghost.as_str(), &after].concat();
            let without = before.matches(mark).count() + after.matches(mark).count();
            prop_assert!(ghost.is_empty() || taken.matches(mark).count() == without, "{taken:?}");
        }
    }
}
