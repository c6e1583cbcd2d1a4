//! Comments and requests on an approved plan.

use planseat_plan::Code;
use serde_json::{Value, json};

use crate::table::{PERSON, Table, refused};

pub const PLAN: &str = "# Queue\n\n## Approach\n\nIt claims fifty rows.\n\n## Non-goals\n\nNo body is logged.\n\n\
                        ## Steps\n\n- [ ] Add the table\n- [ ] Write the worker\n";

/// The agent has heard of the approval.
pub fn approved() -> Table {
    let mut table = Table::new(PLAN);
    table.replace("Queue", "Retries");
    table.approve().unwrap();
    assert_eq!(table.next()["kind"], "plan.approved");
    table
}

impl Table {
    /// Gives the comment's id.
    pub fn find(&mut self, quote: &str, verdict: &str) -> Value {
        let finding = json!({ "text": "See", "quote": quote, "path": "./src/send.rs", "lines": [3, 4], "verdict": verdict });
        self.call("comment", finding).unwrap()["id"].take()
    }
}

#[test]
fn comments_reach_the_agent_without_old_edits_or_a_new_version() {
    let mut table = approved();
    let versions = table.records().versions.unwrap().len();
    refused(table.signal("review.submit", json!({})), Code::InvalidInput);
    table
        .signal("comment.add", json!({ "id": "a", "range": table.range_of("fifty"), "text": "Why?" }))
        .unwrap();
    let code = json!({ "path": "src/a.rs", "lines": [2, 2] });
    table.signal("comment.add", json!({ "id": "b", "code": code, "text": "Odd" })).unwrap();
    table.signal("review.submit", json!({})).unwrap();
    let review = table.next()["payload"].take();
    let text = review["text"].as_str().unwrap();
    assert!(
        text.contains("> fifty") && text.contains("line 2 of src/a.rs") && !text.contains("Retries"),
        "{text}"
    );
    let replies = json!([{ "comment": "a", "text": "The pool." }, { "comment": "b", "text": "Mended." }]);
    table.call("respond", json!([{ "request": review["id"], "replies": replies }, null])).unwrap();
    assert_eq!(table.plan.waiting_for_person(&table.present), 2);
    table.signal("comment.resolve", json!({ "id": "a" })).unwrap();
    assert_eq!(table.plan.waiting_for_person(&table.present), 1);
    assert_eq!(table.records().versions.unwrap().len(), versions);

    table.ask("q", "fifty");
    table.assign("t");
    assert_eq!([table.next(), table.next()].map(|it| it["payload"]["id"].clone()), ["q", "t"]);
}

#[test]
fn an_agent_with_no_seat_answers_a_review_once() {
    let mut table = approved();
    table.present.clear();
    table
        .signal("comment.add", json!({ "id": "a", "range": table.range_of("fifty"), "text": "Why?" }))
        .unwrap();
    table.signal("review.submit", json!({})).unwrap();
    let feedback = table.call_as(PERSON, json!("feedback")).unwrap();
    assert_eq!(feedback["comments"][0]["text"], "Why?");
    let respond = json!({ "request": feedback["requests"][0]["id"], "text": "The pool." });
    table.call_as("Ada", json!({ "respond": [respond, null] })).unwrap();
    let feedback = table.call_as(PERSON, json!("feedback")).unwrap();
    assert_eq!(
        ["comments", "requests", "earlier"].map(|list| feedback[list].clone()),
        [(); 3].map(|()| json!([]))
    );
}

#[test]
fn a_finding_is_tied_to_a_sentence_and_to_lines_and_can_be_sent_on() {
    let mut table = approved();
    let id = table.find("No body is logged.", "broken");
    table.find("fifty", "kept");
    let record = json!(table.records().comments.unwrap()[0]);
    assert_eq!(record["range"], json!(table.range_of("No body is logged.")));
    assert_eq!(record["code"], json!({ "path": "src/send.rs", "lines": [3, 4] }));
    assert_eq!(record["verdict"], "broken");
    assert_eq!(table.plan.waiting_for_person(&table.present), 1);

    table.signal("review.submit", json!({ "ids": [id] })).unwrap();
    let review = table.next()["payload"].take();
    assert_eq!(review["comments"][0]["verdict"], "broken");
    let text = review["text"].as_str().unwrap();
    assert!(["src/send.rs", "breaks the plan", "> No body"].iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn a_finding_with_a_bad_place_is_refused() {
    let mut table = approved();
    for lines in [json!(7), json!([7]), json!("7"), json!("7-7")] {
        table.call("comment", json!({ "text": "See", "path": "a.rs", "lines": lines })).unwrap();
        assert_eq!(table.records().comments.unwrap().pop().unwrap().code.unwrap().lines, [7, 7]);
    }
    for mut bad in [
        json!({ "lines": [1, 2] }),
        json!({ "path": "a.rs", "lines": [2, 1] }),
        json!({ "path": "a.rs", "lines": "some" }),
        json!({ "path": "../a.rs" }),
        json!({ "path": "/a.rs" }),
        json!({ "path": "." }),
        json!({ "verdict": "fine" }),
        json!({ "verdict": "kept", "reply_to": "comment-1" }),
    ] {
        bad["text"] = json!("See");
        refused(table.call("comment", bad), Code::InvalidInput);
    }
}
