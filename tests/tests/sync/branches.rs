//! Checkouts, moves, and a file that comes to hold another plan.

use planseat_tests::eventually;
use serde_json::json;

use crate::{FILE, OTHER_PLAN, PLAN, Scene, repository, start};

fn with_branches() -> Scene {
    let world = repository(PLAN);
    let branches = format!(
        "git switch -qc other && sed -i s/Redis/NATS/ {FILE} && git commit -qam NATS && \
         git switch -qc without && git rm -q {FILE} && git commit -qm Gone && git switch -q main"
    );
    world.shell(&branches, "").text();
    Scene::in_world(world)
}

#[test]
fn sync_pauses_on_a_branch_where_the_file_differs_or_is_absent_and_resumes_on_return() {
    for (checkout, there) in [("other", PLAN.replace("Redis", "NATS")), ("without", String::new())] {
        let mut scene = with_branches();
        scene.shell(&format!("git switch -q {checkout}"));
        assert_eq!(scene.wait_for_state("paused")["branch"], checkout);
        scene.person.type_after("# Retry", "!");
        let (typed, read) = (PLAN.replace("# Retry", "# Retry!"), scene.world.read());
        assert_eq!((&read["content"], &read["file"]["state"]), (&json!(typed), &json!("paused")));
        assert_eq!((scene.file(), scene.shell("git status --porcelain")), (there, String::new()));
        scene.shell("git switch -q main");
        scene.wait_for_file(&typed);
    }
}

#[test]
fn the_resolution_of_a_conflict_lands() {
    for resolve in ["git checkout -q --theirs FILE", "sed -i '/^<<<<<<</,/^=======/d; /^>>>>>>>/d' FILE"] {
        let mut scene = with_branches();
        scene.person.type_after("Redis", " Streams");
        scene.wait_for_file(&PLAN.replacen("Redis", "Redis Streams", 1));
        scene.shell(&format!("git commit -qam Streams && ! git merge -q other && {resolve}"));
        let resolved = PLAN.replace("Redis", "NATS");
        assert_eq!((scene.world.text(), scene.file()), (resolved.clone(), resolved));
    }
}

#[test]
fn the_person_can_follow_to_another_branch() {
    let mut scene = with_branches();
    scene.kill_seat();
    scene.shell("git switch -q other");
    scene.person.type_after("# Retry", "!");
    assert_eq!(start(&scene.world, FILE).0["file"]["state"], "paused");
    scene.person.signal("file.follow", json!({ "branch": "other" }));
    scene.wait_for_file(&PLAN.replace("Redis", "NATS").replace("# Retry", "# Retry!"));
    assert_eq!(scene.person.records()["plan"]["file"]["branch"], "other");
}

#[test]
fn the_plan_goes_along_to_a_new_branch_even_if_the_file_is_saved_at_once() {
    let mut scene = Scene::new();
    scene.shell("git switch -qc feature && echo '- [ ] More' >> FILE");
    assert_eq!(scene.world.text(), scene.file());
    assert_eq!(scene.person.records()["plan"]["file"]["branch"], "feature");
    scene.shell("git commit -qam More && git switch -q --detach main");
    assert_eq!(scene.wait_for_state("paused")["branch"], json!(null));
}

#[test]
fn a_moved_file_is_the_same_plan_and_a_copy_is_not() {
    for seat_lives in [true, false] {
        let mut scene = Scene::new();
        if !seat_lives {
            scene.kill_seat();
        }
        scene.shell("cp FILE copy.md");
        assert_eq!(start(&scene.world, "copy.md").0["resumed"], false);
        scene.shell("git mv FILE moved.md && sed -i s/Redis/NATS/ moved.md");
        scene.person.type_after("# Retry", "!");
        scene.world.write("stub.md", "# Notes\n");
        assert_eq!(start(&scene.world, "stub.md").0["resumed"], false);
        assert_eq!(start(&scene.world, "moved.md").field("artifact"), scene.started.field("artifact"));
        assert_eq!(scene.shell("cat moved.md"), PLAN.replace("Redis", "NATS").replace("# Retry", "# Retry!"));
        assert_eq!(scene.world.run(&["read", "--handle", "moved.md"]).json()["content"], scene.person.text());

        scene.world.write(FILE, OTHER_PLAN);
        assert_eq!(start(&scene.world, FILE).0.get("previous"), None);
    }
}

#[test]
fn an_unrelated_text_begins_a_new_plan_and_each_links_to_the_other() {
    for seat_lives in [true, false] {
        let mut scene = Scene::new();
        if !seat_lives {
            scene.kill_seat();
        }
        scene.world.write(FILE, OTHER_PLAN);
        if seat_lives {
            assert_eq!(scene.world.text(), OTHER_PLAN);
        }
        let next = start(&scene.world, FILE);
        let (old, new) = (scene.person.records()["plan"].take(), next.person().records()["plan"].take());
        assert!(old["successor"].as_str().unwrap().contains(next.field("artifact")) && old["file"].is_null());
        assert!(new["predecessor"].as_str().unwrap().contains(scene.started.field("artifact")));
        scene.person.type_after("# Retry", "!");
        scene.world.edit("apply", "Dark", "Night").json();
        assert_eq!(scene.file(), OTHER_PLAN.replace("Dark", "Night"));

        // The first plan gets its file back with its text.
        scene.shell("git restore FILE");
        eventually("the first plan to be synced", || {
            scene.person.records()["plan"]["file"].as_object().map(drop)
        });
        scene.wait_for_file(&PLAN.replace("# Retry", "# Retry!"));
    }
}

#[test]
fn two_working_trees_have_two_plans() {
    let scene = Scene::new();
    scene.shell("git worktree add -q ../second");
    let in_second = |line: &str| {
        scene
            .world
            .shell(&format!("cd ../second && '{}' {line}", planseat_tests::program().display()), "")
            .json()
    };
    assert_ne!(in_second(&format!("start --file {FILE} --sync"))["artifact"], scene.started.0["artifact"]);
    scene.world.edit("apply", "Redis", "NATS").json();
    assert_eq!(in_second("read")["content"], PLAN);
}

#[test]
fn each_branchs_plan_at_one_path_resumes_with_its_branch() {
    let mut scene = Scene::new();
    scene.shell("git switch -qc other");
    scene.world.read();
    scene.shell("git switch -q main");
    scene.world.read();
    scene.kill_seat();
    scene.shell("git switch -q other");
    scene.world.write(FILE, OTHER_PLAN);
    let other = start(&scene.world, FILE);
    scene.shell("git commit -qam Dark && git switch -q main");
    scene.person.type_after("# Retry", "!");
    scene.wait_for_file(&PLAN.replace("# Retry", "# Retry!"));
    scene.shell("git commit -qam Retry && git switch -q other");
    other.person().type_after("# Dark", "!");
    scene.wait_for_file(&OTHER_PLAN.replace("# Dark", "# Dark!"));
}

#[test]
fn a_plan_follows_its_text_to_an_archive_and_its_repository_to_a_new_name() {
    let mut scene = Scene::new();
    scene.shell("git mv FILE done.md");
    scene.world.write(FILE, OTHER_PLAN);
    assert_eq!(scene.world.text(), OTHER_PLAN);
    assert_eq!(start(&scene.world, "done.md").field("artifact"), scene.started.field("artifact"));

    let renamed = scene.world.folder.with_file_name("renamed");
    std::fs::rename(std::mem::replace(&mut scene.world.folder, renamed.clone()), renamed).unwrap();
    scene.person.type_after("# Retry", "!");
    assert_eq!(start(&scene.world, "done.md").field("artifact"), scene.started.field("artifact"));
    assert_eq!(scene.shell("cat done.md"), PLAN.replace("# Retry", "# Retry!"));
}
