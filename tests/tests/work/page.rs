//! What a page is told, and what it may choose.

use planseat_tests::eventually;

use super::*;

fn changes(person: &mut Person) -> Value {
    ask(person, json!({ "ask": "changes" }))
}

/// The page asks only when the seat says that something has changed.
#[track_caller]
fn assert_told(world: &World, person: &mut Person, line: &str, expected: &[&str]) {
    let count = |seat: &Value| seat["code"]["work"].as_u64();
    let mut seen = count(&person.seat_where(|seat| count(seat) > Some(0)));
    sh(world, line);
    eventually(line, || {
        seen = count(&person.seat_where(|seat| count(seat) > seen));
        (rows(&changes(person)) == expected).then_some(())
    });
}

#[test]
fn a_page_hears_of_saves_in_old_new_moved_and_replaced_folders() {
    let world = repository();
    sh(&world, "mkdir empty");
    let mut person = approved(&world);
    for (line, expected) in [
        ("echo a >> src/send.rs", &["modified src/send.rs +1 -0"][..]),
        ("git checkout -q src; echo a > .env; echo a > empty/a", &["added empty/a +1 -0"]),
        ("mkdir -p x/y; mv empty x/y/z", &["added x/y/z/a +1 -0"]),
        ("echo b >> x/y/z/a", &["added x/y/z/a +2 -0"]),
        ("rm -r x; mkdir -p x/y; echo a > x/y/b", &["added x/y/b +1 -0"]),
        ("echo b >> x/y/b", &["added x/y/b +2 -0"]),
        ("echo x >> .git/info/exclude", &[]),
        ("mv docs manual", &["renamed manual/hooks.md +0 -0"]),
    ] {
        assert_told(&world, &mut person, line, expected);
    }
    for path in [".env", "x/y/b", "../home/plans.sqlite", "src/auth.rs"] {
        assert_eq!(ask(&mut person, json!({ "ask": "diff", "path": path }))["what"], "notice");
    }
}

#[test]
fn only_a_working_tree_of_the_same_repository_can_be_chosen() {
    let world = repository();
    sh(&world, "echo earlier >> src/auth.rs");
    let mut person = approved(&world);
    sh(&world, "git worktree add -qb side ../side; echo a >> ../side/src/send.rs; git clone -q . ../other");
    let compare = |tree: &str, base: Value| json!({ "ask": "compare", "tree": world.folder.with_file_name(tree), "base": base });
    let trees = ask(&mut person, json!({ "ask": "trees" }));
    assert_eq!(trees["trees"][1], json!({ "root": world.folder.with_file_name("side"), "branch": "side" }));
    for refused in [
        compare("other", json!("approval")),
        compare("home", json!("approval")),
        compare("side", json!({ "commit": "--output=x" })),
        compare("side", json!({ "commit": "HEAD:src" })),
    ] {
        assert_eq!(ask(&mut person, refused)["what"], "notice");
    }
    assert_eq!(rows(&ask(&mut person, compare("side", json!("approval")))), ["modified src/send.rs +1 -0"]);
    assert_told(&world, &mut person, "echo b >> ../side/src/send.rs", &["modified src/send.rs +2 -0"]);
    assert_eq!(rows(&work(&world)), ["modified src/send.rs +2 -0"]);
    sh(&world, "git worktree remove --force ../side");
    assert_eq!(changes(&mut person)["is_own_tree"], true);
    assert_eq!(
        rows(&ask(&mut person, compare("project", json!({ "commit": "main" })))),
        ["modified src/auth.rs +1 -0"]
    );
}

#[test]
fn other_peoples_commits_are_pointed_out_and_can_be_left_out() {
    for pull in ["--rebase", "--no-rebase --no-edit"] {
        let world = repository();
        sh(&world, "git clone -q . ../theirs; echo before >> docs/hooks.md; git commit -qam Before");
        let mut person = approved(&world);
        sh(
            &world,
            "echo a >> src/send.rs; git commit -qam Work; git checkout -qb side; git commit -q --amend -m Own --author 'Agent <agent@example.com>'",
        );
        assert_eq!(work(&world)["notices"], Value::Null);
        sh(
            &world,
            "cd ../theirs; echo b >> src/auth.rs; git -c user.name=Bo -c user.email=bo@example.com commit -qam Theirs",
        );
        sh(&world, &format!("git pull -q {pull} ../theirs main"));
        assert_eq!(rows(&work(&world)), ["modified src/auth.rs +1 -0", "modified src/send.rs +1 -0"]);
        let notice = changes(&mut person)["notices"][0].take();
        assert!(notice["text"].as_str().unwrap().contains("1 commit from elsewhere, by Bo."), "{notice}");
        let without =
            ask(&mut person, json!({ "ask": "compare", "tree": world.folder, "base": notice["base"] }));
        assert_eq!(rows(&without), ["modified docs/hooks.md +1 -0", "modified src/send.rs +1 -0"]);
        assert_eq!(without["notices"], json!([]));
    }
}

#[test]
fn each_tick_has_what_changed_up_to_it() {
    let world = repository();
    let mut person = approved(&world);
    let steps = |person: &mut Person| -> Vec<(Value, Vec<String>)> {
        changes(person)["steps"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| (it["tasks"].clone(), rows(it)))
            .collect()
    };
    let step = |tasks: &[u32], rows: &[&str]| (json!(tasks), rows.iter().map(|it| it.to_string()).collect());
    sh(&world, "echo a >> src/send.rs; echo scratch > notes.txt");
    world.run(&["tasks", "tick", "Store failures"]).text();
    sh(&world, "echo b >> src/send.rs; rm notes.txt");
    world.run(&["tasks", "tick", "Describe it"]).text();
    sh(&world, "echo c >> src/auth.rs");
    work(&world);
    let last = step(&[], &["modified src/auth.rs +1 -0"]);
    assert_eq!(
        steps(&mut person),
        [
            step(&[1], &["added notes.txt +1 -0", "modified src/send.rs +1 -0"]),
            step(&[2], &["deleted notes.txt +0 -1", "modified src/send.rs +1 -0"]),
            last.clone(),
        ]
    );
    let before = steps(&mut person);
    sh(&world, "git stash -q");
    assert_eq!((rows(&work(&world)).len(), steps(&mut person).len()), (0, 1));
    sh(&world, "git stash pop -q");
    work(&world);
    assert_eq!(steps(&mut person), before);

    world.write("plan.md", PLAN.replace("[ ] Describe", "[x] Describe"));
    work(&world);
    assert_eq!(steps(&mut person), [step(&[2], &["modified src/send.rs +2 -0"]), last]);
}

#[test]
fn a_tick_in_a_task_file_is_noted_when_the_command_returns() {
    let world = repository();
    world.write("plan.md", "# Retries\n\nChange `src/send.rs`.\n");
    let mut person = approved(&world);
    person.signal("plan.tasks.request", json!({ "request": "q" }));
    let tasks = json!([{ "key": "t1", "title": "Store", "risk": "low" }]);
    world.verb("respond", json!({ "request": "q", "text": "One task", "tasks": tasks })).json();
    person.signal("tasks.accept", json!({ "draft": person.records()["board"]["draft"] }));
    while world.next_signal()["kind"] != "tasks.written" {}
    sh(&world, "echo a >> src/send.rs");
    world.run(&["tasks", "tick", "^t1"]).text();
    sh(&world, "echo b >> src/auth.rs");
    let steps = eventually("the tick", || {
        work(&world);
        changes(&mut person)["steps"].as_array().filter(|steps| steps.len() == 2).cloned()
    });
    assert_eq!(
        [rows(&steps[0]), rows(&steps[1])],
        [["modified src/send.rs +1 -0"], ["modified src/auth.rs +1 -0"]]
    );
}
