//! A seat's life: starting, its handle, dying and coming back.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    os::unix::fs::PermissionsExt,
    process::Stdio,
};

use planseat_seat::Handle;
use planseat_tests::{Person, Process, Ran, Started, World, eventually, program, signal};
use serde_json::json;

fn mode(path: impl AsRef<std::path::Path>) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn the_example_handle_has_exactly_the_real_fields() {
    let example: serde_json::Value = serde_json::from_str(include_str!("../../handle.example.json")).unwrap();
    assert_eq!(json!(serde_json::from_value::<Handle>(example.clone()).unwrap()), example);
}

#[test]
fn a_seats_files_are_private_and_out_of_git_and_its_port_wants_the_token() {
    let world = World::default();
    let git = |args: &[&str]| Ran::of(world.inside("git").args(args), b"").text().to_owned();
    git(&["init", "-q"]);
    world.write("my [plans]/plan.md", "text");
    world.run(&["start", "--file", "my [plans]/plan.md", "--detach"]).json();
    let path = world.folder.join("my [plans]/plan.collab.json");
    world.run(&["draft", "--handle", path.to_str().unwrap()]).json();
    assert_eq!(git(&["ls-files", "--others", "--exclude-standard"]), "my [plans]/plan.md\n");
    assert_eq!((mode(&path), mode(&world.home)), (0o600, 0o700));
    assert_eq!(Ran::of(world.inside("find").arg(&world.home).args(["-perm", "/077"]), b"").text(), "");
    for request in
        ["GET / HTTP/1.0", "POST /verb HTTP/1.0", "POST /verb HTTP/1.0\r\nAuthorization: Bearer wrong"]
    {
        let mut stream = TcpStream::connect(("127.0.0.1", Handle::read(&path).unwrap().port)).unwrap();
        write!(stream, "{request}\r\n\r\n").unwrap();
        assert!(std::io::read_to_string(stream).unwrap().starts_with("HTTP/1.0 401"), "{request}");
    }
}

#[test]
fn a_write_survives_killing_the_seat_and_the_channel_the_moment_it_succeeds() {
    let world = World::default();
    let first = world.start("Use Redis.");
    let (seat, channel) = (world.handle().pid, world.channel().unwrap().pid);
    world.verb("apply", json!({ "revision": 0, "text": "Use Redis. Twice." })).json();
    signal("KILL", seat);
    signal("KILL", channel);
    eventually("both to die", || {
        (world.channel().is_none() && Handle::all_in(&world.folder).is_empty()).then_some(())
    });
    world.run(&["read"]).refused("HANDLE_INVALID", 3);
    let second = world.start_again(&[]);
    assert_eq!(
        (&second.0["resumed"], second.field("actor"), second.field("url")),
        (&json!(true), first.field("actor"), first.field("url"))
    );
    assert_eq!([world.text(), first.person().text()], ["Use Redis. Twice."; 2]);
}

#[test]
fn of_seats_started_at_the_same_instant_exactly_one_runs() {
    let world = World::default();
    world.write("plan.md", "text");
    let mut seats: Vec<Process> = (0..4).map(|_| world.spawn(&["start", "--file", "plan.md"])).collect();
    let mut losers: Vec<Process> = seats.extract_if(.., |seat| seat.try_line().is_none()).collect();
    assert_eq!(seats.len(), 1);
    for loser in &mut losers {
        assert_eq!(loser.exit_status(), Some(1));
        assert!(
            std::io::read_to_string(loser.child.stderr.take().unwrap()).unwrap().contains("HANDLE_IN_USE")
        );
    }
    assert_eq!(world.text(), "text");
}

#[test]
fn an_empty_handle_is_taken_over_and_any_other_file_is_left_alone() {
    let world = World::default();
    world.write("plan.md", "text");
    for content in ["notes", r#"{"port":80,"token":"t","host":"db"}"#] {
        let path = world.write("plan.collab.json", content);
        world.run(&["start", "--file", "plan.md", "--detach"]).refused("FILE_EXISTS", 1);
        assert_eq!(fs::read_to_string(path).unwrap(), content);
    }
    let path = world.write("plan.collab.json", "");
    world.start_again(&[]);
    assert_eq!(mode(path), 0o600);
}

#[test]
fn one_port_serves_every_plan_although_the_default_is_taken_and_it_is_remembered() {
    let world = World::default();
    // If this fails, the port is taken all the same.
    let _occupied = TcpListener::bind("127.0.0.1:7367");
    let start = |name: &str| {
        world.write(name, name);
        Started(
            Ran::of(world.command(&["start", "--file", name, "--detach"]).env_remove("PLANSEAT_PORT"), b"")
                .json(),
        )
    };
    let plans = ["a.md", "b.md", "c.md"].map(start);
    assert!(plans.iter().all(|plan| plan.field("url").starts_with(&world.channel().unwrap().url)));
    world.run(&["read"]).refused("HANDLE_INVALID", 3);
    world.run(&["serve", "--stop"]).json();
    assert!(!world.folder.join("a.collab.json").exists());
    start("d.md");
    assert_eq!(plans.map(|plan| plan.person().text()), ["a.md", "b.md", "c.md"]);
}

#[test]
fn a_changed_file_begins_a_new_plan_and_an_export_resumes_the_old() {
    let (world, mut person) = World::with_plan("one");
    person.type_after("one", " two");
    let exported = world.run(&["export"]).stdout;
    person.type_after("two", " three");
    world.run(&["stop"]).json();
    let resumed = world.start(exported);
    assert_eq!((&resumed.0["resumed"], world.text()), (&json!(true), "one two three".into()));
    world.run(&["stop"]).json();
    let new = world.start("something else");
    assert_eq!((&new.0["resumed"], new.field("previous")), (&json!(false), resumed.field("artifact")));
    assert!(new.field("url").ends_with(person.records()["plan"]["successor"].as_str().unwrap()));
}

#[test]
fn a_plan_from_standard_input_gets_a_handle_named_after_it_and_can_be_joined_again() {
    let world = World::default();
    let first = Started(Ran::of(&mut world.command(&["start", "--file", "-", "--detach"]), b"piped").json());
    let handle = format!("{}.collab.json", first.field("artifact"));
    world.kill_seat(&handle);
    let command = first.person().records()["agents"][0]["command"].take();
    let again = Started(Ran::of(world.inside("sh").args(["-c", command.as_str().unwrap()]), b"").json());
    assert_eq!((again.field("actor"), world.text()), (first.field("actor"), "piped".into()));
    world.run(&["start", "--artifact", "nosuchplan", "--detach"]).refused("NOT_FOUND", 1);
}

#[test]
fn a_signal_ends_a_seat_and_deletes_its_handle_but_the_page_goes_on() {
    let world = World::default();
    world.write("plan.md", "text");
    for name in ["INT", "TERM"] {
        let mut seat = world.spawn(&["start", "--file", "plan.md"]);
        let mut person = Started(seat.line()).person();
        signal(name, seat.child.id());
        assert_eq!((seat.exit_status(), world.folder.join("plan.collab.json").exists()), (Some(0), false));
        person.wait_for(|message| message["seats"] == json!([]));
        person.edit([0, 0], "a");
    }
}

#[test]
fn a_seat_that_starts_right_after_a_stop_is_primary() {
    let (world, _person) = World::with_plan("text");
    for name in ["Second", "Third"] {
        world.run(&["stop"]).json();
        assert_eq!(world.start_again(&["--agent", name]).field("role"), "primary");
    }
}

#[test]
fn a_full_or_closed_stdout_neither_stalls_nor_ends_the_seat() {
    let world = World::default();
    world.write("plan.md", "text");
    let mut seat = world.command(&["start", "--file", "plan.md"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut stdout = BufReader::new(seat.stdout.take().unwrap());
    let mut person =
        Started(serde_json::from_str(&stdout.by_ref().lines().next().unwrap().unwrap()).unwrap()).person();
    (0..8).for_each(|id| person.assign(&format!("q{id}"), &"x".repeat(60_000)));
    assert_eq!(world.next_signal()["payload"]["id"], "q0");
    drop(stdout);
    person.assign("last", "Go");
    assert_eq!(world.next_signal()["payload"]["id"], "q1");
    world.run(&["stop"]).json();
    assert!(seat.wait().unwrap().success());
}

#[test]
fn a_newer_binary_replaces_the_channel_and_the_seats_stay() {
    let (world, person) = World::with_plan("text");
    let older = world.channel().unwrap().pid;
    let newer = world.folder.join("newer");
    Ran::of(world.inside("cp").arg(program()).arg(&newer), b"").text();
    Ran::of(world.inside(&newer).args(["start", "--file", "plan.md", "--handle", "h", "--detach"]), b"")
        .json();
    assert_ne!(world.channel().unwrap().pid, older);
    assert_eq!([world.text(), Person::join(&person.url).text()], ["text"; 2]);
    world.run(&["stop", "--handle", "h"]).json();
}

#[test]
fn verbs_never_go_through_a_proxy() {
    let (world, _person) = World::with_plan("text");
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    proxy.set_nonblocking(true).unwrap();
    let url = format!("http://{}", proxy.local_addr().unwrap());
    Ran::of(
        world.command(&["read"]).envs([("HTTP_PROXY", &url), ("ALL_PROXY", &url)]).env_remove("NO_PROXY"),
        b"",
    )
    .json();
    assert!(proxy.accept().is_err());
}

#[test]
fn a_detached_seat_reads_standard_input_under_its_other_names() {
    for name in ["/dev/stdin", "/dev/fd/0"] {
        let world = World::default();
        let start = ["start", "--file", name, "--detach", "--handle", "piped.json"];
        Ran::of(&mut world.command(&start), b"piped").json();
        assert_eq!(world.text(), "piped");
    }
    let world = World::default();
    let started = Ran::of(&mut world.command(&["start", "--file", "/dev/fd/0", "--detach"]), b"piped");
    assert!(Started(started.json()).field("handle").starts_with(world.folder.to_str().unwrap()));
}

#[test]
fn an_empty_handle_variable_counts_as_unset() {
    let (world, _) = World::with_plan("one");
    assert_eq!(Ran::of(world.command(&["read"]).env("PLANSEAT_HANDLE", ""), b"").json()["content"], "one");
}

#[test]
fn a_verb_finds_the_only_live_handle_whatever_its_name() {
    let world = World::default();
    world.write("plan.md", "text");
    world.start_again(&["--handle", ".seat"]);
    assert_eq!(world.text(), "text");
}
