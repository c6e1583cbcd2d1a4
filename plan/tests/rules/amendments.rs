//! Changes to an approved plan.

use planseat_plan::{Code, text::Range};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use crate::{
    approved::{PLAN, approved},
    files::Synced,
    table::{Outcome, PERSON, Table, refused},
};

const REASON: &str = "The pool is small.";

impl Table {
    pub fn amend(&mut self, quote: &str, text: &str) -> Outcome {
        self.call(
            "suggest",
            json!({ "edits": [{ "quote": quote, "text": text }], "amend": true, "reason": REASON }),
        )
    }

    pub fn exported(&mut self) -> String {
        self.call("export", json!({ "pending": "accept" })).unwrap()["text"].as_str().unwrap().into()
    }

    fn reasons(&self) -> Vec<Option<String>> {
        self.records().suggestions.unwrap().into_iter().map(|it| it.reason).collect()
    }
}

#[test]
fn an_accepted_amendment_is_a_new_approved_version_that_the_agent_hears_of() {
    let mut table = approved();
    let (text, first) = (table.text(), table.records().plan.unwrap().approval.unwrap().version);
    assert!(refused(table.write("suggest", "fifty", "twenty"), Code::PlanApproved).hint.contains("amend"));
    table.amend("fifty", "twenty").unwrap();
    assert_eq!((table.exported(), table.reasons()), (text.clone(), vec![Some(REASON.into())]));
    assert_eq!(table.plan.waiting_for_person(&table.present), 1);

    table.settle_all("accept");
    let shown = table.call("show", json!("latest")).unwrap();
    assert_eq!(shown["content"], text.replace("fifty", "twenty"));
    assert_eq!((&shown["state"], &shown["version"]), (&json!("approved"), &json!(format!("v{}", first + 1))));
    let approval = table.records().plan.unwrap().approval.unwrap();
    assert_eq!((approval.version, approval.amended), (first, 1));
    assert_eq!(table.call("inbox", Value::Null).unwrap()["notices"], json!([]));
    let signal = table.next();
    assert_eq!(
        (&signal["kind"], &signal["payload"]["amendments"][0]["new"]),
        (&json!("plan.amended"), &json!("twenty"))
    );
}

#[test]
fn a_response_amends_only_when_it_says_so_and_hears_why_it_was_rejected() {
    let mut table = approved();
    let text = table.text();
    table.ask("q", "fifty");
    assert_eq!(table.next()["approved"], true);
    let mut respond = json!({ "request": "q", "text": "Fewer is safer.", "replace": "ten" });
    refused(table.call("respond", json!([respond, null])), Code::PlanApproved);
    (respond["amend"], respond["mode"]) = (json!(true), json!("apply"));
    refused(table.call("respond", json!([respond, null])), Code::PlanApproved);
    respond["mode"] = json!("suggest");
    let id = table.call("respond", json!([respond, null])).unwrap()["ids"][0].take();
    assert_eq!(table.call("respond", json!([respond, null])).unwrap()["ids"], json!([id]));
    assert_eq!(table.reasons(), [Some("Fewer is safer.".into())]);

    table.signal("suggestion.reject", json!({ "id": id, "reason": "Too slow" })).unwrap();
    let signal = table.next();
    assert_eq!(
        (&signal["kind"], &signal["payload"]["reason"]),
        (&json!("amendment.rejected"), &json!("Too slow"))
    );
    assert_eq!(table.text(), text);
}

#[test]
fn a_person_amends_the_words_that_differ_although_they_are_locked() {
    let proposal = |table: &Table, text: &str| json!({ "range": table.range_of("It claims fifty rows."), "text": text, "reason": "Slow disks" });
    let mut table = Table::new(PLAN);
    table.signal("amendment.propose", proposal(&table, "It claims no rows.")).unwrap();
    assert!(table.text().contains("{~~fifty~>no~~}"), "on a draft it is a suggestion");
    table.settle_all("reject");
    table.signal("lock.add", json!({ "id": "L", "range": table.range_of("fifty") })).unwrap();
    table.approve().unwrap();
    table.next();
    refused(table.amend("fifty", "twenty"), Code::Locked);
    refused(table.signal("amendment.propose", proposal(&table, "It claims fifty rows.")), Code::InvalidInput);
    refused(table.signal("amendment.propose", proposal(&table, "It {++a++}")), Code::MarkupInText);
    table.signal("amendment.propose", proposal(&table, "It claims é😀 rows.")).unwrap();
    table.settle_all("reject");
    assert!(table.next().is_null());

    table.signal("amendment.propose", proposal(&table, "It claims é😀 rows.")).unwrap();
    table.settle_all("accept");
    let told = table.next()["payload"]["amendments"][0].take();
    assert_eq!([&told["old"], &told["new"], &told["reason"]], ["fifty", "é😀", "Slow disks"]);
    assert_eq!(table.text(), PLAN.replace("fifty", "é😀"));
}

#[test]
fn saves_and_proposed_amendments_leave_each_other_alone() {
    let mut plan = Synced::new();
    plan.table.approve().unwrap();
    let id = plan.table.amend("Redis, and retry", "NATS, and retry").unwrap()["ids"][0].take();
    plan.edit_file("[ ] Write", "[x] Write");
    let other = plan.table.amend("30", "60").unwrap()["ids"][0].take();
    plan.table.signal("suggestion.accept", json!({ "id": other })).unwrap();
    plan.write();
    assert!(plan.file.contains("Redis, and retry every 60"), "{}", plan.file);

    plan.edit_file("a flag", "two flags");
    assert_eq!(plan.table.reasons(), [Some(REASON.into()), None]);
    plan.table.signal("plan.reopened", json!({})).unwrap();
    plan.write();
    assert!(plan.file.contains("two flags") && plan.file.contains("Redis"), "{}", plan.file);
    assert_eq!(json!(plan.table.records().suggestions.unwrap()[0].id), id);
}

#[test]
fn a_step_that_is_rewritten_as_it_is_ticked_is_proposed_with_its_whole_box() {
    let mut plan = Synced::new();
    plan.table.approve().unwrap();
    plan.edit_file("[ ] Write the worker", "[x] Write two jobs");
    assert_eq!(plan.suggested(), [["[ ] Write the worker", "[x] Write two jobs"]]);
}

#[test]
fn an_agent_gives_the_reason_for_what_it_saved_and_the_file_waits() {
    let mut plan = Synced::new();
    plan.table.approve().unwrap();
    plan.table.next();
    plan.table.assign("q");
    plan.table.next();
    plan.edit_file("Redis", "NATS");
    plan.table
        .call("respond", json!([{ "request": "q", "text": "No Redis here.", "amend": true }, null]))
        .unwrap();
    plan.edit_file("[ ] Write", "[x] Write");
    assert_eq!(plan.table.reasons(), [Some("No Redis here.".into())]);
    assert!(plan.file.contains("NATS"));
    plan.edit_file("NATS", "Redis");
    assert!(plan.suggested().is_empty());
}

#[test]
fn whatever_is_proposed_saved_and_decided_the_text_is_the_last_approved_version() {
    let unticked = |text: &str| text.replace("[x]", "[ ]");
    for seed in 0..60 {
        let (mut plan, mut random) = (Synced::new(), StdRng::seed_from_u64(seed));
        plan.table.approve().unwrap();
        for step in 0..40 {
            let text = plan.table.exported();
            let words: Vec<&str> =
                text.split(|it: char| !it.is_alphanumeric()).filter(|it| it.len() > 2).collect();
            let (word, new) = (*words.choose(&mut random).unwrap(), format!("word{step}"));
            let id = json!(plan.table.records().suggestions.unwrap().choose(&mut random).map(|it| &it.id));
            let from = random.random_range(0..plan.table.len());
            let range = Range::new(from, plan.table.len().min(from + random.random_range(0..9)));
            let (choice, versions) =
                (random.random_range(0..11), plan.table.records().versions.unwrap().len());
            // A refusal is as good an outcome as any.
            match choice {
                0 | 1 => drop(plan.table.amend(word, &new)),
                2 => drop(plan.table.signal("amendment.propose", json!({ "range": range, "text": new }))),
                3 => plan.edit_file(word, &new),
                4 => plan.edit_file("[ ]", "[x]"),
                5 => drop(plan.table.call("suggest", json!({ "withdraw": id, "amend": true }))),
                6 => drop(plan.table.signal("suggestion.reject", json!({ "id": id }))),
                7 => drop(plan.table.signal(["plan.done", "plan.resumed"][step % 2], json!({}))),
                8 => drop(plan.table.next()),
                _ => drop(plan.table.signal("suggestion.accept", json!({ "id": id }))),
            }
            plan.write();
            let latest = plan.table.call_as(PERSON, json!({ "show": "latest" })).unwrap();
            assert_eq!(
                unticked(&plan.table.exported()),
                unticked(latest["content"].as_str().unwrap()),
                "seed {seed}"
            );
            assert!(choice > 8 || plan.table.records().versions.unwrap().len() == versions, "seed {seed}");
        }
        plan.table.settle_all("reject");
        plan.write();
        assert_eq!(plan.file, plan.table.text(), "seed {seed}");
    }
}
