//! An agent in a terminal comes first, and a request is answered once.

use serde_json::json;

use crate::Scene;

const START: [&str; 6] = ["start", "--file", "plan.md", "--sync", "--agent", "Claude"];

fn with_claude() -> Scene {
    Scene::with("", &[&START[..], &["--answer-with", "otto"]].concat())
}

#[test]
fn an_agent_that_waits_gets_the_request_and_nothing_is_started() {
    let mut scene = with_claude();
    let waiting = scene.world.spawn(&["signals"]);
    scene.person.seat_where(|seat| seat["listening"] == true);
    scene.person.assign("q", "Is it safe?");
    assert_eq!(waiting.line()["payload"]["id"], "q");
    scene.person.assign("behind", "And fast?");
    assert_eq!(scene.world.reply("q", "It is.").json()["waiting"], 1);
    assert!(scene.otto.log().is_empty());
}

#[test]
fn the_hosted_agent_takes_over_from_one_that_does_not_come() {
    let mut scene = with_claude();
    assert_eq!(scene.ask("q", "Is it safe?")["text"], "Yes.");
    scene.world.assert_no_signal();
    scene.world.reply("q", "Too late").refused("REQUEST_GONE", 1);
    scene.person.approve();
    assert_eq!(scene.world.next_signal()["kind"], "plan.approved");
}

#[test]
fn it_also_takes_over_from_one_that_was_woken_and_does_not_come() {
    let mut scene = with_claude();
    scene.world.run(&["setup", "claude-code"]).text();
    assert_eq!(scene.world.claude("s1").run(&START).json()["wake"], true);
    let hook = scene.world.claude("s1").end_turn();
    scene.person.seat_where(|seat| seat["wakes"] == true);
    scene.person.assign("q", "Is it safe?");
    assert!(hook.wake_up().is_some() && scene.otto.log().is_empty());
    assert_eq!(scene.reply("q")["text"], "Yes.");
    assert_eq!(scene.world.claude("s1").run(&["signals", "--now"]).json()["event"], "timeout");
}

#[test]
fn the_person_can_take_a_request_from_a_silent_agent_whose_late_answer_is_refused() {
    let mut scene = with_claude();
    scene.otto.will(json!([{ "await": "end" }, { "say": "Yes." }]));
    scene.person.assign("q", "Is it safe?");
    scene.world.next_signal();
    let host = scene.person.seat_where(|seat| seat["hosting"]["later"][0].is_number());
    scene.choose(&host, json!({ "do": "take_over", "request": host["hosting"]["later"][0] }));
    scene.otto.prompt(0);
    scene.world.reply("q", "Too late").refused("REQUEST_GONE", 1);
    scene.otto.release("end");
    assert_eq!(scene.reply("q")["text"], "Yes.");
}

#[test]
fn a_turn_is_finished_although_an_agent_joins_and_takes_the_seats_place() {
    let mut scene = Scene::new();
    scene.otto.will(json!([{ "await": "end" }, { "say": "Yes." }]));
    scene.person.assign("q", "Is it safe?");
    scene.otto.prompt(0);
    scene.world.run(&START).json();
    scene.otto.release("end");
    scene.reply("q");
    scene.otto.wait_until_ended();
    assert_eq!(scene.otto.heard("session/prompt").len(), 1);
    scene.person.signal("agent.request", json!({ "id": "more", "text": "Why?", "thread": "q" }));
    assert_eq!(scene.reply("more")["by"], scene.reply("q")["by"]);
    assert!(scene.otto.prompt(1).contains("Is it safe?"));
}

#[test]
fn what_the_hosted_agent_failed_at_goes_to_an_agent_that_comes_later() {
    let mut scene = Scene::new();
    scene.otto.will(json!([{ "error": [-32603, "Rate limit reached"] }]));
    scene.person.assign("q", "Is it safe?");
    scene.person.request_with("q", "failure");
    let started = scene.world.run(&START).json();
    assert_eq!((&started["role"], &started["waiting"]), (&json!("primary"), &json!(1)));
    assert_eq!(scene.host()["hosting"]["answers_with"], "otto");
    assert_eq!(scene.world.next_signal()["payload"]["id"], "q");
    scene.world.reply("q", "It is.").json();
    assert!(scene.person.request_with("q", "reply")["failure"].is_null());
    assert_eq!(scene.otto.heard("session/prompt").len(), 1);
}
