//! Each folder in `tests/stores` holds a store and a backup that a released version wrote, and what
//! that version showed of them. Every later version must open both, show the same, and carry on.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod events;
mod fixture;
mod migration;

use std::{
    fs,
    path::{Path, PathBuf},
};

use planseat_tests::{Person, World, eventually, http};
use serde_json::{Value, json};

const STORE: &str = "plans.sqlite";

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

fn view_in(folder: &Path) -> Value {
    let mut view = serde_json::from_slice(&fs::read(folder.join("view.json")).unwrap()).unwrap();
    if folder == migration::released() {
        migration::update_view(&mut view);
    }
    view
}

fn settle_and_undo(person: &mut Person) {
    person.signal("suggestion.accept", json!({ "id": "pending" }));
    person.signal("run.undo", json!({ "run": "standing" }));
    let text = person.text();
    assert!(text.contains("It polls often.") && text.contains("Quickly."), "{text}");
}

fn check(world: &World, folder: &Path) {
    let then = view_in(folder);
    let artifact = then["artifact"].as_str().unwrap();
    let (now, mut person) = view(world, artifact);
    assert_holds(&now, &then, &folder.to_string_lossy());
    person.send(json!({ "type": "op", "seq": 1, "revision": 0, "op": ["again"] }));
    assert_eq!(person.answer_to(1)["revision"], 1, "the first edit is known for a repeat");
    person.seq = person.welcome["last_seq"].as_u64().unwrap();
    settle_and_undo(&mut person);
    world.run(&["start", "--artifact", artifact, "--detach"]).json();
    eventually("the open request", || (world.next_signal()["payload"]["id"] == "open").then_some(()));
}

fn copy_store(folder: &Path, world: &World) -> PathBuf {
    world.write(&format!("../home/{STORE}"), fs::read(folder.join(STORE)).unwrap())
}

fn check_store_and_backup(folder: &Path) {
    let [stored, replayed, restored] = [(); 3].map(|()| World::default());
    copy_store(folder, &stored);
    copy_store(folder, &replayed);
    assert_eq!(database(&replayed).execute("DELETE FROM checkpoints", []).unwrap(), 1);
    let bytes = fs::read(folder.join("plans.backup")).unwrap();
    let backup = restored.write("backup", &bytes);
    restored.run(&["restore", "backup"]).json();
    assert!(fs::read(backup).unwrap() == bytes, "restoring changed the backup");
    [stored, replayed, restored].iter().for_each(|world| check(world, folder));
}

#[test]
fn every_older_store_and_backup_opens_as_it_was_and_carries_on() {
    let entries = fs::read_dir(stores()).unwrap().map(|entry| entry.unwrap().path());
    let folders: Vec<PathBuf> = entries.filter(|path| path.is_dir()).collect();
    assert!(!folders.is_empty());
    folders.iter().for_each(|folder| check_store_and_backup(folder));
}
