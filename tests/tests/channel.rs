//! The WebSocket protocol and its guards, on the real binary.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use planseat_tests::{Person, World, eventually};
use serde_json::json;

/// The response's head, for a request with exactly these headers.
fn http(url: &str, request: &str, headers: &[(&str, &str)]) -> String {
    let mut stream = TcpStream::connect(url.split('/').nth(2).unwrap()).unwrap();
    let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    write!(stream, "{request} HTTP/1.1\r\n{headers}\r\n").unwrap();
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        let mut byte = [0];
        stream.read_exact(&mut byte).unwrap();
        head.extend(byte);
    }
    String::from_utf8(head).unwrap()
}

#[test]
fn the_incoming_insert_goes_first_and_an_empty_operation_still_counts() {
    let (world, mut first) = World::with_plan("0");
    let mut second = Person::join_with(&first.url, json!({ "name": "Second" }));
    first.edit([0, 1], "U");
    assert_eq!(second.edit([0, 1], "a")["revision"], 2);
    assert_eq!(first.wait_for_type("op")["from"], second.welcome["actor"]);
    first.edit([0, 1], "");
    assert_eq!(second.edit([0, 1], "")["revision"], 4);
    assert_eq!([first.text(), second.text(), world.text()], ["U"; 3]);
}

#[test]
fn a_repeat_gets_its_first_ack_again_also_after_a_restart() {
    let (world, mut person) = World::with_plan("ab");
    let (op, first_ack) = (person.send_edit([1, 1], "😎"), person.answer_to(1));
    let ask_ack = person.signal("agent.request", json!({ "id": "q", "text": "Go" }));
    person.edit([0, 0], "x");
    world.kill_channel();
    assert_eq!(world.text(), "xa😎b");
    person.reconnect();
    assert_eq!(person.welcome["last_seq"], 3);
    person.send(op);
    assert_eq!(person.answer_to(1), first_ack);
    person.send(json!({ "type": "signal", "seq": 2, "kind": "agent.request", "revision": 1, "payload": { "id": "q", "text": "Go" } }));
    assert_eq!(person.answer_to(2), ask_ack);
    assert_eq!(world.text(), "xa😎b");
}

#[test]
fn resuming_replays_others_as_ops_and_ones_own_as_acks_from_beyond_memory() {
    let (world, mut person) = World::with_plan("start");
    let mut other = Person::join(&person.url);
    person.send_edit([5, 5], "!");
    other.wait_for_type("op");
    // Enough for a checkpoint, and more than the tail in memory.
    (0..600).for_each(|_| drop(other.edit([0, 0], &"x".repeat(500))));
    world.kill_channel();
    let text = world.text();
    person.reconnect();
    assert_eq!((&person.welcome["revision"], person.welcome.get("content")), (&json!(0), None));
    assert_eq!((person.answer_to(1)["revision"].take(), person.revision), (json!(1), 601));
    assert_eq!(person.text(), text);
}

#[test]
fn a_revision_of_another_history_is_not_resumed() {
    let (_world, mut person) = World::with_plan("text");
    let stamp = person.edit([0, 0], "a")["stamp"].as_u64().unwrap();
    person.edit([0, 0], "b");
    let welcome = |fields| Person::join_with(&person.url, fields).welcome;
    assert_eq!(welcome(json!({ "revision": 1, "stamp": stamp, "content": true }))["content"], "atext");
    for fields in [json!({ "revision": 1, "stamp": stamp ^ 1 }), json!({ "revision": 3 })] {
        let afresh = welcome(fields);
        assert_eq!((&afresh["revision"], &afresh["content"]), (&json!(2), &json!("batext")));
    }
}

#[test]
fn a_new_join_closes_that_clients_old_socket() {
    let (_world, mut old) = World::with_plan("text");
    let mut new = Person::join_with(&old.url, json!({ "client": old.client }));
    while old.receive().is_some() {}
    new.edit([0, 0], "a");
}

#[test]
fn a_malformed_or_misfitting_operation_is_refused_and_the_socket_lives() {
    let (world, mut person) = World::with_plan("hello");
    let ops = [
        "[4]",
        "[5,-1]",
        "[2.5,2.5]",
        "[5,null]",
        "[5,[]]",
        "\"x\"",
        "[-9223372036854775807,1,-9223372036854775807,6]",
        "[18446744073709551615,6]",
        "[5,\"\\ud83d\"]",
    ];
    for (seq, op) in (1..).zip(ops) {
        person.send_text(format!(r#"{{"type":"op","seq":{seq},"revision":0,"op":{op}}}"#));
        assert_eq!(person.answer_to(seq)["code"], "BAD_OP", "{op}");
    }
    person.send(json!({ "type": "op", "seq": 20, "revision": 9, "op": [5] }));
    assert_eq!(person.answer_to(20)["code"], "BAD_OP");
    person.send_text("{broken".into());
    assert_eq!(person.wait_for_type("error")["code"], "INVALID_INPUT");
    person.seq = 20;
    assert_eq!(person.try_edit([0, 0], &"x".repeat(10 << 20))["code"], "TOO_LARGE");
    assert_eq!(
        person.try_signal("ask.request", json!({ "id": "q", "intent": "edit", "range": [0, 6], "text": "" }))
            ["code"],
        "BAD_RANGE"
    );
    assert_eq!((person.edit([5, 5], "!")["revision"].take(), world.text()), (json!(1), "hello!".into()));
}

#[test]
fn a_token_covers_one_plan_and_nothing_more() {
    let (world, person) = World::with_plan("first");
    let other = world.start_again(&["--new", "--handle", "other.json"]);
    let token = other.field("url").split("#token=").nth(1).unwrap();
    for wrong in [token, "", "a_1.41.00"] {
        let mut intruder = Person::connect(&person.url);
        intruder.send_join(json!({ "token": wrong }));
        assert_eq!(
            (intruder.receive().unwrap()["code"].take(), intruder.receive()),
            (json!("UNAUTHORIZED"), None)
        );
    }
    let headers = [("Host", "127.0.0.1"), ("Authorization", &format!("Bearer {token}"))];
    let own = format!("/api/plans/{}", other.field("artifact"));
    for request in
        ["GET /api/plans".into(), format!("DELETE {own}"), "POST /api/stop".into(), "POST /api/seats".into()]
    {
        assert!(http(&person.url, &request, &headers).starts_with("HTTP/1.1 401"), "{request}");
    }
    assert!(http(&person.url, &format!("GET {own}/export"), &headers).starts_with("HTTP/1.1 200"));
}

#[test]
fn a_foreign_host_or_origin_is_forbidden_but_a_forwarded_port_is_not() {
    let world = World::default();
    let started = world.start("text");
    let upgrade = |host: &str, origin: &str| {
        let headers = [
            ("Host", host),
            ("Origin", origin),
            ("Connection", "Upgrade"),
            ("Upgrade", "websocket"),
            ("Sec-WebSocket-Version", "13"),
            ("Sec-WebSocket-Key", "AAAAAAAAAAAAAAAAAAAAAA=="),
        ];
        http(started.field("url"), &format!("GET /api/plans/{}/channel", started.field("artifact")), &headers)
            [9..12]
            .to_owned()
    };
    assert_eq!(
        [upgrade("localhost:9", "http://localhost:9"), upgrade("[::1]:9", "http://[::1]:9")],
        ["101"; 2]
    );
    for (host, origin) in [
        ("site.example", "http://site.example"),
        ("127.0.0.1", "https://site.example"),
        ("127.0.0.1", "null"),
        ("127.0.0.1", "http://localhost.site.example"),
        ("127.0.0.1.site.example", "http://localhost"),
    ] {
        assert_eq!(upgrade(host, origin), "403", "{host} {origin}");
    }
    let page = http(started.field("url"), "GET /p/any", &[("Host", "localhost")]);
    assert!(
        page.contains("content-security-policy: default-src 'none'; script-src 'self';")
            && !page.contains("unsafe-"),
        "{page}"
    );
}

#[test]
fn a_stalled_reader_is_dropped_slows_nobody_and_resumes() {
    let (_world, mut writer) = World::with_plan("");
    let mut stalled = Person::join(&writer.url);
    let block = "x".repeat(1 << 20);
    let gone = |message: &serde_json::Value| message["type"] == "presence" && message["gone"] == true;
    eventually("the stalled reader to be dropped", || {
        writer.edit([0, writer.known_len()], &block);
        writer.sync().iter().any(gone).then_some(())
    });
    writer.edit([0, writer.known_len()], "done");
    stalled.reconnect();
    assert_eq!((stalled.welcome["resumed"].take(), stalled.text()), (json!(true), "done".into()));
}

#[test]
fn cursors_reach_others_at_the_current_revision() {
    let (world, mut first) = World::with_plan("one two");
    world.edit("apply", "one", "zero one").json();
    first.send(json!({ "type": "presence", "revision": 0, "cursor": { "anchor": 7, "head": 4 } }));
    first.sync();
    let seen = Person::join(&first.url).wait_for_type("presence");
    assert_eq!((&seen["revision"], &seen["cursor"]), (&json!(1), &json!({ "anchor": 12, "head": 9 })));
}

#[test]
fn a_thousand_open_requests_are_the_limit() {
    let (_world, mut person) = World::with_plan("text");
    for id in 0..1_000 {
        person.signal("agent.request", json!({ "id": id, "text": "Go" }));
        person.forget();
    }
    assert_eq!(
        person.try_signal("agent.request", json!({ "id": "over", "text": "Go" }))["code"],
        "TOO_LARGE"
    );
    person.signal("request.cancel", json!({ "id": 0 }));
    person.assign("over", "Go");
}
