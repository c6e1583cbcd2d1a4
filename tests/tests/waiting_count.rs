//! The page, `list` and `status` show one count of what waits for the person.

use planseat_tests::{Person, World, eventually};
use serde_json::json;

const PLAN: &str = "# Retry queue\n\nUse Redis.\n";

/// A page that is open hears of it, and a new one is told.
#[track_caller]
fn assert_count(world: &World, person: &mut Person, count: usize) {
    person.wait_for(|message| message["type"] == "waiting" && message["count"] == count);
    person.forget();
    assert_eq!(Person::join(&person.url).wait_for_type("waiting")["count"], count);
    for command in ["list", "status"] {
        eventually(command, || {
            (world.run(&[command, "--json"]).json()["plans"][0]["for_person"] == count).then_some(())
        });
    }
}

#[test]
fn an_agents_comment_and_a_new_agent_count_everywhere() {
    let (world, mut person) = World::with_plan(PLAN);
    assert_count(&world, &mut person, 0);
    world.verb("comment", json!({ "quote": "Redis", "text": "Which version?" })).json();
    assert_count(&world, &mut person, 1);
    world.start_again(&["--agent", "Ada", "--handle", "ada.collab.json"]);
    assert_count(&world, &mut person, 2);
    world.run(&["stop", "--handle", "ada.collab.json"]).json();
    assert_count(&world, &mut person, 1);
    person.signal("comment.resolve", json!({ "id": person.records()["comments"][0]["id"] }));
    assert_count(&world, &mut person, 0);
}

#[test]
fn a_tasks_question_counts_everywhere() {
    let (world, mut person) = World::with_plan(PLAN);
    person.approve();
    person.signal("plan.tasks.request", json!({ "request": "tasks" }));
    let tasks = json!([{ "key": "t1", "title": "Ship", "risk": "low" }]);
    world.verb("respond", json!({ "request": "tasks", "text": "One", "tasks": tasks })).json();
    person.signal("tasks.accept", json!({ "draft": person.records()["board"]["draft"] }));
    while world.next_signal()["kind"] != "tasks.written" {}
    world.run(&["tasks", "add", "--under", "^t1", "? When?"]).text();
    assert_count(&world, &mut person, 1);
    world.run(&["tasks", "answer", "When?", "Friday"]).text();
    assert_count(&world, &mut person, 0);
}
