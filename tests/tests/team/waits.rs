//! Whatever waits for Postgres or for another node says so, and gives up.

use std::{fs, net::TcpListener, thread};

use planseat_tests::{Killed, Ran, Team, eventually, signal};

const SERVE: [&str; 5] = ["serve", "--listen", "127.0.0.1:0", "--public-url", "http://127.0.0.1:0"];

/// Runs them all at once. Each must fail with this code and status, and these words.
fn assert_all_give_up(
    run: impl Fn(&[&str]) -> Ran + Sync,
    commands: &[&[&str]],
    (code, status): (&str, i32),
    words: &str,
) {
    thread::scope(|scope| {
        for args in commands {
            let run = &run;
            scope.spawn(move || {
                let error = run(args).refused(code, status);
                assert!(error["message"].as_str().unwrap().contains(words), "{args:?}: {error}");
            });
        }
    });
}

#[test]
fn no_command_hangs_on_a_postgres_that_takes_connections_and_says_nothing() {
    let mut team = Team::on_sqlite();
    team.token("ada");
    team.run(&["backup", "earlier"]).json();
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    team.database = format!("postgres://planseat@{}/plans", silent.local_addr().unwrap());
    let commands = [&SERVE[..], &["user", "list"], &["backup", "new"], &["restore", "earlier"]];
    assert_all_give_up(|args| team.run(args), &commands, ("STORE_FAILED", 1), "does not answer");
    assert!(!team.world.folder.join("new").exists());
}

#[test]
fn no_command_hangs_on_a_table_that_stays_locked() {
    let Some(team) = Team::on_postgres() else { return };
    team.token("ada");
    team.run(&["backup", "earlier"]).json();
    let _held = team.postgres.as_ref().unwrap().hold("LOCK TABLE accounts");
    let commands = [&["user", "list"][..], &["backup", "new"], &["restore", "earlier", "--replace"]];
    assert_all_give_up(|args| team.run(args), &commands, ("STORE_FAILED", 1), "lock timeout");
}

#[test]
fn a_node_says_that_it_waits_for_anothers_migration_and_only_if_one_is_due() {
    let Some(team) = Team::on_postgres() else { return };
    let lock = format!("SELECT pg_advisory_xact_lock({})", i64::from_be_bytes(*b"planseat"));
    let held = team.postgres.as_ref().unwrap().hold(&lock);
    let log = team.world.write("node.log", "");
    let output = || fs::File::options().append(true).open(&log).unwrap();
    let _node = Killed(team.command(&SERVE).stdout(output()).stderr(output()).spawn().unwrap());
    let says = |words| eventually(words, || fs::read_to_string(&log).unwrap().contains(words).then_some(()));
    says("waiting for another node");
    drop(held);
    says("listening");
    let _held = team.postgres.as_ref().unwrap().hold(&lock);
    team.token("ada");
}

#[test]
fn no_members_command_hangs_on_a_frozen_node() {
    let team = Team::on_sqlite();
    let node = team.node();
    let ada = team.member("ada", &node);
    let artifact = &ada.create(&node, "text");
    let added = team.run(&["user", "add", "grace", "--json"]).json();
    signal("STOP", node.child.id());
    let login = ["login", added["link"].as_str().unwrap()];
    let commands = [&login[..], &["whoami"], &["share", artifact, "--link"], &["logout"]];
    assert_all_give_up(|args| ada.world.run(args), &commands, ("NO_CHANNEL", 3), "does not answer");
}
