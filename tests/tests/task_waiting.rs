//! The task commands tell an agent that builds when the person has written.

use std::{io::Write, process::Stdio};

use planseat_tests::{Person, Process, Ran, World, eventually, program, signal};
use serde_json::{Value, json};

const PLAN: &str = "# Plan\n\nShip it.\n";
const TASKS: &str = "- [ ] Write the worker ^t1\n- [ ] Ship ^t2\n";
const NEXT: &[&str] = &["tasks", "next"];
const ONE_WAITS: &str = "1 message waits for you.";

fn building() -> (World, Person) {
    let (world, mut person) = World::with_plan(PLAN);
    world.write("TASKS.md", TASKS);
    person.approve();
    assert_eq!(world.next_signal()["kind"], "plan.approved");
    (world, person)
}

/// Gives the last line of `tasks next`, once the seat has heard.
fn say_stop(world: &World, person: &mut Person) -> String {
    person.signal("ask.request", json!({ "id": "q1", "intent": "chat", "text": "stop" }));
    let last_line = || world.run(NEXT).text().lines().last().map(String::from);
    eventually("the last line", || last_line().filter(|line| line.starts_with(ONE_WAITS)))
}

#[test]
fn a_last_line_says_how_to_fetch_it_and_goes_once_that_is_done() {
    let (world, mut person) = building();
    let quiet = world.run(NEXT).text().to_owned();
    let line = say_stop(&world, &mut person);
    let (_, command) = line.split_once(": ").unwrap();
    assert_eq!(Ran::of(world.inside("sh").args(["-c", command]), b"").json()["payload"]["text"], "stop");
    assert_eq!(world.run(NEXT).text(), quiet);
}

#[test]
fn json_keeps_its_shape_and_an_export_its_bytes() {
    let (world, mut person) = building();
    assert!(world.run(&["tasks", "tick", "^t1", "--json"]).json().get("waiting").is_none());
    say_stop(&world, &mut person);
    let mark = || world.run(&["tasks", "mark", "^t2", "doing", "--json"]).json()["waiting"].as_u64();
    assert_eq!(eventually("the count", mark), 1);
    let next = || Some(world.run(&["tasks", "next", "--json"])).filter(|ran| !ran.stderr.is_empty());
    let next = eventually("the count beside an array", next);
    assert_eq!(next.json().as_array().unwrap().len(), 1);
    assert_eq!(serde_json::from_str::<Value>(&next.stderr).unwrap()["waiting"], 1);

    let export = world.run(&["export"]);
    assert!(export.text() == PLAN && export.stderr.starts_with(ONE_WAITS), "{export:?}");
    assert_eq!(world.run(&["export", "--out", "copy.md"]).json()["waiting"], 1);
}

#[test]
fn among_several_seats_it_is_the_builders_unless_another_is_named() {
    let (world, mut person) = building();
    world.write("other.md", "# Other\n");
    let other = planseat_tests::Started(world.run(&["start", "--file", "other.md", "--detach"]).json());
    ["a", "b"].into_iter().for_each(|id| other.person().assign(id, "Not for the builder"));
    assert!(say_stop(&world, &mut person).ends_with("plan.collab.json"));
    let named = || world.run(&["tasks", "tree", "--json", "--handle", "other.collab.json"]).json();
    eventually("the other seat's count", || (named()["waiting"] == 2).then_some(()));
}

#[test]
fn a_stuck_seat_fails_nothing() {
    let (world, mut person) = building();
    let quiet = world.run(NEXT).text().to_owned();
    say_stop(&world, &mut person);
    signal("STOP", world.handle().pid);
    let ran = world.run(NEXT);
    signal("CONT", world.handle().pid);
    assert_eq!((ran.text(), &*ran.stderr), (&*quiet, ""));
}

#[test]
#[cfg(target_os = "linux")]
fn a_person_at_a_terminal_is_not_taken_for_the_agent() {
    let (world, mut person) = building();
    say_stop(&world, &mut person);
    let at_terminal = |variables: &str| {
        let line = format!(
            "env -i PLANSEAT_HOME='{}' {variables} '{}' tasks next",
            world.home.display(),
            program().display()
        );
        Ran::of(world.inside("script").args(["-qec", &line, "/dev/null"]), b"").text().to_owned()
    };
    eventually("a harness to be told", || at_terminal("GEMINI_CLI=1").contains(ONE_WAITS).then_some(()));
    let shown = at_terminal("");
    assert!(shown.contains("Write the worker") && !shown.contains(ONE_WAITS), "{shown}");
}

#[test]
fn the_task_tools_say_it_too() {
    let (world, mut person) = building();
    let mut server = Process::of(world.command(&["mcp"]).stdin(Stdio::piped()));
    let mut stdin = server.child.stdin.take().unwrap();
    let mut id = 0;
    let mut ask = |method: &str, params: Value| {
        id += 1;
        writeln!(stdin, "{}", json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }))
            .unwrap();
        server.line()["result"].take()
    };
    let client = json!({ "name": "test", "version": "1" });
    ask("initialize", json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }));
    let mut blocks = |tool: &str| -> Vec<Value> {
        let result = ask("tools/call", json!({ "name": tool, "arguments": {} }));
        let parsed = |block: &Value| serde_json::from_str(block["text"].as_str().unwrap()).unwrap();
        result["content"].as_array().unwrap().iter().map(parsed).collect()
    };
    let quiet = blocks("next_items");
    assert_eq!(quiet.len(), 1);
    say_stop(&world, &mut person);
    let told = eventually("a second block", || Some(blocks("next_items")).filter(|told| told.len() == 2));
    assert_eq!((&told[0], &told[1]["waiting"]), (&quiet[0], &json!(1)));
    assert!(told[1]["hint"].as_str().unwrap().contains("`signals`"));
    assert_eq!(eventually("the count", || blocks("show_tree")[0]["waiting"].as_u64()), 1);
}
