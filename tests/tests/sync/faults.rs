//! When something is wrong with the file or the seat, that is said, and nothing is lost on either side.

use std::fs;

use planseat_tests::{Started, program};
use serde_json::json;

use crate::{FILE, PLAN, Scene, repository, start};

#[test]
fn a_file_that_cannot_be_taken_in_is_not_written_either() {
    let mut scene = Scene::new();
    let conflict = format!("{PLAN}<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n");
    let cases = [
        (Vec::new(), "empty", "is empty"),
        (b"\x89PNG\0\0".into(), "unreadable", "binary"),
        (b"word ".repeat(3 << 20), "unreadable", "10 MB"),
        (conflict.into(), "unreadable", "conflict markers"),
    ];
    let mut text = PLAN.to_owned();
    for (bytes, state, cause) in cases {
        let path = scene.world.write(FILE, &bytes);
        let problem = scene.wait_for_state(state)["problem"].take();
        assert!(problem.as_str().unwrap().contains(cause), "{problem}");
        let applied = scene.world.edit("apply", "# Retry", "# Retry!").json();
        assert_eq!(applied["file"]["problem"], problem);
        assert!(fs::read(path).unwrap() == bytes);

        text.push_str("- [ ] More\n");
        scene.world.write(FILE, &text);
        text = text.replace("# Retry", "# Retry!");
        scene.wait_for_file(&text);
        scene.wait_for_state("synced");
    }
}

#[test]
fn a_file_that_is_gone_is_written_again_only_when_the_person_says_so() {
    let mut scene = Scene::new();
    scene.shell("rm -r docs");
    scene.wait_for_state("missing");
    scene.world.edit("apply", "Redis", "NATS").json();
    scene.kill_seat();
    assert_eq!(start(&scene.world, FILE).0["file"]["state"], "missing");
    assert!(!scene.world.folder.join("docs").exists());
    scene.person.signal("file.recreate", json!({}));
    scene.wait_for_file(&PLAN.replace("Redis", "NATS"));
    scene.shell("rm FILE");
    scene.wait_for_state("missing");
}

#[test]
fn a_file_that_becomes_a_link_is_neither_read_nor_written() {
    let mut scene = Scene::new();
    scene.shell("sed s/Redis/secret/ FILE > ../private.md && ln -sf ../../../private.md FILE");
    assert_eq!(scene.world.edit("apply", "an hour", "a day").json()["file"]["state"], "unreadable");
    assert!(!scene.person.text().contains("secret") && !scene.file().contains("a day"));
}

#[test]
fn a_read_only_file_gets_its_changes_once_it_can_be_written() {
    let mut scene = Scene::new();
    scene.shell("chmod a-w FILE");
    scene.person.type_after("# Retry", "!");
    assert!(scene.wait_for_state("unwritable")["problem"].as_str().unwrap().contains("read-only"));
    scene.shell("sed -i s/Redis/NATS/ FILE");
    let both = PLAN.replace("Redis", "NATS").replace("# Retry", "# Retry!");
    scene.wait_for_page(&both);
    scene.shell("chmod u+w FILE");
    scene.wait_for_file(&both);
}

#[test]
fn on_a_full_disk_the_file_stays_whole_and_gets_the_change_later() {
    let world = repository(PLAN);
    world.run(&["list"]).text();
    // A limit on the size of files fails writes as a full disk does, and needs no privileges.
    let limited = format!(
        "trap '' XFSZ; ulimit -f 8; '{}' start --file {FILE} --sync --agent Otto",
        program().display()
    );
    let started = Started(world.shell(&limited, "").json());
    let mut scene = Scene { person: started.person(), started, world };
    scene.person.type_after("Everyone\n", &"\nMore words.\n".repeat(1_000));
    scene.wait_for_state("unwritable");
    scene.world.run(&["stop"]).json();
    assert_eq!(scene.shell("git status --porcelain --ignored"), "");
    start(&scene.world, FILE);
    assert_eq!(scene.file(), scene.person.text());
}

#[test]
fn status_tells_of_a_file_that_is_behind_with_no_seat() {
    let Scene { world, mut person, .. } = Scene::new();
    world.run(&["stop"]).json();
    person.type_after("# Retry", "!");
    drop(person);
    planseat_tests::eventually("status to say so", || {
        let status = world.run(&["status"]).text().to_owned();
        (status.contains("no page open") && status.contains("Its file lacks the latest changes"))
            .then_some(())
    });
}

#[test]
fn what_happens_on_both_sides_while_no_seat_runs_is_merged_at_the_next_start() {
    let mut scene = Scene::new();
    scene.kill_seat();
    scene.world.kill_channel();
    let hint = scene.world.run(&["read", "--handle", FILE]).refused("HANDLE_INVALID", 3)["hint"].take();
    assert!(hint.as_str().unwrap().contains(&format!("start --file {FILE} --sync")));
    let url = scene.world.run(&["open", "--json"]).json()["url"].take();
    let origin = |url: &str| url.split('/').take(3).collect::<Vec<_>>().join("/");
    let old = scene.started.field("url");
    scene.person = planseat_tests::Person::join(&old.replace(&origin(old), &origin(url.as_str().unwrap())));
    scene.person.replace("an hour", "a day");
    scene.person.replace("Redis", "Valkey");
    scene.shell("sed -i 's/Redis/NATS/; s/Everyone/All/' FILE");
    start(&scene.world, FILE);
    assert_eq!(
        scene.file(),
        PLAN.replace("an hour", "a day").replace("Redis", "Valkey").replace("Everyone", "All")
    );
    assert_eq!(scene.world.read()["suggestions"][0]["new"], "NATS");
}
