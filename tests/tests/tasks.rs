//! `planseat tasks` on files, with no seat and no channel.

use std::fs;

use planseat_tests::{Ran, World};
use serde_json::{Value, json};

const LIST: &str = "\
# Retries

- [x] Add the column ^t1 risk:low area:db
- [~] Write the worker ^t2 after:^t1 @ada #backend est:2h due:2001-02-01
  - [?] Fifty rows at a time, or more?
- [ ] 发布 ^t3 after:^t2

```
- [ ] A sample
```
";

fn with_list(content: impl AsRef<[u8]>) -> World {
    let world = World::default();
    world.write(".git/HEAD", "ref: refs/heads/main\n");
    world.write("TASKS.md", content);
    world
}

#[track_caller]
fn tasks(world: &World, args: &[&str]) -> Value {
    world.run(&[&["tasks"], args, &["--json"]].concat()).json()
}

fn bytes(world: &World) -> Vec<u8> {
    fs::read(world.folder.join("TASKS.md")).expect("the list exists")
}

#[test]
fn people_get_text_and_no_channel_starts() {
    let world = with_list(LIST);
    assert_eq!(world.run(&["tasks", "list"]).text(), "TASKS.md  1 of 3 done, 2 ready, 1 waiting, 1 late\n");
    assert_eq!(
        world.run(&["tasks", "next", "--who", "ada", "--limit", "1"]).text(),
        "TASKS.md:4  [~] Write the worker ^t2 @ada #backend est:2h due:2001-02-01  · Retries\n"
    );
    assert!(world.run(&["tasks", "tree"]).text().ends_with("TASKS.md:6    [ ] 发布 ^t3 (waits for ^t2)\n"));
    let ticked = world.run(&["tasks", "tick", "worker"]);
    assert!(ticked.text().starts_with("--- a/TASKS.md\n+++ b/TASKS.md\n@@ "));
    assert!(ticked.text().ends_with("No longer waiting:\nTASKS.md:6  [ ] 发布 ^t3  · Retries\n"));
    assert_eq!(world.run(&["tasks", "tick", "^t2"]).text(), "Nothing to change.\n");
    assert!(!world.home.exists());
}

#[test]
fn every_spelling_reads_the_same_and_a_tick_changes_one_byte() {
    let utf16 = format!("\u{feff}{LIST}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spellings = [
        format!("\u{feff}{LIST}"),
        LIST.replace('\n', "\r\n"),
        LIST.replacen('\n', "\r\n", 3),
        LIST.replace('\n', "\r"),
        LIST.trim_end().into(),
        LIST.replace("- [", "* [").replace("[x]", "[X]"),
        LIST.replace("- [", "+\t[").replace("\n  ", "\n\t"),
        LIST.replace("- [", "1. ["),
    ];
    let expected = tasks(&with_list(LIST), &["tree"]);
    for before in spellings.map(String::into_bytes).into_iter().chain([utf16]) {
        let world = with_list(&before);
        assert_eq!(tasks(&world, &["tree"]), expected);
        tasks(&world, &["tick", "发布", "^t1"]);
        let after = bytes(&world);
        let changed: Vec<_> = before.iter().zip(&after).filter(|(old, new)| old != new).collect();
        assert_eq!((changed, after.len()), (vec![(&b' ', &b'x')], before.len()));
    }
}

#[test]
fn a_refused_write_says_why_and_writes_nothing() {
    let world = with_list(LIST);
    for (args, code, status, cause) in [
        (&["tick", "^t3", "the"][..], "TASK_AMBIGUOUS", 1, "TASKS.md:3 Add the column; TASKS.md:4 Write"),
        (&["tick", "sample"], "NOT_FOUND", 1, "sample"),
        (&["set", "^t3", "due", "01/02/2027"], "VALIDATION_ERROR", 1, "YYYY-MM-DD"),
        (&["set", "^t1", "after:^t3"], "VALIDATION_ERROR", 1, "error[CYCLE]"),
        (&["add", "one", "two after:^t9"], "VALIDATION_ERROR", 1, "TASKS.md:13:17: error[UNKNOWN_KEY]"),
        (&["mark", "^t1", "finished"], "INVALID_INPUT", 2, "not a mark"),
        (&["find", "due:1/2/2027"], "INVALID_INPUT", 2, "ambiguous"),
        (&["next", "--in", "OTHER.md"], "NOT_FOUND", 1, "OTHER.md"),
    ] {
        let error = world.run(&[&["tasks"], args].concat()).refused(code, status);
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
    }
    assert_eq!(bytes(&world), LIST.as_bytes());
    with_list(b"- [ ] caf\xe9").run(&["tasks", "tick", "caf"]).refused("INVALID_INPUT", 2);
}

#[test]
fn check_fails_on_errors_and_when_strict_on_warnings() {
    let world = with_list("- [ ] one est:soon\n");
    assert!(world.run(&["tasks", "check"]).text().starts_with("TASKS.md:1:15: warning[BAD_ESTIMATE]: "));
    assert_eq!(world.run(&["tasks", "check", "--strict"]).status, 1);
    world.write("TASKS.md", "- [ ] one after:^two\n");
    let ran = world.run(&["tasks", "check", "--json"]);
    let problems: Value = serde_json::from_slice(&ran.stdout).unwrap();
    assert_eq!(
        (ran.status, &problems[0]["code"], &problems[0]["column"]),
        (1, &json!("UNKNOWN_KEY"), &json!(17))
    );
}

#[test]
#[cfg(unix)]
fn a_graft_stays_inside_the_repository() {
    let world = with_list("- [[plans/api]]\n- [[../outside.md]]\n- [[link.md]]\n- [[plans]]\n");
    let outside = world.write("../outside.md", "- [ ] private\n");
    std::os::unix::fs::symlink(&outside, world.folder.join("link.md")).unwrap();
    world.write("plans/api.md", format!("- [ ] route\n- [[../TASKS.md]]\n- [[{}]]\n", outside.display()));
    let problems: Vec<Value> =
        serde_json::from_slice(&world.run(&["tasks", "check", "--json"]).stdout).unwrap();
    assert_eq!(
        problems.iter().map(|problem| &problem["code"]).collect::<Vec<_>>(),
        ["OUTSIDE_GRAFT", "OUTSIDE_GRAFT", "MISSING_GRAFT", "CIRCULAR_GRAFT", "OUTSIDE_GRAFT"]
    );
    world.run(&["tasks", "tick", "private"]).refused("NOT_FOUND", 1);
    assert_eq!(tasks(&world, &["tick", "route", "--in", "plans"])["ticked"][0]["file"], "plans/api.md");

    fs::rename(world.folder.join("link.md"), world.folder.join("TASKS.md")).unwrap();
    world.run(&["tasks", "add", "planted"]).refused("FORBIDDEN", 1);
    assert_eq!(tasks(&world, &["list", "--in", "TASKS.md"])[0]["total"], 1);
}

#[test]
fn git_can_apply_the_diff_of_a_write() {
    let list = (1..=20).map(|n| format!("- [ ] Step ^k{n}")).collect::<Vec<_>>().join("\n");
    for (before, args) in [
        (list.clone(), &["tick", "^k6", "^k12", "^k20"][..]),
        (list.replace('\n', "\r\n"), &["add", "More"]),
        (String::new(), &["add", "First"]),
    ] {
        let (ours, theirs) = (with_list(&before), World::default());
        theirs.write("TASKS.md", &before);
        let diff = tasks(&ours, args)["diff"].take();
        Ran::of(theirs.inside("git").arg("apply"), diff.as_str().unwrap().as_bytes()).text();
        assert_eq!(bytes(&theirs), bytes(&ours));
    }
    let diff = tasks(&with_list(list), &["tick", "^k6"])["diff"].take();
    assert!(diff.as_str().unwrap().contains("@@ -3,7 +3,7 @@\n - [ ] Step ^k3\n"), "{diff}");
}

#[test]
fn writers_at_once_lose_nothing_and_leave_no_file() {
    let world = World::default();
    world.write("TASKS.md", "- [[part/more.md]]\n");
    let more = world.write("part/more.md", (0..12).map(|n| format!("- [ ] old ^k{n}\n")).collect::<String>());
    let mut writers = Vec::new();
    for n in 0..12 {
        writers.push(world.spawn(&["tasks", "tick", &format!("^k{n}")]));
        writers.push(world.spawn(&["tasks", "add", &format!("new ^n{n}"), "--in", "part/more.md"]));
        writers.push(world.spawn(&["tasks", "add", &format!("top ^t{n}")]));
    }
    assert!(writers.iter_mut().all(|writer| writer.exit_status() == Some(0)));
    let tally = &tasks(&world, &["list"])[0];
    assert_eq!((&tally["done"], &tally["total"]), (&json!(12), &json!(36)));
    let files = |folder: &std::path::Path| fs::read_dir(folder).unwrap().count();
    assert_eq!((files(&world.folder), files(more.parent().unwrap())), (2, 1));
}

#[test]
fn the_instructions_are_one_block_that_is_kept_current() {
    let world = World::default();
    let block = world.run(&["mcp", "--instructions"]).text().replace('\n', "\r\n");
    let write = || world.run(&["mcp", "--instructions", "--write", "AGENTS.md"]);
    let path = world.write("AGENTS.md", "# Mine\r\nBe brief.");
    assert_eq!(
        (write().json()["changed"].take(), write().json()["changed"].take()),
        (json!(true), json!(false))
    );
    let current = format!("# Mine\r\nBe brief.\r\n\r\n{block}");
    assert_eq!(fs::read_to_string(&path).unwrap(), current);

    world.write("AGENTS.md", current.replace("next_items", "outdated") + "Mine too.\n");
    write().json();
    assert_eq!(fs::read_to_string(&path).unwrap(), current.clone() + "Mine too.\n");
    world.write("AGENTS.md", current.replace("<!-- planseat:end -->", "Mine again."));
    write().refused("INVALID_INPUT", 2);
}

#[test]
fn a_reader_that_stops_early_is_no_failure() {
    let world = with_list(LIST);
    let (_, unread) = std::io::pipe().expect("a pipe");
    let output = world.command(&["tasks", "tree"]).stdout(unread).output().expect("it runs");
    assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr)), (Some(0), "".into()));
}
