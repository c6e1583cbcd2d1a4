//! Replies to the comments of a review, and what a request says of the person's changes.

use planseat_plan::Code;
use serde_json::{Value, json};

use crate::table::{Table, refused};

const PLAN: &str = "# Queue\n\nUse Redis for 30 seconds.\n\n## Risks\n\nNone.\n";

/// Both of its comments are on one line.
fn reviewed() -> Table {
    let mut table = Table::new(PLAN);
    for (id, quote) in [("c1", "Redis"), ("c2", "30 seconds")] {
        table
            .signal("comment.add", json!({ "id": id, "range": table.range_of(quote), "text": "Why?" }))
            .unwrap();
    }
    table.signal("review.submit", json!({})).unwrap();
    table.next();
    table
}

fn reply(comment: &str, edits: &[[&str; 2]]) -> Value {
    let edits: Vec<Value> =
        edits.iter().map(|[quote, text]| json!({ "quote": quote, "text": text })).collect();
    json!({ "comment": comment, "text": format!("For {comment}"), "edits": edits })
}

/// For each comment, the old and new text of each change that its replies show.
fn shown(table: &Table) -> Vec<Vec<[String; 2]>> {
    let comments = table.records().comments.unwrap().into_iter();
    comments
        .map(|it| it.replies.into_iter().flat_map(|it| it.changes).map(|it| [it.old, it.new]).collect())
        .collect()
}

#[test]
fn each_reply_shows_its_own_edits_wherever_they_are() {
    for mode in ["suggest", "apply"] {
        let mut table = reviewed();
        let replies =
            [reply("c1", &[["Redis", "NATS"], ["None", "Lost jobs"]]), reply("c2", &[["30", "60"]])];
        let respond = json!([{ "request": "review-1", "replies": replies, "mode": mode }, null]);
        assert_eq!(table.call("respond", respond.clone()).unwrap()["outcome"], "changed");
        table.call("respond", respond).unwrap();
        assert_eq!(shown(&table), [vec![["Redis", "NATS"], ["None", "Lost jobs"]], vec![["30", "60"]]]);
    }
}

#[test]
fn a_reply_without_edits_shows_what_was_written_at_its_comment() {
    let mut table = reviewed();
    table.apply("Redis", "NATS");
    table.apply("30 seconds", "60 seconds");
    let replies = [reply("c1", &[]), reply("c2", &[])];
    table.call("respond", json!([{ "request": "review-1", "replies": replies }, null])).unwrap();
    assert_eq!(shown(&table), [[["Redis", "NATS"]], [["30 seconds", "60 seconds"]]]);
}

#[test]
fn one_bad_reply_lands_nothing_and_a_deleted_comment_is_passed_over() {
    let mut table = reviewed();
    let respond = |second: Value| json!([{ "request": "review-1", "replies": [reply("c1", &[["Redis", "NATS"]]), second] }, null]);
    refused(table.call("respond", respond(reply("c9", &[]))), Code::NotFound);
    refused(table.call("respond", respond(reply("c2", &[["Kafka", "x"]]))), Code::QuoteNotFound);
    refused(table.call("respond", json!([{ "request": "review-1" }, null])), Code::InvalidInput);
    let wrong_id = table.call("respond", json!([{ "request": "c1", "text": "Done" }, null])).unwrap_err();
    assert!(json!(wrong_id).to_string().contains("has the id review-1"));
    table.signal("comment.delete", json!({ "id": "c2" })).unwrap();
    table.call("respond", respond(reply("c2", &[]))).unwrap();
    assert!(table.text().contains("Redis~>NATS"));
}

/// The changed lines in the next request's `since`.
fn since(table: &mut Table) -> Vec<String> {
    let signal = table.next();
    let lines = signal["since"].as_str().unwrap_or_default().lines().skip(2);
    lines.filter(|it| it.starts_with(['+', '-'])).map(String::from).collect()
}

#[test]
fn since_leaves_out_a_deletion_that_the_agent_suggested() {
    let steps = "\n- [ ] Copy rows\n- [ ] Copy files\n- [ ] Drop it\n";
    for (quote, text) in
        [(" for 30 seconds", ""), ("Redis for 30 seconds", "Redis"), ("- [ ] Copy files\n", "")]
    {
        let mut table = Table::new(&format!("{PLAN}{steps}"));
        table.replace("# Queue", "# Jobs");
        let made = table.call("suggest", json!({ "edits": [{ "quote": quote, "text": text }] })).unwrap();
        table.signal("suggestion.accept", json!({ "id": made["ids"][0] })).unwrap();
        table.assign("a");
        assert_eq!(since(&mut table), ["-# Queue", "+# Jobs"], "{quote}");
    }
}

#[test]
fn since_has_what_people_take_out_of_the_agents_text() {
    for sees_it_first in [false, true] {
        let mut table = Table::new(PLAN);
        table.apply("None.", "All the jobs may be lost.");
        if sees_it_first {
            table.assign("a");
            table.next();
        }
        table.replace("the ", "");
        table.assign("b");
        assert_eq!(since(&mut table), ["-All the jobs may be lost.", "+All jobs may be lost."]);
    }
}

#[test]
fn since_has_what_people_changed_once_and_nothing_of_the_agents_own() {
    let mut table = Table::new(PLAN);
    table.assign("a");
    assert!(table.next().get("since").is_none());
    table.apply("Redis", "NATS");
    table.replace("None.", "Lost jobs.");
    table.assign("b");
    assert_eq!(since(&mut table), ["-None.", "+Lost jobs."]);
    table.assign("c");
    assert!(table.next().get("since").is_none());

    table.replace("30", "45");
    table.call("saw", json!(table.revision())).unwrap();
    table.assign("d");
    assert!(table.next().get("since").is_none());
    table.type_after("Lost jobs.", &"\n\nAnother long paragraph.".repeat(5_000));
    table.assign("e");
    assert!((4_000..10_000).contains(&table.next()["since"].as_str().unwrap().len()));
}
