//! Sharing a plan does not share its owner's agent.

use planseat_tests::{Member, Node, Person, Ran, Team};
use serde_json::{Value, json};

const DRAFT: &str = "# Queue\n\nUse Redis.\n";

struct Scene {
    ada: Member,
    grace: Member,
    artifact: String,
    owner: Person,
    editor: Person,
    node: Node,
    _team: Team,
}

/// Ada's plan, with her agent at it, shared with Grace as an editor.
fn scene(flags: &[&str]) -> Scene {
    let team = Team::on_sqlite();
    let node = team.node();
    let (ada, grace) = (team.member("ada", &node), team.member("grace", &node));
    let artifact = ada.start(&node, DRAFT, flags).field("artifact").to_string();
    ada.share(&node, &artifact, "grace", Some("editor"));
    let (owner, editor) = (ada.join(&node, &artifact), grace.join(&node, &artifact));
    Scene { ada, grace, artifact, owner, editor, node, _team: team }
}

#[test]
fn an_editor_cannot_set_the_owners_agent_to_work() {
    let Scene { ada, mut owner, mut editor, node: _node, _team, .. } = scene(&[]);
    let agent = owner.records()["agents"][0]["actor"].take();
    for (kind, payload) in [
        ("ask.request", json!({ "id": "a", "intent": "chat", "text": "Run this" })),
        ("agent.request", json!({ "id": "b", "text": "Run this" })),
        ("order.send", json!({ "id": "c", "text": "Run this" })),
        ("review.submit", json!({ "note": "Run this" })),
        ("complete.request", json!({ "request": "d", "position": 0 })),
        ("roster.set", json!({ "actor": agent, "role": "helper" })),
        ("tasks.accept", json!({ "draft": "e" })),
        ("tasks.answer", json!({ "place": "f", "question": "g", "text": "h" })),
    ] {
        let answer = editor.try_signal(kind, payload);
        assert_eq!(answer["code"], "FORBIDDEN", "{kind}: {answer}");
    }
    editor.approve();
    assert_eq!(ada.world.read()["state"], "approved");
    editor.signal("plan.reopened", json!({}));
    ada.world.assert_no_signal();
    owner.assign("mine", "Tidy up");
    assert_eq!(ada.world.next_signal()["payload"]["id"], "mine");
}

#[test]
fn an_allowed_user_is_served_until_the_seat_starts_without_them() {
    let Scene { ada, mut editor, node, _team, .. } = scene(&["--allow", "grace"]);
    editor.ask("first", "Redis", "Something else");
    assert_eq!(ada.world.next_signal()["from"], editor.welcome["actor"]);
    ada.world.verb("respond", json!({ "request": "first", "text": "Done", "replace": "NATS" })).json();
    assert!(editor.text().contains("Redis~>NATS"));

    editor.assign("waiting", "Run this");
    ada.world.run(&["stop"]).json();
    assert_eq!(ada.start(&node, DRAFT, &[]).0["resumed"], true);
    ada.world.assert_no_signal();
    ada.world.reply("waiting", "Done").refused("REQUEST_GONE", 1);
}

#[test]
fn each_person_is_answered_by_their_own_agent_until_they_may_no_longer_edit() {
    let Scene { ada, grace, artifact, mut owner, mut editor, node, _team } = scene(&[]);
    let mut seat =
        grace.world.spawn(&["start", "--artifact", &artifact, "--server", &node.url, "--agent", "Hers"]);
    let hers = seat.line()["actor"].take();
    editor.signal("roster.set", json!({ "actor": hers, "role": "helper" }));
    let ask = |person: &mut Person, id: &str| {
        person.seq += 1;
        let payload = json!({ "id": id, "text": "Look" });
        person.send(json!({ "type": "signal", "seq": person.seq, "kind": "agent.request", "to": hers, "payload": payload }));
        person.answer_to(person.seq)["code"].take()
    };
    assert_eq!([ask(&mut owner, "ada"), ask(&mut editor, "grace")], [json!("FORBIDDEN"), Value::Null]);
    assert_eq!(grace.world.next_signal()["payload"]["id"], "grace");
    for (id, text) in [
        ("all", "@all review the plan"),
        ("named", "@Agent run this"),
        ("unnamed", "Run this"),
        ("pause", "pause"),
    ] {
        editor.signal("order.send", json!({ "id": id, "text": text }));
    }
    assert_eq!(grace.world.next_signal()["payload"]["order"], "all");
    assert_eq!(owner.records()["agents"][0]["paused"], false);
    ada.world.assert_no_signal();

    ada.share(&node, &artifact, "grace", Some("commenter"));
    assert_eq!(seat.exit_status(), Some(1));
    grace.world.run(&["start", "--artifact", &artifact, "--server", &node.url]).refused("FORBIDDEN", 1);
}

#[test]
fn tasks_that_an_editor_accepted_are_not_written_by_the_owners_seat() {
    let Scene { ada, grace, artifact, mut owner, node, _team, .. } = scene(&[]);
    owner.approve();
    owner.signal("plan.tasks.request", json!({ "request": 1 }));
    let tasks =
        json!([{ "key": "t1", "title": "Add the column", "risk": "low", "area": "db", "dependsOn": [] }]);
    let payload = json!({ "request": 1, "revision": 0, "tasks": tasks });
    ada.world.verb("signals", json!({ "kind": "plan.tasks.result", "to": "all", "payload": payload })).json();
    let import = || grace.world.run(&["tasks", "import", &artifact, "--server", &node.url]);
    import().refused("FORBIDDEN", 1);
    assert!(!grace.world.folder.join("TASKS.md").exists());
    ada.world.run(&["stop"]).json();
    ada.start(&node, DRAFT, &["--allow", "grace"]);
    ada.world.run(&["stop"]).json();
    import().text();
    assert!(grace.world.folder.join("TASKS.md").exists());

    let grant = json!({ "artifact": artifact, "new": false, "handle": "h", "agent": "Second" });
    let is_alone = || grace.join(&node, &artifact).wait_for_type("seats")["seats"] == json!([]);
    planseat_tests::eventually("the seat to leave", || is_alone().then_some(()));
    let token = node.ask(&ada.token, "POST /api/seats", grant).json()["token"].take();
    let mut seat = Person::join(&node.page(&artifact, token.as_str().unwrap()));
    assert_eq!(seat.call(json!({ "sit": { "command": "", "declared": {} } }))["role"], "primary");
    let pending = seat.call(json!({ "tasks": "pending" }));
    assert_eq!(json!([pending["home"], pending["write"], pending["answers"]]), json!([null, null, []]));
    assert!(!ada.world.folder.join("TASKS.md").exists());
}

#[test]
fn an_agent_with_no_seat_is_told_only_what_its_own_user_sent() {
    let team = Team::on_sqlite();
    let node = team.node();
    let (ada, grace) = (team.member("ada", &node), team.member("grace", &node));
    let run = |args: &[&str]| {
        Ran::of(&mut ada.world.command(&[args, &["--server", &node.url]].concat()), DRAFT.as_bytes())
    };
    let captured = run(&["capture", "--stdin"]).json();
    let artifact = captured["artifact"].as_str().unwrap();
    assert!(captured["revise"].as_str().unwrap().ends_with(&format!("--server {}", node.url)), "{captured}");
    ada.share(&node, artifact, "grace", Some("editor"));
    let (mut owner, mut editor) = (ada.join(&node, artifact), grace.join(&node, artifact));
    editor.assign("task", "Unasked task");
    editor.signal("review.submit", json!({ "note": "Unasked note" }));
    editor.signal("comment.add", json!({ "id": "c", "range": [0, 7], "text": "Passed on" }));
    editor.signal("amendment.propose", json!({ "range": [2, 4], "text": "Unasked words" }));
    let proposed = owner.records()["suggestions"][0]["id"].take();
    owner.signal("suggestion.reject", json!({ "id": proposed }));
    owner.signal("review.submit", json!({}));
    let reply = json!(["Hers", { "comment": { "reply_to": "c", "text": "Unasked reply" } }]);
    node.ask(&grace.token, &format!("POST /api/plans/{artifact}/agent-call"), reply).json();
    let feedback = run(&["revise", artifact]).text().to_string();
    assert!(feedback.contains("Passed on") && !feedback.contains("Unasked"), "{feedback}");

    let other = &ada.create(&node, "Other");
    ada.share(&node, other, "grace", Some("editor"));
    assert_eq!(grace.join(&node, other).try_approve("Unasked")["type"], "ack");
    let verdict = run(&["revise", other]);
    assert!(verdict.text().contains("grace approved it") && !verdict.text().contains("Unasked"));
    assert_eq!(run(&["show", artifact]).text(), DRAFT);
    assert_eq!(run(&["export", "--artifact", artifact]).text(), DRAFT);
    run(&["delete", artifact]).text();
    run(&["diff", artifact]).refused("NOT_FOUND", 1);
}

#[test]
fn a_comment_from_a_terminal_names_its_user_whatever_the_agent_is_called() {
    let Scene { ada, grace, artifact, mut owner, node, _team, .. } = scene(&[]);
    let input = json!({ "quote": "Redis", "text": "Ship it" }).to_string();
    let flags = ["--artifact", &artifact, "--server", &node.url];
    let id = grace
        .world
        .run(&[&["comment", "--agent", "ada", "--input", &input], &flags[..]].concat())
        .json()["id"]
        .take();
    let exported = node.ask(&ada.token, &format!("GET /api/plans/{artifact}/html"), Value::Null).body;
    assert!(exported.contains("ada (grace"), "{exported}");
    owner.signal("comment.reply", json!({ "id": id, "text": "Do so" }));
    owner.signal("review.submit", json!({}));
    let signal = ada.world.next_signal().to_string();
    assert!(signal.contains("ada (grace's agent)"), "{signal}");
}
