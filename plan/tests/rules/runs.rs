use planseat_plan::{Code, wire::RunState};
use serde_json::json;

use crate::table::{AGENT, Table, refused};

#[test]
fn a_run_that_a_later_one_changed_is_undone_only_with_it() {
    let mut table = Table::new("Use Redis. Ship it.");
    let (first, aside, second) =
        (table.apply("Redis", "Kafka"), table.apply("Ship", "Test"), table.apply("Kafka", "NATS"));
    let conflict = refused(table.signal("run.undo", json!({ "run": first })), Code::Conflict);
    assert_eq!(conflict.details["later"], json!([{ "run": second, "number": 3 }]));
    table.signal("run.undo", json!({ "run": first, "with_later": true })).unwrap();
    assert_eq!(table.text(), "Use Redis. Test it.");
    table.signal("run.undo", json!({ "run": aside })).unwrap();
    assert_eq!(table.text(), "Use Redis. Ship it.");
}

#[test]
fn writing_inside_a_runs_text_or_suggesting_over_it_depends_on_that_run() {
    for verb in ["apply", "suggest"] {
        let mut table = Table::new("Start.");
        let first = table.apply("Start.", "Start. Retry each row.");
        table.report_run("later", "working").unwrap();
        table.write(verb, "each row", "each failed row").unwrap();
        refused(table.signal("run.undo", json!({ "run": first })), Code::Conflict);
    }
}

#[test]
fn an_agent_that_undoes_again_changes_nothing_until_it_confirms() {
    let mut table = Table::new("Use Redis.");
    let run = table.apply("Redis", "Kafka");
    table.signal("run.undo", json!({ "run": run })).unwrap();
    assert_eq!(table.next()["payload"], json!({ "run": run, "undone": true }));
    assert_eq!(
        table.call("apply", json!({ "revision": 0, "text": "Use ." })).unwrap()["already_undone"],
        true
    );
    assert_eq!(table.text(), "Use Redis.");
    table
        .signal_as(
            AGENT,
            "run.status",
            json!({ "run": run, "state": "done", "undone": true, "reviewed": true }),
        )
        .unwrap();
    table.apply("Redis", "NATS");
    assert_eq!(table.text(), "Use NATS.");
}

#[test]
fn stop_holds_until_the_agent_reports_it_opens_another_run_or_takes_another_request() {
    let releases: [fn(&mut Table); 3] = [
        |table| drop(table.report_run("r1", "stopped").unwrap()),
        |table| drop(table.report_run("r2", "working").unwrap()),
        |table| {
            table.assign("q2");
            assert_eq!(
                [table.next()["kind"].take(), table.next()["kind"].take()],
                ["run.stop", "agent.request"]
            );
        },
    ];
    for release in releases {
        let mut table = Table::new("Use Redis.");
        table.assign("q1");
        table.next();
        table.report_run("r1", "working").unwrap();
        table.signal("run.stop", json!({ "run": "r1" })).unwrap();
        refused(table.report_run("r1", "working"), Code::RunStopped);
        table.report_run("r1", "done").unwrap();
        refused(table.write("apply", "Redis", "Kafka"), Code::RunStopped);
        refused(table.write("suggest", "Redis", "Kafka"), Code::RunStopped);
        release(&mut table);
        table.apply("Redis", "Kafka");
        assert_eq!(table.records().runs.unwrap()[0].state, RunState::Stopped);
        table.sit(AGENT);
        assert!(
            std::iter::repeat_with(|| table.next()).take(3).all(|signal| signal["payload"]["id"] != "q1")
        );
    }
}

#[test]
fn a_label_can_be_used_again_and_then_means_the_latest_run() {
    let mut table = Table::new("one two");
    for (old, new) in [("one", "1"), ("two", "2")] {
        table.report_run("r", "working").unwrap();
        assert_eq!(table.apply(old, new), "r");
        table
            .signal_as(
                AGENT,
                "run.status",
                json!({ "run": "r", "state": "done", "reviewed": true, "undone": true }),
            )
            .unwrap();
    }
    assert!(table.records().runs.unwrap().iter().all(|run| !run.reviewed && !run.undone));
    table.signal("run.undo", json!({ "run": "r" })).unwrap();
    assert_eq!(table.text(), "1 two");
}

#[test]
fn a_runs_card_names_the_sections_that_it_removed_but_not_those_it_renamed() {
    let section =
        |number: usize| format!("## Part {number}\n\nAll about topic number {number}, at some length.\n\n");
    let base: String = (1..=5).map(section).collect();
    let mut table = Table::new(&base);
    let rewrite = base.replace("## Part 2", "## Second").replace(&section(5), "");
    let run = table.call("apply", json!({ "revision": 0, "text": rewrite })).unwrap()["run"].take();
    assert_eq!(table.records().runs.unwrap()[0].removed_sections, ["Part 5"]);
    table.signal("run.undo", json!({ "run": run })).unwrap();
    assert_eq!(table.text(), base);
}
