use planseat_plan::{Code, wire::Outbound};
use serde_json::{Value, json};

use crate::table::{AGENT, Outcome, PERSON, Table, refused};

const ORDER: &str = "@otto @ada fill the gaps";

fn table() -> Table {
    let mut table = Table::with_helpers(&["Ada", "Kim"]);
    table.call("sit", json!({ "command": "", "declared": {}, "planner": "@fast" })).unwrap();
    table
}

fn parts(parts: &[(&str, &str)]) -> String {
    let parts: Vec<Value> =
        parts.iter().map(|(agent, text)| json!({ "agent": agent, "text": text })).collect();
    json!({ "parts": parts }).to_string()
}

/// The seat's answer about the latest order.
fn split(table: &mut Table, reply: Result<&str, &str>) -> Outcome {
    table.call("split", json!({ "order": table.orders().len(), "reply": reply }))
}

fn is_planned(table: &mut Table, order: &str) -> bool {
    table.order(order);
    table.orders().last().unwrap().planner.is_some()
}

#[test]
fn a_sound_split_sends_one_part_to_each_in_the_persons_name() {
    let mut table = table();
    table.order(ORDER);
    let asked =
        table.plan.announce(table.log.last().unwrap()).into_iter().find_map(|notice| match notice.message {
            Outbound::Split(request) => Some(request),
            _ => None,
        });
    assert_eq!(
        json!(asked),
        json!({ "order": 1, "text": "fill the gaps", "agents": ["Otto", "Ada"], "section": null, "headings": ["Queue", "Risks"] })
    );
    assert_eq!(table.next(), Value::Null);
    let reply = format!(
        "<think>{{hm}}</think>Here:\n```json\n{}\n```",
        parts(&[("@ada", "Risks"), ("OTTO", "Queue")])
    );
    refused(
        table.call_as("Ada", json!({ "split": { "order": 1, "reply": { "Ok": reply } } })),
        Code::Forbidden,
    );
    split(&mut table, Ok(&reply)).unwrap();
    assert_eq!(table.account(1), "Split by @fast. Sent to Otto and Ada, one part each.");
    let request = table.next();
    assert_eq!([&request["from"], &request["payload"]["text"]], [PERSON, "Queue"]);
    assert_eq!(table.texts_for("Ada"), ["Risks"]);
}

#[test]
fn a_planned_review_is_told_not_to_edit_whatever_the_model_wrote() {
    let mut table = table();
    table.order("@otto @ada review it");
    split(&mut table, Ok(&parts(&[("Otto", "Read the queue"), ("Ada", "Read the risks")]))).unwrap();
    assert!(table.texts_for("Ada").concat().contains("Do not edit"));
}

#[test]
fn an_unsound_split_gives_the_order_to_the_parser() {
    let long = "x".repeat(2_001);
    for (reply, why) in [
        ("Sure, I can help".into(), "not a list of parts"),
        (r#"{"parts":[{"agent":"Otto""#.into(), "not a list of parts"),
        (parts(&[("Otto", "a"), ("Ada", "b"), ("Kim", "c")]), "an agent that the order is not for"),
        (parts(&[("Otto", "a")]), "left an agent out"),
        (parts(&[("Otto", "a"), ("Otto", "b"), ("Ada", "c")]), "two parts"),
        (parts(&[("Otto", "a"), ("Ada", "a")]), "the same part"),
        (parts(&[("Otto", "a"), ("Ada", " ")]), "empty or too long"),
        (parts(&[("Otto", "a"), ("Ada", &long)]), "empty or too long"),
        (parts(&[("Otto", "a"), ("Ada", "\u{1b}[2J")]), "control characters"),
    ] {
        let mut table = table();
        table.order(ORDER);
        split(&mut table, Ok(&reply)).unwrap();
        let account = table.account(1);
        assert!(
            account.contains(why) && account.ends_with("Sent to Otto. 1 agent stayed free."),
            "{account}"
        );
        assert_eq!((table.texts_for(AGENT), table.texts_for("Ada")), (vec!["fill the gaps".into()], vec![]));
    }
}

#[test]
fn only_a_short_order_that_needs_splitting_goes_to_a_connected_planner() {
    let mut table = table();
    for order in
        ["fix it", "@ada fix it", "@all be brief", "@otto @ada independent reviews", "@otto a; @ada b"]
    {
        assert!(!is_planned(&mut table, order), "{order}");
    }
    assert!(is_planned(&mut table, &format!("{ORDER:é<600}")));
    assert!(table.order(&format!("{ORDER:é<601}")).contains("over 600 characters"));
    table.leave(AGENT);
    assert!(!is_planned(&mut table, ORDER));
}

#[test]
fn a_planner_that_never_answers_is_given_thirty_seconds() {
    let mut table = table();
    table.order(ORDER);
    table.pass_seconds(29);
    assert_eq!(table.next(), Value::Null);
    table.pass_seconds(1);
    split(&mut table, Ok(&parts(&[("Otto", "late"), ("Ada", "too")]))).unwrap();
    assert!(table.account(1).contains("no answer in 30 seconds"));
    assert_eq!((table.texts_for(AGENT), table.texts_for("Ada")), (vec!["fill the gaps".into()], vec![]));
}

#[test]
fn after_two_failures_in_a_row_it_rests_for_a_minute() {
    let mut table = table();
    let sound = parts(&[("Otto", "a"), ("Ada", "b")]);
    for reply in [Err("rate limited"), Ok(sound.as_str()), Err("overloaded"), Ok("nonsense")] {
        assert!(is_planned(&mut table, ORDER));
        split(&mut table, reply).unwrap();
    }
    table.pass_seconds(59);
    assert!(table.order(ORDER).starts_with("The planner is resting"));
    table.pass_seconds(1);
    assert!(is_planned(&mut table, ORDER));
}

#[test]
fn a_split_sends_nothing_after_a_cancel_and_nothing_to_an_agent_that_lost_its_role() {
    let mut table = table();
    let sound = parts(&[("Otto", "a"), ("Ada", "b")]);
    table.order(ORDER);
    table.signal("order.cancel", json!({ "id": "o1" })).unwrap();
    split(&mut table, Ok(&sound)).unwrap();
    assert_eq!(
        (table.account(1).as_str(), table.next()),
        ("Cancelled before any agent had it.", Value::Null)
    );

    table.order(ORDER);
    table.set_role("Ada", "observer");
    split(&mut table, Ok(&sound)).unwrap();
    assert_eq!(table.texts_for(AGENT), ["fill the gaps"]);
}
