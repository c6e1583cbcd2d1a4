//! The verbs, as an agent runs them.

use std::fs;

use planseat_tests::{Process, Ran, Started, World, program, range_of};
use serde_json::{Value, json};

#[test]
fn the_strict_verbs_carry_a_plan_from_ask_to_tasks() {
    let world = World::default();
    world.write("plan.md", "# Plan 🌍\n\nUse Redis.\n");
    let seat = world.spawn(&["start", "--file", "plan.md", "--agent", "Claude"]);
    let mut person = Started(seat.line()).person();
    let to = format!("actor:{}", person.welcome["actor"].as_str().unwrap());
    let send = |kind: &str, payload: Value| {
        world.verb("signals", json!({ "kind": kind, "to": to, "payload": payload })).json()
    };

    person.ask("q1", "Redis", "Without Redis?");
    let ask = world.next_signal();
    assert_eq!((&ask["kind"], &ask["from"]), (&json!("ask.request"), &person.welcome["actor"]));
    assert_eq!(seat.event("signal")["signal"]["payload"], ask["payload"]);
    let suggestion = json!({ "revision": ask["revision"], "range": ask["payload"]["range"], "text": "a table", "id": "s_abcd1234", "author": "Claude" });
    assert_eq!(
        world.verb("suggest", suggestion.clone()).json(),
        json!({ "revision": 1, "ids": ["s_abcd1234"] })
    );
    assert_eq!(world.verb("suggest", suggestion).refused("STALE_REVISION", 1)["revision"], 1);
    assert_eq!(send("agent.reply", json!({ "request": "q1", "text": "Yes" })), json!({ "ok": true }));
    assert_eq!(person.wait_for_signal("agent.reply")["payload"]["text"], "Yes");
    assert_eq!(
        person.signal("suggestion.accept", json!({ "id": "s_abcd1234" }))["revision"],
        person.revision
    );

    person.assign("q2", "Add a step");
    assert_eq!(world.next_signal()["kind"], "agent.request");
    world.report_run("r1", "working").json();
    let applied =
        world.verb("apply", json!({ "revision": 2, "text": "# Plan 🌍\n\nUse a table.\nRetry.\n" })).json();
    assert_eq!(
        (&applied["run"], &applied["ranges"]),
        (&json!("r1"), &json!([range_of(&world.text(), "Retry.\n")]))
    );
    assert!(applied["diff"].as_str().unwrap().contains("\n+Retry.\n"));
    world.report_run("r1", "done").json();
    person.wait_for(|message| message["kind"] == "run.status" && message["payload"]["state"] == "done");
    send("agent.reply", json!({ "request": "q2", "text": "Added" }));
    person.signal("run.reviewed", json!({ "run": "r1" }));
    assert_eq!(world.next_signal()["kind"], "run.reviewed");

    person.replace("Retry", "Back off");
    assert_eq!(person.try_approve("Ship it")["type"], "ack");
    assert_eq!(world.next_signal()["payload"], json!({ "revision": 4, "note": "Ship it" }));
    assert_eq!(
        (world.read()["state"].take(), world.text()),
        (json!("approved"), "# Plan 🌍\n\nUse a table.\nBack off.\n".into())
    );
    Ran::of(world.inside("sh").args(["-c", seat.event("report.required")["command"].as_str().unwrap()]), b"")
        .json();
    assert_eq!(person.records()["plan"]["approval"]["report"]["risk"], "low");

    person.signal("plan.tasks.request", json!({ "request": 1, "revision": 4 }));
    assert_eq!(world.next_signal()["payload"], json!({ "request": 1, "revision": 4 }));
    let tasks =
        json!([{ "key": "t1", "title": "Add the table", "risk": "low", "area": "db", "dependsOn": [] }]);
    send("plan.tasks.result", json!({ "request": "1", "revision": 4, "tasks": tasks }));
    assert_eq!(
        person.wait_for_signal("plan.tasks.result")["payload"],
        json!({ "request": 1, "revision": 4, "tasks": tasks })
    );
    assert_eq!(
        world.run(&["signals", "--timeout", "0"]).json(),
        json!({ "event": "timeout", "state": "approved" })
    );
}

#[test]
fn signals_outlast_a_killed_waiter_and_a_missing_seat() {
    let (world, mut person) = World::with_plan("text");
    let waiter = world.spawn(&["signals"]);
    person.wait_for_listening(true);
    person.forget();
    drop(waiter);
    person.wait_for_listening(false);
    ["q1", "q2", "q3"].into_iter().for_each(|id| person.assign(id, "Go"));
    assert_eq!([(); 3].map(|()| world.next_signal()["payload"]["id"].take()), ["q1", "q2", "q3"]);
    world.assert_no_signal();
    world.report_run("r", "working").json();
    world.reply("q1", "Done").json();
    world.kill_seat("plan.collab.json");
    person.assign("q4", "Go");
    world.start_again(&[]);
    let again = [(); 3]
        .map(|()| world.next_signal())
        .map(|signal| json!([signal["payload"]["id"], signal["redelivered"]]));
    assert_eq!(again, [json!(["q2", true]), json!(["q3", true]), json!(["q4", null])]);
    assert_eq!(person.records()["runs"][0]["state"], "stopped");
}

#[test]
fn a_waiter_ends_for_a_newer_one_or_with_its_parent_and_outlasts_the_channel() {
    let (world, mut person) = World::with_plan("text");
    let mut first = world.spawn(&["signals"]);
    person.wait_for_listening(true);
    let mut parent = Process::of(world.inside("sh").args(["-c", "\"$0\" signals; true"]).arg(program()));
    assert_eq!((first.line(), first.exit_status()), (json!({ "event": "replaced" }), Some(0)));
    parent.child.kill().unwrap();
    assert_eq!(parent.line(), json!({ "event": "replaced" }));

    let last = world.spawn(&["signals"]);
    world.kill_channel();
    world.read();
    person.reconnect();
    person.assign("q", "Go");
    assert_eq!(last.line()["payload"]["id"], "q");
}

#[test]
fn a_completion_is_answered_only_while_its_request_is_live() {
    let world = World::default();
    world.write("plan.md", "Retry");
    let seat = world.spawn(&["start", "--file", "plan.md"]);
    let mut person = Started(seat.line()).person();
    let to = person.welcome["actor"].clone();
    let complete = |request: u64, revision: u64| {
        world.verb("complete", json!({ "to": to, "request": request, "revision": revision, "position": 5, "text": " later", "alternatives": [] }))
    };
    for request in [1, 2] {
        person.signal("complete.request", json!({ "request": request, "position": 5, "revision": 0 }));
        assert_eq!(seat.event("completion.required")["request"], request);
    }
    assert_eq!(world.next_signal()["payload"]["request"], 2);
    assert!(
        complete(1, 0).refused("COMPLETION_GONE", 1)["message"]
            .as_str()
            .unwrap()
            .contains("canceled, replaced or unknown")
    );
    complete(2, 9).refused("STALE_REVISION", 1);
    complete(2, 0).json();
    assert_eq!(person.wait_for_signal("complete.suggestion")["payload"]["text"], " later");

    person.signal("complete.request", json!({ "request": 3, "position": 5, "revision": 0 }));
    world.next_signal();
    person.signal("complete.cancel", json!({ "request": 3 }));
    assert_eq!(world.next_signal()["kind"], "complete.cancel");
    person.signal("complete.request", json!({ "request": 4, "position": 5, "revision": 0 }));
    person.edit([5, 5], "!");
    for request in [3, 4] {
        complete(request, 0).refused("COMPLETION_GONE", 1);
    }
    world.assert_no_signal();
    assert_eq!(world.text(), "Retry!");
}

#[test]
fn an_export_has_the_drafts_own_bytes() {
    let utf16: Vec<u8> = "\u{feff}1\r\n2".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(&[u8], &[u8]); 4] =
        [(b"1\r\n2", b"3"), (b"\xef\xbb\xbf1\n2", b"3"), (&utf16, b"3\0"), (b"1\r2", b"3")];
    for (draft, added) in cases {
        let world = World::default();
        let mut person = world.start(draft).person();
        let id = world.edit("suggest", "1", "one\r\ntwo").json()["ids"][0].take();
        assert_eq!(world.run(&["export"]).stdout, draft);
        assert_eq!(world.run(&["export", "--out", "-"]).stdout, draft);
        person.signal("suggestion.reject", json!({ "id": id }));
        person.edit([3, 3], "3");
        assert_eq!(world.run(&["export"]).stdout, [draft, added].concat());
    }
}

#[test]
fn an_export_overwrites_only_the_draft_or_an_earlier_export_unless_forced() {
    let world = World::default();
    let artifact = world.start("one").field("artifact").to_owned();
    let held = || fs::read_to_string(world.folder.join("plan.md")).unwrap();
    world.edit("suggest", "one", "two").json();
    for (pending, expected) in [("accept", "two"), ("keep", &world.text()), ("reject", "one")] {
        world.run(&["export", "--out", "plan.md", "--pending", pending]).json();
        assert_eq!(held(), expected);
    }
    world.run(&["stop"]).json();
    world.write("plan.md", "my notes");
    world.run(&["export", "--artifact", &artifact, "--out", "plan.md"]).refused("FILE_EXISTS", 1);
    assert_eq!(held(), "my notes");
    world.run(&["export", "--artifact", &artifact, "--out", "plan.md", "--force"]).json();
    assert_eq!(held(), "one");
}

#[test]
fn input_arrives_as_written_by_file_and_by_stdin_with_and_without_a_bom() {
    let (world, mut person) = World::with_plan("text");
    let words = r#"don't "x" $HOME Grüße"#;
    for (index, (bom, source)) in
        [("", "-"), ("\u{feff}", "-"), ("", "@in.json"), ("\u{feff}", "@in.json")].into_iter().enumerate()
    {
        person.assign(&format!("q{index}"), "Go");
        let input = format!("{bom}{}\r\n", json!({ "request": format!("q{index}"), "text": words }));
        world.write("in.json", &input);
        Ran::of(&mut world.command(&["respond", "--input", source]), input.as_bytes()).json();
        assert_eq!(person.wait_for_signal("agent.reply")["payload"]["text"], words);
    }
}

#[test]
fn a_requests_next_commands_run_as_printed_from_anywhere() {
    let (world, mut person) = World::with_plan("Use Redis.");
    person.ask("q", "Redis", "Don't; $(touch pwned)");
    for command in world.next_signal()["next"].as_array().unwrap() {
        Ran::of(world.inside("sh").args(["-c", command.as_str().unwrap()]).current_dir("/"), b"").json();
    }
    assert_eq!(person.wait_for_signal("agent.reply")["payload"]["outcome"], "changed");
}

#[test]
fn a_draft_is_edited_as_a_file_and_published_with_one_command_that_also_waits() {
    let (world, mut person) = World::with_plan("one\n\ntwo\n");
    person.assign("q1", "Go");
    world.next_signal();
    let candidate = world.run(&["draft"]).json()["candidate"].take();
    fs::write(candidate.as_str().unwrap(), "\u{feff}one\r\n\r\n2\r\n").unwrap();
    person.replace("one", "1");
    world
        .verb("respond", json!({ "request": "q1", "text": "Done", "candidate": "plan.md" }))
        .refused("INVALID_INPUT", 2);
    let input = json!({ "request": "q1", "text": "Done", "candidate": candidate, "mode": "apply" });
    let respond = world.spawn(&["respond", "--input", &input.to_string(), "--next"]);
    assert_eq!((respond.line(), world.text()), (world.verb("respond", input).json(), "1\n\n2\n".into()));
    person.assign("q2", "More");
    assert_eq!(respond.line()["payload"]["id"], "q2");
}

#[test]
fn an_agent_is_told_once_that_its_request_was_taken_back_and_may_then_write_again() {
    let (world, mut person) = World::with_plan("Use Redis.");
    person.ask("q", "Redis", "Something else");
    world.next_signal();
    person.signal("request.cancel", json!({ "id": "q" }));
    world.edit("apply", "Redis", "NATS").refused("REQUEST_GONE", 1);
    world.edit("apply", "Use", "Keep").json();
    assert_eq!(world.text(), "Keep Redis.");
}
