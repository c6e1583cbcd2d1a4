//! What a save of a synced plan's file means.

use planseat_plan::{
    Code, Command, text,
    wire::{FileLink, ToWrite},
};
use serde_json::{Value, json};

use crate::{
    review::lock,
    table::{Outcome, PERSON, Table, refused},
};

pub const PLAN: &str = "# Retry queue\n\n## Approach\n\nKeep failed deliveries in Redis, and retry every 30 seconds.\n\n\
    ## Steps\n\n- [ ] Write the worker\n- [ ] Add the alert\n\n## Rollout\n\nShip it behind a flag.\n";

/// A plan with its file, and a seat that syncs when it is told to.
pub struct Synced {
    pub table: Table,
    pub file: String,
}

impl Synced {
    pub fn new() -> Self {
        let mut table = Table::new(PLAN);
        let link = FileLink {
            path: "/plan.md".into(),
            name: "plan.md".into(),
            branch: None,
            command: String::new(),
        };
        table.execute(PERSON, &Command::LinkFile(link.into(), Some(PLAN.into()))).unwrap();
        Self { table, file: PLAN.into() }
    }

    pub fn call(&mut self, call: Value) -> Outcome {
        self.table.call("file", call)
    }

    /// Asks what to write, and gives the text that the file would then hold.
    fn begin_write(&mut self) -> String {
        let asked = self.call(json!({ "write": { "over": text::digest(&self.file) } })).unwrap();
        let ToWrite { op, .. } = serde_json::from_value(asked).unwrap();
        op.map_or(self.file.clone(), |op| op.applied_to(&self.file))
    }

    pub fn write(&mut self) {
        self.file = self.begin_write();
        self.call(json!({ "wrote": { "digest": text::digest(&self.file), "done": true } })).unwrap();
    }

    #[track_caller]
    pub fn save(&mut self, text: &str) {
        assert_ne!(self.call(json!({ "save": { "text": text } })).unwrap(), "unrelated");
        self.file = text.into();
        self.write();
    }

    pub fn edit_file(&mut self, old: &str, new: &str) {
        self.save(&self.file.replace(old, new));
    }

    pub fn type_after(&mut self, anchor: &str, text: &str) {
        self.table.type_after(anchor, text);
        self.write();
    }

    /// The old and new text of each open suggestion.
    pub fn suggested(&mut self) -> Vec<[String; 2]> {
        let read = self.table.call("read", json!({})).unwrap();
        let halves = |it: &Value| ["old", "new"].map(|half| it[half].as_str().unwrap().trim().to_owned());
        read["suggestions"].as_array().unwrap().iter().map(halves).collect()
    }
}

#[test]
fn a_save_by_nobody_at_work_is_the_persons_edit_and_can_be_undone() {
    let mut plan = Synced::new();
    plan.edit_file("Redis", "Postgres");
    assert_eq!(plan.table.text(), PLAN.replace("Redis", "Postgres"));
    let run = plan.table.records().runs.unwrap().remove(0);
    assert_eq!((&*run.actor.0, run.in_file, run.awaits_review), (PERSON, true, false));
    plan.table.signal("run.undo", json!({ "run": run.run })).unwrap();
    plan.write();
    assert_eq!(plan.file, PLAN);
}

#[test]
fn all_that_is_saved_while_an_agent_holds_a_request_is_that_requests_run() {
    let mut plan = Synced::new();
    plan.table.assign("q");
    plan.table.next();
    plan.edit_file("Redis", "Postgres");
    plan.edit_file("a flag", "two flags");
    let answer = plan.table.call("respond", json!([{ "request": "q", "text": "Fixed" }, null])).unwrap();
    assert_eq!(answer["outcome"], "changed");
    let records = plan.table.records();
    let [run] = &records.runs.unwrap()[..] else { panic!("not one run") };
    assert_eq!((run.request, run.awaits_review), (Some(records.requests.unwrap()[0].number), true));
    plan.table.signal("run.undo", json!({ "run": run.run })).unwrap();
    assert_eq!(plan.table.text(), PLAN);
}

#[test]
fn what_a_save_contests_becomes_a_suggestion_and_the_rest_lands() {
    let contests: [fn(&mut Table); 3] = [
        |table| table.replace("30", "45"),
        |table| lock(table, "L1", "Keep failed"),
        |table| drop(table.suggest("30", "90")),
    ];
    for contest in contests {
        let mut plan = Synced::new();
        contest(&mut plan.table);
        let saved = PLAN.replace("30", "60").replace("a flag", "two flags");
        // An editor that has not reloaded saves the same again.
        for _ in 0..2 {
            plan.save(&saved);
            assert!(plan.file.contains("two flags") && !plan.file.contains("60"), "{}", plan.file);
            assert_eq!(plan.suggested().len(), 1);
        }
        plan.table.settle_all("accept");
        assert_eq!(plan.table.text(), saved);
    }
}

#[test]
fn no_half_of_a_locked_paragraph_is_written_again_below_it() {
    let loaded = PLAN.replace("seconds.", "seconds. Give up after a day.");
    let saved = loaded.replace(". Give", ".\n\nAdd some jitter.\n\nGive");
    let mut plan = Synced::new();
    plan.type_after("seconds.", " Give up after a day.");
    lock(&mut plan.table, "L1", "Keep failed");
    plan.save(&saved);
    assert_eq!(plan.file, loaded);
    plan.table.settle_all("accept");
    assert_eq!(plan.table.text(), saved);
}

#[test]
fn a_sentence_lands_whole_or_not_at_all() {
    let contests: [fn(&mut Table); 2] =
        [|table| table.replace("30", "45"), |table| drop(table.suggest("30", "90"))];
    for contest in contests {
        let mut plan = Synced::new();
        contest(&mut plan.table);
        let saved = PLAN.replace("Keep", "Drop").replace("and retry every 30 seconds", "and never retry");
        plan.save(&saved);
        assert!(plan.file.contains("Keep failed deliveries in Redis, and retry every"), "{}", plan.file);
        assert_eq!(plan.suggested().len(), 1);
        plan.table.settle_all("accept");
        assert_eq!(plan.table.text(), saved);
    }
}

#[test]
fn an_earlier_text_of_the_file_is_meant() {
    let mut plan = Synced::new();
    for round in 0..2 {
        plan.type_after("seconds.", " Never more.");
        plan.table.suggest("more", "again");
        lock(&mut plan.table, &format!("L{round}"), "Keep failed");
        plan.save(PLAN);
        assert_eq!(plan.table.text(), PLAN);
        plan.table.signal("lock.remove", json!({ "id": format!("L{round}") })).unwrap();
    }
    let run = plan.table.records().runs.unwrap().pop().unwrap().run;
    plan.table.signal("run.undo", json!({ "run": run })).unwrap();
    assert!(plan.table.text().contains("Never more."));
}

#[test]
fn a_write_that_was_cut_short_is_told_from_a_save() {
    for (was_written, is_edited) in [(false, false), (true, false), (false, true), (true, true)] {
        let mut plan = Synced::new();
        plan.table.type_after("seconds.", " Never more.");
        let new = plan.begin_write();
        plan.table.replace("Never more.", "At most ten times.");
        let edited = |text: &str| if is_edited { text.replace("a flag", "two flags") } else { text.into() };
        plan.save(&edited(if was_written { &new } else { PLAN }));
        assert_eq!(plan.table.text(), edited(&PLAN.replace("seconds.", "seconds. At most ten times.")));
    }
}

#[test]
fn a_save_that_a_write_displaced_is_merged_once() {
    let mut plan = Synced::new();
    plan.table.type_after("seconds.", " Never more.");
    plan.file = plan.begin_write();
    for _ in 0..2 {
        plan.call(json!({ "save": { "text": PLAN.replace("a flag", "two flags"), "is_displaced": true } }))
            .unwrap();
    }
    plan.edit_file("the alert", "an alarm");
    let wanted = PLAN.replace("seconds.", "seconds. Never more.").replace("a flag", "two flags");
    assert_eq!(plan.table.text(), wanted.replace("the alert", "an alarm"));
    assert_eq!(plan.file, plan.table.text());
}

#[test]
fn conflict_markers_and_another_plan_are_not_taken_in() {
    let mut plan = Synced::new();
    let marked =
        PLAN.replace("Ship it behind a flag.", "```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> side\n```");
    refused(plan.call(json!({ "save": { "text": marked } })), Code::ValidationError);
    let other =
        "# Dark mode\n\n## Approach\n\nUse custom properties for every colour, and follow the system.\n";
    assert_eq!(plan.call(json!({ "save": { "text": other } })).unwrap(), "unrelated");
    assert_eq!(plan.table.text(), PLAN);

    // The same title, or an agent that was asked, makes it a rewrite.
    plan.save(&other.replace("Dark mode", "Retry queue"));
    plan.table.assign("q");
    plan.table.next();
    plan.save("# Search\n\nIndex the titles first, then the bodies, then the comments.\n");
}

#[test]
fn on_an_approved_plan_ticks_land_and_the_rest_waits_for_the_person() {
    let mut plan = Synced::new();
    plan.table.approve().unwrap();
    let ticked = PLAN.replace("[ ] Write", "[x] Write");
    plan.save(&ticked);
    assert_eq!(plan.table.text(), ticked);

    let amended = ticked.replace("[ ] Add the alert", "[x] Add the alarm").replace("a flag", "two flags");
    plan.save(&amended);
    assert_eq!((plan.suggested().len(), &plan.file), (2, &amended));
    plan.edit_file("two flags", "a flag");
    assert_eq!(plan.suggested(), [["alert", "alarm"]]);
    plan.table.settle_all("reject");
    plan.write();
    assert_eq!(plan.file, PLAN.replace("[ ]", "[x]"));

    plan.edit_file("30", "60");
    plan.table.settle_all("accept");
    let approval = plan.table.records().plan.unwrap().approval.unwrap();
    assert_eq!((approval.revision, plan.table.text()), (plan.table.revision(), plan.file.clone()));
    refused(plan.table.write("apply", "60", "90"), Code::PlanApproved);

    plan.edit_file("60", "90");
    plan.table.signal("plan.reopened", json!({})).unwrap();
    plan.write();
    assert!(plan.file.contains("90") && plan.table.text() == plan.file);
}

#[test]
fn a_review_sends_an_edit_once_and_not_the_agents_own_fix() {
    let mut plan = Synced::new();
    plan.file = PLAN.replace("the alert", "the pager");
    plan.call(json!({ "save": { "text": plan.file, "is_agents_fix": true } })).unwrap();
    plan.type_after("behind a flag.", " Slowly.");
    for times in [1, 0] {
        plan.table.signal("review.submit", json!({ "note": "See my edits" })).unwrap();
        let signal = plan.table.next();
        assert_eq!(signal.to_string().matches("Slowly").count(), times);
        assert!(!signal.to_string().contains("pager"));
        plan.table
            .call("respond", json!([{ "request": signal["payload"]["id"], "text": "Seen" }, null]))
            .unwrap();
    }
}
