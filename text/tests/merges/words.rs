//! Both sides change one block.

use crate::{assert_merges, contested, merged};

#[test]
fn a_changed_word_lands_in_a_paragraph_that_was_wrapped_anew() {
    for prefix in ["", "> "] {
        let text = |lines: &str| lines.lines().map(|line| format!("{prefix}{line}\n")).collect::<String>();
        assert_merges(
            &text("Store rows in Redis, and retry\nthem every minute."),
            &text("Store rows in\nRedis, and retry them\nevery minute."),
            &text("Store rows in NATS, and retry\nthem every hour."),
            &text("Store rows in\nNATS, and retry them\nevery hour."),
        );
    }
}

#[test]
fn a_changed_word_lands_in_a_paragraph_that_was_split() {
    assert_merges(
        "We store rows. We retry often.\n",
        "We store rows.\n\nWe retry often.\n",
        "We store jobs. We retry daily.\n",
        "We store jobs.\n\nWe retry daily.\n",
    );
}

#[test]
fn the_same_change_lands_once() {
    assert_merges(
        "Wait 30 s for the queue.",
        "Wait 60 s for the queue.",
        "Wait 60 s for the table.",
        "Wait 60 s for the table.",
    );
    assert_merges(
        "- log errors\n",
        "- log errors in red\n",
        "- log errors in red, twice\n",
        "- log errors in red, twice\n",
    );
}

#[test]
fn rival_wordings_never_stand_side_by_side() {
    for [base, current, proposed] in [
        ["30", "45", "60"],
        ["- log errors", "- logfile errors", "- count errors"],
        ["Wait seconds.", "Wait 45 seconds.", "Wait 60 seconds."],
        ["Use a Redis stream.", "Use a NATS stream.", "Use a Redis list."],
        ["- Drop the old table", "- Never Drop the old table", "- Keep the old table"],
        ["We use the queue.", "We don't use the queue.", "We drain the queue."],
        ["Check every minute.", "Check.", "Check every other minute."],
        [
            "Ship on Friday after the review is done.",
            "Ship on Friday after the legal review is done.",
            "Release once the tests pass.",
        ],
        ["等待三十秒。", "等待四十秒。", "等待六十秒。"],
    ] {
        assert_eq!(contested(base, current, proposed), [current, proposed]);
    }
}

#[test]
fn a_word_typed_into_a_fragment_stays_if_other_words_are_replaced() {
    assert_merges("in a list", "in a sorted list", "in a table", "in a sorted table");
    assert_merges("list", "sorted list", "table", "sorted table");
}

#[test]
fn sentences_and_lines_added_at_one_point_follow_each_other() {
    assert_eq!(
        merged("Ship the new queue.", "Ship the new queue. Soon.", "Ship the new queue. Tell Ann."),
        "Ship the new queue. Soon. Tell Ann."
    );
    assert_merges("one", "one\nmine", "one more", "one more\nmine");
}

#[test]
fn a_sentence_that_one_side_moved_does_not_come_back() {
    let (first, second) = ("Drop the old table.", "Then we run all of the migrations in order.");
    assert_eq!(contested(&format!("{first} {second}"), second, &format!("{second} {first}"))[0], second);
}

#[test]
fn code_merges_by_lines_and_words() {
    let code = |lines: &str| format!("```sh\n# Set up\n\n{lines}```\n");
    assert_merges(
        &code("cd app\nmake all\n"),
        &code("cd web\nmake all\n"),
        &code("set -e\ncd app\nmake test\n"),
        &code("set -e\ncd web\nmake test\n"),
    );
}
