//! A proposal no longer fits once the person has changed what gave it its meaning.

use planseat_plan::{Code, text::Range};
use serde_json::{Value, json};

use crate::{
    review::show,
    table::{Table, refused},
    undo::decide,
};

const STEPS: &str =
    "1. [ ] Back up the data\n2. [ ] Drop the old table\n3. [ ] Run the migration\n4. [ ] Tell support\n";
const MOVED: &str =
    "1. [ ] Back up the data\n2. [ ] Run the migration\n3. [ ] Tell support\n4. [ ] Drop the old table\n";

fn outdated(table: &Table) -> Vec<bool> {
    table.records().suggestions.unwrap().iter().map(|it| it.outdated).collect()
}

fn ids(table: &Table) -> Vec<Value> {
    table.records().suggestions.unwrap().iter().map(|it| json!(it.id)).collect()
}

/// `[old, typed]` is the person's edit, in which `<<}` is the end of the mark and `{` its start.
fn edit_beside(base: &str, [quote, text]: [&str; 2], [old, typed]: [&str; 2]) -> (Table, Value) {
    let mut table = Table::new(base);
    let id = table.suggest(quote, text);
    match old {
        "<<}" => table.type_after(old, typed),
        "{" => table.edit(Range::at(table.range_of(old).from), typed),
        _ => table.replace(old, typed),
    }
    (table, id)
}

#[test]
fn an_edit_right_beside_a_suggestion_makes_it_outdated() {
    let wrapped = "The worker waits between two of its tries for 30\nseconds at most.\n";
    for (base, suggested, edit) in [
        ("Wait 30 seconds.\n", ["30 seconds", "45 seconds"], ["seconds", "minutes"]),
        ("Wait **30** seconds.\n", ["30", "45"], ["seconds", "minutes"]),
        (wrapped, ["30", "45"], ["seconds", "minutes"]),
        ("Wait 30\n", ["30", "45"], ["<<}", "0"]),
        ("Add tests.\n", ["Add tests", "Add unit tests"], ["{", "integration "]),
        ("Add tests.\n", ["Add tests", "Add unit tests"], ["<<}", "integration "]),
        ("- Add tests\n", ["tests", "tests for retries"], ["{", " for timeouts"]),
        ("- Drop the table\n", ["Drop", "Keep"], ["{", "Never "]),
        ("- Drop the table\n", ["Drop", "Keep"], ["Drop", "Never Drop"]),
    ] {
        let (mut table, id) = edit_beside(base, suggested, edit);
        let mine = show(&mut table, "current").unwrap();
        assert_eq!(outdated(&table), [true], "{}", table.text());
        decide(&mut table, "accept", &id);
        assert_eq!(table.text(), mine);
        assert!(table.records().rejections.unwrap()[0].outdated);
        table.signal("suggestion.accept", json!({ "id": id, "force": true })).unwrap();
        assert_ne!(table.text(), mine);
    }
}

#[test]
fn other_typing_in_its_line_leaves_a_suggestion_as_it_was() {
    for (base, suggested, edit, accepted) in [
        ("Wait 30 seconds at most.", ["30", "45"], ["most", "least"], "Wait 45 seconds at least."),
        ("Use Redis.", ["Redis", "NATS"], [".", ". It is quick"], "Use NATS. It is quick"),
        ("- Use Redis", ["Redis", "NATS"], ["<<}", " for now"], "- Use NATS for now"),
        ("- Use Redis now", ["Redis", "NATS"], [" now", ""], "- Use NATS"),
        ("Use cron, Redis.", ["Redis", "NATS"], ["cron", "timers"], "Use timers, NATS."),
        ("If so drop it.", ["drop", "keep"], ["so", "so,"], "If so, keep it."),
        ("Go. Drop it.", ["Drop", "Keep"], ["Go", "Stop"], "Stop. Keep it."),
        ("1. [ ] Drop it", ["Drop", "Keep"], ["1. [ ]", "2. [x]"], "2. [x] Keep it"),
        ("| a | 30 | b |", ["30", "45"], [" b ", " c "], "| a | 45 | c |"),
        ("one\ntwo\n", ["two", "2"], ["one", "1"], "1\n2\n"),
        ("Ship.", ["Ship.", "Ship. Watch."], ["{", " Mine"], "Ship. Mine Watch."),
        ("Ship.", ["Ship.", "Ship. Watch."], ["<<}", " Mine"], "Ship. Watch. Mine"),
        ("- Ship\n", ["- Ship", "- Ship\n- Watch"], ["Ship", "Ship it"], "- Ship it\n- Watch\n"),
        ("- a\n- Ship\n", ["- a\n", "- a\n- Watch\n"], ["Ship", "Rest"], "- a\n- Watch\n- Rest\n"),
    ] {
        let (mut table, id) = edit_beside(base, suggested, edit);
        assert_eq!(outdated(&table), [false], "{}", table.text());
        decide(&mut table, "accept", &id);
        assert_eq!(table.text(), accepted);
    }
}

#[test]
fn an_insertion_that_the_person_made_too_is_there_once() {
    for (base, text, typed) in [
        ("Add tests", "Add unit tests", "unit "),
        ("Ship.", "Ship. Watch.", " Watch."),
        ("- Ship", "- Ship\n- Watch", "\n- Watch"),
    ] {
        for side in ["{", "<<}"] {
            let (mut table, id) = edit_beside(base, [base, text], [side, typed]);
            decide(&mut table, "accept", &id);
            assert_eq!(table.text(), text);
        }
    }
    let mut table = Table::new("It is very slow.");
    let id = table.suggest("very slow", "very very slow");
    decide(&mut table, "accept", &id);
    assert_eq!(table.text(), "It is very very slow.");
}

#[test]
fn deciding_one_suggestion_leaves_its_neighbour_fit() {
    let mut table = Table::new("Wait 30 seconds.");
    let (number, unit) = (table.suggest("30", "2"), table.suggest("seconds", "minutes"));
    for verb in ["accept", "reopen", "accept"] {
        decide(&mut table, verb, &unit);
        assert!(!outdated(&table).contains(&true), "{verb}");
    }
    decide(&mut table, "accept", &number);
    assert_eq!(table.text(), "Wait 2 minutes.");
}

#[test]
fn a_suggestion_of_the_starting_draft_knows_its_neighbours() {
    let mut table = Table::new("Wait {~~30~>45~~}{>>id:s_aaaaaaaa by:X<<} seconds.");
    table.replace("seconds", "minutes");
    assert_eq!(outdated(&table), [true]);
    table.replace("minutes", "seconds");
    assert_eq!(outdated(&table), [false]);
}

#[test]
fn a_replacement_conflicts_with_an_edit_beside_its_range_or_selection() {
    let respond = json!([{ "request": "q", "text": "Done", "replace": "45", "mode": "apply" }, null]);
    let by_range = json!({ "revision": 0, "rebase": true, "range": [5, 7], "text": "45" });
    for (verb, input) in [("respond", respond), ("suggest", by_range)] {
        let mut table = Table::new("Wait 30 seconds at most.");
        table.ask("q", "30");
        table.next();
        table.replace("seconds", "minutes");
        refused(table.call(verb, input.clone()), Code::Conflict);
        table.replace("minutes at most", "seconds at least");
        table.call(verb, input).unwrap();
        table.settle_all("accept");
        assert_eq!(table.text(), "Wait 45 seconds at least.");
    }
}

#[test]
fn a_suggested_sub_item_never_goes_under_another_step() {
    const BASE: &str = "- Deploy to staging\n- Deploy to canary\n- Rest\n";
    for suggested in [["to canary", "to canary\n  - Watch"], ["to canary\n", "to canary\n  - Watch\n"]] {
        for (edit, is_outdated) in [
            (["canary", "canary\n- Deploy to all"], true),
            (["\n- Deploy to canary", ""], true),
            (["to canary", "to the first canary"], false),
            (["canary", "canary\n  - Mine"], false),
            (["staging", "staging\n- Mine"], false),
        ] {
            let mut table = Table::new(BASE);
            let id = table.suggest(suggested[0], suggested[1]);
            match edit[1].strip_prefix(edit[0]) {
                Some(typed) => table.type_after(edit[0], typed),
                None => table.replace(edit[0], edit[1]),
            }
            assert_eq!(outdated(&table), [is_outdated], "{}", table.text());
            decide(&mut table, "accept", &id);
            assert_eq!(table.text().contains("Watch"), !is_outdated);
        }
    }
}

/// As a whole text, as a deletion and an insertion, and as steps that exchange their words.
fn suggested_moves() -> [Table; 3] {
    let edit = |quote: &str, text: &str| json!({ "quote": quote, "text": text });
    let [drop, run, tell] = ["Drop the old table", "Run the migration", "Tell support"];
    let carried = [
        edit("2. [ ] Drop the old table\n", ""),
        edit("3.", "2."),
        edit("4.", "3."),
        edit("support\n", "support\n4. [ ] Drop the old table\n"),
    ];
    [
        json!({ "revision": 0, "document": MOVED }),
        json!({ "edits": carried }),
        json!({ "edits": [edit(drop, run), edit(run, tell), edit(tell, drop)] }),
    ]
    .map(|input| {
        let mut table = Table::new(STEPS);
        table.call("suggest", input).unwrap();
        table
    })
}

#[test]
fn the_parts_of_a_suggested_move_are_decided_together() {
    for mut table in suggested_moves() {
        let marked = table.text();
        for id in ids(&table) {
            for (verb, text) in [("accept", MOVED), ("reject", STEPS)] {
                decide(&mut table, verb, &id);
                assert_eq!(table.text(), text, "{marked}");
                decide(&mut table, "reopen", &id);
                assert_eq!(table.text(), marked);
            }
        }
        table.call("suggest", json!({ "withdraw": ids(&table)[0] })).unwrap();
        assert_eq!(table.text(), STEPS);
    }
}

#[test]
fn a_suggested_move_is_outdated_as_a_whole_when_the_person_edits_its_block() {
    for [old, typed] in [["old", "oldest"], ["Back up", "Copy"]] {
        for mut table in suggested_moves() {
            table.replace(old, typed);
            let is_outdated = old == "old";
            assert!(outdated(&table).iter().all(|it| *it == is_outdated), "{}", table.text());
            table.settle_all("accept");
            assert_eq!(table.text(), if is_outdated { STEPS } else { MOVED }.replace(old, typed));
        }
    }
    let [.., mut exchanged] = suggested_moves();
    exchanged.replace("2. [ ]", "2. [x]");
    exchanged.settle_all("accept");
    assert_eq!(exchanged.text(), STEPS.replace("2. [ ]", "2. [x]"));
}

#[test]
fn deleting_where_a_step_would_go_does_not_let_it_be_lost() {
    let [_, mut table, _] = suggested_moves();
    table.edit(table.records().suggestions.unwrap().last().unwrap().range, "");
    assert_eq!(outdated(&table), [true; 3]);
    table.settle_all("accept");
    assert_eq!(table.text(), STEPS);
}

#[test]
fn a_suggestion_is_still_outdated_when_its_decision_is_taken_back() {
    for (verb, force) in [("reject", false), ("accept", true), ("accept", false)] {
        for edit in [["30", "45"], ["seconds", "minutes"]] {
            let (mut table, id) = edit_beside("Wait 30 seconds.", ["30", "60"], edit);
            table.signal(&format!("suggestion.{verb}"), json!({ "id": id, "force": force })).unwrap();
            decide(&mut table, "reopen", &id);
            assert_eq!(outdated(&table), [true], "{verb} {force}");
        }
    }
}

#[test]
fn redo_reopens_what_its_undo_closed_as_outdated() {
    let mut table = Table::new("Wait 30 seconds.");
    let run = table.apply("30 seconds", "two minutes");
    table.suggest("two", "five");
    let marked = table.text();
    for signal in ["run.undo", "run.redo"] {
        table.signal(signal, json!({ "run": run })).unwrap();
    }
    assert_eq!((table.text(), outdated(&table)), (marked, vec![false]));
}
