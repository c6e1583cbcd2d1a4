//! Bad input gets the contract's error, and changes nothing.

use planseat_tests::{Person, Process, Started, World, eventually, program, signal};
use serde_json::json;

#[test]
fn a_bad_draft_is_refused_with_its_cause_and_leaves_nothing_behind() {
    let world = World::default();
    world.write("latin1.md", b"Gr\xfc\xdfe");
    world.write("utf16-without-bom.md", b"a\0b\0");
    world.write("image.png", b"\x89PNG\r\n\x1a\n\0\0");
    world.write("huge.md", "x".repeat((10 << 20) + 1));
    for (file, code, status, cause) in [
        ("missing.md", "INVALID_INPUT", 2, "No such file"),
        (".", "INVALID_INPUT", 2, "directory"),
        ("latin1.md", "INVALID_INPUT", 2, "encoding"),
        ("utf16-without-bom.md", "INVALID_INPUT", 2, "encoding"),
        ("image.png", "INVALID_INPUT", 2, "binary"),
        ("huge.md", "TOO_LARGE", 1, "10 MB"),
        ("/dev/zero", "TOO_LARGE", 1, "10 MB"),
    ] {
        let error = world.run(&["start", "--file", file, "--detach"]).refused(code, status);
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
    }
    assert_eq!((std::fs::read_dir(&world.folder).unwrap().count(), world.home.exists()), (4, false));
}

#[test]
fn bad_usage_and_bad_json_name_the_cause() {
    let (world, _person) = World::with_plan("text");
    for (args, cause) in [
        (&["suggest", "--input", "{broken"][..], "not valid JSON"),
        (&["suggest", "--input", "[]"], "object"),
        (&["suggest", "--input", "@missing.json"], "missing.json"),
        (&["suggest", "--input", r#"{"revision":0,"rnage":[0,1],"text":""}"#], "`rnage`"),
        (&["suggest", "--input", r#"{"revision":0,"range":[-1,1],"text":""}"#], "range"),
        (&["apply", "--input", r#"{"edits":[{"quote":"t","text":"","sectoin":"A"}]}"#], "`edits.0.sectoin`"),
        (&["run", "--input", r#"{"to":"all","payload":{"run":"r","state":"resting"}}"#], "resting"),
        (
            &[
                "signals",
                "--input",
                r#"{"kind":"agent.reply","payload":{"request":"q","text":"","extra":1}}"#,
            ],
            "extra",
        ),
        (&["log", "post", "plan.updated", "--input", r#"{"risk":"some","summary":""}"#], "risk"),
        (&["signals", "--timeout", "soon"], "seconds"),
        (&["read", "--bogus"], "--bogus"),
        (&["suggest"], "--input"),
    ] {
        let error = world.run(args).refused("INVALID_INPUT", 2);
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
    }
    world.verb("suggest", json!({ "revision": 0, "range": [2, 5], "text": "x" })).refused("BAD_RANGE", 1);
    world.verb("apply", json!({ "revision": 0, "text": "x".repeat((10 << 20) + 1) })).refused("TOO_LARGE", 1);
    world
        .verb("signals", json!({ "kind": "plan.approved", "to": "all", "payload": { "revision": 0 } }))
        .refused("FORBIDDEN", 1);
    assert_eq!(world.read()["revision"], 0);
}

/// With `TMPDIR` on a file system of 2,400 KB, the disk is really full before any limit is reached.
#[test]
fn on_a_full_disk_nothing_is_acknowledged_and_nothing_acknowledged_is_lost() {
    let world = World::default();
    let ballast = world.write("ballast", vec![1; 2_000 << 10]);
    // A limit on the size of files fails writes as a full disk does, and needs no privileges.
    let serve = Process::of(
        world.inside("sh").args(["-c", "trap '' XFSZ; ulimit -f 2000; exec \"$0\" serve"]).arg(program()),
    );
    serve.event("listening");
    let mut person = world.start("").person();
    let block = "x".repeat(10_000);
    let kinds = ["op", "comment.add", "agent.request"];
    let send = |person: &mut Person, kind: &str| match kind {
        "op" => person.try_edit([0, 0], &block),
        _ => person.try_signal(kind, json!({ "id": person.seq, "text": block })),
    };
    let (mut acknowledged, mut refused) = ([0; 3], [false; 3]);
    eventually("the disk to refuse every kind", || {
        for (index, kind) in kinds.iter().enumerate() {
            let answer = send(&mut person, kind);
            if answer["type"] == "ack" {
                acknowledged[index] += 1;
            } else {
                assert_eq!(answer["code"], "STORE_FAILED");
                println!("{kind}: {}", answer["message"]);
                refused[index] = true;
                person.reconnect();
            }
        }
        (refused == [true; 3]).then_some(())
    });
    assert!(!acknowledged.contains(&0), "the disk was full from the start");
    world
        .verb("apply", json!({ "revision": person.revision, "text": "y".repeat(900_000) }))
        .refused("STORE_FAILED", 1);
    let stored = |person: &Person| {
        let (text, records) = (world.text(), person.records());
        let count = |kind: &str| records[kind].as_array().map_or(0, Vec::len);
        [text.matches(&block).count(), count("comments"), count("requests")]
    };
    assert_eq!(stored(&person), acknowledged);

    std::fs::remove_file(ballast).unwrap();
    drop(serve);
    assert_eq!(stored(&person), acknowledged);
    person.reconnect();
    assert!(kinds.iter().all(|kind| send(&mut person, kind)["type"] == "ack"));
    assert_eq!(stored(&person), acknowledged.map(|count| count + 1));
}

#[test]
fn a_write_whose_seat_dies_under_it_has_an_unknown_outcome() {
    let world = World::default();
    world.write("plan.md", "text");
    let seat = world.spawn(&["start", "--file", "plan.md"]);
    let person = Started(seat.line()).person();
    let channel = world.channel().unwrap().pid;
    let port = format!(":{:04X}", world.handle().port);
    signal("STOP", channel);
    let mut apply = world.spawn(&["apply", "--input", r#"{"revision":0,"text":"new"}"#]);
    let connected = |line: &str| {
        line.split_whitespace().nth(1).is_some_and(|local| local.ends_with(&port)) && line.contains(" 01 ")
    };
    eventually("the verb to connect", || {
        std::fs::read_to_string("/proc/net/tcp").unwrap().lines().any(connected).then_some(())
    });
    drop(seat);
    signal("CONT", channel);
    assert_eq!(apply.exit_status(), Some(3));
    assert!(std::io::read_to_string(apply.child.stderr.take().unwrap()).unwrap().contains("OUTCOME_UNKNOWN"));
    assert!(["text", "new"].contains(&Person::join(&person.url).text().as_str()));
}

#[test]
fn a_store_that_is_damaged_or_from_a_newer_version_is_an_error_not_an_empty_plan() {
    let world = World::default();
    world.start("text");
    for (damage, cause) in [
        ("UPDATE entries SET entry = '{' WHERE position = 1", "unreadable"),
        ("PRAGMA user_version = 99", "newer"),
    ] {
        world.run(&["serve", "--stop"]).json();
        rusqlite::Connection::open(world.home.join("plans.sqlite")).unwrap().execute_batch(damage).unwrap();
        let error = world.run(&["start", "--file", "plan.md", "--detach"]).refused("STORE_FAILED", 1);
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
    }
}
