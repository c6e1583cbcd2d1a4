use std::time::Duration;

use planseat_plan::{Code, limits};
use serde_json::{Value, json};

use crate::table::{AGENT, Outcome, PERSON, Table, refused};

fn reply(table: &mut Table, request: impl Into<Value>, text: &str) -> Outcome {
    table.signal_as(AGENT, "agent.reply", json!({ "request": request.into(), "text": text }))
}

#[test]
fn an_ask_is_brought_up_to_date_when_it_is_printed() {
    let mut table = Table::new("# Plan\n\n## Queue\n\nUse Redis.\n");
    table.ask("q", "Redis");
    table.type_after("Plan", " 🌍");
    table.type_after("Re", "-");
    let ask = table.next();
    assert_eq!((&ask["revision"], &ask["payload"]["range"]), (&json!(2), &json!(table.range_of("Re-dis"))));
    assert_eq!(
        [&ask["payload"]["quote"], &ask["context"]["quote"], &ask["context"]["section"]],
        ["Redis", "Re-dis", "Queue"]
    );
}

#[test]
fn a_request_comes_again_after_a_minute_of_nothing_with_what_has_landed() {
    let mut table = Table::new("Use Redis.");
    table.assign("q");
    assert_eq!(table.next().get("redelivered"), None);
    table.now = table.now.plus(Duration::from_secs(59));
    let id = table.suggest("Redis", "NATS");
    table.now = table.now.plus(Duration::from_secs(59));
    assert_eq!(table.call_as(AGENT, json!("next")).unwrap(), json!({ "nothing": { "due_in_ms": 1_000 } }));
    table.now = table.now.plus(Duration::from_secs(1));
    let again = table.next();
    assert_eq!((&again["redelivered"], &again["landed"]["suggestions"]), (&json!(true), &json!([id])));
    reply(&mut table, "q", "Done").unwrap();
    table.now = table.now.plus(Duration::from_secs(600));
    assert_eq!(table.next(), Value::Null);
}

#[test]
fn a_request_that_is_taken_back_refuses_a_late_answer() {
    let mut table = Table::new("Use Redis.");
    table.ask("q", "Redis");
    table.next();
    table.signal("request.cancel", json!({ "id": "q" })).unwrap();
    refused(reply(&mut table, "q", "Done"), Code::RequestGone);
    refused(table.call("suggest", json!({ "request": "q", "text": "NATS" })), Code::RequestGone);
    table.sit(AGENT);
    assert_eq!(table.next(), Value::Null);
}

#[test]
fn an_integer_id_may_be_answered_in_quotes_but_only_once() {
    let mut table = Table::new("");
    table.signal("agent.request", json!({ "id": 7, "text": "Write it" })).unwrap();
    assert_eq!(table.next()["payload"]["id"], 7);
    reply(&mut table, "7", "Done").unwrap();
    reply(&mut table, 7, "Done").unwrap();
    refused(reply(&mut table, 7, "Done differently"), Code::RequestGone);
    refused(table.signal("agent.request", json!({ "id": 7, "text": "Again" })), Code::DuplicateId);
}

#[test]
fn each_side_sends_only_its_own_signals() {
    let mut table = Table::new("text");
    for kind in
        ["plan.approved", "suggestion.accept", "run.reviewed", "run.undo", "ask.request", "plan.reopened"]
    {
        refused(table.signal_as(AGENT, kind, json!({ "revision": 0 })), Code::Forbidden);
    }
    refused(table.signal("agent.reply", json!({ "request": "q", "text": "" })), Code::Forbidden);
    refused(table.signal("no.such.kind", json!({})), Code::InvalidInput);
    refused(table.call_as(PERSON, json!({ "apply": { "revision": 0, "text": "" } })), Code::Forbidden);
    refused(table.execute(AGENT, &table.op(table.range_of("text"), "")), Code::Forbidden);
}

#[test]
fn the_person_alone_can_clear_every_blocker_and_then_the_plan_is_frozen() {
    let mut table = Table::new("one two three");
    table.assign("q");
    let id = table.suggest("one", "1");
    table.report_run("r", "working").unwrap();
    let seen = table.revision();
    table.apply("two", "2");
    assert_eq!(
        refused(table.approve(), Code::ApprovalBlocked).details["blockers"].as_array().unwrap().len(),
        3
    );
    for (kind, payload) in [
        ("request.cancel", json!({ "id": "q" })),
        ("suggestion.reject", json!({ "id": id })),
        ("run.stop", json!({ "run": "r" })),
        ("run.reviewed", json!({ "run": "r" })),
    ] {
        refused(table.approve(), Code::ApprovalBlocked);
        table.signal(kind, payload).unwrap();
    }
    refused(table.signal("plan.approved", json!({ "revision": seen })), Code::StaleRevision);
    table.approve().unwrap();
    refused(table.execute(PERSON, &table.op(table.range_of("one"), "")), Code::PlanApproved);
    refused(table.write("suggest", "three", "3"), Code::PlanApproved);
    refused(table.signal("run.undo", json!({ "run": "r" })), Code::PlanApproved);
    table.signal("plan.reopened", json!({ "revision": table.revision() })).unwrap();
    table.replace("one", "1");
}

#[test]
fn a_task_draft_must_be_a_sound_graph() {
    let mut table = Table::new("text");
    refused(table.signal("plan.tasks.request", json!({ "request": "t" })), Code::NotApproved);
    table.approve().unwrap();
    table.signal("plan.tasks.request", json!({ "request": "t", "revision": 0 })).unwrap();
    let mut draft = |graph: &[(&str, &[&str])]| {
        let tasks: Vec<Value> = graph.iter().map(|(key, after)| json!({ "key": key, "title": "Do", "risk": "low", "area": "db", "dependsOn": after })).collect();
        table.signal_as(AGENT, "plan.tasks.result", json!({ "request": "t", "revision": 0, "tasks": tasks }))
    };
    assert!(refused(draft(&[("a", &[]), ("a", &[])]), Code::InvalidInput).message.contains("repeated"));
    assert!(refused(draft(&[("a", &["b"])]), Code::InvalidInput).message.contains("unknown key b"));
    assert!(
        refused(draft(&[("a", &["b"]), ("b", &["a"]), ("c", &[])]), Code::InvalidInput)
            .message
            .contains("a, b wait on a cycle")
    );
    draft(&[("a", &["b"]), ("b", &[])]).unwrap();
    assert_eq!(table.records().plan.unwrap().tasks.unwrap().tasks.len(), 2);
}

#[test]
fn a_rejections_reason_comes_with_the_next_request_and_only_then() {
    let mut table = Table::new("Use Redis.");
    let id = table.suggest("Redis", "NATS");
    table.signal("suggestion.reject", json!({ "id": id, "reason": "We do not run NATS" })).unwrap();
    assert_eq!(table.next(), Value::Null);
    table.assign("q1");
    table.assign("q2");
    assert_eq!(
        table.next()["rejections"],
        json!([{ "id": id, "section": null, "lines": [1, 1], "old": "Redis", "new": "NATS", "reason": "We do not run NATS" }])
    );
    assert_eq!(table.next().get("rejections"), None);
}

#[test]
fn a_thread_carries_its_selection_and_its_earlier_turns() {
    let mut table = Table::new("Use Redis.");
    table.ask("q1", "Redis");
    table.next();
    table.call("note", json!({ "text": "Looking" })).unwrap();
    let question = json!({ "request": "q1", "text": "Which one?", "outcome": "needs-input", "choices": ["NATS", "Kafka"] });
    table.call("respond", json!([question, null])).unwrap();
    table.signal("agent.request", json!({ "id": "q2", "text": "Kafka", "thread": "q1" })).unwrap();
    assert_eq!(
        table.next()["thread"],
        json!([{ "kind": "edit", "asked": "Change this", "answer": "Which one?", "outcome": "needs-input" }])
    );
    table
        .call(
            "respond",
            json!([{ "request": "q2", "text": "Done", "replace": "Kafka", "mode": "apply" }, null]),
        )
        .unwrap();
    assert_eq!(table.text(), "Use Kafka.");
    assert_eq!(table.records().requests.unwrap()[0].notes[0].text, "Looking");
}

#[test]
fn a_pushed_thread_is_held_by_its_agent_until_it_responds() {
    let mut table = Table::new("text");
    let pushed = table.call("push", json!({ "about": "A step is missing" })).unwrap();
    assert_eq!(table.next(), Value::Null);
    refused(table.approve(), Code::ApprovalBlocked);
    table.call("respond", json!([{ "request": pushed["request"], "text": "Never mind" }, null])).unwrap();
    assert_eq!(
        table.call("push", json!({ "prompt": "Add it", "thread": pushed["thread"] })).unwrap()["thread"],
        pushed["thread"]
    );
    refused(table.call("push", json!({ "about": "More", "thread": "unknown" })), Code::NotFound);
}

#[test]
fn prompts_and_replies_have_a_limit() {
    let mut table = Table::new("text");
    let long = "x".repeat(limits::MESSAGE_BYTES + 1);
    refused(table.signal("agent.request", json!({ "id": "q", "text": long })), Code::TooLarge);
    table.signal("agent.request", json!({ "id": "q", "text": long[1..] })).unwrap();
    refused(reply(&mut table, "q", &long), Code::TooLarge);
}

#[test]
fn a_write_for_a_request_that_was_taken_back_is_refused_until_the_agent_asks_for_the_next() {
    let mut table = Table::new("Use Redis.");
    table.ask("q", "Redis");
    table.next();
    table.signal("request.cancel", json!({ "id": "q" })).unwrap();
    refused(table.write("apply", "Redis", "NATS"), Code::RequestGone);
    refused(
        table.call("suggest", json!({ "revision": 0, "range": [4, 9], "text": "NATS" })),
        Code::RequestGone,
    );
    assert_eq!(table.next(), Value::Null);
    table.apply("Use", "Keep");
    assert_eq!(table.text(), "Keep Redis.");
}
