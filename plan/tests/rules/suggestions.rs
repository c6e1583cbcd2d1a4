use planseat_plan::{Code, text::Range, wire::SuggestionState};
use serde_json::json;

use crate::table::{PERSON, Table, refused};

fn states(table: &Table) -> Vec<SuggestionState> {
    table.records().suggestions.unwrap().iter().map(|suggestion| suggestion.state).collect()
}

#[test]
fn each_kind_is_written_as_criticmarkup() {
    let mut table = Table::new("a 🌍 c");
    for (range, text, id) in
        [([5, 5], "!", "s_00000003"), ([2, 3], "b", "s_00000002"), ([0, 1], "", "s_00000001")]
    {
        let input =
            json!({ "revision": table.revision(), "range": range, "text": text, "id": id, "author": "Al" });
        assert_eq!(table.call("suggest", input).unwrap()["ids"], json!([id]));
    }
    assert_eq!(
        table.text(),
        "{--a--}{>>id:s_00000001 by:Al<<} {~~🌍~>b~~}{>>id:s_00000002 by:Al<<} c{++!++}{>>id:s_00000003 by:Al<<}"
    );
    let listed = table.call("read", json!({})).unwrap()["suggestions"].take();
    assert_eq!(
        listed[1],
        json!({ "id": "s_00000002", "author": "Al", "kind": "replace", "range": [33, 68], "old": "🌍", "new": "b" })
    );
    assert_eq!([&listed[0]["kind"], &listed[2]["kind"]], ["delete", "insert"]);
}

#[test]
fn the_strict_form_refuses_what_the_contract_lists() {
    let mut table = Table::new("one two ~> three\n\n```\ncode\n```\n");
    let id = table.suggest("one", "1");
    let (code, arrow, two) = (table.range_of("code"), table.range_of("~> three"), table.range_of("two"));
    for (changes, code) in [
        (json!({ "revision": 0 }), Code::StaleRevision),
        (json!({ "revision": 7 }), Code::StaleRevision),
        (json!({ "range": [0, 999] }), Code::BadRange),
        (json!({ "range": [5, 4] }), Code::BadRange),
        (json!({ "range": [4, 5] }), Code::OverlapsSuggestion),
        (json!({ "range": [4, 4] }), Code::OverlapsSuggestion),
        (json!({ "range": code }), Code::InCodeFence),
        (json!({ "range": arrow }), Code::MarkupInText),
        (json!({ "text": "a ++} b" }), Code::MarkupInText),
        (json!({ "author": "x<<}" }), Code::MarkupInText),
        (json!({ "author": "two\nlines" }), Code::InvalidInput),
        (json!({ "id": id }), Code::DuplicateId),
        (json!({ "id": "no spaces" }), Code::InvalidInput),
        (json!({ "document": "both" }), Code::InvalidInput),
    ] {
        let mut input = json!({ "revision": 1, "range": two, "text": "2" });
        input.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        refused(table.call("suggest", input), code);
    }
}

#[test]
fn words_in_flight_at_its_end_stay_and_follow_the_accepted_text() {
    let mut table = Table::new("Use Redis.");
    let in_flight = table.op(Range::at(9), " and Kafka");
    table.report_run("r", "working").unwrap();
    let id = table.suggest("Redis", "NATS");
    table.execute(PERSON, &in_flight).unwrap();
    table.signal("suggestion.accept", json!({ "id": id })).unwrap();
    assert_eq!(table.text(), "Use NATS and Kafka.");
    table.signal("run.undo", json!({ "run": "r" })).unwrap();
    assert_eq!(table.text(), "Use Redis and Kafka.");
}

#[test]
fn a_deletion_in_flight_is_not_brought_back() {
    let mut table = Table::new("Use Redis here.");
    let in_flight = table.op(table.range_of("Redis "), "");
    let id = table.suggest("Redis", "NATS");
    table.execute(PERSON, &in_flight).unwrap();
    table.signal("suggestion.reject", json!({ "id": id })).unwrap();
    assert_eq!(table.text(), "Use here.");
}

#[test]
fn the_second_of_two_opposite_decisions_deletes_nothing() {
    let mut table = Table::new("Use Redis.");
    let id = table.suggest("Redis", "NATS");
    table.type_after("NATS", " JetStream");
    table.signal("suggestion.accept", json!({ "id": id })).unwrap();
    refused(table.signal("suggestion.reject", json!({ "id": id })), Code::NotFound);
    assert_eq!(table.text(), "Use NATS JetStream.");
}

#[test]
fn only_marks_outside_code_in_a_draft_are_suggestions() {
    let samples =
        "`{++a++}{>>id:s_aaaaaaaa by:X<<}` {++bare++}\n\n```\n{--b--}{>>id:s_bbbbbbbb by:X<<}\n```\n";
    let mut table = Table::new(&format!("{samples}{{~~c~>d~~}}{{>>id:s_cccccccc by:X<<}}"));
    assert_eq!(states(&table), [SuggestionState::Pending]);
    for (pending, end) in [("reject", "c"), ("accept", "d")] {
        assert_eq!(
            table.call("export", json!({ "pending": pending })).unwrap()["text"],
            format!("{samples}{end}")
        );
    }
}

#[test]
fn a_broken_mark_blocks_approval_until_it_is_discarded() {
    let mut table = Table::new("Use Redis.");
    let id = table.suggest("Redis", "NATS");
    table.replace("~>", "mine");
    assert_eq!(states(&table), [SuggestionState::Damaged]);
    assert_eq!(refused(table.approve(), Code::ApprovalBlocked).details["blockers"][0]["damaged"], true);
    refused(table.signal("suggestion.accept", json!({ "id": id })), Code::MarkupInText);
    table.signal("suggestion.reject", json!({ "id": id })).unwrap();
    assert_eq!(table.text(), "Use Redismine.");
    table.approve().unwrap();
}

#[test]
fn broken_markup_does_not_come_back_from_an_earlier_text() {
    let mut table = Table::new("Use Redis.\n\nThen wait for the first of them to fail.\n");
    table.suggest("Redis", "NATS");
    table.replace("by:", "");
    table.edit(Range::at(0), "First: ");
    let (revision, text) = (table.revision(), table.text());
    let (first, second) = text.split_once("\n\n").unwrap();
    let mut apply = |text| table.call("apply", json!({ "revision": revision, "text": text, "rebase": true }));
    refused(apply(format!("{second}\n```\n{first}\n```\n").replace("NATS", "Kafka")), Code::MarkupInText);
    apply(text.replace("fail", "stall")).unwrap();
    table.settle_all("reject");
    table.signal("version.restore", json!({ "version": format!("r{revision}") })).unwrap();
    assert_eq!(table.text(), format!("First: Use Redis.\n\n{second}"));
}

#[test]
fn discarding_keeps_words_that_were_on_their_way_to_where_the_arrow_was() {
    let mut table = Table::new("Use Redis.");
    let typed = table.op(Range::at(9), " 7");
    table.suggest("Redis", "NATS");
    table.replace("~>", "");
    table.execute(PERSON, &typed).unwrap();
    table.settle_all("reject");
    assert_eq!(table.text(), "Use Redis 7.");
}

#[test]
fn a_mark_that_is_cut_and_pasted_is_open_again_and_a_second_copy_damages_it() {
    let mut table = Table::new("Redis");
    table.suggest("Redis", "NATS");
    let mark = table.text();
    table.replace(&mark, "Use ");
    assert_eq!(states(&table), []);
    for key in mark.chars() {
        table.edit(Range::at(table.len()), &key.to_string());
    }
    assert_eq!(states(&table), [SuggestionState::Pending]);
    table.edit(Range::at(0), &mark);
    assert_eq!(states(&table), [SuggestionState::Damaged]);
    table.settle_all("reject");
    assert_eq!(table.text(), "RedisUse Redis");
}

#[test]
fn apply_keeps_marks_whole_and_adds_none_outside_code() {
    let mut table = Table::new("Use Redis here.\n");
    table.suggest("Redis", "NATS");
    let text = table.text();
    let mut apply = |text: String| table.call("apply", json!({ "revision": table.revision(), "text": text }));
    for broken in [
        text.replace("~>", ""),
        text.replace("NATS", "Kafka"),
        "Use Redis here.\n".into(),
        text.repeat(2),
        format!("{text}{{++new++}}"),
    ] {
        refused(apply(broken), Code::MarkupInText);
    }
    apply(format!("Title\n\n{}\n`{{++sample++}}` and ~> 5.0\n", text.replace("here", "there"))).unwrap();
    table.settle_all("accept");
    assert_eq!(table.text(), "Title\n\nUse NATS there.\n\n`{++sample++}` and ~> 5.0\n");
}

#[test]
fn an_agent_revises_or_withdraws_its_own_until_the_person_edits_it() {
    let mut table = Table::new("Use Redis and cron.");
    let (first, other) = (table.suggest("Redis", "NATS"), table.suggest("cron", "timers"));
    let second =
        table.call("suggest", json!({ "revises": first, "text": "Kafka" })).unwrap()["ids"][0].take();
    table.call("suggest", json!({ "withdraw": other })).unwrap();
    table.type_after("Kafka", " 4");
    refused(table.call("suggest", json!({ "withdraw": second })), Code::Conflict);
    table.settle_all("accept");
    assert_eq!(table.text(), "Use Kafka 4 and cron.");
}
