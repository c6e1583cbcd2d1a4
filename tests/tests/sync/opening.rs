//! Which plan and which seat a file leads to.

use std::os::unix::fs::symlink;

use planseat_seat::Handle;
use planseat_tests::{Ran, Started, World, program};
use serde_json::{Value, json};

use crate::{FILE, PLAN, Scene, repository, start};

fn open(world: &World, file: &str) -> Started {
    Started(world.run(&[file, "--json"]).json())
}

#[test]
fn the_persons_seat_is_no_agent_and_gives_way_to_one() {
    let world = repository(PLAN);
    let opened = open(&world, FILE);
    assert_eq!(world.run(&["open", FILE]).text().trim(), opened.field("url"));
    let mut person = opened.person();
    assert_eq!((world.text(), person.records()["agents"].take()), (PLAN.into(), json!([])));
    person.assign("q1", "Add a step");

    let started = start(&world, FILE);
    assert_eq!(
        ["artifact", "resumed", "waiting", "role"].map(|field| started.0[field].clone()),
        [opened.0["artifact"].clone(), json!(true), json!(1), json!("primary")]
    );
    assert!(Handle::read(opened.field("handle").as_ref()).is_err());
    let seat = || Handle::read(started.field("handle").as_ref()).unwrap();
    let first = seat();
    for again in [start(&world, FILE), open(&world, FILE)] {
        assert_eq!((again.field("handle"), seat()), (started.field("handle"), first.clone()));
    }
    assert_eq!(world.next_signal()["payload"]["id"], "q1");
}

#[test]
fn an_agent_can_also_answer_through_the_persons_seat_or_with_none() {
    let world = repository(PLAN);
    let mut person = open(&world, FILE).person();
    person.assign("q1", "Use NATS");
    assert!(world.run(&["revise", FILE]).text().contains("Use NATS"));
    world.write(FILE, PLAN.replace("Redis", "NATS"));
    world.run(&["capture", "--file", FILE]).json();
    let request = person.all_records("requests").remove(0);
    assert_eq!(
        (&request["reply"]["outcome"], person.text()),
        (&json!("changed"), PLAN.replace("Redis", "NATS"))
    );

    person.assign("q2", "And now?");
    assert_eq!(world.next_signal()["payload"]["id"], "q2");
}

#[test]
fn starts_at_the_same_moment_make_one_plan_and_one_seat() {
    let world = repository(PLAN);
    let starts: Vec<_> = (0..4).map(|_| world.spawn(&["start", "--file", FILE, "--sync"])).collect();
    let seats: Vec<_> =
        starts.iter().map(|start| start.line()).map(|it| json!([it["artifact"], it["handle"]])).collect();
    assert!(seats.iter().all(|seat| *seat == seats[0]), "{seats:?}");
}

#[test]
fn verbs_find_the_seat_from_any_folder_and_a_file_stands_for_a_handle_or_an_id() {
    let world = repository(PLAN);
    let first = Started(world.run(&["start", "--file", FILE, "--detach"]).json());
    world.write("src/main.rs", "");
    let read_in =
        |folder: &str| Ran::of(world.command(&["read"]).current_dir(world.folder.join(folder)), b"");
    assert!(["", "src", "docs/plans"].iter().all(|folder| read_in(folder).json()["content"] == PLAN));

    world.write("notes/other.md", "# Other\n");
    start(&world, "notes/other.md");
    assert_eq!(
        [read_in("notes"), read_in("docs/plans")].map(|it| it.json()["content"].take()),
        ["# Other\n", PLAN]
    );
    assert!(read_in("src").refused("HANDLE_INVALID", 3)["message"].as_str().unwrap().contains("other.md"));
    assert_eq!(world.run(&["read", "--handle", FILE]).json()["content"], PLAN);
    for command in [&["show", FILE][..], &["export", "--artifact", FILE]] {
        assert_eq!(world.run(command).text(), PLAN);
    }
    world.run(&["show", "src/main.rs"]).refused("NOT_FOUND", 1);
    assert_eq!(world.run(&["delete", FILE, "--json"]).json()["artifact"], first.0["artifact"]);
}

#[test]
fn an_agent_syncs_only_markdown_in_its_working_tree_or_a_harnesss_plan() {
    let world = repository(PLAN);
    let outside = world.write("../outside.md", PLAN);
    symlink(&outside, world.folder.join("link.md")).unwrap();
    world.write(".env", "KEY=1");
    world.write(".git/notes.md", PLAN);
    for file in ["../outside.md", "link.md", ".env", ".git/notes.md"] {
        world.run(&["start", "--file", file, "--sync"]).refused("FORBIDDEN", 1);
    }
    world.run(&["start", "--file", "typo.md", "--sync"]).refused("INVALID_INPUT", 2);
    assert_eq!(world.run(&["list", "--json"]).json()["plans"], json!([]));

    start(&world, world.write("../user/.claude/plans/quiet-otter.md", PLAN).to_str().unwrap());
    assert_eq!(world.text(), PLAN);
    assert_eq!(world.run(&["list", "--json"]).json()["plans"][0]["repository"], "project");
    open(&world, "../outside.md");
}

#[test]
fn a_synced_plan_stays_so_whichever_command_opens_it() {
    let mut scene = Scene::new();
    let artifact = scene.started.field("artifact").to_owned();
    let commands = [
        &["start", "--file", FILE, "--detach"][..],
        &["start", "--artifact", &artifact, "--detach"],
        &["open", &artifact],
    ];
    for command in commands {
        scene.world.run(&["stop"]).json();
        scene.shell("echo '- [ ] More' >> FILE");
        scene.person.type_after("# Retry", "!");
        let both = scene.file().replace("# Retry", "# Retry!");
        assert!(scene.world.run(command).text().contains(&artifact));
        assert_eq!((scene.file(), scene.person.text()), (both.clone(), both));
    }
    let exported = scene.world.run(&["export", "--out", FILE]).json();
    assert_eq!(exported["synced"], true);
    scene.world.run(&["export", "--out", FILE, "--pending", "keep", "--force"]).refused("FILE_EXISTS", 1);
}

#[test]
fn a_plan_that_was_not_synced_becomes_so_by_a_merge_as_the_hint_of_export_says() {
    let (world, mut person) = World::with_plan(PLAN);
    person.replace("Redis", "NATS");
    world.run(&["export", "--out", "plan.md"]).json();
    person.replace("NATS", "Kafka");
    world.shell("sed -i 's/an hour/a day/' plan.md", "").text();
    let hint = world.run(&["export", "--out", "plan.md"]).refused("FILE_EXISTS", 1)["hint"].take();
    assert!(hint.as_str().is_some_and(|hint| hint.contains("`planseat FILE`") && !hint.contains("--force")));

    assert_eq!(
        open(&world, "plan.md").field("handle"),
        world.folder.join("plan.collab.json").to_str().unwrap()
    );
    let both = PLAN.replace("Redis", "Kafka").replace("an hour", "a day");
    assert_eq!((world.shell("cat plan.md", "").text(), person.text()), (both.as_str(), both.clone()));
}

#[test]
fn a_file_resumes_the_plan_whose_text_it_holds() {
    let world = World::default();
    let artifact = |flags: &[&str]| {
        let started = world.start_again(flags);
        world.run(&["stop"]).json();
        started.0["artifact"].clone()
    };
    world.write("plan.md", PLAN);
    let first = artifact(&[]);
    world.write("plan.md", PLAN.replace("Redis", "NATS"));
    assert_ne!(artifact(&[]), first);
    world.run(&["export", "--artifact", first.as_str().unwrap(), "--out", "plan.md", "--force"]).json();
    assert_eq!(artifact(&[]), first);

    let captured = world.capture("# Another\n");
    world.write("plan.md", "# Another\n\nWith more.\n");
    world.run(&["capture", "--file", "plan.md", "--artifact", captured.field("artifact")]).json();
    captured.person().type_after("more", " words");
    assert_eq!(artifact(&[]), captured.0["artifact"]);
}

#[test]
fn a_seat_that_mcp_starts_with_sync_outlives_it() {
    let world = repository(PLAN);
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "t", "version": "1" } });
    let call = json!({ "name": "start", "arguments": { "file": FILE, "sync": true } });
    let mut server = planseat_tests::Process::of(world.command(&["mcp"]).stdin(std::process::Stdio::piped()));
    for (id, method, params) in [(1, "initialize", hello), (2, "tools/call", call)] {
        let line = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        std::io::Write::write_all(server.child.stdin.as_mut().unwrap(), format!("{line}\n").as_bytes())
            .unwrap();
        assert_ne!(server.line()["result"]["isError"], true);
    }
    server.child.stdin.take();
    server.exit_status();
    world.write(FILE, PLAN.replace("Redis", "NATS"));
    assert!(world.text().contains("NATS"));
}

#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_help_is_short_and_errors_are_sentences() {
    let world = World::default();
    let on_terminal = |arguments: &str| {
        let line = format!("'{}' {arguments}", program().display());
        String::from_utf8(Ran::of(world.inside("script").args(["-qc", &line, "/dev/null"]), b"").stdout)
            .unwrap()
    };
    assert!(on_terminal("").contains("planseat plan.md") && on_terminal("").lines().count() < 12);
    assert!(on_terminal("--help").contains("For an agent with a seat:"));
    assert!(on_terminal("typo.md").starts_with("Error: there is no file typo.md.\r\nCheck the name."));
    assert!(serde_json::from_str::<Value>(&on_terminal("typo.md --json")).is_ok());
    world.run(&["typo.md"]).refused("INVALID_INPUT", 2);
    assert!(on_terminal("plan").contains("give its file's whole name"));

    world.write("list", "# A file with a command's name\n");
    assert!(world.run(&["list"]).text().starts_with("No plans yet"));
    assert_eq!(open(&world, "./list").0["event"], "started");
}

#[test]
fn in_a_subfolder_the_plan_at_the_root_is_suggested() {
    let world = repository(PLAN);
    let below = world.write("src/a.rs", "").with_file_name("");
    let refusal = Ran::of(world.command(&[FILE]).current_dir(below), b"").refused("INVALID_INPUT", 2);
    assert!(refusal.to_string().contains("Did you mean"), "{refusal}");
}
