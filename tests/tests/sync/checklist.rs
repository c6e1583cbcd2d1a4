//! An approved plan's own checklist: the file, the page and the task commands share one state.

use std::fs;

use planseat_tests::{Started, World, eventually};
use serde_json::{Value, json};

use crate::{FILE, Scene, repository, start};

const PLAN: &str = "# Retries\n\nKeep failures, and try again.\n\n```md\n- [ ] An example\n```\n\n## Steps\n\n\
    - [ ] Add the column\n- [ ] Write the worker\n- [ ]* Describe the retries\n";

fn approved() -> Scene {
    let mut scene = Scene::in_world(repository(PLAN));
    scene.person.approve();
    scene
}

fn marked(text: &str, words: &str, sign: char) -> String {
    text.replace(&format!("[ ] {words}"), &format!("[{sign}] {words}"))
}

fn tasks(world: &World, args: &[&str]) -> Value {
    world.run(&[&["tasks", "--json"], args].concat()).json()
}

impl Scene {
    fn rows(&self, field: &str) -> Value {
        let board = self.person.records()["board"].take();
        board["progress"]["rows"].as_array().unwrap().iter().map(|row| row[field].clone()).collect()
    }

    fn assert_no_amendment(&self) {
        let read = self.world.read();
        assert_eq!((&read["suggestions"], &read["state"]), (&json!([]), &json!("approved")));
    }
}

#[test]
fn ticks_by_a_command_a_click_and_a_save_are_one_state() {
    let mut scene = approved();
    assert_eq!(scene.rows("line"), json!([11, 12, 13]));
    assert_eq!(tasks(&scene.world, &["next"])[0]["ref"], format!("{FILE}:11"));

    tasks(&scene.world, &["tick", "column"]);
    assert_eq!(scene.person.wait_for_type("op")["from"], scene.started.field("actor"));
    let ticked = marked(PLAN, "Add", 'x');
    assert_eq!((scene.file(), scene.person.text()), (ticked.clone(), ticked.clone()));

    let is_tick = |message: &Value| message["records"]["board"]["progress"]["done"] == 2;
    let mut watcher = scene.started.person();
    scene.person.signal("tasks.mark", json!({ "task": 2, "status": "done" }));
    let board = watcher.wait_for(is_tick)["records"]["board"].take();
    assert_eq!(board["changed"], json!({ "len": 3, "indices": [1] }));
    assert_eq!(board["progress"]["rows"].as_array().unwrap().len(), 1);

    scene.person.signal("tasks.mark", json!({ "task": 2, "status": "doing" }));
    let begun = marked(&ticked, "Write", '-');
    scene.wait_for_file(&begun);

    scene.world.write(FILE, begun.replace("[ ]*", "[x]*"));
    assert_eq!(tasks(&scene.world, &["list"])[0]["done"], 2);

    // As a save, this would look like an old buffer.
    tasks(&scene.world, &["tick", "--reopen", "worker", "--in", FILE]);
    assert_eq!(scene.rows("status"), json!(["done", "todo", "done"]));
    assert_eq!(scene.file(), ticked.replace("[ ]*", "[x]*"));
    scene.assert_no_amendment();
    assert!(!scene.world.folder.join("TASKS.md").exists());
}

#[test]
fn no_command_changes_more_than_a_mark() {
    let scene = approved();
    scene.world.write("TASKS.md", "- [ ] Renew the certificate\n");
    for args in [&["add", "One more"][..], &["set", "worker", "risk", "high"], &["mark", "worker", "?"]] {
        scene.world.run(&[&["tasks"], args].concat()).refused("PLAN_APPROVED", 1);
    }
    tasks(&scene.world, &["mark", "describe", "dropped"]);
    assert_eq!(scene.file(), PLAN.replace("[ ]*", "[/]*"));
    assert_eq!(tasks(&scene.world, &["list"])[0]["total"], 2);
    scene.assert_no_amendment();
    assert_eq!(tasks(&scene.world, &["next", "--in", "TASKS.md"])[0]["ref"], "TASKS.md:1");
}

#[test]
fn ticks_at_the_same_time_all_land() {
    let scene = approved();
    let ticking =
        ["column", "worker", "describe"].map(|task| scene.world.spawn(&["tasks", "tick", task, "--json"]));
    ticking.iter().for_each(|process| assert_eq!(process.line()["ticked"].as_array().unwrap().len(), 1));
    assert_eq!(scene.file(), marked(&marked(PLAN, "Add", 'x'), "Write", 'x').replace("[ ]*", "[x]*"));
}

#[test]
fn an_accepted_amendment_changes_the_board_and_tasks_keep_their_ids() {
    let mut scene = approved();
    let amended = PLAN.replace("- [ ] Add the column", "- [x] Lock the table\n- [x] Add the retry column");
    scene.world.write(FILE, &amended);
    let suggestions = scene.world.read()["suggestions"].take();
    assert_eq!(scene.rows("status"), json!(["done", "todo", "todo"]));

    tasks(&scene.world, &["start", "worker"]);
    assert_eq!(scene.file(), amended);
    let ids: Vec<&Value> = suggestions.as_array().unwrap().iter().map(|it| &it["id"]).collect();
    scene.person.signal("suggestion.accept", json!({ "ids": ids }));
    assert_eq!((scene.rows("id"), scene.rows("line")), (json!([4, 1, 2, 3]), json!([11, 12, 13, 14])));
    scene.wait_for_file(&marked(&amended, "Write", '-'));
}

#[test]
fn a_tick_reaches_the_file_while_the_agent_proposes_an_amendment_to_that_step() {
    let scene = approved();
    let edits = json!([{ "quote": "the worker", "text": "the poller" }]);
    scene.world.verb("suggest", json!({ "amend": true, "reason": "It polls.", "edits": edits })).json();
    tasks(&scene.world, &["tick", "worker"]);
    assert_eq!(scene.file(), marked(PLAN, "Write", 'x'));
    assert_eq!(scene.world.read()["suggestions"].as_array().unwrap().len(), 1);
}

#[test]
fn a_plan_that_is_marked_done_gives_way_to_the_task_list() {
    let mut scene = approved();
    scene.world.write("TASKS.md", "- [ ] Renew the certificate\n");
    scene.person.signal("plan.done", json!({}));
    assert_eq!(tasks(&scene.world, &["list"])[0]["file"], "TASKS.md");
    assert_eq!(tasks(&scene.world, &["list", "--in", FILE])[0]["total"], 3);
}

#[test]
fn with_no_seat_and_no_channel_a_save_and_a_tick_still_meet() {
    let scene = approved();
    scene.kill_seat();
    scene.world.kill_channel();
    scene.world.write(FILE, marked(PLAN, "Add", 'x'));
    tasks(&scene.world, &["tick", "worker"]);
    let both = marked(&marked(PLAN, "Add", 'x'), "Write", 'x');
    assert_eq!((scene.file().as_str(), scene.world.run(&["show", FILE]).text()), (&*both, &*both));
}

#[test]
fn a_draft_or_another_branch_has_no_checklist_and_two_plans_must_be_told_apart() {
    let mut scene = Scene::in_world(repository(PLAN));
    scene.world.run(&["tasks", "next"]).refused("NOT_FOUND", 1);
    scene.person.approve();
    // In one step, since a plan follows to a new branch that has its file.
    scene.shell("git switch -q --orphan other");
    scene.world.run(&["tasks", "next"]).refused("NOT_FOUND", 1);
    scene.shell("git switch -q main");

    scene.world.write("docs/dark.md", "# Dark mode\n\n- [ ] Pick the colours\n");
    start(&scene.world, "docs/dark.md").person().approve();
    scene.world.run(&["tasks", "next"]).refused("TASK_AMBIGUOUS", 1);
    tasks(&scene.world, &["tick", "colours", "--handle", "docs/dark.md"]);
    assert_eq!(tasks(&scene.world, &["list"])[0]["file"], FILE);
}

#[test]
fn a_plan_that_is_not_synced_is_ticked_in_the_channel() {
    let (world, mut person) = World::with_plan(PLAN);
    person.replace("Write the worker", "Write the poller");
    person.approve();
    let draft = || fs::read_to_string(world.folder.join("plan.md")).unwrap();
    tasks(&world, &["tick", "poller"]);
    assert!(person.text().contains("[x] Write the poller"));
    assert_eq!(draft(), PLAN);
    world.run(&["stop"]).json();
    tasks(&world, &["tick", "column", "--in", "plan.md"]);
    assert_eq!(draft(), marked(&marked(PLAN, "Add", 'x'), "Write", 'x'));
    assert_eq!(tasks(&world, &["list"])[0]["done"], 2);

    world.write("plan.md", "- [ ] Something else\n");
    assert_eq!(tasks(&world, &["list", "--in", "plan.md"])[0]["total"], 1);
}

#[test]
fn a_status_in_front_matter_is_a_tick_too() {
    let plan =
        "---\ntodos:\n  - id: table\n    content: Add the table\n    status: pending\n---\n\n# Retries\n";
    let world = repository(plan.replace('\n', "\r\n"));
    let started: Started = start(&world, FILE);
    let mut person = started.person();
    person.approve();
    world.write(FILE, plan.replace("pending", "in_progress").replace('\n', "\r\n"));
    eventually("the save", || (person.text() == plan.replace("pending", "in_progress")).then_some(()));
    tasks(&world, &["tick", "^table"]);
    let file = fs::read_to_string(world.folder.join(FILE)).unwrap();
    assert_eq!(file, plan.replace("pending", "completed").replace('\n', "\r\n"));
}
