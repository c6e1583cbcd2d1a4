//! When the working tree is noted, and for how long that is kept.

use std::os::unix::fs::PermissionsExt;

use planseat_tests::http;

use super::*;

/// Only a snapshot that is taken before the second line is added can tell it from the first.
fn dirty_repository() -> World {
    let world = repository();
    sh(&world, "echo earlier >> src/send.rs");
    world
}

#[track_caller]
fn assert_noted_in_time(world: &World) {
    sh(world, "echo later >> src/send.rs");
    world.run(&START).json();
    let listed = work(world);
    assert_eq!(
        (rows(&listed), &listed["notices"]),
        (vec!["modified src/send.rs +1 -0".into()], &Value::Null)
    );
}

fn approve_with_no_seat(world: &World) {
    let mut person = start(world);
    world.run(&["stop"]).json();
    person.approve();
}

fn snapshots(world: &World) -> usize {
    world.home.join("work").read_dir().unwrap().count()
}

#[test]
fn the_tree_is_noted_before_an_agent_reads_of_the_approval_on_the_seats_output() {
    let world = dirty_repository();
    let seat = world.spawn(&["start", "--file", "plan.md"]);
    Started(seat.line()).person().approve();
    seat.event("signal");
    sh(&world, "echo later >> src/send.rs");
    assert_eq!(rows(&work(&world)), ["modified src/send.rs +1 -0"]);
}

#[test]
fn with_no_seat_it_is_noted_by_revise_or_by_the_next_start() {
    for command in [&["revise", "plan.md"][..], &START] {
        let world = dirty_repository();
        approve_with_no_seat(&world);
        world.run(command).text();
        assert_noted_in_time(&world);
    }
}

#[test]
fn the_plan_hook_notes_it_before_it_allows() {
    let world = dirty_repository();
    let hook = world.hook(PLAN, &[]);
    Person::join(&hook.url).approve();
    hook.approved_plan();
    sh(&world, "echo later >> src/send.rs");
    assert_eq!(rows(&work(&world)), ["modified src/send.rs +1 -0"]);
}

#[test]
fn work_that_began_before_any_seat_came_is_told_from_earlier_changes_by_its_time() {
    let world = dirty_repository();
    sh(&world, "echo scratch > notes.txt");
    approve_with_no_seat(&world);
    // The times of files lag the clock by a few milliseconds.
    sh(&world, "sleep 0.05; echo a >> src/auth.rs; git commit -qm Work src/auth.rs; echo b > src/retry.rs");
    sh(&world, "rm docs/hooks.md");
    world.run(&START).json();
    let listed = work(&world);
    assert_eq!(
        rows(&listed),
        ["deleted docs/hooks.md +0 -10", "modified src/auth.rs +1 -0", "added src/retry.rs +1 -0"]
    );
    assert!(listed["notices"][0].as_str().unwrap().starts_with("3 files changed between the approval and"));
}

#[test]
fn snapshots_are_private_outlast_the_seat_and_git_and_go_with_the_plan() {
    let world = dirty_repository();
    sh(&world, "git add src");
    let person = approved(&world);
    assert_eq!(world.home.join("work").metadata().unwrap().permissions().mode() & 0o777, 0o700);
    world.run(&["serve", "--stop"]).json();
    sh(&world, "git reset -q; git gc -q --prune=now");
    assert_noted_in_time(&world);

    world.run(&["stop"]).json();
    assert_eq!(snapshots(&world), 1);
    let (channel, id) = (world.channel().unwrap(), person.url.split(['/', '#']).nth(4).unwrap());
    let owner = format!("Bearer {}", channel.client().unwrap().token);
    let deleted = http(&channel.url, &format!("DELETE /api/plans/{id}"), &[("Authorization", &owner)], b"");
    assert_eq!((deleted.status, snapshots(&world)), (200, 0));
}

#[test]
fn a_second_approval_counts_afresh_and_the_first_can_be_chosen() {
    let world = repository();
    let mut person = approved(&world);
    sh(&world, "echo a >> src/send.rs");
    person.signal("plan.reopened", json!({}));
    world.run(&["work"]).refused("NOT_APPROVED", 1);
    approve(&world, &mut person);
    sh(&world, "echo b >> src/send.rs");
    let listed = ask(&mut person, json!({ "ask": "changes" }));
    assert_eq!(rows(&listed), ["modified src/send.rs +1 -0"]);
    ask(&mut person, json!({ "ask": "compare", "tree": world.folder, "base": listed["notices"][0]["base"] }));
    assert_eq!(rows(&work(&world)), ["modified src/send.rs +2 -0"]);
}
