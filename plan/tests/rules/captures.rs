//! An agent with no seat captures among suggestions and requests.

use planseat_plan::{Code, Command};
use serde_json::json;

use crate::{
    review::capture,
    table::{Outcome, PERSON, Table, refused},
};

const PLAN: &str = "## Queue\n\nUse Redis for now.\n\n- Ship\n";

fn respond(table: &mut Table, quote: &str, text: &str) -> Outcome {
    let edits = json!([{ "quote": quote, "text": text }]);
    table
        .call_as("Seatless", json!({ "respond": [{ "request": "q", "text": "Done", "edits": edits }, null] }))
}

fn asked() -> Table {
    let mut table = Table::new(PLAN);
    table.present.clear();
    table.execute("Seatless", &Command::Arrive).unwrap();
    table.assign("q");
    table
}

#[test]
fn a_capture_takes_the_place_of_its_agents_own_suggestion() {
    for (quote, suggested, captured) in [
        ("Redis", "NATS", "NATS"),
        ("Redis", "NATS", "Kafka"),
        ("- Ship", "- Ship\n- Watch", "- Ship\n- Watch"),
    ] {
        let mut table = asked();
        respond(&mut table, quote, suggested).unwrap();
        capture(&mut table, &PLAN.replace(quote, captured), None).unwrap();
        assert_eq!(table.text(), PLAN.replace(quote, captured));
    }
}

#[test]
fn a_capture_leaves_anothers_suggestion_and_one_that_the_person_edited() {
    let (mut own, mut others) = (asked(), Table::new(PLAN));
    respond(&mut own, "Redis", "NATS").unwrap();
    own.type_after("NATS", " streams");
    others.suggest("Redis", "NATS");
    for table in [&mut own, &mut others] {
        let refusal =
            refused(capture(table, &PLAN.replace("Redis", "Kafka"), None), Code::OverlapsSuggestion);
        assert!(json!(refusal).to_string().contains("planseat show"));
    }
    capture(&mut others, &PLAN.replace("Redis", "NATS"), None).unwrap();
    assert_eq!(others.text(), PLAN.replace("Redis", "NATS"));
}

#[test]
fn even_an_unchanged_capture_answers_what_was_printed() {
    let mut table = asked();
    let feedback = table.call_as("Seatless", json!("feedback")).unwrap();
    table.call_as("Seatless", json!({ "printed": { "feedback": feedback["printed"] } })).unwrap();
    assert_eq!(capture(&mut table, PLAN, None).unwrap(), "v1");
    let late = refused(respond(&mut table, "Redis", "NATS"), Code::RequestGone);
    assert!(json!(late).to_string().contains("planseat revise"));
}

#[test]
fn a_rejection_says_where_it_was() {
    let mut table = Table::new(PLAN);
    table.suggest("Redis", "NATS");
    table.settle_all("reject");
    let told = table.call_as(PERSON, json!("feedback")).unwrap()["rejections"][0].take();
    assert_eq!((&told["section"], &told["lines"]), (&json!("Queue"), &json!([3, 3])));
}
