//! From the task draft to `TASKS.md`, and the file's progress back to the page.

use std::fs;

use planseat_tests::{Person, Started, World, eventually};
use serde_json::{Value, json};

const PLAN: &str =
    "# Retries\n\n## Storage\n\nA new column.\n\n## The worker\n\nIt polls.\n\n## Rollout\n\nSlowly.\n";
const WRITTEN: &str = "\
- [ ] Add the column ^t1 risk:low area:db section:Storage
- [ ] Write the worker ^t2 risk:high after:^t1 section:\"The worker\"
- [ ] Ship ^t3 risk:medium after:^t2
";

struct Scene {
    world: World,
    person: Person,
    started: Started,
}

impl Scene {
    /// An approved plan in `docs/` of a repository, with a draft of three tasks.
    fn drafted() -> Self {
        let world = World::default();
        world.write(".git/HEAD", "ref: refs/heads/main\n");
        world.write("docs/plan.md", PLAN);
        let started = sit(&world);
        let mut scene = Self { person: started.person(), world, started };
        scene.person.approve();
        scene.draft("q1");
        scene
    }

    fn draft(&mut self, request: &str) {
        self.person.signal("plan.tasks.request", json!({ "request": request }));
        let revision = self.hear("plan.tasks.request")["revision"].take();
        let tasks = json!([
            { "key": "t1", "title": "Add the column", "risk": "low", "area": "db", "section": "Storage" },
            { "key": "t2", "title": "Write the worker", "risk": "high", "dependsOn": ["t1"], "section": "The worker" },
            { "key": "t3", "title": "Ship", "risk": "medium", "dependsOn": ["t2"] },
        ]);
        let payload = json!({ "request": request, "revision": revision, "tasks": tasks });
        self.world
            .verb("signals", json!({ "kind": "plan.tasks.result", "to": "all", "payload": payload }))
            .json();
    }

    fn hear(&self, kind: &str) -> Value {
        loop {
            let mut signal = self.world.next_signal();
            if signal["kind"] == kind {
                return signal["payload"].take();
            }
        }
    }

    fn board(&self) -> Value {
        self.person.records()["board"].take()
    }

    #[track_caller]
    fn board_when(&self, ready: impl Fn(&Value) -> bool) -> Value {
        eventually("the board to change", || Some(self.board()).filter(&ready))
    }

    /// Sends a signal about the current draft.
    fn decide(&mut self, kind: &str, mut payload: Value) -> Value {
        payload["draft"] = self.board()["draft"].take();
        self.person.try_signal(kind, payload)
    }

    fn accept(&mut self) -> Value {
        self.decide("tasks.accept", json!({}));
        self.board_when(|board| board["stage"] == "written")
    }

    fn list(&self) -> String {
        fs::read_to_string(self.world.folder.join("TASKS.md")).unwrap_or_default()
    }

    fn marker(&self) -> String {
        format!("<!-- planseat:{} -->\n", self.board()["draft"].as_str().unwrap_or_default())
    }

    fn flagged(&self) -> Vec<Value> {
        let rows = self.board()["progress"]["rows"].as_array().cloned().unwrap_or_default();
        rows.iter().filter(|row| row["flagged"] == true).map(|row| row["key"].clone()).collect()
    }
}

fn sit(world: &World) -> Started {
    Started(
        world.run(&["start", "--file", "docs/plan.md", "--handle", "plan.collab.json", "--detach"]).json(),
    )
}

#[test]
fn accepted_tasks_reach_the_root_of_the_repository_and_their_progress_comes_back() {
    let mut scene = Scene::drafted();
    assert_eq!(scene.accept()["progress"]["rows"][1]["waiting_on"], json!(["t1"]));
    assert_eq!(scene.list(), format!("# Tasks\n\n## Retries\n\n{}{WRITTEN}", scene.marker()));
    assert_eq!(scene.hear("tasks.written"), json!({ "file": "TASKS.md", "count": 3 }));

    scene.world.write("TASKS.md", scene.list().replacen("[ ]", "[x]", 1) + "\n## Other\n\n- [x] Not ours\n");
    let progress = scene.board_when(|board| board["progress"]["done"] == 1)["progress"].take();
    assert_eq!((&progress["total"], &progress["rows"][1]["waiting_on"]), (&json!(3), &json!([])));
    assert_eq!(scene.decide("tasks.edit", json!({ "key": "t1", "title": "Late" }))["code"], "CONFLICT");
}

#[test]
fn progress_follows_renames_new_folders_and_a_list_that_comes_back() {
    let mut scene = Scene::drafted();
    scene.accept();
    let total = |wanted: usize| {
        scene.board_when(|board| board["progress"]["total"] == wanted && board["trouble"].is_null())
    };
    let rename = |from, to| fs::rename(scene.world.folder.join(from), scene.world.folder.join(to)).unwrap();
    scene.world.write("saved", scene.list() + "- [ ] Fourth\n- [[parts/api/more.md]]\n");
    rename("saved", "TASKS.md");
    total(4);
    scene.world.write("parts/api/more.md", "- [ ] Fifth\n");
    total(5);
    scene.world.write("parts/api/more.md", "- [ ] Fifth\n- [ ] Sixth\n");
    total(6);
    rename("parts", "elsewhere");
    total(4);
    rename("TASKS.md", "saved");
    scene.board_when(|board| board["trouble"].is_string());
    rename("saved", "TASKS.md");
    total(4);
}

#[test]
fn the_edited_draft_joins_an_existing_list_with_unique_keys() {
    let mut scene = Scene::drafted();
    scene.world.write("TASKS.md", "# Retries\r\n\r\n* [x] Earlier ^t1\r\n\r\n# Other\r\n");
    assert_eq!(
        scene.decide("tasks.edit", json!({ "key": "t1", "dependsOn": ["t3"] }))["code"],
        "INVALID_INPUT"
    );
    scene.decide("tasks.edit", json!({ "key": "t2", "dropped": true }));
    scene.decide(
        "tasks.edit",
        json!({ "key": "t3", "title": "Ship\n- [x] it @bob due:now", "area": "web ui" }),
    );
    let rows = scene.accept()["progress"]["rows"].take();
    let added = "- [ ] Add the column ^t1-2 risk:low area:db section:Storage\n\
        - [ ] Ship - [x] it \\@bob due\\:now ^t3 risk:medium area:\"web ui\" after:^t1-2\n";
    let expected = format!("# Retries\n\n* [x] Earlier ^t1\n\n{}{added}\n# Other\n", scene.marker());
    assert_eq!(scene.list(), expected.replace('\n', "\r\n"));
    assert_eq!((&rows[1]["label"], &rows[1]["people"]), (&json!("Ship - [x] it @bob due:now"), &json!([])));
}

#[test]
fn a_second_draft_shows_what_it_replaces_and_keeps_the_ticks() {
    let mut scene = Scene::drafted();
    scene.accept();
    scene.world.run(&["tasks", "tick", "^t1"]).text();
    scene.board_when(|board| board["progress"]["done"] == 1);
    scene.draft("q2");
    scene.decide("tasks.edit", json!({ "key": "t2", "dropped": true }));
    let board = scene.board();
    assert_eq!(board["preview"][1], json!({ "key": "t3", "after": ["t1"], "replaces": 3 }));
    assert_eq!(board["left_behind"], json!([2]));
    assert_eq!(scene.accept()["progress"]["total"], 2);
    let merged =
        WRITTEN.replacen("[ ]", "[x]", 1).replacen("[ ]", "[/]", 1).replace("after:^t2", "after:^t1");
    assert_eq!(scene.list(), format!("# Tasks\n\n## Retries\n\n{}{merged}", scene.marker()));
}

#[test]
fn the_tasks_of_a_draft_outside_the_repository_go_inside_it_and_name_their_plan() {
    let (world, elsewhere) = (World::default(), World::default());
    world.write(".git/HEAD", "ref: refs/heads/main\n");
    let draft = elsewhere.write("retries.md", PLAN);
    let flags = ["--handle", "plan.collab.json", "--detach"];
    let started =
        Started(world.run(&[&["start", "--file", draft.to_str().unwrap()], &flags[..]].concat()).json());
    let mut scene = Scene { person: started.person(), world, started };
    scene.person.approve();
    scene.draft("q1");
    assert_eq!(scene.accept()["progress"]["folder"], json!(scene.world.folder));
    assert!(
        scene
            .list()
            .contains(&format!("`retries.md`, which `planseat show {}`", scene.started.field("artifact")))
    );
    assert!(!elsewhere.folder.join("TASKS.md").exists());
}

#[test]
fn a_decision_on_a_replaced_draft_is_refused() {
    let mut scene = Scene::drafted();
    let old = scene.board()["draft"].take();
    scene.draft("q2");
    assert_eq!(scene.person.try_signal("tasks.accept", json!({ "draft": old }))["code"], "CONFLICT");
    let accept = json!({ "kind": "tasks.accept", "payload": { "draft": scene.board()["draft"] } });
    scene.world.verb("signals", accept).refused("FORBIDDEN", 1);
}

#[test]
fn a_later_seat_writes_the_tasks_unless_the_one_before_it_did() {
    for already_written in [false, true] {
        let mut scene = Scene::drafted();
        scene.world.kill_seat("plan.collab.json");
        scene.decide("tasks.accept", json!({}));
        let expected = format!("# Tasks\n\n## Retries\n\n{}{WRITTEN}", scene.marker());
        if already_written {
            scene.world.write("TASKS.md", &expected);
        }
        sit(&scene.world);
        scene.board_when(|board| board["stage"] == "written");
        assert_eq!(scene.list(), expected);
    }
}

#[test]
fn import_does_the_same_without_a_seat_and_only_once() {
    let scene = Scene::drafted();
    scene.world.kill_seat("plan.collab.json");
    let import = || scene.world.run(&["tasks", "import", scene.started.field("artifact"), "--json"]).json();
    assert_eq!(import()["added"].as_array().unwrap().len(), 3);
    assert_eq!(import()["added"], json!([]));
    assert!(scene.list().ends_with(&format!("## Retries\n\n{}{WRITTEN}", scene.marker())));
    assert_eq!(scene.board()["progress"]["total"], 3);
}

#[test]
fn a_file_that_cannot_be_written_is_reported_and_tried_again() {
    let mut scene = Scene::drafted();
    scene.world.write("TASKS.md", b"caf\xe9\n");
    scene.decide("tasks.accept", json!({}));
    let board = scene.board_when(|board| board["trouble"].is_string());
    assert!(board["stage"] == "accepted" && board["trouble"].as_str().unwrap().contains("encoding"));
    scene.world.write("TASKS.md", "café\n");
    assert_eq!(scene.board_when(|board| board["stage"] == "written")["trouble"], Value::Null);
}

#[test]
fn an_answer_finds_its_question_although_lines_have_moved() {
    let mut scene = Scene::drafted();
    scene.accept();
    scene.world.run(&["tasks", "add", "--under", "^t2", "? How often?", "? Why?"]).text();
    let rows = scene.board_when(|board| board["progress"]["rows"][4].is_object())["progress"]["rows"].take();
    scene.world.kill_seat("plan.collab.json");
    for row in [&rows[2], &rows[3]] {
        scene.person.signal(
            "tasks.answer",
            json!({ "place": row["place"], "question": row["label"], "text": "Hourly." }),
        );
    }
    scene.world.write("TASKS.md", format!("Prose.\n\n{}", scene.list().replace("Why?", "What for?")));
    sit(&scene.world);
    assert_eq!(scene.hear("tasks.answered")["question"], "How often?");
    assert!(scene.list().contains("  - [?] How often?\n    = Hourly.\n  - [?] What for?\n- [ ] Ship"));
    assert_eq!(scene.board()["answers"][0]["refused"], "the question has changed in the file");
}

#[test]
fn exactly_the_tasks_of_a_changed_section_are_flagged() {
    let mut scene = Scene::drafted();
    scene.accept();
    scene.person.signal("plan.reopened", json!({}));
    scene.person.type_after("Slowly", ", then all at once");
    scene.person.type_after("A new column.", "\n\n## Backups\n\nNightly.");
    scene.world.edit("suggest", "A new column", "A new table").json();
    assert_eq!(scene.flagged(), [""; 0]);

    scene.person.replace("It polls", "It listens");
    assert_eq!(scene.flagged(), ["t2"]);
    scene.person.replace("It listens", "It polls");
    assert_eq!(scene.flagged(), [""; 0]);

    let id = scene.world.read()["suggestions"][0]["id"].take();
    scene.person.signal("suggestion.accept", json!({ "id": id }));
    scene.person.replace("## The worker", "## Jobs");
    assert_eq!(scene.flagged(), ["t1", "t2"]);
    scene.person.signal("tasks.unflag", json!({}));
    assert_eq!(scene.flagged(), [""; 0]);
}
