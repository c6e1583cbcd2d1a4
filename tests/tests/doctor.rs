//! `planseat doctor` finds each kind of fault, and its advice mends it.

#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::{fs, net::TcpListener};

use planseat_tests::{Ran, Started, World, signal};
use serde_json::Value;

/// Each problem's part, and its message with its fix.
fn problems_with(world: &World, variables: &[(&str, &str)]) -> Vec<(String, String)> {
    let ran = Ran::of(world.command(&["doctor", "--json"]).envs(variables.iter().copied()), b"");
    let report: Value = serde_json::from_slice(&ran.stdout).unwrap();
    let checks = report["checks"].as_array().unwrap().iter().filter(|check| check["status"] == "problem");
    let text = |check: &Value, field: &str| check[field].as_str().unwrap().to_owned();
    let problems: Vec<_> =
        checks.map(|it| (text(it, "part"), text(it, "message") + " " + &text(it, "fix"))).collect();
    assert_eq!((ran.status == 0, &report["ok"]), (problems.is_empty(), &problems.is_empty().into()));
    problems
}

#[track_caller]
fn assert_finds(world: &World, variables: &[(&str, &str)], wanted: &[(&str, &str)]) {
    let found = problems_with(world, variables);
    let is_match = |((part, told), wanted): (&(String, String), &(&str, &str))| {
        part == wanted.0 && told.contains(wanted.1)
    };
    assert!(found.len() == wanted.len() && found.iter().zip(wanted).all(is_match), "{found:#?}");
}

#[test]
fn on_a_new_machine_it_finds_nothing_and_makes_nothing() {
    let world = World::default();
    assert!(world.run(&["doctor"]).text().ends_with("No problem was found.\n"));
    assert!(!world.home.exists() && world.folder.read_dir().unwrap().next().is_none());
}

#[test]
fn it_finds_a_suspended_seat_and_channel_and_prints_no_token() {
    let world = World::default();
    let started = world.start("# Plan\n");
    let (channel, seat) = (world.channel().unwrap(), world.handle());
    let report = world.run(&["doctor"]).text().to_owned();
    for secret in
        [&seat.token, &channel.client().unwrap().token, started.field("url").rsplit('=').next().unwrap()]
    {
        assert!(report.contains(&channel.url) && !report.contains(secret));
    }
    [channel.pid, seat.pid].into_iter().for_each(|pid| signal("STOP", pid));
    assert_finds(&world, &[], &[("channel", "planseat serve --stop"), ("seat", "planseat stop --handle")]);
    world.run(&["serve", "--stop"]).json();
    world.run(&["stop"]);
    assert_finds(&world, &[], &[]);
}

#[test]
fn it_finds_a_damaged_plan_and_a_damaged_store() {
    let (world, store) = (World::default(), "../home/plans.sqlite");
    let Started(plan) = world.capture("# Plan\n");
    world.run(&["serve", "--stop"]).json();
    let database = rusqlite::Connection::open(world.folder.join(store)).unwrap();
    database.execute("UPDATE entries SET entry = '' WHERE position = 1", []).unwrap();
    drop(database);
    assert_finds(
        &world,
        &[],
        &[("store", &format!("planseat salvage {}", plan["artifact"].as_str().unwrap()))],
    );
    world.write(store, &fs::read(world.folder.join(store)).unwrap()[..20_000]);
    assert_finds(&world, &[], &[("store", "plans.sqlite: database disk image is malformed")]);
}

#[test]
fn it_finds_wrong_variables_and_settings() {
    let world = World::default();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    assert_finds(&world, &[("PLANSEAT_PORT", &port)], &[("channel", "Set PLANSEAT_PORT")]);
    let browser = [("PLANSEAT_NO_OPEN", ""), ("SSH_CONNECTION", ""), ("SSH_CLIENT", ""), ("SSH_TTY", "")];
    assert_finds(
        &world,
        &[&browser[..], &[("BROWSER", "no-such-browser")]].concat(),
        &[("browser", "BROWSER")],
    );
    assert_finds(&world, &[&browser[..], &[("BROWSER", "true")]].concat(), &[]);
    world.configure("[agents.mine]\ncommand = [\"no-such-agent\"]\n[models.fast]\napi = \"nothing\"\n");
    assert_finds(&world, &[], &[("agents", "mine cannot run"), ("models", "@fast")]);
    world.configure("[agents\n");
    assert_finds(&world, &[], &[("agents", "config.toml: line 1")]);
}

#[test]
fn it_finds_a_setup_that_is_outdated_or_broken() {
    let world = World::default();
    let flags: [&[&str]; 5] =
        [&["claude-code", "--no-plan-hook"], &["codex"], &["cursor"], &["opencode"], &["gemini", "--user"]];
    for flags in flags {
        world.run(&[&["setup"], flags].concat()).text();
    }
    assert_finds(&world, &[], &[]);
    assert_eq!(world.run(&["doctor"]).text().matches("is set up for").count(), flags.len());

    world.write(".mcp.json", r#"{"mcpServers":{"planseat":{"command":"/moved/planseat","args":["mcp"]}}}"#);
    assert_finds(&world, &[], &[("setup", "Run `planseat setup claude-code --no-plan-hook`")]);
    world.run(&["setup", "claude-code", "--no-plan-hook"]).text();
    world.write(".cursor/mcp.json", "{");
    assert_finds(&world, &[], &[("setup", ".cursor/mcp.json")]);
}

#[test]
fn it_does_not_advise_opening_a_file_that_is_gone() {
    let world = World::default();
    world.write("plan.md", "# Plan\n");
    world.run(&["plan.md"]).text();
    std::fs::remove_file(world.folder.join("plan.md")).unwrap();
    planseat_tests::eventually("the seat to miss its file", || problems_with(&world, &[]).pop());
    assert_finds(&world, &[], &[("seat", "planseat stop --handle")]);
}
