//! Writes this version's folder for `tests/stores`.

use std::{collections::BTreeSet, fs, path::Path};

use planseat_plan::event::Event;
use planseat_tests::{Person, Ran, Started, World, eventually, program, range_of};
use serde_json::{Value, json};

use crate::{STORE, check_store_and_backup, database, events::variants, kim, stores, view};

const DRAFT: &str = "# Retries 😎\r\n\r\n![](flow.svg)\r\n\r\n## Storage\r\n\r\nUse Redis.\r\n\r\n## Worker\r\n\r\nIt polls often.\r\n\r\n## 发布\r\n\r\nSlowly.\r\n";

/// With `planseat` on the path, so that the store does not name this checkout.
fn sit(world: &World, flags: &[&str]) -> Started {
    let mut start = world.command(&[&["start", "--file", "plan.md", "--detach"], flags].concat());
    Started(Ran::of(start.env("PATH", program().parent().unwrap()), b"").json())
}

fn take(world: &World, kind: &str) -> Value {
    eventually(kind, || Some(world.next_signal()).filter(|signal| signal["kind"] == kind))
}

/// From the draft to an approved plan whose tasks are written.
fn first_round(world: &World, person: &mut Person) {
    person.type_after("Redis", " lists");
    for (run, new) in [("undone", "It sleeps"), ("standing", "It listens")] {
        world.report_run(run, "working").json();
        world.edit("apply", "It polls", new).json();
        world.report_run(run, "done").json();
        person.signal(if run == "undone" { "run.undo" } else { "run.reviewed" }, json!({ "run": run }));
    }
    let rejected = world.edit("suggest", "Slowly", "Never").json()["ids"].take();
    person.signal("suggestion.reject", json!({ "ids": rejected, "reason": "We must" }));
    person.ask("ask", "Redis lists", "Something sturdier");
    take(world, "ask.request");
    world.run(&["note", "Looking"]).json();
    let accepted =
        world.verb("respond", json!({ "request": "ask", "text": "A table", "replace": "Postgres" }));
    person.signal("suggestion.accept", json!({ "ids": accepted.json()["ids"] }));
    person.approve();
    world.verb("log post plan.updated", json!({ "risk": "low", "summary": "Retries" })).json();
    person.signal("plan.tasks.request", json!({ "request": "tasks" }));
    let revision = take(world, "plan.tasks.request")["revision"].take();
    let tasks = json!([{ "key": "t1", "title": "Add the table", "risk": "low", "section": "Storage" }]);
    let payload = json!({ "request": "tasks", "revision": revision, "tasks": tasks });
    world.verb("signals", json!({ "kind": "plan.tasks.result", "payload": payload })).json();
    let board = |person: &Person| {
        Person::join_with(&person.url, json!({ "name": "Kim" })).wait_for_type("records")["records"]["board"]
            .take()
    };
    person.signal("tasks.accept", json!({ "draft": board(person)["draft"] }));
    eventually("the tasks to be written", || (board(person)["stage"] == "written").then_some(()));
    person.signal("plan.reopened", json!({}));
}

/// Leaves something of every kind open, with a checkpoint in the midst of it.
fn second_round(world: &World, person: &mut Person, artifact: &str) {
    let text = person.text();
    person.signal("comment.add", json!({ "id": "why", "range": range_of(&text, "Worker"), "text": "Why?" }));
    person.signal("lock.add", json!({ "id": "lock", "range": range_of(&text, "## Storage") }));
    person.signal("review.submit", json!({ "note": "Nearly" }));
    world.write("plan.md", text.replace("# Retries", "# Retrying"));
    world.run(&["capture", "--file", "plan.md", "--artifact", artifact, "--title", "Retry queue"]).json();
    world
        .verb("suggest", json!({ "id": "pending", "edits": [{ "quote": "Slowly", "text": "Quickly" }] }))
        .json();
    world.run(&["export", "--pending", "accept"]).text();
    let helper = sit(world, &["--artifact", artifact, "--agent", "Ada", "--handle", "../ada.json"]);
    person.signal("roster.set", json!({ "actor": helper.field("actor"), "role": "helper" }));
    person.signal("order.send", json!({ "id": "order", "text": "@all review the risks" }));
    person.sync();
    person.edit([0, 0], &" ".repeat(150_000));
    person.edit([0, 150_000], "");
    let checkpoints = || database(world).query_one("SELECT count(*) FROM checkpoints", [], |row| row.get(0));
    eventually("a checkpoint", || (checkpoints() == Ok(1)).then_some(()));
    person.type_after("Postgres", " 17");
    person.signal("review.submit", json!({ "note": "Ready" }));
    world.run(&["revise", artifact]).text();
    person.assign("open", "Add the risks");
}

fn assert_has_events_of_every_part(world: &World) {
    let database = database(world);
    let query = "SELECT DISTINCT kind.key FROM entries, json_each(entry, '$.events') AS event, json_each(event.value) AS kind";
    let mut query = database.prepare(query).unwrap();
    let stored: BTreeSet<String> =
        query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect();
    assert_eq!(stored, variants::<Event>());
}

/// The folder must be new: what a released version wrote never changes.
fn write_store(folder: &Path) {
    fs::create_dir(folder).unwrap();
    let world = World::default();
    world.write("plan.md", DRAFT);
    world.write("flow.svg", "<svg xmlns='http://www.w3.org/2000/svg'/>");
    let started = sit(&world, &[]);
    let (artifact, mut person) = (started.field("artifact"), kim(started.field("url")));
    first_round(&world, &mut person);
    second_round(&world, &mut person, artifact);
    let next = sit(&world, &["--new", "--sync", "--handle", "../next.json"]);
    world.shell("echo Saved. >> plan.md", "").text();
    world
        .verb("apply --handle ../next.json", json!({ "edits": [{ "quote": "Saved", "text": "Written" }] }))
        .json();
    assert!(next.person().text().ends_with("Written.\n"));
    for handle in ["plan.collab.json", "../ada.json", "../next.json"] {
        world.run(&["stop", "--handle", handle]).json();
    }
    let (view, _) = view(&world, artifact);
    world.run(&["backup", "plans.backup"]).json();
    world.run(&["serve", "--stop"]).json();
    assert_has_events_of_every_part(&world);

    database(&world).execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    for file in [world.home.join(STORE), world.folder.join("plans.backup")] {
        fs::write(folder.join(file.file_name().unwrap()), fs::read(file).unwrap()).unwrap();
    }
    fs::write(folder.join("view.json"), format!("{view:#}\n")).unwrap();
}

#[test]
#[ignore = "writes tests/stores/VERSION; run it before a release"]
fn write_this_versions_store() {
    write_store(&stores().join(env!("CARGO_PKG_VERSION")));
}

#[test]
fn the_store_that_this_version_would_leave_opens_too() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("next");
    write_store(&folder);
    check_store_and_backup(&folder);
}
