//! The verbs under a seccomp filter that denies sockets, as Codex's sandbox does, and in a network
//! namespace of their own.

#![cfg(target_os = "linux")]
#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

use planseat_tests::{Ran, Started, World, program};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

const PLAN: &str = "# Plan\n\nShip it.\n";
const CONNECT: &[i64] = &[libc::SYS_connect];
const ALL_SOCKETS: &[i64] = &[libc::SYS_connect, libc::SYS_bind, libc::SYS_listen, libc::SYS_socket];

fn skip(lacking: &str) {
    assert!(std::env::var_os("PLANSEAT_REQUIRE_SANDBOX").is_none(), "this system does not allow {lacking}");
    eprintln!("skipped: this system does not allow {lacking}");
}

/// A filter binds one thread and what it starts, so the rest of the test stays free.
fn denying(calls: &[i64], sandboxed: impl FnOnce() + Send) {
    let confine = || -> Result<(), seccompiler::Error> {
        let rules = calls.iter().map(|call| (*call, Vec::new())).collect();
        let denied = SeccompAction::Errno(libc::EPERM as u32);
        let filter =
            SeccompFilter::new(rules, SeccompAction::Allow, denied, std::env::consts::ARCH.try_into()?)?;
        seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
    };
    std::thread::scope(|scope| {
        scope.spawn(|| match confine() {
            Ok(()) => sandboxed(),
            Err(cause) => skip(&format!("a seccomp filter: {cause}")),
        });
    });
}

#[track_caller]
fn assert_sandboxed(world: &World, args: &[&str]) {
    let error = world.run(args).refused("SANDBOXED", 3);
    assert!(error["hint"].as_str().unwrap().contains("planseat mcp"), "{args:?}: {error}");
    assert!(!error.to_string().contains("exited"), "{args:?}: {error}");
}

#[test]
fn every_verb_names_the_sandbox_and_the_way_round() {
    let (world, mut person) = World::with_plan(PLAN);
    person.assign("q1", "Work");
    let edit = r#"{"edits":[{"quote":"Ship","text":"Sink"}]}"#;
    let verbs: [&[&str]; 14] = [
        &["signals"],
        &["read"],
        &["suggest", "--input", edit],
        &["apply", "--input", edit],
        &["respond", "--next", "--input", r#"{"request":"q1","text":"Done."}"#],
        &["run", "--input", r#"{"payload":{"run":"r1","state":"working"}}"#],
        &["complete", "--input", r#"{"request":1,"revision":0,"position":0,"text":"x"}"#],
        &["log", "post", "plan.updated", "--input", r#"{"risk":"low","summary":"x"}"#],
        &["draft"],
        &["note", "Working"],
        &["push", "--about", "Hello"],
        &["export"],
        &["status"],
        &["stop"],
    ];
    for calls in [CONNECT, ALL_SOCKETS] {
        denying(calls, || verbs.iter().for_each(|verb| assert_sandboxed(&world, verb)));
    }
    assert_eq!(world.text(), PLAN);
    assert_eq!(world.next_signal()["payload"]["id"], "q1");
}

#[test]
fn start_names_the_sandbox_and_leaves_no_handle() {
    let (world, _person) = World::with_plan(PLAN);
    world.write("other.md", PLAN);
    for calls in [CONNECT, ALL_SOCKETS] {
        denying(calls, || assert_sandboxed(&world, &["start", "--file", "other.md", "--detach"]));
        assert!(!world.folder.join("other.collab.json").exists());
    }
}

#[test]
fn with_no_channel_yet_start_names_the_sandbox_and_setup_still_works() {
    let world = World::default();
    world.write("plan.md", PLAN);
    denying(ALL_SOCKETS, || {
        assert_sandboxed(&world, &["start", "--file", "plan.md", "--detach"]);
        assert!(world.run(&["setup", "codex"]).text().contains("[mcp_servers.planseat]"));
    });
    assert!(world.channel().is_none());
}

#[test]
fn in_a_network_namespace_a_live_seat_and_channel_are_not_taken_for_dead() {
    let (world, _person) = World::with_plan(PLAN);
    world.write("other.md", PLAN);
    let apart = || {
        let mut unshare = world.inside("unshare");
        unshare.args(["--map-root-user", "--net"]);
        unshare
    };
    if !apart().arg("true").output().is_ok_and(|probe| probe.status.success()) {
        return skip("`unshare --map-root-user --net`");
    }
    for args in [&["read"][..], &["status"], &["start", "--file", "other.md", "--detach"]] {
        Ran::of(apart().arg(program()).args(args), b"").refused("SANDBOXED", 3);
    }
    assert_eq!(world.text(), PLAN);
}

#[test]
fn a_task_list_needs_no_socket_of_any_kind() {
    let world = World::default();
    denying(&[libc::SYS_socket, libc::SYS_socketpair], || {
        assert!(world.run(&["tasks", "add", "Ship"]).text().contains("+- [ ] Ship"));
    });
}

#[test]
fn a_synced_plans_checklist_is_ticked_through_its_file() {
    let world = World::default();
    world.write("plan.md", "# Plan\n\n- [ ] Ship\n");
    let mut person = Started(world.run(&["start", "--file", "plan.md", "--sync"]).json()).person();
    person.approve();
    denying(&[libc::SYS_socket, libc::SYS_socketpair], || {
        world.run(&["tasks", "add", "Sink"]).refused("PLAN_APPROVED", 1);
        world.run(&["tasks", "tick", "ship"]).text();
        assert!(std::fs::read_to_string(world.folder.join("plan.md")).unwrap().contains("[x] Ship"));
    });
}
