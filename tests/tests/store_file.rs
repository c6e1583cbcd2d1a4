//! The store's file: what it holds after a stop or a deletion, and what happens when it is damaged.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::{fs, path::PathBuf};

use planseat_tests::{Started, World, eventually};
use serde_json::{Value, json};

fn store(world: &World) -> PathBuf {
    world.home.join("plans.sqlite")
}

fn open(world: &World, name: &str, text: &str) -> Started {
    world.write(name, text);
    Started(world.run(&[name, "--json"]).json())
}

fn damage(world: &World, sql: &str) {
    world.run(&["serve", "--stop"]).json();
    let changed = rusqlite::Connection::open(store(world)).unwrap().execute(sql, []).unwrap();
    assert_eq!(changed, 1, "{sql}");
}

fn words(error: &Value) -> String {
    format!("{} {}", error["message"], error["hint"])
}

#[test]
fn after_a_stop_the_one_file_holds_every_plan() {
    let (world, copy) = (World::default(), World::default());
    let plan = open(&world, "plan.md", "# Plan\n");
    plan.person().type_after("Plan", " B");
    world.run(&["serve", "--stop"]).json();
    copy.write("../home/plans.sqlite", fs::read(store(&world)).unwrap());
    assert_eq!(copy.run(&["show", plan.field("artifact")]).text(), "# Plan B\n");
}

#[test]
fn a_deleted_plan_leaves_none_of_its_words_in_the_data_folder() {
    let world = World::default();
    let (secret, kept) = (open(&world, "secret.md", "# Xyzzy\n"), open(&world, "kept.md", "# Kept\n"));
    let (mut writer, mut other) = (secret.person(), kept.person());
    // Long enough for checkpoints that replace each other, between the other plan's rows.
    for _ in 0..8 {
        writer.edit([0, 0], &"Xyzzy ".repeat(20_000));
        other.type_after("Kept", " plugh");
    }
    writer.assign("q1", "Is Xyzzy right?");
    world.run(&["delete", "secret.md"]).text();
    let holding = |word: &str| {
        let found = world.inside("grep").args(["-rl", word]).arg(&world.home).output().unwrap();
        String::from_utf8(found.stdout).unwrap()
    };
    assert_eq!(holding("Xyzzy"), "");
    assert!(holding("plugh").contains("plans.sqlite"));
    other.type_after("Kept", " still");
}

#[test]
fn a_store_that_is_cut_short_or_no_store_at_all_is_named_as_the_cause() {
    let world = World::default();
    open(&world, "plan.md", &"# Plan\n".repeat(20_000));
    world.run(&["serve", "--stop"]).json();
    let whole = fs::read(store(&world)).unwrap();
    for bytes in [&whole[..whole.len() / 2], &whole[..100], &whole[16..]] {
        fs::write(store(&world), bytes).unwrap();
        for command in [&["list"][..], &["plan.md"], &["backup", "copy"]] {
            let told = words(&world.run(command).refused("STORE_FAILED", 1));
            assert!(
                told.contains("is damaged or cut short") && !told.contains("space"),
                "{command:?}: {told}"
            );
        }
        assert!(fs::read(store(&world)).unwrap() == bytes && !world.folder.join("copy").exists());
    }
}

#[test]
fn a_damaged_title_or_checkpoint_costs_nothing() {
    let world = World::default();
    let plan = open(&world, "plan.md", "# Plan\n");
    plan.person().edit([7, 7], &"x".repeat(300_000));
    plan.person().edit([7, 300_007], "");
    let database = rusqlite::Connection::open(store(&world)).unwrap();
    let checkpoints = || database.query_one("SELECT count(*) FROM checkpoints", [], |row| row.get(0));
    eventually("a checkpoint", || (checkpoints() == Ok(1)).then_some(()));
    for sql in [
        "UPDATE plans SET summary = '{'",
        "UPDATE plans SET summary = CAST(x'ff' AS TEXT)",
        "UPDATE checkpoints SET state = substr(state, 1, 200)",
    ] {
        damage(&world, sql);
        assert!(world.run(&["list"]).text().contains(plan.field("artifact")), "{sql}");
        assert_eq!(world.run(&["show", plan.field("artifact")]).text(), "# Plan\n", "{sql}");
    }
}

#[test]
fn a_plan_with_a_bad_row_harms_no_other_and_can_be_saved_from_and_deleted() {
    let lost_row = "WHERE entry LIKE '%\" lost\"%'";
    for harm in [
        "UPDATE entries SET entry = '{'",
        "UPDATE entries SET entry = CAST(x'ff' AS TEXT)",
        "DELETE FROM entries",
    ] {
        let world = World::default();
        let (bad, _good) = (open(&world, "bad.md", "# Bad\n\nOne.\n"), open(&world, "good.md", "# Good\n"));
        let (artifact, mut person) = (bad.field("artifact"), bad.person());
        for (after, typed) in [("One", " early"), ("early", " lost"), ("lost", " la"), (" la", "ter")] {
            person.type_after(after, typed);
        }
        world.run(&["stop", "--handle", "bad.md"]).json();
        damage(&world, &format!("{harm} {lost_row}"));

        assert_eq!(world.run(&["list", "--json"]).json()["plans"].as_array().unwrap().len(), 2);
        assert_eq!(world.run(&["show", "good.md"]).text(), "# Good\n");
        for command in [&["bad.md"][..], &["show", artifact], &["export", "--artifact", artifact]] {
            let told = words(&world.run(command).refused("STORE_FAILED", 1));
            assert!(told.contains(&format!("planseat salvage {artifact}")), "{told}");
        }
        let backup = world.run(&["backup", "copy"]);
        assert_eq!(backup.json()["damaged"], json!([artifact]));
        assert!(backup.stderr.contains("is damaged"));
        let salvaged = json!({ "text": "# Bad\n\nOne early.\n", "unplaced": [" later"], "unreadable": 1 });
        assert_eq!(world.run(&["salvage", "bad.md", "--json"]).json(), salvaged);
        assert!(world.run(&["salvage", artifact]).text().ends_with("damage\n\n later\n"));

        world.run(&["delete", artifact]).text();
        assert_eq!(world.run(&["bad.md", "--json"]).json()["resumed"], false);
        assert_eq!(world.run(&["show", "bad.md"]).text(), "# Bad\n\nOne early lost later.\n");
    }
}
