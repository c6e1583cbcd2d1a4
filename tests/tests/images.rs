//! The images that a draft names, and those that people paste.

use std::fs;

use planseat_plan::image::{IMAGE_BYTES, PLAN_IMAGES};
use planseat_tests::World;
use serde_json::{Value, json};

fn skipped(started: &Value) -> Vec<(&str, &str)> {
    let images = started["skipped_images"].as_array().into_iter().flatten();
    images.filter_map(|image| image["path"].as_str().zip(image["reason"].as_str())).collect()
}

#[test]
fn an_image_that_cannot_come_is_named_and_does_not_stop_the_plan() {
    let world = World::default();
    world.write("here.gif", "GIF89a");
    let started = world.start("![a](here.gif) ![b](gone.gif) ![c](https://a.example/far.gif)");
    assert_eq!(skipped(&started.0), [("gone.gif", "there is no such file")]);
}

#[test]
fn a_full_plan_takes_no_more_images_but_still_replaces_them() {
    let world = World::default();
    let names: Vec<String> = (0..=PLAN_IMAGES).map(|number| format!("{number:03}.gif")).collect();
    for name in &names {
        world.write(name, "GIF89a");
    }
    let draft: String = names.iter().map(|name| format!("![]({name})\n")).collect();
    let over = [("200.gif", "a plan may have 200 images, and 50 MB of them")];
    assert_eq!(skipped(&world.start(draft).0), over);

    world.run(&["stop"]).json();
    let resumed = world.start_again(&[]);
    assert_eq!(resumed.0["resumed"], true);
    assert_eq!(skipped(&resumed.0), over);
}

#[test]
fn a_paste_is_named_by_its_bytes_and_must_be_an_image_within_the_limit() {
    let world = World::default();
    let started = world.start("Plan");
    assert_eq!(started.pasted("GIF89a one"), started.pasted("GIF89a one"));
    assert_ne!(started.pasted("GIF89a one"), started.pasted("GIF89a two"));
    assert!(started.paste(b"<html>").body.contains("not a PNG"));
    assert!(started.paste(&[b"GIF89a", &vec![0; IMAGE_BYTES][..]].concat()).body.contains("TOO_LARGE"));
}

#[test]
fn the_agent_of_a_draft_gets_each_pasted_image_as_a_file_that_git_passes_over() {
    let world = World::default();
    world.shell("git init -q", "").text();
    let started = world.start("Plan");
    let (mut person, in_plan) = (started.person(), started.pasted("GIF89a plan"));
    let (in_message, unknown) = (started.pasted("GIF89a message"), "images/pasted-0000000000000000.png");
    person.type_after("Plan", &format!("\n\n![]({in_plan})"));
    person.assign("q1", &format!("Like ![]({in_message}), not ![]({unknown})"));

    let (signal, read) = (world.next_signal(), world.read());
    let entry = |result: &Value, name: &str| {
        result["images"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap().clone()
    };
    let content = |result, name| fs::read_to_string(entry(result, name)["path"].as_str().unwrap()).unwrap();
    assert_eq!(content(&signal, &in_message), "GIF89a message");
    assert_eq!(content(&signal, &in_plan), "GIF89a plan");
    assert_eq!(content(&read, &in_plan), "GIF89a plan");
    assert_eq!(entry(&signal, unknown)["problem"], "no image by this name came with the plan");
    assert!(!world.shell("git status --porcelain -uall", "").text().contains("pasted"));
    assert_eq!(world.reply("q1", "Seen").json().get("problems"), None);

    world.write("out/other", "");
    world.run(&["export", "--out", "out/plan.md"]).json();
    assert_eq!(fs::read_to_string(world.folder.join("out").join(in_plan)).unwrap(), "GIF89a plan");
}

#[test]
fn revise_names_the_file_of_an_image_in_a_comment_and_the_next_capture_may_show_it() {
    let world = World::default();
    let captured = world.capture("Plan");
    let (mut person, name, id) = (captured.person(), captured.pasted("GIF89a"), captured.field("artifact"));
    person.signal("comment.add", json!({ "id": "c1", "range": [0, 4], "text": format!("![]({name})") }));
    person.signal("review.submit", json!({}));
    let feedback = world.run(&["revise", id]).text().to_owned();
    let path = feedback.split_once(" is the file ").unwrap().1.lines().next().unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), "GIF89a");
    let next = world.shell(feedback.trim_end().lines().last().unwrap(), &format!("Plan ![]({name})"));
    assert_eq!(skipped(&next.json()), []);
}
