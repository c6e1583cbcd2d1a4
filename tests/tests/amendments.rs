//! An approved plan, from the command line.

use std::fs;

use planseat_tests::{Started, World, eventually};
use serde_json::json;

const PLAN: &str =
    "# Retries\r\n\r\nIt claims fifty rows.\r\n\r\n- [x] Add the table\r\n- [ ] Write the worker\r\n";

#[test]
fn an_amendment_outlasts_a_restart_and_reaches_the_file_only_when_it_is_accepted() {
    let world = World::default();
    let path = world.write("plan.md", PLAN);
    let start = || Started(world.run(&["start", "--file", "plan.md", "--sync", "--agent", "Otto"]).json());
    start().person().approve();
    assert_eq!(world.next_signal()["kind"], "plan.approved");
    let mut suggest = json!({ "edits": [{ "quote": "fifty", "text": "twenty" }], "reason": "A small pool" });
    assert!(world.verb("suggest", suggest.clone()).refused("PLAN_APPROVED", 1).to_string().contains("amend"));
    suggest["amend"] = json!(true);
    let id = world.verb("suggest", suggest).json()["ids"][0].take();

    world.run(&["stop"]).text();
    world.kill_channel();
    let mut person = start().person();
    assert_eq!(world.read()["suggestions"][0]["reason"], "A small pool");
    assert_eq!(fs::read_to_string(&path).unwrap(), PLAN);
    person.signal("suggestion.accept", json!({ "id": id }));
    assert_eq!(world.read()["waiting"], 1);
    assert_eq!(fs::read_to_string(&path).unwrap(), PLAN.replace("fifty", "twenty"));
    assert_eq!(world.next_signal()["kind"], "plan.amended");

    eventually("the progress", || world.run(&["list"]).text().contains("approved, 1 of 2").then_some(()));
    person.signal("plan.done", json!({}));
    assert_eq!(world.next_signal()["kind"], "plan.done");
    let listed = eventually("the end", || {
        Some(world.run(&["list", "--json"]).json()["plans"][0].take()).filter(|plan| plan["done"] == true)
    });
    assert_eq!((&listed["state"], &listed["tasks"]), (&json!("approved"), &json!({ "done": 1, "total": 2 })));
    assert!(world.run(&["status"]).text().contains("(done, 1 of 2,"));
    assert_eq!(world.run(&["plan.md", "--json"]).json()["artifact"], listed["artifact"]);
}

#[test]
fn an_agent_with_no_seat_is_asked_for_a_check_and_amends_in_its_response() {
    let world = World::default();
    world.write("plan.md", PLAN);
    let captured = Started(world.run(&["capture", "--file", "plan.md"]).json());
    let (artifact, mut person) = (captured.field("artifact"), captured.person());
    person.approve();
    person.signal("plan.check", json!({ "id": "k" }));
    assert!(world.run(&["revise", artifact]).text().contains("Check the work against the approved plan"));
    let call = |verb, input: serde_json::Value| {
        world.run(&[verb, "--artifact", artifact, "--input", &input.to_string()]).json()
    };
    call(
        "comment",
        json!({ "quote": "fifty", "verdict": "broken", "path": "a.rs", "lines": [2, 3], "text": "20" }),
    );
    let edits = json!([{ "quote": "fifty", "text": "twenty" }]);
    let id = call(
        "respond",
        json!({ "request": "k", "text": "A small pool", "edits": edits, "amend": true }),
    )["ids"][0]
        .take();
    assert_eq!(person.records()["comments"][0]["verdict"], "broken");
    person.signal("suggestion.accept", json!({ "id": id }));
    person.signal("plan.done", json!({}));
    let revised = world.run(&["revise", artifact]);
    let told = revised.text();
    assert!(told.contains("Reason: A small pool") && told.contains("nothing to build"), "{told}");
}
