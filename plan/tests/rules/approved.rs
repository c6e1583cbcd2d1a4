//! Comments, requests and checks on an approved plan, and marking it done.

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
fn a_finding_may_quote_a_sentence_whose_amendment_waits() {
    let mut table = approved();
    table.amend("fifty", "twenty").unwrap();
    for quote in ["It claims fifty rows.", "It claims twenty rows.", "It claims fifty", "fifty rows."] {
        table.find(quote, "broken");
    }
    let summary = table.call_as(PERSON, json!({ "summary": {} })).unwrap();
    let quotes: Vec<_> = summary.as_str().unwrap().split(['“', '”']).skip(1).step_by(2).collect();
    assert_eq!(quotes, ["It claims fifty rows.", "It claims fifty rows.", "It claims fifty", "fifty rows."]);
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

#[test]
fn a_check_is_one_request_and_its_answer_replaces_earlier_findings() {
    refused(Table::new(PLAN).signal("plan.check", json!({ "id": "k" })), Code::NotApproved);
    let mut table = approved();
    let open = |table: &Table| -> Vec<Value> {
        table.records().comments.unwrap().iter().filter(|it| it.open).map(|it| json!(it.id)).collect()
    };
    let old = table.find("fifty", "broken");
    table.signal("plan.check", json!({ "id": "k" })).unwrap();
    refused(table.signal("plan.check", json!({ "id": "again" })), Code::Conflict);
    let check = table.next()["payload"].take();
    assert!(check["check"] == true && check["text"].as_str().unwrap().contains("planseat work"), "{check}");
    let [new, kept] = ["not-done", "kept"].map(|verdict| table.find("Write the worker", verdict));
    assert_eq!(open(&table), [old, new.clone(), kept.clone()]);
    table.call("respond", json!([{ "request": "k", "text": "One is left." }, null])).unwrap();
    assert_eq!(open(&table), [new.clone(), kept]);
    table.signal("plan.reopened", json!({})).unwrap();
    assert_eq!(open(&table), [new]);
}

#[test]
fn marking_done_stops_the_work_tells_the_agent_and_can_be_undone() {
    refused(Table::new(PLAN).signal("plan.done", json!({})), Code::NotApproved);
    let mut table = approved();
    table.amend("fifty", "twenty").unwrap();
    refused(table.signal("plan.done", json!({})), Code::Conflict);
    table.settle_all("accept");
    table.assign("q");
    for _ in 0..2 {
        table.signal("plan.done", json!({})).unwrap();
    }
    assert_eq!([table.next()["kind"].take(), table.next()], [json!("plan.done"), Value::Null]);
    let summary = table.plan.summary(&table.present);
    assert_eq!((summary.done, summary.for_agent, json!(summary.state)), (true, 0, json!("approved")));
    refused(table.amend("twenty", "ten"), Code::PlanApproved);
    refused(table.signal("plan.check", json!({ "id": "k" })), Code::PlanApproved);

    table.signal("plan.resumed", json!({})).unwrap();
    assert_eq!(table.next()["kind"], "plan.resumed");
    table.amend("twenty", "ten").unwrap();
}

#[test]
fn the_summary_says_what_was_planned_amended_and_left_out() {
    let mut table = approved();
    table.amend("fifty", "twenty").unwrap();
    table.settle_all("accept");
    table.amend("No body", "Each body").unwrap();
    table.find("Write the worker", "not-done");
    let summary = table
        .call_as(
            PERSON,
            json!({ "summary": { "untouched": ["docs/retries.md"], "unplanned": ["src/auth.rs"] } }),
        )
        .unwrap();
    let summary = summary.as_str().unwrap();
    for part in [
        "## Retries\n\nIt claims twenty rows.\n\n### Planned\n\n- ",
        "### Amended\n\n- Approach: “fifty” became “twenty”. Reason: The pool is small.\n",
        "### Named in the plan, and not changed\n\n- `docs/retries.md`\n",
        "### Changed, and not planned\n\n- `src/auth.rs`\n",
        "- Not done: “Write the worker” See (`src/send.rs:3`)\n",
    ] {
        assert!(summary.contains(part), "{part:?} is not in {summary}");
    }
    assert!(!summary.contains("Each body"));
}
