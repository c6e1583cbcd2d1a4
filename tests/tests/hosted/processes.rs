//! No process is left behind.

use serde_json::json;

use crate::Scene;

/// In mid-turn, deaf, and with a child that ignores SIGTERM.
fn stubborn() -> Scene {
    let mut scene = Scene::new();
    scene.otto.will(json!(["child", { "say": "Working" }, "hang"]));
    scene.person.assign("q", "Go");
    scene.person.seat_where(|seat| seat["turn"]["words"] == "Working");
    assert_eq!(scene.otto.processes().len(), 2);
    scene
}

#[test]
fn it_ends_with_its_seat_however_that_ends() {
    let endings: [fn(&Scene); 3] = [
        |scene| drop(scene.world.run(&["stop"]).json()),
        |scene| scene.world.kill_seat(scene.started.field("handle")),
        |scene| drop(scene.world.run(&["serve", "--stop"])),
    ];
    for end in endings {
        let scene = stubborn();
        end(&scene);
        scene.otto.wait_until_ended();
    }
}

#[test]
fn the_next_seat_answers_what_a_killed_one_was_asked() {
    let scene = stubborn();
    scene.world.kill_seat(scene.started.field("handle"));
    scene.otto.will(json!([{ "say": "At last." }]));
    scene.world.run(&["plan.md", "--json"]).json();
    assert_eq!(scene.reply("q")["text"], "At last.");
}

#[test]
fn one_that_ignores_stop_is_ended_and_the_next_request_is_answered() {
    let mut scene = stubborn();
    scene.person.signal("request.stop", json!({ "id": "q" }));
    scene.otto.wait_until_ended();
    scene.otto.will(json!([{ "say": "Yes." }]));
    assert_eq!(scene.ask("next", "Are you there?")["text"], "Yes.");
}

#[test]
fn disconnecting_it_ends_it() {
    let mut scene = stubborn();
    let actor = scene.person.request_with("q", "agent")["agent"].take();
    scene.person.signal("roster.set", json!({ "actor": actor, "role": "disconnected" }));
    scene.otto.wait_until_ended();
    scene.otto.will(json!([{ "say": "Back." }]));
    assert_eq!(scene.ask("next", "Are you there?")["by"], actor);
}

#[test]
fn it_ends_when_idle_and_then_resumes_its_conversation() {
    let mut scene = Scene::with("idle = 1", &["plan.md", "--json", "--answer-with", "otto"]);
    scene.ask("a", "First");
    scene.otto.wait_until_ended();
    scene.ask("b", "Second");
    assert_eq!(
        (scene.otto.heard("session/resume").len(), scene.otto.heard("session/set_mode").len()),
        (1, 2)
    );
    assert!(!scene.otto.prompt(1).contains("working copy"));
}
