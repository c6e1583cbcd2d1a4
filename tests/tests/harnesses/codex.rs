//! Waking Codex through its queue.

use std::{fs, os::unix::fs::PermissionsExt, process::Command};

use planseat_tests::{Ran, Started, World, eventually};
use serde_json::json;

use crate::{Mcp, START, sees, world};

const QUEUES: &str = r#"[ "$2" = --help ] || echo "$@" >> "$0.log""#;

/// The command finds this script as `codex`.
fn with_codex(world: &World, script: &str, args: &[&str]) -> Command {
    let program = world.write("bin/codex", format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = world.command(args);
    command.env("PATH", program.parent().unwrap());
    command
}

fn queued(world: &World, count: usize) -> Vec<String> {
    eventually("a message in the queue", || {
        let log = fs::read_to_string(world.folder.join("bin/codex.log")).ok()?;
        Some(log.lines().map(String::from).collect::<Vec<_>>()).filter(|lines| lines.len() >= count)
    })
}

#[test]
fn the_thread_that_started_last_is_woken_with_a_call_that_fetches_the_request() {
    let world = world();
    let mut server = Mcp::start(&mut with_codex(&world, QUEUES, &["mcp"]));
    let start = json!({ "file": "plan.md", "sync": true });
    server.call_with(json!({ "threadId": "t1" }), "start", start.clone());
    let started = Started(server.call_with(json!({ "threadId": "t2" }), "start", start));
    assert_eq!(started.0["wake"], true);
    let mut person = started.person();
    person.ask("q1", "Redis", "Why so?");
    let line = queued(&world, 1).remove(0);
    assert!(line.starts_with("queue --thread t2 --message ") && !line.contains("Why so?"), "{line}");
    let fields = serde_json::from_str(&line[line.find('{').unwrap()..=line.rfind('}').unwrap()]).unwrap();
    assert_eq!(server.call("signals", fields)["payload"]["id"], "q1");
    server.call("respond", json!({ "request": "q1", "text": "So." }));
    person.approve();
    assert_eq!(queued(&world, 2).len(), 2);
    assert_eq!(server.call("signals", json!({ "now": true }))["kind"], "plan.approved");
}

#[test]
fn a_codex_that_cannot_be_woken_is_told_so() {
    let old = "echo 'Usage: codex [OPTIONS] [PROMPT]'";
    for (script, thread, wakes) in
        [(QUEUES, "t1", true), (old, "t1", false), ("exit 1", "t1", false), (QUEUES, "--remote=x", false)]
    {
        let world = world();
        let started = Ran::of(with_codex(&world, script, &START).env("CODEX_THREAD_ID", thread), b"").json();
        assert_eq!(started["wake"], wakes, "{script} {thread}");
    }
    let world = world();
    let exec = json!({ "threadId": "t1", "x-codex-turn-metadata": { "turn_trigger": "exec" } });
    let mut server = Mcp::start(&mut with_codex(&world, QUEUES, &["mcp"]));
    assert_eq!(server.call_with(exec, "start", json!({ "file": "plan.md", "sync": true }))["wake"], false);
}

#[test]
fn when_the_queue_fails_the_page_no_longer_counts_on_codex() {
    let world = world();
    let mut start = with_codex(&world, r#"[ "$2" = --help ]"#, &START);
    let mut person = Started(Ran::of(start.env("CODEX_THREAD_ID", "t1"), b"").json()).person();
    sees(&mut person, "wakes", true);
    person.ask("q1", "Redis", "Why?");
    sees(&mut person, "wakes", false);
    assert_eq!(world.next_signal()["payload"]["id"], "q1");
}
