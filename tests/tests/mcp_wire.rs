//! `planseat mcp` on raw lines, for the orders of events that a well-behaved client cannot arrange.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Stdio},
};

use planseat_tests::{Person, World, eventually, signal};
use serde_json::{Value, json};

const PLAN: &str = "# Plan\n\nShip it.\n";

struct Server {
    child: Child,
    stdout: Option<BufReader<ChildStdout>>,
    calls: u64,
}

impl Server {
    /// With a seat at `plan.md`, and a person on its page.
    fn seated(world: &World) -> (Self, Person) {
        world.write("plan.md", PLAN);
        let mut child = world.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut server = Self { stdout: child.stdout.take().map(BufReader::new), child, calls: 0 };
        let client = json!({ "name": "test", "version": "0" });
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        server.send(json!({ "id": 0, "method": "initialize", "params": hello }));
        server.answer(0);
        server.send(json!({ "method": "notifications/initialized" }));
        let started = server.call("start", json!({ "file": "plan.md" }));
        (server, Person::join(started["url"].as_str().unwrap()))
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        writeln!(self.child.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn begin(&mut self, tool: &str, fields: Value) -> u64 {
        self.calls += 1;
        self.send(json!({ "id": self.calls, "method": "tools/call", "params": { "name": tool, "arguments": fields } }));
        self.calls
    }

    fn answer(&mut self, id: u64) -> Value {
        let messages = self
            .stdout
            .as_mut()
            .unwrap()
            .lines()
            .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        messages
            .inspect(|message| assert_eq!(message["jsonrpc"], "2.0"))
            .find(|message| message["id"] == id)
            .unwrap()
    }

    fn call(&mut self, tool: &str, fields: Value) -> Value {
        let id = self.begin(tool, fields);
        serde_json::from_str(self.answer(id)["result"]["content"][0]["text"].as_str().unwrap()).unwrap()
    }

    fn cancel(&mut self, id: u64) {
        self.send(json!({ "method": "notifications/cancelled", "params": { "requestId": id } }));
    }

    fn look(&mut self) -> Value {
        self.call("signals", json!({ "timeout": 0 }))
    }

    fn exit_status(&mut self) -> Option<i32> {
        eventually("the server to end", || self.child.try_wait().unwrap()).code()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn a_signal_whose_result_crossed_the_cancellation_comes_again() {
    let world = World::default();
    let (mut server, mut person) = Server::seated(&world);
    // Unlike a request, an approval is delivered once and never falls due again.
    person.approve();
    for redelivered in [Value::Null, json!(true)] {
        let signal = server.look();
        assert_eq!((&signal["kind"], &signal["redelivered"]), (&json!("plan.approved"), &redelivered));
        server.cancel(server.calls);
    }
    assert_eq!(server.look()["kind"], "plan.approved");
    assert_eq!(server.look()["event"], "timeout");
}

#[test]
fn cancelling_a_call_that_is_long_over_repeats_nothing() {
    let world = World::default();
    let (mut server, mut person) = Server::seated(&world);
    person.approve();
    assert_eq!(server.look()["kind"], "plan.approved");
    let wait = server.calls;
    server.call("read", json!({}));
    server.cancel(wait);
    assert_eq!(server.look()["event"], "timeout");
}

#[test]
fn no_signal_is_lost_or_doubled_wherever_the_cancellation_falls() {
    let world = World::default();
    let (mut server, mut person) = Server::seated(&world);
    for round in 0..40 {
        let id = format!("q{round}");
        person.assign(&id, "Work");
        let wait = server.begin("signals", json!({}));
        // Each exchange with the channel lets the wait get a little further.
        (0..round % 4).for_each(|_| drop(person.sync()));
        server.cancel(wait);
        assert_eq!(server.look()["payload"]["id"], id);
        assert_eq!(server.look()["event"], "timeout");
    }
}

#[test]
fn a_signal_that_could_not_be_written_is_not_taken() {
    let world = World::default();
    let (mut server, mut person) = Server::seated(&world);
    server.stdout = None;
    server.begin("signals", json!({}));
    person.wait_for_listening(true);
    person.forget();
    person.approve();
    person.wait_for_listening(false);
    assert_eq!(world.next_signal()["kind"], "plan.approved");
}

#[test]
fn its_seats_end_with_it_even_during_a_wait() {
    let endings: [fn(&mut Child); 2] = [|child| drop(child.stdin.take()), |child| signal("TERM", child.id())];
    for end in endings {
        let world = World::default();
        let (mut server, mut person) = Server::seated(&world);
        let wait = server.begin("signals", json!({}));
        person.wait_for_listening(true);
        end(&mut server.child);
        assert_eq!(server.answer(wait)["result"]["isError"], true);
        assert_eq!(server.exit_status(), Some(0));
        assert!(!world.folder.join("plan.collab.json").exists());
        assert_eq!(person.text(), PLAN, "the page outlives the seat");
    }
}

#[test]
fn a_seat_that_is_stopped_from_outside_ends_its_waits_and_leaves_the_page() {
    let world = World::default();
    let (mut server, mut person) = Server::seated(&world);
    for by_tool in [true, false] {
        person.sync();
        person.forget();
        let (wait, mut command) = match by_tool {
            true => (Some(server.begin("signals", json!({}))), None),
            false => (None, Some(world.spawn(&["signals"]))),
        };
        person.wait_for_listening(true);
        world.run(&["stop"]).json();
        wait.inspect(|wait| assert!(server.answer(*wait).to_string().contains("HANDLE_INVALID")));
        command.iter_mut().for_each(|command| assert_eq!(command.exit_status(), Some(3)));
        person.wait_for(|message| message["type"] == "seats" && message["seats"] == json!([]));
        assert_eq!(server.call("start", json!({ "file": "plan.md" }))["resumed"], true);
    }
}

#[test]
fn stopping_the_channel_ends_its_seats_but_not_the_server() {
    let world = World::default();
    let (mut server, mut person) = Server::seated(&world);
    person.approve();
    server.look();
    world.run(&["serve", "--stop"]).json();
    eventually("the handle to go", || (!world.folder.join("plan.collab.json").exists()).then_some(()));
    assert_eq!(server.call("status", json!({}))["channel"], Value::Null);
    assert_eq!(server.call("read", json!({}))["error"]["code"], "HANDLE_INVALID");
}

#[test]
fn a_line_that_is_not_json_does_not_end_it() {
    let world = World::default();
    let (mut server, _person) = Server::seated(&world);
    server.child.stdin.as_ref().unwrap().write_all(b"hello\n\xff\xfe\n\n{\"id\":\n").unwrap();
    assert_eq!(server.call("read", json!({}))["content"], PLAN);
}

#[test]
fn with_no_client_it_ends_quietly_and_starts_no_channel() {
    let world = World::default();
    assert_eq!(world.run(&["mcp"]).text(), "");
    assert!(world.channel().is_none());
}
