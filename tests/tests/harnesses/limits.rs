//! What an agent may not do unasked.

use std::{fs, os::unix::fs::symlink};

use planseat_tests::{Ran, Started};
use serde_json::json;

use crate::{Mcp, PLAN, START, world};

#[test]
fn an_allowed_command_refuses_what_needs_permission_until_it_is_asked_for() {
    let world = world();
    let claude = world.claude("s1");
    world.write("empty.py", "");
    world.write("run.sh", "true\n");
    world.write("../outside.md", PLAN);
    let flags = [
        "--server=http://127.0.0.1:1",
        "--allow=bob",
        "--handle=empty.py",
        "--model=@fast",
        "--planner=@fast",
        "--answer-with=codex",
        "--artifact=abc",
        "--for-person",
    ];
    for flag in flags {
        let error = claude.run(&[&START[..], &[flag]].concat()).refused("FORBIDDEN", 1);
        assert!(error["hint"].as_str().unwrap().contains("planseat --ask start"), "{error}");
    }
    claude
        .run(&["start", "--file", "../outside.md", "--detach", "--agent", "x --sync"])
        .refused("FORBIDDEN", 1);
    for list in ["run.sh", "../outside.md"] {
        claude.run(&["tasks", "add", "$(true)", "--in", list]).refused("FORBIDDEN", 1);
        claude.run(&["check", list]).refused("FORBIDDEN", 1);
    }
    assert!(world.channel().is_none());

    claude.run(&[&["--ask"], &START[..], &["--handle=mine.json"]].concat()).json();
    world.write("../input.json", r#"{"text":"Secret"}"#);
    let comment = |args: &[&str]| {
        let args = [args, &["comment", "--input", "@../input.json"]].concat();
        Ran::of(claude.command(&args).env("TMPDIR", world.folder.join("tmp")), b"")
    };
    comment(&[]).refused("FORBIDDEN", 1);
    comment(&["--ask"]).json();
}

#[test]
fn a_tool_that_runs_unasked_refuses_the_same() {
    let world = world();
    world.write(".env", "KEY=1\n");
    let by_rule = (Mcp::start(&mut world.claude("s1").command(&["mcp"])), json!({}));
    let by_codex = (Mcp::start(&mut world.command(&["mcp"])), json!({ "threadId": "t1" }));
    for (mut server, meta) in [by_rule, by_codex] {
        for (tool, fields) in [
            ("start", json!({ "file": "plan.md", "server": "http://127.0.0.1:1" })),
            ("start", json!({ "file": "plan.md", "allow": ["bob"] })),
            ("start", json!({ "file": "plan.md", "handle": "empty.py" })),
            ("start", json!({ "file": "plan.md", "model": "@fast" })),
            ("start", json!({ "file": ".env" })),
            ("check", json!({ "file": ".env" })),
            ("capture", json!({ "file": "plan.md", "server": "http://127.0.0.1:1" })),
            ("add_items", json!({ "in": ".env", "items": ["A"] })),
        ] {
            let answer = server.call_with(meta.clone(), tool, fields.clone());
            assert_eq!(answer["error"]["code"], "FORBIDDEN", "{fields} {answer}");
        }
    }
}

#[test]
fn no_tool_reaches_a_file_outside_the_working_tree() {
    let world = world();
    let outside = world.write("../project-2/secret.md", "- [ ] Secret\n").canonicalize().unwrap();
    let linked = world.write("../project-2/linked.md", "Secret\n");
    world.write(".git/notes.md", "Secret\n");
    symlink(&outside, world.folder.join("link.md")).unwrap();
    symlink(outside.parent().unwrap(), world.folder.join("folder")).unwrap();
    symlink(outside.with_file_name("new.md"), world.folder.join("dangling.md")).unwrap();
    fs::hard_link(linked, world.folder.join("hard.md")).unwrap();
    let mut server = Mcp::start(&mut world.command(&["mcp"]));
    let started = server.call("start", json!({ "file": "plan.md", "sync": true }));

    let paths = [
        outside.to_str().unwrap(),
        "../project-2/secret.md",
        "missing/../../project-2/secret.md",
        "link.md",
        "folder/secret.md",
        "folder/new.md",
        "folder/../project-2/secret.md",
        "dangling.md",
        "hard.md",
        ".git/notes.md",
        "../user/.claude/plans/missing/../../../../project-2/secret.md",
    ];
    for path in paths {
        for (tool, fields) in [
            ("start", json!({ "file": path })),
            ("start", json!({ "file": "plan.md", "handle": path })),
            ("capture", json!({ "file": path })),
            ("check", json!({ "file": path })),
            ("export", json!({ "out": path, "force": true })),
            ("show", json!({ "artifact": path })),
            ("read", json!({ "handle": path })),
            ("respond", json!({ "request": "q1", "text": "A", "candidate": path })),
            ("next_items", json!({ "in": path })),
            ("add_items", json!({ "in": path, "items": ["A"] })),
        ] {
            assert_eq!(server.call(tool, fields.clone())["error"]["code"], "FORBIDDEN", "{tool} {fields}");
        }
    }
    assert_eq!(fs::read_to_string(&outside).unwrap(), "- [ ] Secret\n");
    assert_eq!(fs::read_dir(outside.parent().unwrap()).unwrap().count(), 2);

    assert_eq!(server.call("read", json!({ "handle": started["handle"] }))["content"], PLAN);
    assert_eq!(server.call("export", json!({ "out": world.folder.join("copy.md") }))["ok"], true);
    let own = world.write("../user/.claude/plans/own.md", "# Own\n");
    assert_eq!(server.call("start", json!({ "file": own, "sync": true }))["event"], "started");
}

#[test]
fn a_plan_is_checked_unasked_and_a_wrong_reference_is_no_error() {
    let world = world();
    world.write("src/mailer.rs", "");
    world.write("plan.md", "Modify `src/mailer.rs`.\n");
    let claude = world.claude("s1");
    let mut server = Mcp::start(&mut claude.command(&["mcp"]));
    let checked = server.call("check", json!({ "file": "plan.md" }));
    assert_eq!(checked["references"][0]["status"], "found");
    assert_eq!(checked, claude.run(&["check", "plan.md", "--json"]).json());
    let checked = server.call("check", json!({ "text": "Modify `src/mailr.rs`." }));
    assert_eq!(checked["references"][0]["nearest"], "src/mailer.rs");
}

#[test]
fn the_work_tool_gives_what_the_command_prints() {
    let world = world();
    world.write("plan.md", "Create `src/mailer.rs`.\n");
    world.shell("git init", "").text();
    let claude = world.claude("s1");
    let mut server = Mcp::start(&mut claude.command(&["mcp"]));
    Started(server.call("start", json!({ "file": "plan.md", "sync": true }))).person().approve();
    assert_eq!(server.call("signals", json!({}))["kind"], "plan.approved");
    world.write("src/mailer.rs", "a\n");
    let work = server.call("work", json!({}));
    assert_eq!(work["files"][0]["sections"], json!(["Opening"]));
    assert_eq!(work, claude.run(&["work", "--json"]).json());
}

#[test]
fn every_allowed_tool_exists_and_none_is_destructive() {
    let world = world();
    let listed = Mcp::start(&mut world.command(&["mcp"])).ask("tools/list", json!({}));
    let hints = |name: &str| {
        listed["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name).unwrap()["annotations"]
            .clone()
    };
    let settings = fs::read_to_string(world.folder.join(".claude/settings.json")).unwrap();
    let rules = serde_json::from_str::<serde_json::Value>(&settings).unwrap()["permissions"]["allow"].take();
    let rules = rules.as_array().unwrap().iter().map(|rule| rule.as_str().unwrap());
    let tools: Vec<&str> = rules.filter_map(|rule| rule.strip_prefix("mcp__planseat__")).collect();
    assert!(tools.contains(&"respond") && tools.iter().all(|tool| hints(tool)["destructiveHint"] != true));
    assert_ne!(hints("revise")["readOnlyHint"], true, "it records delivery");
}
