//! No command waits for ever on a seat or a channel that is suspended, and stopping ends either.

#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::{fs, net::TcpListener, process::Stdio};

use planseat_seat::Handle;
use planseat_tests::{Process, Ran, Started, World, eventually, signal};
use serde_json::{Value, json};

const PLAN: &str = "# Plan\n\nShip it.\n";
const EDIT: &str = r#"{"edits":[{"quote":"Ship","text":"Sink"}]}"#;

fn synced() -> (World, Started, u32) {
    let world = World::default();
    world.write("plan.md", PLAN);
    let started = Started(world.run(&["start", "--file", "plan.md", "--sync"]).json());
    let seat = Handle::read(started.field("handle").as_ref()).unwrap().pid;
    (world, started, seat)
}

/// Runs them side by side. Each must fail with its code, and name the suspended process.
fn assert_all_refused(world: &World, suspended: u32, commands: &[(&[&str], &str)]) {
    let mut running: Vec<Process> = commands.iter().map(|(words, _)| world.spawn(words)).collect();
    for (process, (words, code)) in running.iter_mut().zip(commands) {
        assert_eq!(process.exit_status(), Some(3), "{words:?}");
        let error = serde_json::from_reader::<_, Value>(process.child.stderr.take().unwrap()).unwrap();
        assert_eq!(error["error"]["code"], *code, "{words:?}: {error}");
        assert!(error["error"]["message"].as_str().unwrap().contains(&format!(" {suspended},")), "{error}");
    }
}

#[test]
fn a_suspended_seat_fails_each_verb_and_stop_ends_it_with_the_file_in_step() {
    let (world, started, seat) = synced();
    signal("STOP", seat);
    started.person().type_after("Ship it", " today");
    assert_all_refused(
        &world,
        seat,
        &[
            (&["read"], "NO_ANSWER"),
            (&["signals"], "NO_ANSWER"),
            (&["export"], "NO_ANSWER"),
            (&["show", "plan.md"], "NO_ANSWER"),
            (&["capture", "--file", "plan.md"], "NO_ANSWER"),
            (&["plan.md"], "NO_ANSWER"),
            (&["start", "--file", "plan.md", "--sync"], "NO_ANSWER"),
            (&["suggest", "--input", EDIT], "OUTCOME_UNKNOWN"),
        ],
    );
    world.run(&["stop"]).json();
    assert!(!Handle::is_held(started.field("handle").as_ref()));
    world.run(&["plan.md"]).text();
    assert!(fs::read_to_string(world.folder.join("plan.md")).unwrap().contains("it today."));
}

#[test]
fn a_suspended_channel_fails_each_command_and_stop_ends_the_seat_and_then_the_channel() {
    let (world, started, _) = synced();
    let (channel, artifact) = (world.channel().unwrap().pid, started.field("artifact"));
    world.write("other.md", PLAN);
    signal("STOP", channel);
    assert_all_refused(
        &world,
        channel,
        &[
            (&["read"], "NO_CHANNEL"),
            (&["signals"], "NO_CHANNEL"),
            (&["list"], "NO_CHANNEL"),
            (&["status"], "NO_CHANNEL"),
            (&["show", artifact], "NO_CHANNEL"),
            (&["other.md"], "NO_CHANNEL"),
            (&["capture", "--file", "other.md"], "NO_CHANNEL"),
            (&["start", "--file", "other.md", "--detach"], "NO_CHANNEL"),
            (&["apply", "--input", EDIT], "OUTCOME_UNKNOWN"),
        ],
    );
    world.run(&["stop", "--handle", "plan.md"]).json();
    assert!(!Handle::is_held(started.field("handle").as_ref()));
    assert_eq!(world.run(&["serve", "--stop"]).json()["stopped"], true);
    assert!(world.channel().is_none());
    assert!(world.run(&["show", artifact]).text().starts_with("# Plan"));
}

#[test]
fn stop_kills_a_stuck_seat_but_no_process_that_a_handle_only_names() {
    let world = World::default();
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = silent.local_addr().unwrap().port();
    let sleeper = |stdin: Stdio| Process::of(world.inside("sleep").arg("600").stdin(stdin));
    let stop_naming = |holds: bool| {
        let path = world.write(&format!("{holds}.json"), "");
        let lock = fs::File::open(&path).unwrap();
        lock.lock().unwrap();
        let (given, _kept) = if holds { (lock.into(), None) } else { (Stdio::null(), Some(lock)) };
        let process = sleeper(given);
        fs::write(&path, json!({ "port": port, "token": "t", "pid": process.child.id() }).to_string())
            .unwrap();
        let ran: Ran = world.run(&["stop", "--handle", path.to_str().unwrap()]);
        (ran, process, path)
    };
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let (ran, mut holder, handle) = stop_naming(true);
            assert_eq!((ran.json(), holder.exit_status()), (json!({ "ok": true }), None));
            eventually("the handle to go", || (!handle.exists()).then_some(()));
        });
        if cfg!(target_os = "linux") {
            let (ran, mut bystander, _) = stop_naming(false);
            ran.refused("NO_ANSWER", 3);
            assert!(bystander.child.try_wait().unwrap().is_none());
        }
    });
}

#[test]
fn a_task_list_that_another_process_keeps_locked_is_refused_and_left_whole() {
    let world = World::default();
    let list = world.write("TASKS.md", "- [ ] Ship\n");
    let folder = fs::File::open(&world.folder).unwrap();
    folder.lock().unwrap();
    let error = world.run(&["tasks", "tick", "ship"]).refused("IO_ERROR", 1);
    assert!(error["message"].as_str().unwrap().contains("another process has held its lock"), "{error}");
    assert_eq!(fs::read_to_string(list).unwrap(), "- [ ] Ship\n");
}
