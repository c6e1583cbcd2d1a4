//! A hosted agent builds the approved plan, and checks the work against it.

use planseat_tests::eventually;
use serde_json::{Value, json};

use crate::Scene;

/// With a checklist, approved for `otto` to build.
fn building(settings: &str, steps: Value) -> (Scene, String) {
    let mut scene = Scene::with(settings, &["plan.md", "--json", "--answer-with", "otto"]);
    scene.person.replace("One PR.", "- [ ] One PR.");
    scene.ask("q", "Is it sound?");
    scene.person.sync();
    scene.person.replace("# Retries", "# Webhooks");
    scene.otto.will(steps);
    scene.person.sync();
    scene.person.signal("plan.approved", json!({ "builder": "otto", "note": "Tests first" }));
    let id = scene.person.records()["requests"][1]["id"].as_str().unwrap().into();
    (scene, id)
}

#[test]
fn a_build_starts_afresh_asks_before_it_writes_and_ticks_as_it_goes() {
    let write = json!({ "toolCallId": "w", "title": "Write a.rs", "kind": "edit", "locations": [{ "path": "TREE/a.rs" }] });
    let amend = json!({ "edits": [{ "quote": "30", "text": "60" }], "reason": "Redis is slow" });
    let steps = json!([
        { "edit": ["[ ]", "[x]"] }, { "say": "Ticked." }, { "call": ["amend", amend] }, { "await": "go" }, { "ask": write },
        { "say": "Built." },
    ]);
    let (mut scene, id) = building("timeout = 1", steps);
    let prompt = scene.otto.prompt(1);
    assert!(prompt.contains("you build it") && prompt.contains("Tests first"), "{prompt}");
    assert!(!prompt.contains("Webhooks"), "{prompt}");
    assert_eq!((scene.otto.heard("session/new").len(), scene.otto.heard("session/resume").len()), (2, 0));
    assert_eq!(scene.otto.heard("session/set_mode")[1]["modeId"], "default");
    eventually("the tick", || scene.file().contains("[x] One PR").then_some(()));
    eventually("the amendment", || {
        (scene.person.records()["suggestions"][0]["reason"] == "Redis is slow").then_some(())
    });
    assert!(scene.file().contains("30 seconds"));

    // Longer than a planning turn may be silent.
    std::thread::sleep(std::time::Duration::from_millis(1_300));
    scene.otto.release("go");
    let seat = scene.person.seat_where(|seat| seat["turn"]["permissions"][0].is_object());
    scene.choose(&seat, json!({ "do": "permit", "id": seat["turn"]["permissions"][0]["id"], "allow": true }));
    assert_eq!(scene.reply(&id)["text"], "Built.");
    assert_eq!(scene.person.records()["suggestions"].as_array().unwrap().len(), 1);
}

#[test]
fn a_build_begins_only_once_the_working_tree_is_noted() {
    let mut scene = Scene::new();
    scene.ask("q", "Is it sound?");
    scene.person.approve();
    eventually("the first snapshot", || (scene.world.run(&["work"]).stderr.is_empty()).then_some(()));
    scene.person.signal("plan.reopened", json!({}));
    let noted = scene.world.delay_snapshot();
    scene.person.signal("plan.approved", json!({ "builder": "otto" }));
    assert!(scene.otto.prompt(1).contains("you build it") && std::time::Instant::now() >= noted);
}

#[test]
fn a_comment_and_a_decision_get_through_and_the_build_goes_on() {
    let (mut scene, id) = building("", json!([{ "edit": ["30", "60"] }, { "await": "never" }]));
    scene.otto.prompt(1);
    scene.otto.will(json!([{ "await": "answer" }, { "say": "[1] Renamed." }]));
    let code = json!({ "path": "plan.md", "lines": [1, 1] });
    scene.person.signal("comment.add", json!({ "id": "c", "code": code, "text": "Rename this" }));
    scene.person.signal("review.submit", json!({}));
    assert!(scene.otto.prompt(2).contains("Rename this"));
    scene.otto.will(json!([{ "await": "never" }]));
    scene.otto.release("answer");
    assert!(scene.otto.prompt(3).contains("Go on building"));
    let records = scene.person.records();
    assert_eq!(records["comments"][0]["replies"][0]["text"], "Renamed.");

    scene
        .person
        .signal("suggestion.reject", json!({ "id": records["suggestions"][0]["id"], "reason": "Too slow" }));
    let prompt = scene.otto.prompt(4);
    assert!(prompt.contains("Too slow") && prompt.contains("Go on building"), "{prompt}");

    scene.person.signal("request.stop", json!({ "id": id }));
    eventually("the cancel", || (scene.otto.heard("session/cancel").len() == 3).then_some(()));
    scene.otto.will(json!([{ "say": "Built." }]));
    scene.person.signal("agent.request", json!({ "id": "more", "text": "Go on", "thread": id }));
    assert_eq!(scene.reply("more")["text"], "Built.");
    assert_eq!(scene.person.request_with("more", "reply")["kind"], "build");
    assert_eq!((scene.otto.heard("session/prompt").len(), scene.otto.heard("session/new").len()), (6, 2));
}

#[test]
fn a_check_has_a_conversation_of_its_own_and_changes_nothing() {
    let (mut scene, id) = building("", json!([{ "say": "Built." }]));
    scene.reply(&id);
    let path = scene.world.write("src/a.rs", "let seconds = 90;\n");
    let finding = json!({ "quote": "30 seconds", "verdict": "broken", "path": path, "lines": [1, 1], "text": "It is 90." });
    scene.otto.will(
        json!([{ "call": ["comment", finding] }, { "edit": ["30", "90"] }, { "say": "One is broken." }]),
    );
    scene.person.signal("plan.check", json!({ "id": "k", "agent": "otto" }));
    assert_eq!(scene.reply("k")["text"], "One is broken.");
    let prompt = scene.otto.prompt(2);
    assert!(prompt.contains("> +let seconds = 90;") && !prompt.contains("Tests first"), "{prompt}");
    let records = scene.person.records();
    assert_eq!(
        (&records["comments"][0]["code"]["path"], &records["suggestions"]),
        (&json!("src/a.rs"), &json!([]))
    );

    scene.otto.will(json!([{ "say": "[1] Mended." }]));
    scene.person.signal("review.submit", json!({ "ids": [records["comments"][0]["id"]] }));
    let prompt = scene.otto.prompt(3);
    assert!(prompt.starts_with("Request") && prompt.contains("let seconds = 90;"), "{prompt}");
    assert_eq!(scene.otto.heard("session/new").len(), 3);
}

#[test]
fn a_builder_that_cannot_run_says_so() {
    let mut scene = Scene::new();
    scene.person.signal("plan.approved", json!({ "builder": "nope" }));
    let id = scene.person.records()["requests"][0]["id"].take();
    let failed = scene.person.request_with(id.as_str().unwrap(), "failure");
    assert!(failed["failure"]["cause"].as_str().unwrap().contains("nope"), "{failed}");
    assert!(scene.otto.log().is_empty());
}

#[test]
fn a_build_goes_on_after_its_seat_is_started_again_and_ends_with_the_plan() {
    let (mut scene, id) = building("", json!([{ "await": "never" }]));
    scene.otto.prompt(1);
    scene.world.run(&["stop"]).text();
    scene.otto.wait_until_ended();
    scene.world.run(&["plan.md", "--json"]).json();
    let prompt = scene.otto.prompt(2);
    assert!(prompt.contains("you build it") && prompt.contains("may be built already"), "{prompt}");
    scene.person.signal("plan.done", json!({}));
    eventually("the cancel", || scene.otto.heard("session/cancel").pop());
    assert_eq!(scene.person.request_with(&id, "state")["state"], "stopped");
}
