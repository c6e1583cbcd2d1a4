//! The work beside the plan, on real git repositories.

#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod changes;
mod looking;
mod noting;
mod page;

use planseat_tests::{Person, Started, World};
use serde_json::{Value, json};

const PLAN: &str = "# Retries\n\n## Approach\n\nChange `src/send.rs`, and create `src/retry.rs`.\n\n\
    ## Schema\n\nAdd a file to `migrations/`, and update `proto/*.proto`.\n\n\
    ## Steps\n\n- [ ] Store failures in `src/send.rs`\n- [ ] Describe it in `docs/hooks.md`\n";
const START: [&str; 4] = ["start", "--file", "plan.md", "--sync"];

fn numbered(name: &str, count: usize) -> String {
    (1..=count).map(|line| format!("{name} line {line}\n")).collect()
}

#[track_caller]
fn sh(world: &World, line: &str) -> String {
    world.shell(&format!("set -e; {line}"), "").text().into()
}

fn uncommitted() -> World {
    let world = World::default();
    world.write("plan.md", PLAN);
    world.write(".gitignore", ".env\nbuild/\n");
    for path in ["src/send.rs", "src/auth.rs", "docs/hooks.md", "migrations/1.sql", "proto/hook.proto"] {
        world.write(path, numbered(path, 10));
    }
    sh(&world, "git init -qb main; git config user.name Ada; git config user.email ada@example.com");
    world
}

fn repository() -> World {
    let world = uncommitted();
    sh(&world, "git add .; git commit -qm First");
    world
}

fn start(world: &World) -> Person {
    Started(world.run(&START).json()).person()
}

/// Until the agent has heard of it.
fn approve(world: &World, person: &mut Person) {
    person.approve();
    while world.next_signal()["kind"] != "plan.approved" {}
}

fn approved(world: &World) -> Person {
    let mut person = start(world);
    approve(world, &mut person);
    person
}

#[track_caller]
fn work(world: &World) -> Value {
    world.run(&["work", "--json"]).json()
}

/// Each file as `modified src/send.rs +1 -0`.
fn rows(work: &Value) -> Vec<String> {
    let row = |file: &Value| {
        format!("{} {} +{} -{}", file["change"], file["path"], file["added"], file["removed"])
            .replace('"', "")
    };
    work["files"].as_array().unwrap_or_else(|| panic!("{work}")).iter().map(row).collect()
}

fn question(person: &Person, about: Value) -> Value {
    let seat = person.seat_where(|seat| seat["code"].is_object());
    json!({ "id": "w", "seat": seat["actor"], "query": { "what": "work", "about": about } })
}

#[track_caller]
fn ask(person: &mut Person, about: Value) -> Value {
    person.signal("code.request", question(person, about));
    person.wait_for_signal("code.answer")["payload"]["result"].take()
}
