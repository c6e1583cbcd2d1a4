//! Review rounds with no seat, and the plan hook.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use planseat_tests::{Person, Ran, World, range_of};
use serde_json::json;

const PLAN: &str =
    "# Retry queue\n\n## Context\n\nDeliveries fail.\n\n## Approach\n\nUse Redis.\nRetry often.\n";

#[test]
fn a_round_goes_from_capture_through_revise_to_the_next_version() {
    let world = World::default();
    let first = world.capture(PLAN);
    assert_eq!((first.field("version"), &world.capture(PLAN).0), ("v1", &first.0));
    let id = &first.field("artifact")[..5];
    let mut person = first.person();
    person.signal("lock.add", json!({ "id": "L1", "range": range_of(PLAN, "fail") }));
    person
        .signal("comment.add", json!({ "id": "c1", "range": range_of(PLAN, "Redis"), "text": "Not Redis" }));
    person.replace("often", "hourly");
    person.signal("review.submit", json!({ "note": "Nearly there" }));
    world.run(&["serve", "--stop"]).json();

    let feedback = world.run(&["revise", id]).text().to_owned();
    assert_eq!(world.run(&["revise", id]).text(), feedback);
    for part in [
        "was: Retry often.",
        "now: Retry hourly.",
        "[c1] line 9, in \"Approach\"",
        "> Redis",
        "Not Redis",
        "Nearly there",
        "[[planseat:keep L1]]",
    ] {
        assert!(feedback.contains(part), "{part} is not in {feedback}");
    }
    assert!(!feedback.contains("Deliveries"));
    let next = feedback.trim_end().lines().last().unwrap();
    assert_eq!(world.run(&["revise", id, "--json"]).json()["next"], next);
    let revised = PLAN.replace("Deliveries fail.", "[[planseat:keep L1]]").replace("Redis", "a table");
    for _ in 0..2 {
        assert_eq!(world.shell(next, &revised).json()["version"], "v3");
    }
    assert_eq!(world.run(&["show", id]).text(), PLAN.replace("Redis", "a table").replace("often", "hourly"));
    assert_eq!(world.run(&["show", id, "v1"]).text(), PLAN);
    assert!(world.run(&["diff", id]).text().contains("--- v2\n+++ v3\n"));
    assert!(world.run(&["diff", id, "1", "prev"]).text().contains("-Retry often.\n+Retry hourly.\n"));

    world
        .verb(&format!("comment --artifact {id}"), json!({ "reply_to": "c1", "text": "Now a table" }))
        .json();
    let opened = world.shell(first.field("open"), "");
    assert_eq!(
        Person::join(opened.text().trim()).records()["comments"][0]["replies"][0]["text"],
        "Now a table"
    );
}

#[test]
fn plans_are_listed_named_by_prefix_and_deleted() {
    let world = World::default();
    let ids: Vec<String> =
        (0..28).map(|number| world.capture(&format!("# Plan {number}")).field("artifact").into()).collect();
    let shared = ids.iter().find(|id| ids.iter().filter(|other| other[..1] == id[..1]).count() > 1).unwrap();
    assert!(
        world.run(&["show", &shared[..1]]).refused("INVALID_INPUT", 2)["message"]
            .as_str()
            .unwrap()
            .contains(shared)
    );
    assert!(world.run(&["list"]).text().lines().next().unwrap().ends_with("Plan 27"));
    let mut person = Person::join(world.run(&["open", &ids[0]]).text().trim());
    world.run(&["delete", &ids[0]]).text();
    assert_eq!(person.wait_for_type("error")["code"], "NOT_FOUND");
    world.run(&["show", &ids[0]]).refused("NOT_FOUND", 1);
    let listed = world.run(&["list", "--json"]);
    assert_eq!(
        (listed.json()["plans"].as_array().unwrap().len(), listed.text().contains("token")),
        (27, false)
    );
}

#[test]
fn the_hook_continues_one_plan_until_it_is_approved() {
    let world = World::default();
    let (first, twin) = (world.hook(PLAN, &[]), world.hook(PLAN, &[]));
    let url = first.url.clone();
    assert_eq!(url, twin.url);
    let mut person = Person::join(&url);
    person.replace("often", "hourly");
    person.ask("q", "Redis", "Without Redis?");
    let denial = first.decision();
    assert_eq!((&denial["behavior"], &twin.decision()), (&json!("deny"), &denial));
    assert!(
        ["Without Redis?", "Retry hourly.", "start --artifact"]
            .iter()
            .all(|part| denial["message"].as_str().unwrap().contains(part)),
        "{denial}"
    );

    let clash = world.hook(&PLAN.replace("often", "daily"), &[]).decision();
    assert!(
        clash["behavior"] == "deny" && clash["message"].as_str().unwrap().contains("Retry hourly."),
        "{clash}"
    );

    let second = world.hook(&PLAN.replace("Redis", "a table"), &[]);
    world.kill_channel();
    world.run(&["list"]).text();
    let approval = Person::join(&second.url).try_approve("Small commits");
    assert_eq!(approval["type"], "ack", "{approval}");
    let allowed = second.decision();
    let plan = allowed["updatedInput"]["plan"].as_str().unwrap();
    assert!(
        plan.starts_with(&PLAN.replace("Redis", "a table").replace("often", "hourly"))
            && plan.contains("Small commits")
    );
    assert_eq!(
        std::fs::read_to_string(allowed["updatedInput"]["planFilePath"].as_str().unwrap()).unwrap(),
        plan
    );
    assert_eq!((&allowed["behavior"], &second.url), (&json!("allow"), &url));
    assert_ne!(world.hook(PLAN, &[]).url, url);
}

#[test]
fn a_hook_whose_harness_is_gone_leaves_the_request_waiting() {
    let world = World::default();
    let event = json!({ "session_id": "s1", "tool_input": { "plan": PLAN } });
    let (_, unread) = std::io::pipe().unwrap();
    let mut command = world.command(&["hook", "claude-code"]);
    let mut orphan = command.stdin(Stdio::piped()).stdout(unread).stderr(Stdio::piped()).spawn().unwrap();
    orphan.stdin.take().unwrap().write_all(event.to_string().as_bytes()).unwrap();
    let line = BufReader::new(orphan.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    Person::join(line.rsplit(' ').next().unwrap()).ask("q", "Redis", "Without Redis?");
    assert_eq!(orphan.wait().unwrap().code(), Some(1));
    assert_eq!(world.run(&["list", "--json"]).json()["plans"][0]["for_agent"], 1);
    let denial = world.hook(PLAN, &[]).decision();
    assert!(denial["message"].as_str().unwrap().contains("Without Redis?"), "{denial}");
}

#[test]
fn an_empty_capture_does_not_wipe_the_plan() {
    let world = World::default();
    let artifact = world.capture(PLAN).field("artifact").to_owned();
    world.run(&["capture", "--artifact", &artifact, "--stdin"]).refused("INVALID_INPUT", 2);
    assert_eq!(world.run(&["show", &artifact]).text(), PLAN);
}

#[test]
fn a_hook_that_fails_decides_nothing() {
    let world = World::default();
    for event in ["{broken", r#"{"session_id":"s","tool_input":{}}"#] {
        Ran::of(&mut world.command(&["hook", "claude-code"]), event.as_bytes()).refused("HOOK_FAILED", 1);
    }
}
