//! On a team server, only the owner's seat touches the owner's file.

use std::fs;

use planseat_tests::{Started, Team, eventually};
use serde_json::json;

#[test]
fn only_the_owner_syncs_and_only_by_choice() {
    let team = Team::on_sqlite();
    let node = team.node();
    let [ada, grace] = ["ada", "grace"].map(|name| team.member(name, &node));
    let path = ada.world.write("plan.md", "# Plan\n\nUse Redis.\n");
    let started =
        Started(ada.world.run(&["start", "--file", "plan.md", "--sync", "--server", &node.url]).json());
    let artifact = started.field("artifact");
    ada.share(&node, artifact, "grace", Some("editor"));
    let mut editor = grace.join(&node, artifact);
    editor.replace("Redis", "NATS");
    eventually("the file to have the edit", || {
        fs::read_to_string(&path).unwrap().contains("NATS").then_some(())
    });
    ada.world.run(&["stop"]).json();

    // Both are on this machine, so her seat could reach the file.
    grace.world.run(&["start", "--artifact", artifact, "--detach", "--server", &node.url]).json();
    fs::write(&path, "# Plan\n\nUse NATS.\n\nSaved.\n").unwrap();
    grace.world.edit("apply", "NATS", "Kafka").json();
    assert_eq!(fs::read_to_string(&path).unwrap(), "# Plan\n\nUse NATS.\n\nSaved.\n");
    assert_eq!(editor.text(), "# Plan\n\nUse Kafka.\n");
    assert_eq!(editor.try_signal("file.recreate", json!({}))["code"], "FORBIDDEN");
    grace.world.write("mine.md", "# Plan\n");
    let take_over = ["start", "--artifact", artifact, "--file", "mine.md", "--sync", "--server", &node.url];
    grace.world.run(&take_over).refused("FORBIDDEN", 1);

    // The server's word alone does not make a seat open a path.
    let records = ada.world.home.join("files");
    fs::rename(&records, records.with_extension("away")).unwrap();
    let join = ["start", "--artifact", artifact, "--detach", "--server", &node.url];
    assert_eq!(ada.world.run(&join).json().get("file"), None);
    ada.world.run(&["plan.md", "--server", &node.url]).text();
    assert_eq!(fs::read_to_string(&path).unwrap(), "# Plan\n\nUse Kafka.\n\nSaved.\n");
}
