use planseat_tests::eventually;
use serde_json::{Value, json};

use crate::Scene;

fn call(kind: &str, paths: &[&str]) -> Value {
    let locations: Vec<Value> = paths.iter().map(|path| json!({ "path": path })).collect();
    json!({ "toolCallId": format!("{kind} {paths:?}"), "title": "A call", "kind": kind, "locations": locations })
}

fn with(mut call: Value, field: &str, value: Value) -> Value {
    call[field] = value;
    call
}

fn answers(scene: &Scene) -> Vec<Value> {
    let answers = scene.otto.log().into_iter().filter(|message| message["id"] == "ask");
    answers.map(|mut answer| answer["result"]["outcome"].take()).collect()
}

#[test]
fn only_reading_the_repository_and_editing_the_working_copy_are_granted_unasked() {
    let mut scene = Scene::new();
    scene.world.write("src/a.rs", "");
    scene.world.write("../project-two/secret", "");
    std::os::unix::fs::symlink("../project-two", scene.world.folder.join("link")).unwrap();
    let diff = json!([{ "type": "diff", "path": "TREE/src/a.rs", "oldText": "", "newText": "new" }]);
    let cases = [
        (call("read", &["TREE/src/a.rs"]), true),
        (call("read", &["src/a.rs", "COPY"]), true),
        (call("search", &["TREE"]), true),
        (call("edit", &["COPY"]), true),
        (call("read", &["TREE-two/secret"]), false),
        (call("read", &["TREE/../project-two/secret"]), false),
        (call("read", &["TREE/link/secret"]), false),
        (call("read", &[]), false),
        (call("edit", &["TREE/plan.md"]), false),
        (call("edit", &["COPY", "TREE/src/a.rs"]), false),
        (with(call("edit", &["COPY", "COPY"]), "content", diff), false),
        (
            with(call("edit", &["COPY", "COPY", "COPY"]), "rawInput", json!({ "file_path": "TREE/new.rs" })),
            false,
        ),
        (
            with(call("read", &["TREE/plan.md"]), "rawInput", json!({ "command": "cat plan.md; touch x" })),
            false,
        ),
        (call("delete", &["COPY"]), false),
        (call("execute", &["TREE"]), false),
        (call("fetch", &[]), false),
    ];
    let steps = cases.iter().map(|(call, _)| json!({ "ask": call })).chain([json!({ "say": "Done." })]);
    scene.otto.will(steps.collect());
    scene.person.assign("q", "Look around");
    let mut last = Value::Null;
    for _ in cases.iter().filter(|(_, is_granted)| !is_granted) {
        let is_new = |seat: &Value| seat["turn"]["permissions"].get(0).is_some_and(|card| card["id"] != last);
        let seat = scene.person.seat_where(is_new);
        last = seat["turn"]["permissions"][0]["id"].clone();
        scene.choose(&seat, json!({ "do": "permit", "id": last, "allow": false }));
    }
    scene.reply("q");
    for ((call, is_granted), answer) in cases.iter().zip(answers(&scene)) {
        assert_eq!(answer["optionId"], if *is_granted { "allow_once" } else { "reject_once" }, "{call}");
    }
    assert_eq!(answers(&scene).len(), cases.len());
}

#[test]
fn a_turn_that_ends_at_a_denial_says_so_and_keeps_its_edits() {
    let mut scene = Scene::new();
    scene.otto.will(json!([{ "edit": ["Redis", "Postgres"] }, { "ask": call("execute", &[]) }]));
    scene.person.assign("q", "Try it");
    let seat = scene.person.seat_where(|seat| seat["turn"]["permissions"][0].is_object());
    scene
        .choose(&seat, json!({ "do": "permit", "id": seat["turn"]["permissions"][0]["id"], "allow": false }));
    assert_eq!(scene.reply("q")["text"], "It stopped, since you denied this: A call");
    assert!(scene.person.text().contains("Redis~>Postgres"));
}

#[test]
fn a_yes_holds_for_one_card_and_stop_answers_the_next() {
    let mut scene = Scene::new();
    let run = |id: &str| json!({ "toolCallId": id, "title": "Test", "kind": "execute", "rawInput": { "command": id } });
    scene.otto.will(json!([{ "tool": run("cargo test") }, { "ask": { "toolCallId": "cargo test" } }, { "ask": run("rm -r src") }]));
    scene.person.assign("q", "Do the tests pass?");
    let seat = scene.person.seat_where(|seat| seat["turn"]["permissions"][0]["detail"] == "cargo test");
    let yes = json!({ "do": "permit", "id": seat["turn"]["permissions"][0]["id"], "allow": true });
    scene.choose(&seat, yes.clone());
    scene.person.seat_where(|seat| seat["turn"]["permissions"][0]["detail"] == "rm -r src");
    scene.choose(&seat, yes);
    scene.person.signal("request.stop", json!({ "id": "q" }));
    let answers = eventually("both answers", || Some(answers(&scene)).filter(|it| it.len() == 2));
    assert_eq!(
        answers,
        [json!({ "outcome": "selected", "optionId": "allow_once" }), json!({ "outcome": "cancelled" })]
    );
}

#[test]
fn a_pasted_image_is_a_file_that_it_may_read_unasked() {
    let mut scene = Scene::new();
    let name = scene.started.pasted("GIF89a");
    let path = scene.world.folder.join(".planseat").join(&name);
    scene.otto.will(json!([{ "ask": call("read", &[path.to_str().unwrap()]) }, { "say": "A cat." }]));
    assert_eq!(scene.ask("q1", &format!("What is ![]({name})?"))["text"], "A cat.");
    assert!(scene.otto.prompt(0).contains(&format!("{name} is the file {}", path.display())));
    assert_eq!(std::fs::read_to_string(path).unwrap(), "GIF89a");
}
