//! A harness cuts a long result. Its start must lead the agent to the rest.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

use planseat_tests::World;
use serde_json::{Value, json};

const PREVIEW_BYTES: usize = 2_000;

fn plan(parts: usize) -> String {
    let steps = "Retry the delivery.\n".repeat(1_800 / parts);
    let part = |number| format!("## Part {number}\n\n### Steps of part {number}\n\n{steps}\n");
    format!("# Retries\n\n{}", (1..=parts).map(part).collect::<String>())
}

/// The fields that a preview holds whole.
fn previewed(world: &World, args: &[&str]) -> Value {
    let ran = world.run(args);
    let (start, _) = ran.text()[..PREVIEW_BYTES].split_once(r#","content":"#).unwrap();
    serde_json::from_str(&format!("{start}}}")).unwrap()
}

#[test]
fn the_start_of_a_long_read_names_the_file_and_the_sections() {
    let world = World::default();
    let file = world.write("plan.md", plan(2));
    world.start_again(&["--sync"]);
    assert_eq!(world.text(), plan(2));
    let start = previewed(&world, &["read"]);
    assert_eq!((&start["revision"], &start["if_cut"]["file"]), (&json!(0), &json!(file)));
    let sections = json!(["Retries", "Part 1", "Steps of part 1", "Part 2", "Steps of part 2"]);
    assert_eq!(start["if_cut"]["sections"], sections);
    let part = previewed(&world, &["read", "--section", "Part 2"]);
    assert_eq!(part["if_cut"]["sections"], json!(["Steps of part 2"]));
}

#[test]
fn without_a_file_it_names_draft_and_as_many_sections_as_fit() {
    let world = World::default();
    world.start(plan(300));
    let if_cut = previewed(&world, &["read"])["if_cut"].take();
    assert!(if_cut["file"].is_null() && if_cut["hint"].as_str().unwrap().contains("`draft`"));
    let sections = if_cut["sections"].as_array().unwrap();
    assert_eq!(sections[..3], ["Retries", "Part 1", "Part 2"]);
    assert_eq!(if_cut["sections_left_out"], 301 - sections.len());
    assert!(world.run(&["read", "--section", "Part 2"]).json().get("if_cut").is_none());
}
