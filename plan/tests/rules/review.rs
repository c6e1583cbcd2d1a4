use planseat_plan::{Code, Command, text::Range, wire::VersionCause};
use serde_json::{Value, json};

use crate::table::{AGENT, Outcome, PERSON, Table, refused};

const PLAN: &str = "# Plan\n\n## Context\n\nDeliveries fail.\nSome are lost.\n\n## Approach\n\nUse Redis.\nRetry often.\n\n## Rollout\n\nBehind a flag.\n";

pub fn capture(table: &mut Table, text: &str, parent: Option<&str>) -> Outcome {
    table.execute("Seatless", &Command::Arrive).unwrap();
    let splice = text.contains("[[planseat");
    table.call_as("Seatless", json!({ "capture": { "text": text, "parent": parent, "splice": splice } }))
}

pub fn show(table: &mut Table, name: &str) -> Outcome {
    table.call_as(PERSON, json!({ "show": name })).map(|mut shown| shown["content"].take())
}

/// As `revise` does, it confirms what it has read.
fn feedback(table: &mut Table) -> Value {
    let feedback = table.call_as(PERSON, json!("feedback")).unwrap();
    table.call_as(PERSON, json!({ "printed": { "feedback": feedback["printed"] } })).unwrap();
    feedback
}

pub fn comment(table: &mut Table, id: &str, quote: &str) {
    table.signal("comment.add", json!({ "id": id, "range": table.range_of(quote), "text": "Why?" })).unwrap();
}

pub fn lock(table: &mut Table, id: &str, part: &str) {
    table.signal("lock.add", json!({ "id": id, "range": table.range_of(part) })).unwrap();
}

#[test]
fn versions_come_at_each_notable_moment_but_never_for_the_same_text() {
    let mut table = Table::new("one");
    table.signal("review.submit", json!({})).unwrap();
    let run = table.apply("one", "one two");
    table.suggest("two", "2");
    table.edit(Range::at(table.len()), " more");
    table.signal("review.submit", json!({})).unwrap();
    capture(&mut table, "zero one two", Some("v2")).unwrap();
    table.settle_all("accept");
    table.signal("run.reviewed", json!({ "run": run })).unwrap();
    table.approve().unwrap();
    let versions = table.records().versions.unwrap();
    let causes = [
        VersionCause::Start,
        VersionCause::Run,
        VersionCause::Submit,
        VersionCause::Capture,
        VersionCause::Approval,
    ];
    assert_eq!(versions.iter().map(|version| version.cause).collect::<Vec<_>>(), causes);
    for (name, text) in [
        ("v1", "one"),
        ("2", "one two"),
        (&versions[2].hash[..8], "one two more"),
        ("prev", "zero one two more"),
        ("~1", "zero one two more"),
        ("latest", "zero one 2 more"),
        ("r2", "one two"),
    ] {
        assert_eq!(show(&mut table, name).unwrap(), text, "{name}");
    }
    assert!(refused(show(&mut table, "v9"), Code::NotFound).message.contains("v1, v2, v3, v4, v5"));
    refused(capture(&mut table, "other", None), Code::PlanApproved);
}

#[test]
fn an_old_version_is_rebuilt_from_a_snapshot_after_many_edits() {
    let mut table = Table::new("");
    for round in 1..=3 {
        (0..600).for_each(|_| table.edit(Range::at(table.len()), &round.to_string()));
        table.signal("review.submit", json!({})).unwrap();
    }
    for (name, len) in [("v1", 0), ("v2", 600), ("v3", 1_200), ("r1201", 1_201)] {
        assert_eq!(show(&mut table, name).unwrap(), table.text()[..len]);
    }
}

#[test]
fn no_revision_of_a_long_history_is_far_from_a_snapshot() {
    let mut table = Table::new("");
    (0..2_200).for_each(|key| table.edit(Range::at(table.len()), &(key % 7).to_string()));
    // Without these entries, only a snapshot leads to the revision.
    let log = table.log.clone();
    table
        .log
        .iter_mut()
        .filter(|entry| !(1_000..1_200).contains(&entry.revision.0))
        .for_each(|entry| entry.events.clear());
    assert_eq!(show(&mut table, "r1100").unwrap(), table.text()[..1_100]);
    table.log = log;
}

#[test]
fn a_restore_is_a_new_change_that_can_be_undone() {
    let mut table = Table::new("one and then two");
    table.replace("one", "uno");
    table.suggest("uno", "eins");
    table.suggest("two", "2");
    table.signal("version.restore", json!({ "version": "v1" })).unwrap();
    table.settle_all("accept");
    assert_eq!(table.text(), "one and then 2");
    table.signal("run.undo", json!({ "run": table.records().runs.unwrap()[0].run })).unwrap();
    assert_eq!((table.text(), table.next()), ("uno and then 2".into(), Value::Null));
}

#[test]
fn a_capture_keeps_the_persons_edits_whether_or_not_the_agent_took_them_in() {
    let edited = |text: &str| {
        text.replace("Redis", "Postgres").replace("Behind a flag.\n", "Behind a flag.\nInternal first.\n")
    };
    for sent in [PLAN.into(), edited(PLAN)] {
        let mut table = Table::new(PLAN);
        table.replace("Redis", "Postgres");
        table.type_after("a flag.\n", "Internal first.\n");
        table.signal("review.submit", json!({})).unwrap();
        let second = sent.replace("often", "hourly") + "Then all.\n";
        for _ in 0..2 {
            assert_eq!(capture(&mut table, &second, Some("v1")).unwrap(), "v3");
        }
        assert_eq!(table.text(), edited(PLAN).replace("often", "hourly") + "Then all.\n");
        // It still works from its own last text, which may lack the person's words.
        capture(&mut table, &second.replace("hourly", "daily"), None).unwrap();
        assert_eq!(table.text(), edited(PLAN).replace("often", "daily") + "Then all.\n");
    }
}

#[test]
fn a_true_overlap_conflicts_and_says_how_to_change_the_words_on_purpose() {
    let mut table = Table::new(PLAN);
    table.replace("Redis", "Postgres");
    let document = PLAN.replace("Redis", "NATS");
    let conflict = refused(capture(&mut table, &document, None), Code::Conflict);
    assert_eq!(conflict.details["text"], "Postgres");
    capture(&mut table, &document, conflict.details["parent"].as_str()).unwrap();
    assert_eq!(table.text(), document);
}

#[test]
fn what_both_sides_add_at_one_place_stays_once_unless_they_word_it_differently() {
    let added = "Watch the error rate for a day.\n";
    let merged = |sent: &str| {
        let mut table = Table::new(PLAN);
        table.type_after("a flag.\n", added);
        capture(&mut table, &format!("{PLAN}{sent}"), None).map(|_| table.text()[PLAN.len()..].into())
    };
    assert_eq!(merged("Tell support.\n").unwrap(), format!("{added}Tell support.\n"));
    assert_eq!(merged(&format!("First.\n{added}Last.\n")).unwrap(), format!("First.\n{added}Last.\n"));
    refused(merged("Watch the error rate for a week.\n"), Code::Conflict);
}

#[test]
fn no_write_of_any_form_changes_locked_lines() {
    let mut table = Table::new(PLAN);
    table.ask("q", "fail");
    table.next();
    lock(&mut table, "L1", "fail.\nSome");
    table.type_after("are lost.", " Sadly.");
    let (text, revision) = (table.text(), table.revision());
    let changed = [
        text.replace("Sadly", "Alas"),
        text.replace("Deliveries", "All Deliveries"),
        text.replace("Sadly.", "Sadly. Yes."),
        text.replace("fail.\n", "fail.\nNew.\n"),
        text.replace("Context\n\n", "Context "),
        String::new(),
    ];
    for document in changed {
        assert_eq!(
            refused(table.call("apply", json!({ "revision": revision, "text": document })), Code::Locked)
                .details["lock"],
            "L1"
        );
        refused(table.call("suggest", json!({ "revision": revision, "document": document })), Code::Locked);
        refused(capture(&mut table, &document, Some("current")), Code::Locked);
    }
    refused(table.write("suggest", "Some", "Many"), Code::Locked);
    refused(
        table.call("respond", json!([{ "request": "q", "text": "Done", "replace": "stall" }, null])),
        Code::Locked,
    );
    let around = text.replace("Deliveries", "Before.\nDeliveries").replace("Sadly.\n", "Sadly.\nAfter.\n");
    table.call("apply", json!({ "revision": revision, "text": around })).unwrap();
    table.signal("lock.remove", json!({ "id": "L1" })).unwrap();
    table.apply("Sadly", "Alas");
}

#[test]
fn keep_markers_stand_for_locks_and_each_must_be_known_and_there() {
    let mut table = Table::new(PLAN);
    lock(&mut table, "L1", "## Context\n\nDeliveries fail.\nSome are lost.\n");
    lock(&mut table, "L2", "flag");
    let document = "# Plan\n\n[[planseat:keep L1]]\n\nAll new.\n\n[[planseat:keep L2]]\n";
    refused(capture(&mut table, &document.replace("L2", "L7"), None), Code::NotFound);
    assert!(
        refused(capture(&mut table, &document.replace("[[planseat:keep L2]]", ""), None), Code::Locked)
            .message
            .contains("L2 is missing")
    );
    capture(&mut table, document, None).unwrap();
    assert_eq!(
        table.text(),
        "# Plan\n\n## Context\n\nDeliveries fail.\nSome are lost.\n\nAll new.\n\nBehind a flag.\n"
    );
}

#[test]
fn comments_follow_their_text_block_approval_and_reach_a_seat_as_one_request() {
    let mut table = Table::new(PLAN);
    comment(&mut table, "c1", "Redis");
    comment(&mut table, "c2", "often");
    table.replace("Retry often.\n", "");
    table.type_after("# Plan\n", "\nNew line.\n");
    assert_eq!((table.next(), feedback(&mut table)["unsent"].take()), (Value::Null, json!(2)));
    table.signal("review.submit", json!({ "note": "Close" })).unwrap();
    let request = table.next();
    let sent = &request["payload"]["comments"];
    assert_eq!(
        (&sent[1]["lines"], &sent[1]["section"], &sent[2]["quote"], &sent[2]["now"]),
        (&json!([12, 12]), &json!("Approach"), &json!("often"), &json!(""))
    );
    assert!(
        ["Close", "> Redis", "now: New line."]
            .iter()
            .all(|part| request["payload"]["text"].as_str().unwrap().contains(part)),
        "{request}"
    );
    table.call("comment", json!({ "reply_to": "c1", "text": "It is there already" })).unwrap();
    let own = table.call("comment", json!({ "quote": "a flag", "text": "Which?" })).unwrap()["id"].take();
    table.call("respond", json!([{ "request": request["payload"]["id"], "text": "Done" }, null])).unwrap();
    refused(table.signal("comment.edit", json!({ "id": own, "text": "Mine" })), Code::Forbidden);
    table.signal("comment.delete", json!({ "id": "c2" })).unwrap();
    for id in [json!("c1"), own, sent[0]["id"].clone()] {
        refused(table.approve(), Code::ApprovalBlocked);
        table.signal("comment.resolve", json!({ "id": id })).unwrap();
    }
    table.approve().unwrap();
}

#[test]
fn feedback_covers_one_round_and_guesses_at_what_was_missed() {
    let mut table = Table::new(PLAN);
    comment(&mut table, "missed", "a flag");
    comment(&mut table, "met", "Redis");
    table.replace("often", "twice");
    table.apply("Some", "Many");
    let id = table.suggest("fail", "stall");
    table.signal("suggestion.reject", json!({ "id": id, "reason": "They fail" })).unwrap();
    table.signal("review.submit", json!({})).unwrap();
    let first = feedback(&mut table);
    assert_eq!(
        first["rewrites"],
        json!([{ "section": "Approach", "lines": [11, 11], "was": "Retry often.", "now": "Retry twice." }])
    );
    assert_eq!((&first["rejections"][0]["reason"], &first["parent"]), (&json!("They fail"), &json!("v1")));
    let document = table.text().replace("Redis", "a table");
    capture(&mut table, &document, None).unwrap();
    let second = feedback(&mut table);
    assert_eq!([&second["rewrites"], &second["comments"], &second["rejections"]], [&json!([]); 3]);
    assert_eq!(
        (second["earlier"].as_array().unwrap().len(), &second["earlier"][0]["id"], table.next()),
        (1, &json!("missed"), Value::Null)
    );
}

#[test]
fn two_runs_that_change_three_words_and_rewrap_a_paragraph_make_three_changes() {
    let paragraph = "- Store each failed delivery in a list, and let\n  a worker pick it up when it is due, fifty\n  at a time.\n";
    let mut table = Table::new(&format!("{PLAN}\n{paragraph}\n```\na b\n```\n"));
    table
        .call(
            "apply",
            json!({ "edits": [{ "quote": "Redis", "text": "NATS" }, { "quote": "flag", "text": "switch" }] }),
        )
        .unwrap();
    table.apply(paragraph, "- Store each failed delivery in a\n  list, and let a worker pick it up when it is\n  due, sixty at a time.\n");
    let removed = |table: &mut Table| -> Vec<Value> {
        let changes = table.call_as(PERSON, json!({ "changes": { "from": "r0" } })).unwrap();
        changes["changes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|change| change["removed"].as_str().unwrap().trim().into())
            .collect()
    };
    assert_eq!(removed(&mut table), ["Redis", "flag", "fifty"]);
    table.replace("a b", "a\nb");
    assert_eq!(removed(&mut table).len(), 4);
}

#[test]
fn no_agent_can_say_that_the_person_approved_in_the_harness() {
    let mut table = Table::new("# Plan\n");
    refused(table.call_as(AGENT, json!("approve_in_harness")), Code::Forbidden);
}
