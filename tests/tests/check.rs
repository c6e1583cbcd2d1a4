//! `planseat check`

use planseat_tests::{Ran, World};
use serde_json::{Value, json};

const PLAN: &str =
    "# Retries\n\nModify `src/mailr.rs`.\nCreate `src/queue.rs`, as `send()` in `mailer.rs:1` needs it.\n";

fn project() -> World {
    let world = World::default();
    world.write("src/mailer.rs", "fn send() {}\n");
    world.write("docs/plan.md", PLAN);
    assert!(world.inside("git").arg("init").output().is_ok_and(|output| output.status.success()));
    world
}

#[test]
fn it_prints_every_reference_and_fails_on_a_wrong_one_with_no_seat() {
    let world = project();
    let output = world.command(&["check", "docs/plan.md", "--json"]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let cause = "There is no `src/mailr.rs`. The nearest is `src/mailer.rs`.";
    assert_eq!(
        serde_json::from_slice::<Value>(&output.stdout).unwrap(),
        json!({ "references": [
            { "text": "src/mailr.rs", "line": 3, "status": "missing", "nearest": "src/mailer.rs", "cause": cause },
            { "text": "src/queue.rs", "line": 4, "status": "new", "path": "src/queue.rs" },
            { "text": "send()", "line": 4, "status": "found", "path": "src/mailer.rs", "lines": [1, 1] },
            { "text": "mailer.rs:1", "line": 4, "status": "found", "path": "src/mailer.rs", "lines": [1, 1] },
        ] })
    );
    assert!(!world.home.exists());
}

#[test]
fn a_person_gets_the_wrong_ones_and_the_counts() {
    let output = project().command(&["check", "docs/plan.md"]).output().unwrap();
    assert_eq!(
        String::from_utf8(output.stdout).unwrap(),
        "docs/plan.md:3: missing: src/mailr.rs\n    There is no `src/mailr.rs`. The nearest is `src/mailer.rs`.\n    \
         Likely fix: src/mailer.rs\n4 references: 2 found, 1 new, 1 missing.\n"
    );
}

#[test]
fn a_plan_is_checked_against_its_own_repository_or_else_the_one_here() {
    let (world, right) = (project(), "Modify `src/mailer.rs`.\r\n");
    world.write("docs/right.md", right);
    world.write("../elsewhere/plan.md", right);
    for (folder, plan) in
        [("../elsewhere", "../project/docs/right.md"), ("src", "../../elsewhere/plan.md"), ("src", "-")]
    {
        let input = if plan == "-" { right } else { "" };
        let ran =
            Ran::of(world.command(&["check", plan]).current_dir(world.folder.join(folder)), input.as_bytes());
        assert_eq!(ran.text(), "1 reference: 1 found.\n", "{plan}");
    }
}

#[test]
fn a_plan_that_cannot_be_read_is_told_apart_from_a_wrong_one() {
    let world = project();
    world.write("image.md", [0, 159, 146]);
    for plan in ["nothing.md", "image.md", "src"] {
        world.run(&["check", plan]).refused("INVALID_INPUT", 2);
    }
}
