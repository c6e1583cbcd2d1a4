//! Past a limit, every door refuses, with each process held to 512 MB. Nobody's excess starves others.

#![cfg(target_os = "linux")]
#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::{
    fs::File,
    io::{Read, Write},
    net::TcpStream,
    process::{Command, Stdio},
    sync::atomic::{AtomicBool, AtomicUsize, Ordering},
    thread,
};

use planseat_plan::limits::{MESSAGE_BYTES, PLAN_BYTES, TRANSPORT_BYTES};
use planseat_tests::{PATIENCE, Person, Process, Ran, Started, World, eventually, http, program};
use serde_json::{Value, json};

const HUGE: u64 = 2 << 30;

/// The channel and seat that it starts inherit the cap.
fn capped(world: &World, args: &[&str]) -> Command {
    let mut command = world.inside("sh");
    command.args(["-c", "ulimit -d 524288; exec \"$0\" \"$@\""]).arg(program()).args(args);
    command
}

/// A capped channel and seat. Dropping it checks that the channel never died and the plan is as it was.
struct Capped {
    world: World,
    person: Person,
    channel: u32,
}

impl Capped {
    fn new() -> Self {
        let world = World::default();
        world.write("plan.md", "text");
        let started = Ran::of(&mut capped(&world, &["start", "--file", "plan.md", "--detach"]), b"");
        Self { person: Started(started.json()).person(), channel: world.channel().unwrap().pid, world }
    }

    fn run(&self, args: &[&str], stdin: &str) -> Ran {
        Ran::of(&mut capped(&self.world, args), stdin.as_bytes())
    }
}

impl Drop for Capped {
    fn drop(&mut self) {
        if !thread::panicking() {
            assert_eq!((self.world.text(), self.world.channel().unwrap().pid), ("text".into(), self.channel));
        }
    }
}

/// An `apply` of 24 MB that would take a gigabyte as a tree of values.
fn countless_edits() -> String {
    format!(r#"{{"edits":[{}0]}}"#, "0,".repeat(12 << 20))
}

/// The start of a masked frame.
fn frame_header(first_byte: u8, len: u64) -> Vec<u8> {
    [&[first_byte, 0xff][..], &len.to_be_bytes(), &[0; 4]].concat()
}

#[test]
fn commands_refuse_huge_files_and_endless_input() {
    let capped_world = Capped::new();
    let world = &capped_world.world;
    File::create(world.folder.join("huge.md")).unwrap().set_len(HUGE).unwrap();
    for command in [
        "start --detach --handle other.json --file huge.md",
        "start --detach --handle other.json --file -",
        "capture --file huge.md",
        "capture --stdin",
        "apply --input @huge.md",
        "apply --input -",
        "tasks list --in huge.md",
    ] {
        let mut command = capped(world, &command.split(' ').collect::<Vec<_>>());
        let output = command.stdin(File::open("/dev/zero").unwrap()).output().unwrap();
        let (status, stderr) =
            (output.status.code().unwrap_or(-1), String::from_utf8(output.stderr).unwrap());
        assert!(status == 1 && stderr.contains("TOO_LARGE"), "{command:?} gave {status}: {stderr}");
    }
}

#[test]
fn verbs_refuse_what_is_past_each_limit() {
    let mut capped = Capped::new();
    capped.person.assign("q", "Go");
    capped.world.next_signal();
    let (plan, message) = ("x".repeat(PLAN_BYTES + 1), "x".repeat(MESSAGE_BYTES + 1));
    let edit = json!({ "quote": "text", "text": "new" });
    for (verb, input) in [
        ("apply", format!(r#"{{"revision":0,"text":"{plan}"}}"#)),
        ("apply", json!({ "edits": vec![edit; 1_001] }).to_string()),
        ("apply", countless_edits()),
        ("respond", json!({ "request": "q", "text": message }).to_string()),
    ] {
        capped.run(&[verb, "--input", "-"], &input).refused("TOO_LARGE", 1);
    }
    for args in [&["note"][..], &["push", "--about"]] {
        capped.run(&[args, &[&message]].concat(), "").refused("TOO_LARGE", 1);
    }
    // Escaped, it is more than a frame holds.
    let candidate = capped.world.run(&["draft"]).json()["candidate"].take();
    capped.world.write(candidate.as_str().unwrap(), "\u{1}".repeat(TRANSPORT_BYTES / 6 + 1));
    let response = json!({ "request": "q", "text": "Done", "candidate": candidate });
    capped.run(&["respond", "--input", "-"], &response.to_string()).refused("TOO_LARGE", 1);
}

#[test]
fn mcp_refuses_what_is_too_large_and_goes_on() {
    let capped_world = Capped::new();
    File::create(capped_world.world.folder.join("huge.md")).unwrap().set_len(HUGE).unwrap();
    let server = Process::of(capped(&capped_world.world, &["mcp"]).stdin(Stdio::piped()));
    let ask = |method: &str, params: &str| {
        let line = format!(r#"{{"jsonrpc":"2.0","id":1,"method":"{method}","params":{params}}}"#) + "\n";
        server.child.stdin.as_ref().unwrap().write_all(line.as_bytes()).unwrap();
        server.line().to_string()
    };
    let client = json!({ "name": "test", "version": "0" });
    ask(
        "initialize",
        &json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }).to_string(),
    );
    let call =
        |tool: &str, fields: &str| ask("tools/call", &format!(r#"{{"name":"{tool}","arguments":{fields}}}"#));
    let text = |bytes| format!(r#"{{"revision":0,"text":"{}"}}"#, "x".repeat(bytes));
    for (tool, fields, refusal) in [
        ("start", r#"{"file":"huge.md"}"#.into(), "TOO_LARGE"),
        ("apply", text(PLAN_BYTES + 1), "TOO_LARGE"),
        ("apply", countless_edits(), "TOO_LARGE"),
        // The line is skipped unread, so the error is JSON-RPC's.
        ("apply", text(TRANSPORT_BYTES), "Invalid request"),
    ] {
        let answer = call(tool, &fields);
        assert!(answer.contains(refusal), "{answer}");
    }
    assert!(ask("ping", &countless_edits()).contains("TOO_LARGE"));
    assert!(call("read", "{}").contains("revision"));
}

#[test]
fn http_refuses_a_body_that_is_endless_or_too_large() {
    let capped = Capped::new();
    let (channel, handle) = (capped.world.channel().unwrap(), capped.world.handle());
    let (page, token) = capped.person.url.split_once("#token=").unwrap();
    let call = format!("/api/plans/{}/call", page.rsplit('/').next().unwrap());
    let seat = format!("http://127.0.0.1:{}", handle.port);
    for (url, path, token, body) in [
        (
            &channel.url,
            &*call,
            token,
            format!(r#"{{"signal":{{"kind":"a","payload":{}}}}}"#, countless_edits()),
        ),
        (
            &seat,
            "/verb",
            &handle.token,
            format!(r#"{{"call":{{"signal":{{"payload":{}}}}}}}"#, countless_edits()),
        ),
    ] {
        let authorization = format!("Bearer {token}");
        let headers = [("Authorization", &*authorization), ("Content-Type", "application/json")];
        let refusal = http(url, &format!("POST {path}"), &headers, body.as_bytes()).body;
        assert!(refusal.contains("TOO_LARGE"), "{refusal}");

        // With a token the body is read up to the limit, and without one not at all.
        for (authorization, sent, status) in [(&*authorization, TRANSPORT_BYTES + 1, "413"), ("", 0, "401")] {
            let mut stream = TcpStream::connect(&url["http://".len()..]).unwrap();
            stream.set_read_timeout(Some(PATIENCE)).unwrap();
            let headers =
                format!("Host: localhost\r\nAuthorization: {authorization}\r\nContent-Length: {HUGE}");
            write!(stream, "POST {path} HTTP/1.1\r\n{headers}\r\nContent-Type: application/json\r\n\r\n")
                .unwrap();
            stream.write_all(&vec![b' '; sent]).unwrap();
            let mut head = [0; 12];
            stream.read_exact(&mut head).unwrap();
            assert_eq!(&head[9..], status.as_bytes());
        }
    }
}

#[test]
fn a_frame_past_the_limit_is_refused_by_its_header() {
    let capped = Capped::new();
    let (whole, begun, continued) = (0x81, 0x01, 0x00);
    let fragment = |first_byte| [frame_header(first_byte, 10_000), vec![b' '; 10_000]].concat();
    // Before its token is checked, a client is owed far less.
    for (joined, bytes) in [
        (true, frame_header(whole, HUGE)),
        (false, frame_header(whole, TRANSPORT_BYTES as u64)),
        (false, [fragment(begun), frame_header(continued, 10_000)].concat()),
    ] {
        let mut sender = if joined { Person::join } else { Person::connect }(&capped.person.url);
        sender.stream().write_all(&bytes).unwrap();
        let last_word = std::iter::from_fn(|| sender.receive()).last();
        assert_eq!(last_word.unwrap_or_default()["code"], "TOO_LARGE");
    }
}

#[test]
fn a_socket_refuses_what_is_past_each_limit_and_lives() {
    let mut capped = Capped::new();
    let (person, text) = (&mut capped.person, "x".repeat(MESSAGE_BYTES + 1));
    for kind in ["agent.request", "ask.request", "comment.add", "order.send"] {
        let answer = person.try_signal(kind, json!({ "id": "a", "intent": "chat", "text": text }));
        assert_eq!(answer["code"], "TOO_LARGE", "{kind}");
    }
    person.send_text(format!(r#"{{"type":"signal","seq":9,"kind":"a","payload":{}}}"#, countless_edits()));
    assert_eq!(person.answer_to(9)["code"], "TOO_LARGE");
    person.seq = 9;
    person.assign("a", "Go");
}

#[test]
fn no_message_is_so_deep_that_the_log_cannot_be_read_back() {
    let (world, mut person) = World::with_plan("text");
    let answers = [10, 60, 122, 125].map(|depth| {
        let deep = (0..depth).fold(Value::Null, |inner, _| json!([inner]));
        let payload = json!({ "id": depth, "text": "Go", "extra": deep });
        person.send(json!({ "type": "signal", "seq": depth, "kind": "agent.request", "to": "all", "payload": payload }));
        person.answer_to(depth)["type"].take()
    });
    world.kill_channel();
    assert_eq!(world.text(), "text");
    assert_eq!(answers, ["ack", "ack", "error", "error"]);
}

#[test]
fn a_flood_on_one_plan_and_stalled_sockets_leave_another_plan_served() {
    /// Far more than the other plan's work leaves time for, if it gets its turn.
    const MOST_FRAMES: usize = 1_000_000;
    let mut capped = Capped::new();
    let flooded = capped.world.start_again(&["--new", "--handle", "../flooded.json"]);
    let mut stalled: Vec<Person> = (0..20).map(|_| Person::connect(flooded.field("url"))).collect();
    for (index, socket) in stalled.iter_mut().enumerate() {
        if index % 2 == 0 {
            socket.send_join(json!({}));
        }
        socket.stream().write_all(&frame_header(0x81, 1_000)).unwrap();
    }
    let (sent, served) = (AtomicUsize::new(0), AtomicBool::new(false));
    let flood = |mut flooder: Person| {
        // It never waits for an answer.
        let mut answers = flooder.stream().try_clone().unwrap();
        thread::spawn(move || std::io::copy(&mut answers, &mut std::io::sink()));
        while !served.load(Ordering::Relaxed) && sent.fetch_add(1, Ordering::Relaxed) < MOST_FRAMES {
            flooder.send_signal("plan.reopened", json!({}));
        }
    };
    thread::scope(|scope| {
        for flooder in [flooded.person(), flooded.person()] {
            scope.spawn(|| flood(flooder));
        }
        eventually("the flood", || (sent.load(Ordering::Relaxed) > 2_000).then_some(()));
        for _ in 0..20 {
            capped.person.edit([0, 0], "a");
            capped.person.edit([0, 1], "");
        }
        served.store(true, Ordering::Relaxed);
        assert!(sent.load(Ordering::Relaxed) < MOST_FRAMES, "the plan had to wait for the flood to end");
    });
}
