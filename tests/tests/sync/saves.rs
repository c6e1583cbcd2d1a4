//! Saves reach the page, and the page reaches the file.

use std::{
    fs::{self, OpenOptions},
    io::Write,
    os::unix::fs::{PermissionsExt, symlink},
};

use planseat_tests::World;
use serde_json::json;

use crate::{FILE, PLAN, Scene, repository, start};

#[test]
fn opening_a_plan_and_changing_nothing_leaves_its_bytes_and_git_status_alone() {
    let content = "\u{feff}# Plan\r\n\r\nOne {++line++}{>>id:s1 by:Ada<<}\nand no end";
    let scene = Scene::in_world(repository(content));
    let modified = || fs::metadata(scene.world.folder.join(FILE)).unwrap().modified().unwrap();
    let before = modified();
    scene.world.read();
    assert_eq!(scene.shell("git status --porcelain --ignored"), "");
    scene.world.run(&["stop"]).json();
    assert_eq!((scene.file(), modified()), (content.into(), before));
}

#[test]
fn every_way_of_saving_reaches_the_page_and_typing_still_reaches_the_file() {
    let mut scene = Scene::new();
    let saves = [
        // As vim does by default, and with `backupcopy=yes`.
        "mv FILE FILE~ && sed s/Redis/Valkey/ FILE~ > FILE && rm FILE~",
        "cp FILE old && sed s/Valkey/NATS/ old > FILE && rm old",
        "sed -i s/NATS/Kafka/ FILE",
        "echo '- [ ] Remove the flag' >> FILE",
        "cp FILE old && head -n 9 old > FILE && tail -n +10 old | sed s/hour/day/ >> FILE && rm old",
        "mv docs old && mkdir -p docs/plans && sed s/Kafka/SQS/ old/plans/retry.md > FILE && rm -r old",
    ];
    for save in saves {
        scene.shell(save);
        let saved = scene.file();
        scene.wait_for_page(&saved);
        scene.person.type_after("# Retry", "!");
        scene.wait_for_file(&saved.replace("# Retry", "# Retry!"));
    }
    let runs = scene.person.all_records("runs");
    assert!(
        runs.iter().all(|run| run["in_file"] == true && run["removed_sections"] == json!([])),
        "{runs:?}"
    );
    assert_eq!((runs.len(), scene.shell("git status --porcelain")), (saves.len(), format!(" M {FILE}\n")));
}

#[cfg(target_os = "linux")]
#[test]
fn a_save_is_not_taken_in_while_its_writer_has_the_file_open() {
    let mut scene = Scene::new();
    let mut file = OpenOptions::new().append(true).open(scene.world.folder.join(FILE)).unwrap();
    file.write_all(b"- [ ] Remove").unwrap();
    scene.person.type_after("# Retry", "!");
    file.write_all(b" the flag\n").unwrap();
    drop(file);
    scene.wait_for_file(&format!("{}- [ ] Remove the flag\n", PLAN.replace("# Retry", "# Retry!")));
    assert_eq!(scene.person.all_records("runs").len(), 1);
}

#[test]
fn the_file_keeps_its_encoding_line_endings_permissions_and_link() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [[Vec<u8>; 2]; 3] = [
        ["\u{feff}# Plän\r\n\r\nOne\r\n", "\u{feff}# Plän\r\n\r\nOne\r\nTwo\r\n"].map(Into::into),
        ["# Plän\n\r\nOne\r\n", "# Plän\n\r\nOne\r\nTwo\r\n"].map(Into::into),
        ["# Plän\n\nOne\n", "# Plän\n\nOne\nTwo\n"].map(utf16),
    ];
    for [before, after] in cases {
        let world = World::default();
        let real = world.write("real.md", before);
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        symlink("real.md", world.folder.join("link.md")).unwrap();
        start(&world, "link.md");
        world.edit("apply", "One", "One\nTwo").json();
        world.edit("suggest", "Two", "Three").json();
        assert_eq!(fs::read(&real).unwrap(), after);
        assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
        assert!(world.folder.join("link.md").is_symlink());
    }
}

#[test]
fn a_carriage_return_in_the_plan_does_not_upset_later_writes() {
    let mut scene = Scene::new();
    scene.world.edit("apply", "Redis", "Redis\r\nor NATS").json();
    scene.world.edit("apply", "Everyone", "All").json();
    assert_eq!(scene.file(), scene.person.text());
}

#[test]
fn an_agents_edit_of_the_file_is_its_requests_run() {
    let mut scene = Scene::new();
    scene.person.type_after("# Retry", "!");
    scene.person.assign("q1", "Use Postgres");
    scene.world.next_signal();
    assert!(scene.file().starts_with("# Retry!"), "the agent reads the file next");
    scene.shell("sed -i 's/a Redis list/Postgres/' FILE");
    let answer = scene.world.verb("respond", json!({ "request": "q1", "text": "Fixed" })).json();
    assert_eq!((&answer["outcome"], scene.person.text()), (&json!("changed"), scene.file()));
    let run = scene.person.all_records("runs").remove(0);
    assert_eq!((&run["actor"], &run["request"]), (&scene.started.0["actor"], &json!(1)));
}

#[test]
fn an_old_buffer_takes_back_nothing_but_git_restore_does() {
    let world = repository(PLAN);
    // Planseat never sees the committed text in the file.
    let buffer = PLAN.replace("Redis", "NATS");
    world.write(FILE, &buffer);
    let mut scene = Scene::in_world(world);
    scene.person.type_after("succeeds.", " Never more than ten times.");
    let typed = scene.person.text();
    scene.wait_for_file(&typed);
    scene.world.write(FILE, buffer.replace("an hour", "a day"));
    scene.wait_for_file(&typed.replace("an hour", "a day"));
    let mut read = scene.world.read();
    assert!(read["file"]["note"].is_string() && scene.world.read().get("file").is_none());
    let suggestion = read["suggestions"][0].take();
    assert_eq!(
        (&suggestion["old"], &suggestion["author"]),
        (&json!(" Never more than ten times."), &json!("retry.md"))
    );
    scene.person.signal("suggestion.reject", json!({ "id": suggestion["id"] }));

    scene.shell("git restore FILE");
    scene.wait_for_page(PLAN);
    let run = scene.person.all_records("runs").pop().unwrap();
    scene.person.signal("run.undo", json!({ "run": run["run"] }));
    scene.wait_for_file(&typed.replace("an hour", "a day"));
}

#[test]
fn the_file_of_an_approved_plan_is_left_alone_until_its_amendment_is_decided() {
    let mut scene = Scene::new();
    scene.person.approve();
    scene.shell("sed -i 's/\\[ \\] Everyone/[x] Everyone/; s/Redis/NATS/' FILE");
    let (saved, mut read) = (scene.file(), scene.world.read());
    assert_eq!((&read["file"]["state"], &read["state"]), (&json!("amended"), &json!("approved")));
    assert_eq!(scene.file(), saved);
    scene.person.signal("suggestion.reject", json!({ "id": read["suggestions"][0]["id"].take() }));
    scene.wait_for_file(&PLAN.replace("[ ] Everyone", "[x] Everyone"));
}

#[test]
fn two_agents_sync_one_file_and_either_goes_on_alone() {
    let mut scene = Scene::new();
    let second = scene.world.run(&["start", "--file", FILE, "--sync", "--agent", "Ada"]).json();
    assert_eq!((&second["artifact"], &second["role"]), (&scene.started.0["artifact"], &json!("observer")));
    for line in ["One", "Two", "Three"] {
        scene.shell(&format!("echo '- [ ] {line}' >> FILE"));
        let read = scene.world.run(&["read", "--handle", second["handle"].as_str().unwrap()]).json();
        assert_eq!(read["content"], scene.file());
    }
    assert_eq!(scene.person.all_records("runs").len(), 3);
    scene.kill_seat();
    scene.person.type_after("# Retry", "!");
    let typed = scene.person.text();
    scene.wait_for_file(&typed);
}
