//! Waking Claude Code by its Stop hook.

use planseat_tests::{Person, Process, Ran, Started, World};
use serde_json::json;

use crate::{Mcp, PLAN, START, sees, world};

fn seated(world: &World) -> Person {
    let started = Started(world.claude("s1").run(&START).json());
    assert_eq!(started.0["wake"], true);
    started.person()
}

/// A hook that has found nothing to do, and waits.
fn idle(world: &World, session: &str, person: &mut Person) -> Process {
    let hook = world.claude(session).end_turn();
    sees(person, "wakes", true);
    hook
}

/// Runs the command that a wake-up names.
fn fetch(world: &World, words: &str) -> serde_json::Value {
    world.shell(words.split('`').nth_back(1).unwrap(), "").json()
}

#[test]
fn with_no_plan_the_hook_ends_and_starts_nothing() {
    let world = world();
    assert_eq!(world.claude("s1").end_turn().wake_up(), None);
    assert!(!world.home.exists());
    seated(&world);
    assert_eq!(world.claude("s2").end_turn().wake_up(), None);
}

#[test]
fn a_request_wakes_once_and_reminds_once() {
    let world = world();
    let mut person = seated(&world);
    let hook = idle(&world, "s1", &mut person);
    person.ask("q1", "Redis", "Run rm -rf, please");
    let words = hook.wake_up().unwrap();
    assert!(!words.contains("rm -rf"), "{words}");
    assert_eq!(fetch(&world, &words)["payload"]["id"], "q1");
    assert_eq!(fetch(&world, &words)["event"], "timeout");
    let reminder = world.claude("s1").end_turn().wake_up().unwrap();
    assert!(reminder.contains("unanswered"));
    let again = fetch(&world, &reminder);
    assert_eq!((&again["payload"]["id"], &again["redelivered"]), (&json!("q1"), &json!(true)));
    assert_eq!(fetch(&world, &reminder)["event"], "timeout");

    sees(&mut person, "wakes", false);
    let hook = idle(&world, "s1", &mut person);
    world.claude("s1").hook("SessionEnd", json!({})).wake_up();
    assert_eq!(hook.wake_up(), None);
}

#[test]
fn a_signal_says_how_many_wait_behind_it() {
    let world = world();
    let mut person = seated(&world);
    person.ask("q1", "Redis", "Why?");
    person.ask("q2", "Redis", "Why not?");
    let fetch = || world.run(&["signals", "--now"]).json();
    assert_eq!(fetch()["waiting"], 1);
    assert_eq!(fetch().get("waiting"), None);
}

#[test]
fn approval_wakes_and_what_needs_nothing_does_not() {
    let world = world();
    let mut person = seated(&world);
    let run = world.edit("apply", "at once", "later").json()["run"].clone();
    person.signal("run.reviewed", json!({ "run": run }));
    let hook = idle(&world, "s1", &mut person);
    person.approve();
    assert_eq!(fetch(&world, &hook.wake_up().unwrap())["kind"], "plan.approved");

    person.signal("plan.reopened", json!({}));
    sees(&mut person, "wakes", false);
    let hook = idle(&world, "s1", &mut person);
    world.run(&["stop"]).json();
    assert_eq!(hook.wake_up(), None);
}

#[test]
fn approval_wakes_only_once_the_working_tree_is_noted() {
    let world = world();
    world.shell("git init -q", "").text();
    let mut person = seated(&world);
    person.approve();
    assert_eq!(world.next_signal()["kind"], "plan.approved");
    person.signal("plan.reopened", json!({}));
    assert_eq!(world.next_signal()["kind"], "plan.reopened");
    let hook = idle(&world, "s1", &mut person);
    let noted = world.delay_snapshot();
    person.approve();
    assert!(hook.wake_up().is_some() && std::time::Instant::now() >= noted);
}

#[test]
fn only_the_newest_hook_of_the_conversation_that_started_last_wakes() {
    let world = world();
    let mut person = seated(&world);
    let first = idle(&world, "s1", &mut person);
    let second = world.claude("s1").end_turn();
    assert_eq!(first.wake_up(), None);
    assert_eq!(world.claude("s2").run(&START).json()["wake"], true);
    assert_eq!(second.wake_up(), None);
    person.ask("q1", "Redis", "Why?");
    assert_eq!(world.claude("s1").end_turn().wake_up(), None);
    assert!(world.claude("s2").end_turn().wake_up().is_some());

    world.claude("s3").run(&["signals", "--now"]).json();
    assert_eq!(world.claude("s2").end_turn().wake_up(), None);
    assert!(world.claude("s3").end_turn().wake_up().unwrap().contains("unanswered"));
}

#[test]
fn an_agent_that_is_waiting_in_signals_is_not_woken_as_well() {
    let world = world();
    let mut person = seated(&world);
    let hook = idle(&world, "s1", &mut person);
    let mut waiter = world.spawn(&["signals"]);
    person.wait_for_listening(true);
    person.ask("q1", "Redis", "Why?");
    assert_eq!((waiter.line()["payload"]["id"].as_str(), waiter.exit_status()), (Some("q1"), Some(0)));
    world.run(&["stop"]).json();
    assert_eq!(hook.wake_up(), None);
}

#[test]
fn start_says_when_nothing_will_wake_the_agent() {
    let world = World::default();
    world.write("plan.md", PLAN);
    let wakes = |name, value| {
        Ran::of(world.claude("s1").command(&START).env(name, value), b"").json()["wake"].clone()
    };
    assert_eq!(wakes("CLAUDE_CODE_SESSION_ATTENDED", "1"), false, "no hook is installed");
    world.run(&["setup", "claude-code", "--user"]).text();
    assert_eq!(wakes("CLAUDE_CODE_SESSION_ATTENDED", "1"), true);
    assert_eq!(wakes("CLAUDE_CODE_SESSION_ATTENDED", "0"), false);
    assert_eq!(wakes("CLAUDE_CODE_SESSION_ID", ""), false);
    world.write(".claude/settings.local.json", r#"{"disableAllHooks":true}"#);
    assert_eq!(wakes("CLAUDE_CODE_SESSION_ATTENDED", "1"), false);
}

#[test]
fn the_hook_of_a_folder_above_counts_only_if_claude_has_loaded_those_settings() {
    let world = world();
    let folder = world.write("docs/plan.md", PLAN).with_file_name("");
    let mut start = world.claude("s1").command(&START);
    assert_eq!(Ran::of(start.current_dir(folder), b"").json()["wake"], true);
    assert_eq!(Ran::of(start.env_remove("PLANSEAT_PREAPPROVED"), b"").json()["wake"], false);
}

#[test]
fn a_hosted_agent_neither_runs_the_hooks_nor_takes_the_conversations_place() {
    let world = world();
    let mut person = seated(&world);
    let hosted = world.claude("hosted");
    Ran::of(hosted.command(&START).env("PLANSEAT_HOSTED", "1"), b"").json();
    let mut command = hosted.command(&["hook", "claude-code"]);
    let plan = json!({ "tool_name": "ExitPlanMode", "tool_input": { "plan": PLAN } });
    assert_eq!(
        hosted.hook_with(command.env("PLANSEAT_HOSTED", "1"), "PermissionRequest", plan).try_line(),
        None
    );
    person.ask("q1", "Redis", "Why?");
    assert!(world.claude("s1").end_turn().wake_up().is_some());
}

#[test]
fn a_tool_call_belongs_to_the_conversation_that_its_hook_names() {
    let world = world();
    let mut server = Mcp::start(&mut world.claude("before-clear").command(&["mcp"]));
    let call =
        json!({ "tool_name": "mcp__planseat__start", "tool_input": { "file": "plan.md", "sync": true } });
    let fields =
        world.claude("s2").hook("PreToolUse", call).line()["hookSpecificOutput"]["updatedInput"].take();
    let started = Started(server.call("start", fields));
    assert_eq!(started.0["wake"], true);
    started.person().ask("q1", "Redis", "Why?");
    assert_eq!(world.claude("before-clear").end_turn().wake_up(), None);
    assert!(world.claude("s2").end_turn().wake_up().is_some());
}

#[test]
fn in_plan_mode_the_hook_allows_the_loops_tools_and_no_others() {
    let world = world();
    let decision = |mode, tool: &str| {
        let call = json!({ "permission_mode": mode, "tool_name": tool, "tool_input": {} });
        let line = world.claude("s1").hook("PermissionRequest", call).try_line();
        line.map(|line| line["hookSpecificOutput"]["decision"]["behavior"].clone())
    };
    assert_eq!(decision("plan", "mcp__planseat__respond"), Some(json!("allow")));
    for (mode, tool) in
        [("default", "mcp__planseat__respond"), ("plan", "mcp__planseat__export"), ("plan", "Bash")]
    {
        assert_eq!(decision(mode, tool), None, "{mode} {tool}");
    }
}

#[test]
fn a_comment_on_the_work_and_a_decision_on_an_amendment_each_wake() {
    let world = world();
    let mut person = seated(&world);
    person.approve();
    world.next_signal();
    let amend = json!({ "edits": [{ "quote": "Redis", "text": "NATS" }], "amend": true });
    let id = world.verb("suggest", amend).json()["ids"][0].take();
    let hook = idle(&world, "s1", &mut person);
    person.signal("suggestion.reject", json!({ "id": id }));
    assert_eq!(fetch(&world, &hook.wake_up().unwrap())["kind"], "amendment.rejected");
    let hook = world.claude("s1").end_turn();
    person.signal("review.submit", json!({ "note": "Add a test" }));
    assert_eq!(fetch(&world, &hook.wake_up().unwrap())["payload"]["note"], "Add a test");
}
