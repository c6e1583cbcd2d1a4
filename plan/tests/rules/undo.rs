//! Undo, redo, restore, and decisions on suggestions, among the person's own edits.

use planseat_plan::{
    Code, Command,
    text::Range,
    wire::{Reverted, SuggestionState, VersionCause},
};
use serde_json::{Value, json};

use crate::{
    merges::{commented, locked},
    review::{comment, lock, show},
    table::{PERSON, Table, refused},
};

const PLAN: &str = "# Plan\n\nWe use Redis as the first queue.\n\nWait 30 seconds between tries.\n\n## Rollout\n\n- [ ] Staff\n- [ ] Everyone\n\nEnd.\n";

fn undo(table: &mut Table, run: &Value) -> Reverted {
    table.signal("run.undo", json!({ "run": run })).unwrap();
    let runs = table.records().runs.unwrap();
    runs.into_iter().find(|it| json!(it.run) == *run).unwrap().reverted.unwrap()
}

fn restore(table: &mut Table, version: &str) -> Value {
    table.signal("version.restore", json!({ "version": version })).unwrap();
    json!(table.records().runs.unwrap().last().unwrap().run)
}

pub fn decide(table: &mut Table, verb: &str, id: &Value) {
    table.signal(&format!("suggestion.{verb}"), json!({ "id": id })).unwrap();
}

#[test]
fn undo_keeps_what_was_rewritten_and_says_so() {
    let mut table = Table::new(PLAN);
    let edits = json!([{ "quote": "30", "text": "60" }, { "quote": "Staff", "text": "Admins" }]);
    let run = table.call("apply", json!({ "edits": edits })).unwrap()["run"].take();
    table.replace("60", "45");
    assert_eq!(undo(&mut table, &run), Reverted { changes: 1, kept: vec!["45".into()] });
    assert_eq!(table.text(), PLAN.replace("30", "45"));
}

#[test]
fn undo_never_sets_two_wordings_side_by_side() {
    let wait = "Wait 30 seconds between tries.\n\n";
    let sentence = "We use Redis as the first queue.";
    for ([quote, text], [old, typed], result) in [
        (["30", "60"], ["60", "30"], PLAN.into()),
        (
            ["Redis as the", "Redis\n\nas the"],
            ["We use", "They all chose"],
            PLAN.replace("We use", "They all chose"),
        ),
        (["30", "60"], ["Wait 60 seconds between tries.\n\n", ""], PLAN.replace(wait, "")),
        (
            [sentence, "We run NATS as the second queue."],
            ["We run NATS as the second queue.", "A table in Postgres holds them."],
            PLAN.replace(sentence, "A table in Postgres holds them."),
        ),
        (
            ["- [ ] Staff\n", "- [ ] Staff\n- [ ] Beta\n"],
            ["Beta", "Beta\n- [ ] My item"],
            PLAN.replace("Staff", "Staff\n- [ ] My item"),
        ),
        (
            ["## Rollout", "## Alerts\n\nWatch the queue.\n\n## Rollout"],
            ["Watch the queue.", "Watch the queue. Page the on-call."],
            PLAN.replace("## Rollout", "## Alerts\n\nPage the on-call.\n\n## Rollout"),
        ),
    ] {
        let mut table = Table::new(PLAN);
        let run = table.apply(quote, text);
        table.replace(old, typed);
        undo(&mut table, &run);
        assert_eq!(table.text(), result);
    }
}

#[test]
fn undoing_a_run_under_an_accepted_suggestion_leaves_one_wording() {
    let mut table = Table::new(PLAN);
    let run = table.apply("Redis", "a Postgres table");
    let id = table.suggest("a Postgres table", "NATS streams");
    decide(&mut table, "accept", &id);
    assert_eq!(undo(&mut table, &run).kept, ["NATS streams"]);
    assert_eq!(table.text(), PLAN.replace("Redis", "NATS streams"));
}

#[test]
fn undo_keeps_what_the_person_made_of_a_proposal_before_accepting_it() {
    let mut table = Table::new(PLAN);
    table.report_run("r", "working").unwrap();
    table.suggest("30", "60");
    table.suggest("Staff", "Admins");
    table.replace("60", "45");
    table.settle_all("accept");
    undo(&mut table, &json!("r"));
    assert_eq!(table.text(), PLAN.replace("30", "45"));
}

#[test]
fn an_undo_can_be_redone_and_undone_again() {
    let mut table = Table::new(PLAN);
    table.report_run("r", "working").unwrap();
    table.apply("30", "60");
    table.suggest("Staff", "Admins");
    table.report_run("r", "done").unwrap();
    let (run, written) = (json!("r"), table.text());
    for heard in [false, true] {
        undo(&mut table, &run);
        assert_eq!(table.text(), PLAN);
        if heard {
            assert_eq!(table.next()["kind"], "run.undo");
        }
        table.signal("run.redo", json!({ "run": run })).unwrap();
        assert_eq!(table.text(), written);
        assert_eq!(table.next()["kind"], if heard { json!("run.redo") } else { Value::Null });
    }
    undo(&mut table, &run);
    table.replace("30", "45");
    refused(table.signal("run.redo", json!({ "run": run })), Code::Conflict);
}

#[test]
fn a_suggestion_on_rewritten_text_is_outdated_and_still_on_offer() {
    // Typed in the old half, on its way while the suggestion was made, and deleted before but typed after.
    let retypings: [fn(&mut Table) -> Value; 3] = [
        |table| {
            let id = table.suggest("30", "60");
            table.replace("30", "45");
            id
        },
        |table| {
            let op: Command = table.op(table.range_of("30"), "45");
            let id = table.suggest("30", "60");
            table.execute(PERSON, &op).unwrap();
            id
        },
        |table| {
            let id = table.suggest("30", "60");
            table.replace("30", "");
            table.type_after("Wait ", "4");
            table.type_after("Wait 4", "5");
            id
        },
    ];
    for (retype, accepts_first) in retypings.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let mut table = Table::new(PLAN);
        let id = retype(&mut table);
        assert!(table.records().suggestions.unwrap()[0].outdated);
        if accepts_first {
            decide(&mut table, "accept", &id);
            assert_eq!(table.text(), PLAN.replace("30", "45"));
            assert_eq!(table.records().rejections.unwrap()[0].new, "60");
        }
        table.signal("suggestion.accept", json!({ "id": id, "force": true })).unwrap();
        assert_eq!(table.text(), PLAN.replace("30", "60"));
        assert_eq!(table.records().rejections.unwrap_or_default(), []);
        decide(&mut table, "reopen", &id);
        assert_eq!(show(&mut table, "current").unwrap(), PLAN.replace("30", "45"));
    }
}

#[test]
fn typing_in_the_old_half_merges_where_the_words_differ() {
    let mut table = Table::new(PLAN);
    let id = table.suggest("Wait 30 seconds between tries", "Pause 30 seconds between attempts");
    table.replace("seconds", "minutes");
    assert!(!table.records().suggestions.unwrap()[0].outdated);
    decide(&mut table, "accept", &id);
    assert_eq!(
        table.text(),
        PLAN.replace("Wait 30 seconds between tries", "Pause 30 minutes between attempts")
    );

    let mut table = Table::new("Keep it in a Redis list.\n");
    let id = table.suggest("Redis list", "table");
    table.type_after("Redis", " sorted");
    decide(&mut table, "accept", &id);
    assert_eq!(table.text(), "Keep it in a Redis sorted list.\n");
}

#[test]
fn a_suggestion_fits_again_when_its_old_text_is_back() {
    let mut table = Table::new(PLAN);
    let id = table.suggest("30", "60");
    table.replace("30", "45");
    table.replace("45", "30");
    assert!(!table.records().suggestions.unwrap()[0].outdated);
    decide(&mut table, "accept", &id);
    assert_eq!(table.text(), PLAN.replace("30", "60"));
}

#[test]
fn a_decision_can_be_taken_back() {
    for verdict in ["accept", "reject"] {
        let mut table = Table::new(PLAN);
        let ids = [
            table.suggest("30", "60"),
            table.suggest("End.", "End. Really."),
            table.suggest("- [ ] Staff\n", ""),
        ];
        let marked = table.text();
        table.settle_all(verdict);
        table.edit(Range::at(0), "Mine.\n\n");
        table.signal("suggestion.reopen", json!({ "ids": ids })).unwrap();
        assert_eq!(table.text(), format!("Mine.\n\n{marked}"));
        let records = table.records();
        assert!(records.suggestions.unwrap().iter().all(|it| it.state == SuggestionState::Pending));
        assert_eq!(records.rejections.unwrap_or_default(), []);
    }
    let mut table = Table::new(PLAN);
    let id = table.suggest("30", "60");
    decide(&mut table, "accept", &id);
    table.replace("60", "45");
    refused(table.signal("suggestion.reopen", json!({ "id": id })), Code::Conflict);
    table.replace("45", "60");
    decide(&mut table, "reopen", &id);
    decide(&mut table, "reject", &id);
    assert_eq!(table.text(), PLAN);
}

#[test]
fn what_a_restore_has_brought_back_is_not_brought_back_twice() {
    let mut table = Table::new(PLAN);
    let run = table.apply("## Rollout\n\n- [ ] Staff\n- [ ] Everyone\n\n", "");
    restore(&mut table, "v1");
    undo(&mut table, &run);
    assert_eq!(table.text(), PLAN);
}

#[test]
fn restore_and_undo_keep_a_version_of_what_they_replace() {
    let mut table = Table::new(PLAN);
    table.type_after("End.", " Mine.");
    let run = restore(&mut table, "v1");
    assert_eq!(show(&mut table, "v2").unwrap(), PLAN.replace("End.", "End. Mine."));
    table.replace("30", "45");
    undo(&mut table, &run);
    assert_eq!(show(&mut table, "latest").unwrap(), PLAN.replace("30", "45"));
    let causes: Vec<VersionCause> = table.records().versions.unwrap().iter().map(|it| it.cause).collect();
    assert_eq!(causes[1..], [VersionCause::Replaced, VersionCause::Restore, VersionCause::Replaced]);
}

#[test]
fn locks_and_comments_return_with_their_text() {
    const LINE: &str = "Tell support a day ahead.";
    let removals: [fn(&mut Table); 3] = [
        |table| {
            let run = restore(table, "v1");
            assert!(locked(table).is_empty());
            undo(table, &run);
        },
        |table| {
            let at = Range::at(table.range_of(LINE).from);
            table.replace(&format!("{LINE}\n\n"), "");
            table.edit(at, &format!("{LINE}\n\n"));
        },
        |table| {
            let line = table.range_of(LINE);
            (line.from..line.to).rev().for_each(|at| table.edit(Range::sized(at, 1), ""));
            table.edit(Range::at(line.from), LINE);
        },
    ];
    for remove_and_return in removals {
        let mut table = Table::new(PLAN);
        table.type_after("tries.\n\n", &format!("{LINE}\n\n"));
        lock(&mut table, "L", "support");
        comment(&mut table, "c", "day");
        remove_and_return(&mut table);
        assert_eq!((commented(&table), locked(&table)), (vec!["day".into()], vec![LINE.into()]));
    }
    for text in ["", "Retry at once, and then once a minute.\n\n"] {
        let mut table = Table::new(PLAN);
        comment(&mut table, "c", "30 seconds");
        let run = table.apply("Wait 30 seconds between tries.\n\n", text);
        undo(&mut table, &run);
        assert_eq!(commented(&table), ["30 seconds"]);
    }
}

#[test]
fn an_undo_over_a_suggestion_closes_it_and_leaves_no_markup() {
    let mut table = Table::new(PLAN);
    let run = table.apply("30 seconds", "two minutes");
    table.suggest("two", "five");
    undo(&mut table, &run);
    assert_eq!(table.text(), PLAN);
    assert_eq!(table.records().rejections.unwrap()[0].new, "five");
}
