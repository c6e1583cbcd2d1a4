use planseat_plan::{Code, limits, wire::PartState};
use serde_json::{Value, json};

use crate::table::{AGENT, PERSON, Table, refused};

const NOTHING: [&str; 0] = [];

/// Ada has asked the person something in thread `o1`.
fn with_a_question() -> Table {
    let mut table = Table::with_helpers(&["Ada"]);
    table.order("@ada pick a queue");
    table.next_for("Ada");
    table.answer_as("Ada", "o1", "needs-input").unwrap();
    table
}

#[test]
fn an_order_with_one_part_is_an_ordinary_request_under_its_own_id() {
    let mut table = Table::with_helpers(&["Ada"]);
    table.signal("order.send", json!({ "id": 7, "text": "Ada, tighten it", "section": "Risks" })).unwrap();
    let request = table.next_for("Ada");
    assert_eq!(
        [&request["kind"], &request["from"], &request["context"]["section"]],
        ["agent.request", PERSON, "Risks"]
    );
    assert_eq!(request["payload"], json!({ "id": 7, "text": "tighten it", "order": 7, "section": "Risks" }));
}

#[test]
fn an_order_is_refused_as_a_request_would_be() {
    let mut table = Table::with_helpers(&["Ada"]);
    table.order("pause Ada");
    let mut send = |id: &str, text: &str| table.signal("order.send", json!({ "id": id, "text": text }));
    refused(send("o1", "again"), Code::DuplicateId);
    refused(send("o2", " \n"), Code::InvalidInput);
    refused(send("o2", &"x".repeat(limits::MESSAGE_BYTES + 1)), Code::TooLarge);
    table.approve().unwrap();
    table.signal("order.send", json!({ "id": "o2", "text": "@ada fix it" })).unwrap();
    assert_eq!(table.order("resume Ada"), "Resumed Ada.");
}

#[test]
fn a_question_is_routed_like_an_order_even_on_an_approved_plan() {
    let mut table = Table::with_helpers(&["Ada"]);
    table.approve().unwrap();
    table.signal("order.send", json!({ "id": "o", "text": "Ada, why Redis?", "question": true })).unwrap();
    let ask = table.next_for("Ada");
    assert_eq!(
        [&ask["kind"], &ask["payload"]["intent"], &ask["payload"]["text"]],
        ["ask.request", "chat", "why Redis?"]
    );
}

#[test]
fn the_longest_orders_open_a_bounded_number_of_requests() {
    let mut table = Table::with_helpers(&["Ada"]);
    let filled = |piece: &str| piece.repeat(limits::MESSAGE_BYTES / piece.len() - 1) + "go";
    assert_eq!(table.order(&filled("@ada go; ")), "Nothing was sent: the order has more than 20 parts.");
    assert_eq!(table.order(&filled("@ada ")), "Sent to Ada.");
    assert_eq!(table.order(&filled("ok, ")), "Sent to Otto, the primary.");
    assert_eq!(table.records().requests.unwrap().len(), 2);
}

#[test]
fn work_for_several_goes_to_a_free_one() {
    let mut table = Table::with_helpers(&["Ada", "Kim", "Lee"]);
    table.assign("busy");
    table.leave("Ada");
    let order = "@otto @ada @kim @lee fix it";
    assert_eq!(table.order(order), "Sent to Kim. 1 agent stayed free.");
    assert_eq!(table.order(order), "Sent to Lee. No other agent was free.");
    assert_eq!(table.order(order), "Sent to Otto. No other agent was free.");
}

#[test]
fn each_part_of_a_review_has_the_persons_words_and_is_told_not_to_edit() {
    let mut table = Table::with_helpers(&["Ada"]);
    table.order("@all review the Risks section");
    let [first, second] = [AGENT, "Ada"].map(|agent| table.texts_for(agent).concat());
    assert_ne!(first, second);
    for text in [first, second] {
        assert!(text.starts_with("review the Risks section") && text.contains("Do not edit"), "{text}");
    }
}

#[test]
fn the_account_says_why_an_order_is_not_picked_up() {
    let mut table = Table::with_helpers(&["Ada"]);
    table.leave("Ada");
    assert_eq!(table.order("@ada fix it"), "Sent to Ada. It waits until Ada connects.");
    assert_eq!(table.order("@all be brief"), "Left out: Ada is not connected. Sent to Otto.");
    table.set_role(AGENT, "disconnected");
    assert_eq!(table.order("@otto fix it"), "Nothing was sent: Otto was disconnected.");
    assert_eq!(table.order("fix it"), "Queued: no agent is the primary yet.");
    table.sit("Kim");
    assert_eq!(table.texts_for("Kim"), ["be brief", "fix it"]);
    assert!(table.account(2).ends_with("Taken from Otto, and queued for the next primary. Passed to Kim."));
    table.set_role("Ada", "observer");
    assert!(table.account(1).ends_with("Passed from Ada to Kim."));
}

#[test]
fn a_paused_agent_finishes_what_it_has_and_gets_the_rest_on_resuming() {
    let mut table = Table::with_helpers(&[]);
    table.order("one");
    table.next();
    table.order("pause Otto");
    assert_eq!(table.order("two"), "Sent to Otto, the primary. It waits until you resume Otto.");
    table.answer_as(AGENT, "o1", "answered").unwrap();
    table.sit(AGENT);
    assert_eq!(table.next(), Value::Null);
    table.order("resume Otto");
    assert_eq!(table.texts_for(AGENT), ["two"]);
}

#[test]
fn a_held_order_follows_the_persons_answer() {
    let mut table = with_a_question();
    assert_eq!(
        table.order("@ada then size it"),
        "Held for up to 15 minutes: Ada is waiting for your answer."
    );
    table.assign("for-otto");
    table.pass_seconds(899);
    assert_eq!(table.texts_for("Ada"), NOTHING);
    table.signal("agent.request", json!({ "id": "a", "text": "Kafka", "thread": "o1" })).unwrap();
    assert_eq!(table.texts_for("Ada"), ["Kafka", "then size it"]);
    assert_eq!(table.plan.next_due(), None);
    table.answer_as("Ada", "o2", "answered").unwrap();
}

#[test]
fn a_held_order_is_dropped_with_a_note_after_fifteen_minutes() {
    let mut table = with_a_question();
    table.order("@all be brief");
    assert_eq!(table.texts_for(AGENT), ["be brief"]);
    table.pass_seconds(899);
    assert!(matches!(table.orders()[1].parts[1].state, PartState::Held { .. }));
    table.pass_seconds(1);
    assert!(table.account(2).ends_with("Not sent to Ada: its question had no answer for 15 minutes."));
    table.signal("agent.request", json!({ "id": "a", "text": "Kafka", "thread": "o1" })).unwrap();
    assert_eq!(table.texts_for("Ada"), ["Kafka"]);
}

#[test]
fn a_held_order_can_be_sent_at_once_and_goes_to_the_primary_if_its_agent_leaves() {
    let mut table = with_a_question();
    table.order("@ada one");
    table.order("@ada two");
    table.signal("order.release", json!({ "id": "o2" })).unwrap();
    assert_eq!(table.texts_for("Ada"), ["one"]);
    table.set_role("Ada", "disconnected");
    assert_eq!(table.texts_for(AGENT), ["one", "two"]);
    assert!(table.account(3).ends_with("Sent to Otto."));
}

#[test]
fn a_held_order_does_not_reach_a_plan_that_was_approved_meanwhile() {
    let mut table = with_a_question();
    table.order("@ada one");
    table.approve().unwrap();
    table.signal("order.release", json!({ "id": "o2" })).unwrap();
    assert!(table.account(2).contains("Not sent to Ada: the plan is approved"));
}

#[test]
fn cancelling_drops_the_parts_that_are_not_picked_up() {
    let mut table = with_a_question();
    table.sit("Kim");
    table.set_role("Kim", "helper");
    table.order("@kim earlier");
    table.order("@all review it");
    table.next();
    assert_eq!(table.order("cancel that"), "Cancelled for Ada and Kim. Otto had already started.");
    assert_eq!(table.order("never mind"), "Otto had already started.");
    assert_eq!(table.texts_for("Kim"), ["earlier"]);
    assert_eq!(table.plan.next_due(), None);
    table.answer_as(AGENT, "part-3", "answered").unwrap();
}

#[test]
fn cancelling_means_the_last_thing_asked_of_the_agents_named() {
    let mut table = Table::with_helpers(&["Ada"]);
    table.order("@ada one");
    table.order("@otto two");
    table.assign("three");
    assert_eq!(table.order("never mind"), "Cancelled for Otto.");
    assert_eq!(table.order("Ada, never mind"), "Cancelled for Ada.");
    assert_eq!((table.texts_for(AGENT), table.texts_for("Ada")), (vec!["two".into()], vec![]));
}
