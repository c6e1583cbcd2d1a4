//! Each folder in `tests/stores` holds a store and a backup that a released version wrote, and what
//! that version showed of them. Every later version must open both, show the same, and carry on.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use planseat_plan::event::Event;
use planseat_tests::{Person, Ran, Started, World, eventually, http, program, range_of};
use serde_json::{Value, json};

const STORE: &str = "plans.sqlite";
const DRAFT: &str = "# Retries 😎\r\n\r\n![](flow.svg)\r\n\r\n## Storage\r\n\r\nUse Redis.\r\n\r\n## Worker\r\n\r\nIt polls often.\r\n\r\n## 发布\r\n\r\nSlowly.\r\n";

fn stores() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("stores")
}

fn database(world: &World) -> rusqlite::Connection {
    rusqlite::Connection::open(world.home.join(STORE)).unwrap()
}

fn kim(url: &str) -> Person {
    Person::join_with(url, json!({ "name": "Kim", "client": "kims-tab" }))
}

/// All that can be seen of a plan without changing it, and Kim on its page.
fn view(world: &World, artifact: &str) -> (Value, Person) {
    let opened = world.run(&["open", artifact, "--json"]).json();
    let url = opened["url"].as_str().unwrap();
    let token = url.split("#token=").nth(1).unwrap();
    let get = |route: &str| {
        let request = format!("GET /api/plans/{artifact}{route}");
        http(url, &request, &[("Authorization", &format!("Bearer {token}"))], b"")
    };
    let mut person = kim(url);
    let records = person.wait_for_type("records")["records"].take();
    let show = |name: String| world.run(&["show", artifact, &name]).text().to_owned();
    let versions =
        (1..=records["versions"].as_array().unwrap().len()).map(|number| show(format!("v{number}")));
    let view = json!({
        "artifact": artifact, "plans": world.run(&["list", "--json"]).json()["plans"].as_array().map(Vec::len), "token": token, "welcome": person.welcome, "records": records,
        "versions": versions.collect::<Vec<_>>(), "revision 3": show("r3".into()),
        "export": get("/export").body, "image": get("/image?path=flow.svg").body,
    });
    (view, person)
}

/// A later version may add fields.
#[track_caller]
fn assert_holds(now: &Value, then: &Value, path: &str) {
    match (now, then) {
        (_, Value::Object(fields)) => {
            fields.iter().for_each(|(name, then)| assert_holds(&now[name], then, &format!("{path}/{name}")))
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_holds(now, then, path))
        }
        _ => assert_eq!(now, then, "{path}"),
    }
}

fn check(world: &World, folder: &Path) {
    let then: Value = serde_json::from_slice(&fs::read(folder.join("view.json")).unwrap()).unwrap();
    let artifact = then["artifact"].as_str().unwrap();
    let (now, mut person) = view(world, artifact);
    assert_holds(&now, &then, &folder.to_string_lossy());

    person.send(json!({ "type": "op", "seq": 1, "revision": 0, "op": ["again"] }));
    assert_eq!(person.answer_to(1)["revision"], 1, "the first edit is known for a repeat");
    person.seq = now["welcome"]["last_seq"].as_u64().unwrap();
    person.signal("suggestion.accept", json!({ "id": "pending" }));
    person.signal("run.undo", json!({ "run": "standing" }));
    let text = person.text();
    assert!(text.contains("It polls often.") && text.contains("Quickly."), "{text}");
    world.run(&["start", "--artifact", artifact, "--detach"]).json();
    eventually("the open request", || (world.next_signal()["payload"]["id"] == "open").then_some(()));
}

#[test]
fn every_older_store_and_backup_opens_as_it_was_and_carries_on() {
    let folders: Vec<PathBuf> = fs::read_dir(stores()).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!folders.is_empty());
    for folder in &folders {
        let [stored, replayed, restored] = [(); 3].map(|()| World::default());
        for world in [&stored, &replayed] {
            world.write(&format!("../home/{STORE}"), fs::read(folder.join(STORE)).unwrap());
        }
        assert_eq!(database(&replayed).execute("DELETE FROM checkpoints", []).unwrap(), 1);
        restored.write("backup", fs::read(folder.join("plans.backup")).unwrap());
        restored.run(&["restore", "backup"]).json();
        [stored, replayed, restored].iter().for_each(|world| check(world, folder));
    }
}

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
    let through = world.run(&["revise", artifact, "--json"]).json()["waiting_through"].take();
    person.seq += 1;
    person.send(json!({ "type": "call", "seq": person.seq, "call": { "hand_over": through } }));
    assert_eq!(person.answer_to(person.seq)["type"], "ack");
    person.assign("open", "Add the risks");
}

fn assert_has_every_kind_of_event(world: &World) {
    let database = database(world);
    let query = "SELECT DISTINCT kind.key FROM log, json_each(entry, '$.events') AS event, json_each(event.value) AS kind";
    let mut query = database.prepare(query).unwrap();
    let stored: BTreeSet<String> =
        query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect();
    // The error lists the kinds that there are.
    let kinds = serde_json::from_str::<Event>("{\"\":0}").unwrap_err().to_string();
    assert_eq!(stored, kinds.split('`').skip(3).step_by(2).map(String::from).collect());
}

#[test]
#[ignore = "writes tests/stores/VERSION; run it before a release"]
fn write_this_versions_store() {
    let world = World::default();
    world.write("plan.md", DRAFT);
    world.write("flow.svg", "<svg xmlns='http://www.w3.org/2000/svg'/>");
    let started = sit(&world, &[]);
    let (artifact, mut person) = (started.field("artifact"), kim(started.field("url")));
    first_round(&world, &mut person);
    second_round(&world, &mut person, artifact);
    sit(&world, &["--new", "--handle", "../next.json"]);
    for handle in ["plan.collab.json", "../ada.json", "../next.json"] {
        world.run(&["stop", "--handle", handle]).json();
    }
    let (view, _) = view(&world, artifact);
    world.run(&["backup", "plans.backup"]).json();
    world.run(&["serve", "--stop"]).json();
    assert_has_every_kind_of_event(&world);

    let folder = stores().join(env!("CARGO_PKG_VERSION"));
    fs::create_dir_all(&folder).unwrap();
    database(&world).execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    for file in [world.home.join(STORE), world.folder.join("plans.backup")] {
        fs::write(folder.join(file.file_name().unwrap()), fs::read(file).unwrap()).unwrap();
    }
    fs::write(folder.join("view.json"), format!("{view:#}\n")).unwrap();
}
