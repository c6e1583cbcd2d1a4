//! `planseat status`

use planseat_tests::{World, eventually, signal};
use serde_json::json;

const PLAN: &str = "# Retries\n\nShip it.\n";

#[test]
fn with_no_channel_it_says_so_and_makes_nothing() {
    let world = World::default();
    assert!(world.run(&["status"]).text().contains("not running"));
    let status = world.run(&["status", "--json"]).json();
    assert_eq!(status, json!({ "channel": null, "seats": [], "plans": [], "other_plans": 0 }));
    assert!(!world.home.exists());
}

#[test]
fn it_tells_what_waits_for_whom_and_no_token() {
    let world = World::default();
    world.write("plan.md", PLAN);
    let started = world.start_again(&["--agent", "Claude"]);
    let mut person = started.person();
    world.edit("suggest", "Ship", "Launch").json();
    person.assign("q1", "Work");
    person.assign("q2", "More work");

    let status = world.run(&["status", "--json"]).json();
    let (plan, seat) = (&status["plans"][0], &status["seats"][0]);
    assert_eq!(
        json!([plan["title"], plan["for_person"], plan["for_agent"], plan["page_open"]]),
        json!(["Retries", 1, 2, true])
    );
    assert_eq!(status["seats"].as_array().unwrap().len(), 1);
    assert_eq!(json!([seat["name"], seat["role"], seat["listening"]]), json!(["Claude", "primary", false]));
    assert_eq!(seat["handle"], started.field("handle"));

    let text = world.run(&["status"]).text().to_owned();
    for part in ["Retries (draft, page open)", "Claude (primary)", "for you: 1", "for an agent: 2 requests"] {
        assert!(text.contains(part), "{text}");
    }
    let page_token = started.field("url").split_once("#token=").unwrap().1.to_owned();
    for token in [page_token, world.handle().token, world.channel().unwrap().client().unwrap().token] {
        assert!(!format!("{status}{text}").contains(&token));
    }
}

#[test]
fn it_sees_a_listening_seat_from_another_folder_and_then_its_end() {
    let (world, mut person) = World::with_plan(PLAN);
    let _waiting = world.spawn(&["signals"]);
    person.wait_for_listening(true);
    let from_elsewhere =
        || planseat_tests::Ran::of(world.command(&["status", "--json"]).current_dir(&world.home), b"").json();
    let seat = &from_elsewhere()["seats"][0];
    assert_eq!(json!([seat["listening"], seat["handle"]]), json!([true, null]));

    world.kill_seat("plan.collab.json");
    drop(person);
    let status =
        eventually("the plan to be left", || Some(from_elsewhere()).filter(|now| now["other_plans"] == 1));
    assert_eq!(json!([status["seats"], status["plans"]]), json!([[], []]));
}

#[test]
fn a_suspended_seat_does_not_hold_it_up() {
    let (world, _person) = World::with_plan(PLAN);
    let seat = world.handle().pid;
    signal("STOP", seat);
    let status = world.spawn(&["status", "--json"]);
    let line = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| status.line()));
    signal("CONT", seat);
    let line = line.expect("status answers");
    assert_eq!(line["plans"][0]["title"], "Retries");
    assert_eq!(line["silent_seats"], json!([world.folder.join("plan.collab.json")]));
}

#[test]
fn looking_at_a_plan_seats_no_agent() {
    let world = World::default();
    world.write("plan.md", PLAN);
    world.run(&["plan.md"]).text();
    for command in [&["read"][..], &["export"], &["export", "--format", "html"]] {
        world.run(command).text();
        assert!(world.run(&["status"]).text().contains("No agent is seated"), "{command:?}");
    }
}
