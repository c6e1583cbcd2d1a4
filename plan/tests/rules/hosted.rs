//! What becomes of a hosted agent's working copy.

use serde_json::{Value, json};

use crate::table::Table;

const PLAN: &str = "# Queue\n\nUse Redis for 30 seconds.\n\n## Steps\n\n- Add the table\n- Write the worker\n\n## Risks\n\nNone.\n";
const HOSTED: &str = "Ada";

fn table() -> Table {
    let mut table = Table::new(PLAN);
    table.sit(HOSTED);
    table.call_as(HOSTED, json!({ "sit": { "command": "", "declared": {}, "hosted": "ada" } })).unwrap();
    table
}

impl Table {
    /// Gives its working copy.
    fn begin_turn(&mut self, request: Value) -> String {
        self.signal(if request["intent"].is_null() { "agent.request" } else { "ask.request" }, request)
            .unwrap();
        let unanswered = self.call("inbox", Value::Null).unwrap()["unanswered"][0]["request"].take();
        self.call_as(HOSTED, json!({ "take_over": unanswered })).unwrap();
        assert!(self.next_for(HOSTED).is_object());
        self.call_as(HOSTED, json!("working_copy")).unwrap().as_str().unwrap().into()
    }

    /// Gives the reply.
    fn end_turn(&mut self, id: &str, base: &str, text: &str) -> String {
        let finish =
            json!({ "respond": { "request": id, "text": "Done." }, "copy": { "base": base, "text": text } });
        self.call_as(HOSTED, json!({ "finish": finish })).unwrap();
        self.records().requests.unwrap().pop().unwrap().reply.unwrap().text
    }

    fn turn(&mut self, id: &str, old: &str, new: &str) -> String {
        let copy = self.begin_turn(json!({ "id": id, "text": "Do" }));
        assert!(copy.contains(old), "{copy}");
        self.end_turn(id, &copy, &copy.replace(old, new))
    }

    fn proposals(&mut self) -> Vec<[String; 2]> {
        let listed = self.call("read", json!({})).unwrap()["suggestions"].take();
        let halves = |it: &Value| ["old", "new"].map(|half| it[half].as_str().unwrap().trim().to_owned());
        listed.as_array().unwrap().iter().map(halves).collect()
    }
}

#[test]
fn it_goes_on_from_its_own_suggestions_and_leaves_the_others_as_they_are() {
    let mut table = table();
    table.turn("a", "Redis", "a Postgres table");
    table.turn("b", "None", "Lost jobs");
    let second = table.records().suggestions.unwrap().pop().unwrap().id;
    table.turn("c", "a Postgres table", "an SQLite table");
    assert_eq!(table.proposals(), [["Redis", "an SQLite table"], ["None", "Lost jobs"]]);
    assert!(table.text().contains(&second));
    let superseded: Vec<bool> = table.records().requests.unwrap().iter().map(|it| it.superseded).collect();
    assert_eq!(superseded, [true, false, false]);
    table.turn("d", "an SQLite table", "Redis");
    table.settle_all("accept");
    assert_eq!(table.text(), PLAN.replace("None", "Lost jobs"));
}

#[test]
fn a_decision_during_its_turn_holds() {
    for (verdict, word) in [("accept", "Postgres"), ("reject", "Redis")] {
        let mut table = table();
        table.turn("a", "Redis", "Postgres");
        let copy = table.begin_turn(json!({ "id": "b", "text": "Do" }));
        table.settle_all(verdict);
        table.end_turn("b", &copy, &copy.replace("None", "Lost jobs"));
        assert_eq!(table.proposals(), [["None", "Lost jobs"]]);
        assert!(table.text().contains(&format!("Use {word} for")));
    }
}

#[test]
fn what_the_person_typed_meanwhile_stands_and_the_contested_change_is_still_offered() {
    let mut table = table();
    let copy = table.begin_turn(json!({ "id": "a", "text": "Do" }));
    table.replace("30", "45");
    table.type_after("Add the table", " first");
    table.end_turn("a", &copy, &copy.replace("30", "60").replace("None", "Lost jobs"));
    assert_eq!(table.proposals(), [["45", "60"], ["None", "Lost jobs"]]);
    table.settle_all("reject");
    assert_eq!(table.text(), PLAN.replace("30", "45").replace("the table", "the table first"));
}

#[test]
fn a_change_that_is_not_allowed_is_left_out_and_quoted_in_the_reply() {
    let mut table = table();
    table.signal("lock.add", json!({ "id": "L", "range": table.range_of("Add the table") })).unwrap();
    let copy = table.begin_turn(json!({ "id": "a", "text": "Do", "section": "Steps" }));
    let text = copy
        .replace("Add the table", "Add the index")
        .replace("worker", "runner")
        .replace("None", "Lost jobs");
    let reply = table.end_turn("a", &copy, &text);
    assert_eq!(table.proposals(), [["worker", "runner"]]);
    assert!(
        reply.starts_with("Done.") && reply.contains("is locked: it would have changed “table” to “index”"),
        "{reply}"
    );
    assert!(reply.contains("outside the section") && reply.contains("Lost jobs"), "{reply}");
}

#[test]
fn what_cannot_be_a_suggestion_costs_no_other_change() {
    for bad in ["```c\nwhile (x) {++i}\n```\n", "```\nopen\n", "{++new++}\n"] {
        let mut table = table();
        let copy = table.begin_turn(json!({ "id": "a", "text": "Do" }));
        let reply = table.end_turn("a", &copy, &format!("{}\n{bad}", copy.replace("Redis", "NATS")));
        assert_eq!(table.proposals(), [["Redis", "NATS"]]);
        assert!(reply.contains("Left out") && reply.contains(bad.trim()), "{reply}");
    }
}

#[test]
fn new_wrapping_is_suggested_only_if_nothing_else_changes() {
    let mut table = table();
    table.turn("a", "Use Redis for 30 seconds", "Use Redis\nfor 30 minutes");
    assert_eq!(table.proposals(), [["seconds", "minutes"]]);
    table.turn("b", "Use Redis", "Use\nRedis");
    assert_eq!(table.proposals().len(), 2);
}

#[test]
fn its_words_land_although_its_copy_is_empty() {
    let mut emptied = table();
    let copy = emptied.begin_turn(json!({ "id": "a", "text": "Do" }));
    let reply = emptied.end_turn("a", &copy, "");
    assert!(reply.starts_with("Done.") && reply.contains("empty"), "{reply}");
    assert_eq!(emptied.text(), PLAN);
}

#[test]
fn on_an_approved_plan_its_ticks_land_and_its_other_edits_are_amendments() {
    let mut table = table();
    table.replace("- Add", "- [ ] Add");
    table.approve().unwrap();
    let copy = table.begin_turn(json!({ "id": "a", "text": "Do" }));
    table.end_turn("a", &copy, &copy.replace("Redis", "NATS").replace("[ ]", "[x]"));
    assert_eq!(table.proposals(), [["Redis", "NATS"]]);
    assert_eq!(table.records().suggestions.unwrap()[0].reason.as_deref(), Some("Done."));
    assert_eq!(table.exported(), copy.replace("[ ]", "[x]"));
}

#[test]
fn a_build_waits_for_the_chosen_agent_and_gives_way_to_comments() {
    let mut table = table();
    table.signal("plan.approved", json!({ "builder": "ada", "note": "Tests first" })).unwrap();
    let approval = table.next()["payload"].take();
    assert!(approval["note"].as_str().unwrap().contains("Do not build it yourself"), "{approval}");
    assert!(table.next().is_null() && table.next_for(HOSTED).is_null());
    let feedback = table.call_as("person", json!("feedback")).unwrap();
    assert_eq!((&feedback["requests"], &feedback["builder"]), (&json!([]), &json!("ada")));

    let mut unanswered = table.call("inbox", Value::Null).unwrap()["unanswered"][0].take();
    assert_eq!(unanswered["chosen"], "ada");
    table.call_as(HOSTED, json!({ "take_over": unanswered["request"].take() })).unwrap();
    table.assign("q");
    assert_eq!(table.next_for(HOSTED)["payload"]["id"], "q");
    let build = table.next_for(HOSTED)["payload"].take();
    assert!(build["build"] == true && build["text"].as_str().unwrap().ends_with("Tests first"), "{build}");

    table.signal("plan.reopened", json!({})).unwrap();
    assert!(!table.records().requests.unwrap()[0].open);
}

#[test]
fn a_turn_that_is_sent_twice_lands_once() {
    let mut table = table();
    let copy = table.begin_turn(json!({ "id": "a", "text": "Do" }));
    let text = copy.replace("- Write", "- Test it\n- Write");
    table.end_turn("a", &copy, &text);
    let landed = table.text();
    table.end_turn("a", &copy, &text);
    assert_eq!(table.text(), landed);
}
