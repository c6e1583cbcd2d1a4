//! The plan hook, while Claude Code shows a dialog of its own.

use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::fs::PermissionsExt,
    path::PathBuf,
};

use planseat_tests::{Person, Process, World, eventually, range_of};
use serde_json::{Value, json};

use crate::{PLAN, sees, world};

const FILE: &str = "../user/.claude/plans/retries.md";

fn file(world: &World) -> PathBuf {
    world.folder.join(FILE)
}

fn event(world: &World, plan: &str) -> Value {
    let input = json!({ "plan": plan, "planFilePath": world.write(FILE, plan) });
    json!({ "tool_name": "ExitPlanMode", "tool_input": input, "transcript_path": world.folder.join("transcript") })
}

fn listed(world: &World) -> Value {
    world.run(&["list", "--json"]).json()["plans"][0].take()
}

fn url(world: &World) -> String {
    let artifact = eventually("a plan", || listed(world)["artifact"].as_str().map(String::from));
    world.run(&["open", &artifact, "--json"]).json()["url"].as_str().unwrap().into()
}

fn leave_plan_mode(world: &World) -> (Process, Person) {
    let mut hook = world.claude("s1").hook("PermissionRequest", event(world, PLAN));
    let mut line = String::new();
    BufReader::new(hook.child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    let mut person = Person::join(line.trim().rsplit(' ').next().unwrap());
    sees(&mut person, "plan_hook", true);
    (hook, person)
}

/// Claude has left plan mode with this text. Gives what the hook adds.
fn has_left(world: &World, plan: &str) -> Value {
    let result =
        json!({ "tool_name": "ExitPlanMode", "tool_response": { "plan": plan, "filePath": file(world) } });
    let mut hook = world.claude("s1").hook("PostToolUse", result);
    assert_eq!(hook.exit_status(), Some(0));
    hook.try_line().unwrap_or_default()
}

fn context(added: &Value) -> &str {
    added["hookSpecificOutput"]["additionalContext"].as_str().unwrap()
}

fn decision(hook: &Process) -> Value {
    hook.line()["hookSpecificOutput"]["decision"].take()
}

#[test]
fn an_approval_in_the_page_sets_the_mode_and_leaves_claude_within_reach() {
    for (mode, named) in [
        (json!("accept_edits"), json!("acceptEdits")),
        (json!("ask"), json!("default")),
        (json!(null), json!(null)),
    ] {
        let world = world();
        let (hook, mut person) = leave_plan_mode(&world);
        person.signal("plan.approved", json!({ "note": "Small commits", "mode": mode }));
        let allowed = decision(&hook);
        assert_eq!(
            (&allowed["updatedInput"]["plan"], &allowed["updatedPermissions"][0]["mode"]),
            (&json!(PLAN), &named)
        );
        assert!(context(&has_left(&world, PLAN)).contains("Small commits"));

        let turn = world.claude("s1").end_turn();
        sees(&mut person, "wakes", true);
        person.signal("plan.tasks.request", json!({ "request": "b1" }));
        assert!(turn.wake_up().is_some());
        assert_eq!(world.run(&["signals", "--now"]).json()["kind"], "plan.tasks.request");
    }
}

#[test]
fn an_approval_in_the_terminal_approves_the_page_and_tells_of_its_edits() {
    let world = world();
    let (hook, mut person) = leave_plan_mode(&world);
    person.replace("at once", "hourly");
    assert!(context(&has_left(&world, PLAN)).contains("retries.md again"));
    assert_eq!(fs::read_to_string(file(&world)).unwrap(), PLAN.replace("at once", "hourly"));
    assert_eq!((listed(&world)["state"].as_str(), hook.try_line()), (Some("approved"), None));
}

#[test]
fn an_approval_in_the_terminal_settles_answered_comments_and_no_others() {
    for has_unsent in [false, true] {
        let world = world();
        let (hook, mut person) = leave_plan_mode(&world);
        person.signal(
            "comment.add",
            json!({ "id": "c1", "range": range_of(PLAN, "Redis"), "text": "Not Redis" }),
        );
        person.signal("review.submit", json!({}));
        assert_eq!((decision(&hook)["behavior"].as_str(), hook.try_line()), (Some("deny"), None));
        sees(&mut person, "plan_hook", false);
        let revised = PLAN.replace("Redis", "NATS");
        let _hook = world.claude("s1").hook("PermissionRequest", event(&world, &revised));
        sees(&mut person, "plan_hook", true);
        if has_unsent {
            person.signal(
                "comment.add",
                json!({ "id": "c2", "range": range_of(&revised, "flag"), "text": "Two" }),
            );
        }
        let added = has_left(&world, &revised);
        assert_eq!(added["systemMessage"].is_string(), has_unsent, "{added}");
        assert_eq!(listed(&world)["state"], if has_unsent { "draft" } else { "approved" });
    }
}

#[test]
fn a_hook_ends_with_its_turn_and_the_request_wakes_claude() {
    let world = world();
    let (hook, mut person) = leave_plan_mode(&world);
    let turn = world.claude("s1").end_turn();
    assert_eq!(hook.try_line(), None);
    person.ask("q1", "Redis", "Why Redis?");
    assert!(turn.wake_up().is_some());
    assert_eq!(world.run(&["signals", "--now"]).json()["payload"]["text"], "Why Redis?");
}

#[test]
fn a_hook_that_was_answered_in_the_terminal_leaves_the_request_for_the_next() {
    let world = world();
    let entry = |block: Value| format!("{}\n", json!({ "message": { "content": [block] } }));
    let call = entry(json!({ "type": "tool_use", "id": "u1", "name": "ExitPlanMode" }));
    world.write("transcript", &call);
    let (hook, mut person) = leave_plan_mode(&world);
    world.write("transcript", call + &entry(json!({ "type": "tool_result", "tool_use_id": "u1" })));
    person.ask("q1", "Redis", "Why Redis?");
    assert_eq!(hook.try_line(), None);
    let next = world.claude("s1").hook("PermissionRequest", event(&world, &PLAN.replace("flag", "switch")));
    assert!(decision(&next)["message"].as_str().unwrap().contains("Why Redis?"));
}

#[test]
fn with_no_browser_the_url_is_shown_once_before_each_dialog_unless_the_page_is_open() {
    let world = world();
    let before = || world.claude("s1").hook("PreToolUse", event(&world, PLAN)).try_line();
    for _ in 0..2 {
        let reason = before().unwrap()["hookSpecificOutput"]["permissionDecisionReason"].take();
        assert!(reason.as_str().unwrap().ends_with(&url(&world)), "{reason}");
        assert_eq!(before(), None);
    }
    let _person = Person::join(&url(&world));
    assert_eq!(before(), None);
}

#[test]
fn a_later_round_opens_the_page_again() {
    let world = world();
    let browser = world.write("browser", "#!/bin/sh\necho \"$1\" >> \"$0.log\"\n");
    fs::set_permissions(&browser, fs::Permissions::from_mode(0o755)).unwrap();
    for (round, plan) in [PLAN, &PLAN.replace("flag", "switch")].into_iter().enumerate() {
        let mut command = world.claude("s1").command(&["hook", "claude-code"]);
        for variable in ["PLANSEAT_NO_OPEN", "SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY"] {
            command.env_remove(variable);
        }
        let _hook = world.claude("s1").hook_with(
            command.env("BROWSER", &browser),
            "PermissionRequest",
            event(&world, plan),
        );
        let opened = || fs::read_to_string(browser.with_extension("log")).unwrap_or_default().lines().count();
        eventually("the page to be opened", || (opened() == round + 1).then_some(()));
    }
    assert_eq!(listed(&world)["version"], 2);
}

#[test]
fn neither_the_channel_nor_the_seat_descends_from_the_hook() {
    let world = world();
    let (hook, _person) = leave_plan_mode(&world);
    let status = world.run(&["status", "--json"]).json();
    let listing =
        std::process::Command::new("ps").args(["-A", "-o", "pid=,ppid=,stat="]).output().unwrap().stdout;
    let rows: Vec<Vec<&str>> =
        std::str::from_utf8(&listing).unwrap().lines().map(|row| row.split_whitespace().collect()).collect();
    let children =
        rows.iter().filter(|row| row[1] == hook.child.id().to_string() && !row[2].starts_with('Z'));
    assert_eq!(children.count(), 0);
    let channel = status["channel"]["pid"].to_string();
    assert!(rows.iter().any(|row| row[0] == channel));
}

#[test]
fn claude_is_told_not_to_build_what_a_hosted_agent_builds() {
    let world = world();
    let (hook, mut person) = leave_plan_mode(&world);
    person.signal("plan.approved", json!({ "builder": "otto" }));
    let decision = decision(&hook);
    assert_eq!(decision["behavior"], "deny");
    assert!(decision["message"].as_str().unwrap().contains("otto builds this plan"), "{decision}");
}
