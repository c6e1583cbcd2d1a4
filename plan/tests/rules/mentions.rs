//! Names in orders and in requests about a selection.

use planseat_plan::Command;
use serde_json::{Value, json};

use crate::table::{AGENT, Table};

fn names(table: &Table) -> Vec<String> {
    table.records().actors.unwrap().into_iter().skip(1).map(|actor| actor.name).collect()
}

fn ask_about_redis(table: &mut Table, id: &str, text: &str) {
    let ask = json!({ "id": id, "intent": "edit", "range": table.range_of("Redis"), "text": text });
    table.signal("ask.request", ask).unwrap();
}

#[test]
fn namesakes_are_numbered_for_good_and_each_gets_its_own_orders() {
    let mut table = Table::with_helpers(&["Gemini CLI", "gemini-cli/b", "Otto/b", "Otto/c"]);
    let numbered = ["Otto", "Gemini CLI", "gemini-cli #2", "Otto #2", "Otto #3"];
    assert_eq!(names(&table), numbered);
    let entries = table.log.len();
    table.execute("Otto/b", &Command::Arrive).unwrap();
    assert_eq!(table.log.len(), entries);
    table.leave(AGENT);
    table.sit(AGENT);
    table.sit("Otto/b");
    assert_eq!(names(&table), numbered);

    assert_eq!(table.order("@Otto #2 fix A, then @otto#3 check B"), "Sent to Otto #2. Sent to Otto #3.");
    assert_eq!(table.order("@otto 2 steps are missing"), "Sent to Otto.");
    assert_eq!(table.order("@Gemini CLI size it"), "Sent to Gemini CLI.");
    let texts =
        [AGENT, "Otto/b", "Otto/c", "Gemini CLI", "gemini-cli/b"].map(|it| table.texts_for(it).concat());
    assert_eq!(texts, ["2 steps are missing", "fix A", "check B", "size it", ""]);
    table
        .call_as("Otto/b", json!({ "suggest": { "edits": [{ "quote": "Redis", "text": "Kafka" }] } }))
        .unwrap();
    assert_eq!(table.records().suggestions.unwrap()[0].author, "Otto #2");
}

#[test]
fn with_one_agent_or_none_an_unknown_name_is_just_a_word() {
    let tasks = ["add @Transactional to the service", "@Transactional is missing", "tell @bob to fix it"];
    let mut table = Table::with_helpers(&[]);
    table.sit("Olive");
    tasks.iter().for_each(|task| assert_eq!(table.order(task), "Sent to Otto, the primary."));
    assert_eq!(table.texts_for(AGENT), tasks);
    table.set_role(AGENT, "disconnected");
    assert_eq!(table.order(tasks[0]), "Queued: no agent is the primary yet.");
}

#[test]
fn a_request_about_a_selection_goes_to_the_agents_that_it_names() {
    let mut table = Table::with_helpers(&["Ada", "Claude Code"]);
    let range = json!(table.range_of("Redis"));
    let about_redis = |line: Value| {
        let payload = &line["payload"];
        assert_eq!((&line["kind"], &payload["intent"]), (&json!("ask.request"), &json!("edit")));
        assert_eq!((&payload["range"], &payload["quote"]), (&range, &json!("Redis")));
        payload["text"].clone()
    };
    ask_about_redis(&mut table, "q1", "@ada name a cheaper one, then @Claude Code check the price");
    assert_eq!(about_redis(table.next_for("Ada")), "name a cheaper one");
    assert_eq!(about_redis(table.next_for("Claude Code")), "check the price");
    assert_eq!(table.next(), Value::Null);

    ask_about_redis(&mut table, "q2", "@adda name one");
    assert!(table.account(2).starts_with("Nothing was sent: no agent here is called @adda."));
    ask_about_redis(&mut table, "q3", "mention @Cacheable");
    assert_eq!(about_redis(table.next()), "mention @Cacheable");
}

#[test]
fn a_request_about_a_selection_is_not_held_and_keeps_its_id() {
    let mut table = Table::with_helpers(&["Ada"]);
    table.order("@ada pick a queue");
    table.texts_for("Ada");
    table.answer_as("Ada", "o1", "needs-input").unwrap();
    ask_about_redis(&mut table, "q1", "@ada use Kafka");
    assert_eq!(table.next_for("Ada")["payload"]["id"], "q1");
    table
        .call_as("Ada", json!({ "respond": [{ "request": "q1", "text": "Done", "replace": "Kafka" }, null] }))
        .unwrap();
    assert!(table.text().contains("Redis~>Kafka"), "{}", table.text());
}
