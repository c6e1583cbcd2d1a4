//! An agent's writes land while the person types.

use planseat_tests::{World, range_of};
use serde_json::{Value, json};

const WRITES: usize = 200;
/// Two seconds of typing at ten keys a second.
const KEYS_BEHIND: usize = 20;

fn line(index: usize, word: &str) -> String {
    format!("- Step {index} uses {word}{index}x here.\n")
}

/// The next write, in each form in turn, from what the agent saw.
fn write(index: usize, seen: &Value) -> (&'static str, Value) {
    let (old, new) = (format!("old{index}x"), format!("new{index}x"));
    let (text, revision) = (seen["content"].as_str().unwrap_or_default(), &seen["revision"]);
    match index % 5 {
        0 => (
            "suggest",
            json!({ "revision": revision, "range": range_of(text, &old), "text": new, "rebase": true }),
        ),
        1 => ("apply", json!({ "revision": revision, "text": text.replace(&old, &new), "rebase": true })),
        2 => {
            ("suggest", json!({ "revision": revision, "document": text.replace(&old, &new), "rebase": true }))
        }
        3 => ("apply", json!({ "edits": [{ "quote": old, "text": new }] })),
        _ => ("respond", json!({ "request": format!("q{index}"), "text": "Done", "replace": new })),
    }
}

#[test]
fn every_write_lands_at_the_first_try_and_every_key_survives() {
    let steps = |word| (0..WRITES).map(|index| line(index, word)).collect::<String>();
    let (world, mut person) = World::with_plan(&format!("Notes: \n\n{}", steps("old")));
    let mut typed: Vec<char> = Vec::new();
    let mut keys = "typing 😎 on ".chars().cycle();
    for index in 0..WRITES {
        if index % 5 == 4 {
            person.ask(&format!("q{index}"), &format!("old{index}x"), "Renew");
            world.next_signal();
        }
        let (verb, input) = write(index, &world.read());
        for (count, key) in (1..).zip(keys.by_ref().take(KEYS_BEHIND)) {
            let caret = "Notes: ".len() + typed.len();
            typed.push(key);
            person.send_edit([caret, caret], &key.to_string());
            // The last key is in flight while the write lands.
            if count == KEYS_BEHIND {
                world.verb(verb, input.clone()).json();
            }
            assert_eq!(person.answer_to(person.seq)["type"], "ack");
        }
        person.forget();
    }
    let expected = format!("Notes: {}\n\n{}", typed.iter().collect::<String>(), steps("new"));
    assert_eq!(world.run(&["export", "--pending", "accept"]).text(), expected);
}

#[test]
fn with_the_person_inside_the_target_every_form_is_refused() {
    let (world, mut person) = World::with_plan(&(0..5).map(|index| line(index, "old")).collect::<String>());
    person.ask("q4", "old4x", "Renew");
    world.next_signal();
    for index in 0..5 {
        let (verb, input) = write(index, &world.read());
        person.type_after(&format!("Step {index} uses ol"), "!");
        world.verb(verb, input).refused(if index == 3 { "QUOTE_NOT_FOUND" } else { "CONFLICT" }, 1);
    }
    assert_eq!(world.text(), (0..5).map(|index| line(index, "ol!d")).collect::<String>());
}
