use planseat_tests::{eventually, range_of};
use serde_json::json;

use crate::{PLAN, Scene};

#[test]
fn its_last_message_is_the_reply_and_its_edits_are_suggestions() {
    let mut scene = Scene::new();
    scene.host();
    assert!(scene.otto.log().is_empty(), "it ran before anything was asked");
    scene.otto.will(json!([
        { "say": "Let me look." },
        { "tool": { "toolCallId": "1", "title": "Read TREE/src/queue.rs", "kind": "read" } },
        { "edit": ["Redis", "Postgres"] },
        { "say": "It uses " },
        { "say": "Postgres now." },
        { "await": "end" },
    ]));
    scene.person.ask("q", "Redis", "Use our database");
    let turn =
        scene.person.seat_where(|seat| seat["turn"]["words"] == "It uses Postgres now.")["turn"].take();
    assert_eq!(turn["steps"][0]["text"], "Read src/queue.rs");
    scene.person.replace("One PR", "Two PRs");
    scene.otto.release("end");

    let reply = scene.reply("q");
    assert_eq!((&reply["text"], &reply["outcome"]), (&json!("It uses Postgres now."), &json!("changed")));
    let text = scene.person.text();
    assert!(
        text.contains("in {~~Redis~>Postgres~~}") && text.contains("by:otto") && text.contains("Two PRs."),
        "{text}"
    );
    assert!(scene.file().contains("in Redis for"));
    assert!(scene.otto.prompt(0).contains("> Redis\n") && scene.otto.prompt(0).contains("Use our database"));
    assert_eq!(scene.otto.heard("session/new")[0]["cwd"], json!(scene.world.folder));
    assert_eq!(scene.otto.heard("session/set_mode")[0]["modeId"], "plan");
    assert_eq!(scene.world.shell("git status --porcelain", "").text(), "?? plan.md\n");
}

#[test]
fn it_keeps_its_conversation_and_is_told_nothing_twice() {
    let mut scene = Scene::new();
    scene.ask("a", "Is it safe?");
    scene.person.replace("30 seconds", "45 seconds");
    scene.person.signal("agent.request", json!({ "id": "b", "text": "And now?", "thread": "a" }));
    scene.reply("b");
    scene.ask("c", "Still?");
    let [second, third] = [1, 2].map(|index| scene.otto.prompt(index));
    assert!(second.contains("+Keep failures in Redis for 45 seconds."), "{second}");
    assert!(!second.contains("Is it safe?") && !second.contains("working copy"), "{second}");
    assert!(!third.contains("45 seconds"), "{third}");
    assert_eq!((scene.otto.processes().len(), scene.otto.heard("session/new").len()), (1, 1));
}

#[test]
fn a_save_during_its_turn_is_the_persons() {
    let mut scene = Scene::new();
    scene.otto.will(json!([{ "await": "end" }, { "say": "Yes." }]));
    scene.person.assign("q", "Is it safe?");
    scene.otto.prompt(0);
    scene.world.write("plan.md", PLAN.replace("One PR", "Two PRs"));
    eventually("the save", || scene.person.text().contains("Two PRs").then_some(()));
    scene.otto.release("end");
    assert_eq!(scene.reply("q")["outcome"], "answered");
    assert!(scene.person.records()["runs"][0]["request"].is_null());
}

#[test]
fn each_comment_of_a_review_gets_its_own_reply_and_change() {
    let mut scene = Scene::new();
    for (id, quote) in [("c1", "Redis"), ("c2", "One PR")] {
        scene
            .person
            .signal("comment.add", json!({ "id": id, "range": range_of(PLAN, quote), "text": "Why?" }));
    }
    let words = "Both are done.\n\n**[1]** We have no Redis.\nSo a table.\n\n2. [2]: It is too large.";
    scene
        .otto
        .will(json!([{ "edit": ["Redis", "a table"] }, { "edit": ["One PR", "Two PRs"] }, { "say": words }]));
    scene.person.signal("review.submit", json!({}));
    assert_eq!(scene.reply("review-1")["text"], "Both are done.");
    let comments = scene.person.records()["comments"].take();
    let [first, second] = [0, 1].map(|index| &comments[index]["replies"][0]);
    assert_eq!(
        (&first["text"], &first["changes"][0]["new"]),
        (&json!("We have no Redis.\nSo a table."), &json!("a table"))
    );
    assert_eq!(
        (&second["text"], &second["changes"][0]["new"]),
        (&json!("It is too large."), &json!("Two PRs"))
    );
}

#[test]
fn its_tools_ask_comment_and_draft_tasks_but_change_no_file() {
    let mut scene = Scene::new();
    let question =
        json!({ "request": "q", "text": "How long?", "outcome": "needs-input", "choices": ["A day"] });
    scene.otto.will(json!([
        { "call": ["comment", { "quote": "One PR", "text": "Too large" }] },
        { "call": ["export", { "out": "x.md" }] },
        { "call": ["add_items", { "items": [] }] },
        { "call": ["respond", question] },
        { "edit": ["Redis", "Postgres"] },
        { "say": "I have asked." },
    ]));
    assert_eq!(scene.ask("q", "Keep them longer")["choices"], json!(["A day"]));
    eventually("its edit", || scene.person.text().contains("Redis~>Postgres").then_some(()));
    let called: Vec<bool> =
        scene.otto.log().iter().filter_map(|it| it.get("called")).map(|it| it["error"].is_null()).collect();
    assert_eq!(called, [true, false, false, true]);
    assert_eq!(scene.reply("q")["text"], "How long?");

    let records = scene.person.records();
    scene.person.signal("suggestion.reject", json!({ "id": records["suggestions"][0]["id"] }));
    scene.person.signal("comment.resolve", json!({ "id": records["comments"][0]["id"] }));
    scene.person.approve();
    let tasks =
        json!([{ "key": "table", "title": "Add the table", "risk": "low", "area": "db", "dependsOn": [] }]);
    scene
        .otto
        .will(json!([{ "call": ["respond", { "request": "t", "text": "One task.", "tasks": tasks }] }]));
    scene.person.signal("plan.tasks.request", json!({ "request": "t" }));
    scene.reply("t");
    scene.person.signal("tasks.accept", json!({ "draft": scene.person.records()["board"]["draft"] }));
    let list =
        eventually("the task list", || std::fs::read_to_string(scene.world.folder.join("TASKS.md")).ok());
    assert!(list.contains("Add the table"));
}

#[test]
fn after_an_answer_by_its_tool_it_may_ask_for_nothing_and_its_edits_land_although_it_crashes() {
    let mut scene = Scene::new();
    let respond = |id: &str| json!({ "call": ["respond", { "request": id, "text": "Done." }] });
    scene.otto.will(json!([{ "edit": ["Redis", "Postgres"] }, respond("a"), { "exit": "crashed" }]));
    scene.ask("a", "Go");
    eventually("its edit", || scene.person.text().contains("Redis~>Postgres").then_some(()));
    scene.otto.will(json!([respond("b"), { "ask": { "toolCallId": "1", "kind": "execute" } }, "hang"]));
    scene.ask("b", "Go");
    scene.otto.will(json!([{ "say": "Next." }]));
    assert_eq!(scene.ask("c", "Go")["text"], "Next.");
}

#[test]
fn stopping_or_taking_back_cancels_the_turn_and_drops_its_edits() {
    let mut scene = Scene::new();
    scene.otto.will(json!([{ "edit": ["Redis", "Postgres"] }, { "say": "Half" }, { "await": "never" }]));
    for (count, kind) in [(1, "stop"), (2, "cancel")] {
        scene.person.assign(kind, "Change it");
        scene.otto.prompt(count - 1);
        scene.person.signal(&format!("request.{kind}"), json!({ "id": kind }));
        eventually("the cancellation", || (scene.otto.heard("session/cancel").len() == count).then_some(()));
    }
    scene.otto.will(json!(["show_copy"]));
    assert_eq!(scene.ask("q", "Show it")["text"], PLAN.trim());
    assert_eq!((scene.person.text().as_str(), scene.otto.processes().len()), (PLAN, 1));
    assert_eq!(scene.person.request_with("stop", "state")["state"], "stopped");
}
