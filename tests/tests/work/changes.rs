//! What `planseat work` lists.

use super::*;

#[test]
fn changes_are_listed_under_their_sections_whether_committed_or_not() {
    let world = repository();
    sh(&world, "echo earlier >> src/send.rs; echo earlier >> src/auth.rs; echo scratch > notes.txt");
    let mut person = start(&world);
    world.run(&["work"]).refused("NOT_APPROVED", 1);
    approve(&world, &mut person);
    assert_eq!(
        work(&world),
        json!({ "files": [], "untouched": ["docs/hooks.md", "src/retry.rs", "src/send.rs"] })
    );

    sh(
        &world,
        "sed -i.bak 1d src/send.rs; rm src/send.rs.bak; echo new >> src/send.rs; git commit -qam Work",
    );
    sh(
        &world,
        "echo a > src/retry.rs; echo b > migrations/2.sql; git add migrations; echo c >> proto/hook.proto",
    );
    sh(
        &world,
        "rm notes.txt; echo SECRET > .env; mkdir build; echo x > build/out; echo '- [ ] a' > TASKS.md",
    );
    sh(&world, "echo pinned > Cargo.lock");
    world.write("plan.md", PLAN.replacen("[ ]", "[x]", 1));
    let file = |path, change, added, removed, sections: &[&str]| json!({ "path": path, "change": change, "added": added, "removed": removed, "sections": sections });
    let mut lock = file("Cargo.lock", "added", 1, 0, &[]);
    lock["generated"] = json!(true);
    let files = [
        lock,
        file("migrations/2.sql", "added", 1, 0, &["Schema"]),
        file("notes.txt", "deleted", 0, 1, &[]),
        file("proto/hook.proto", "modified", 1, 0, &["Schema"]),
        file("src/retry.rs", "added", 1, 0, &["Approach"]),
        file("src/send.rs", "modified", 1, 1, &["Approach", "Steps"]),
    ];
    assert_eq!(work(&world), json!({ "files": files, "untouched": ["docs/hooks.md"] }));
    let text = world.run(&["work", "--diff"]);
    for part in [
        "6 files have changed since the approval: +5 -2\n\nNot in the plan:\n  deleted   notes.txt  +0 -1\n",
        "  modified  src/send.rs  +1 -1  (Approach; Steps)\n",
        "Planned, and not touched yet:\n  docs/hooks.md\n",
        "--- a/notes.txt\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-scratch\n",
        " earlier\n+new\n",
    ] {
        assert!(text.text().contains(part), "{part} is not in {}", text.text());
    }
}

#[test]
fn each_kind_of_change_gets_a_view_or_a_note() {
    let world = repository();
    world.write("same.txt", numbered("same", 5));
    world.write("alike.txt", numbered("alike", 10));
    world.write("logo.png", b"\x89PNG\0a");
    world.write("huge.log", "x\n".repeat(3 << 20));
    world.write("../outside/hook.proto", "OUTSIDE\n");
    sh(&world, "printf 'a\\nb\\n' | tee endings.txt mode.sh touched.txt hidden.txt; ln -s same.txt link");
    sh(
        &world,
        "git init -q ../part; git -C ../part -c user.name=A -c user.email=a@b commit -q --allow-empty -m A",
    );
    sh(
        &world,
        "git -c protocol.file.allow=always submodule -q add ../part part; git add .; git commit -qm More",
    );
    sh(&world, "echo SECRET > later-ignored.txt; git update-index --assume-unchanged hidden.txt");
    let _person = approved(&world);

    sh(
        &world,
        "git mv same.txt moved.txt; mv alike.txt src/like.txt; echo more >> src/like.txt; echo b >> logo.png",
    );
    sh(
        &world,
        "echo y >> huge.log; printf 'a\\r\\nb\\r\\n' > endings.txt; chmod +x mode.sh; touch touched.txt",
    );
    sh(
        &world,
        "ln -sf ../outside/hook.proto link; echo a > part/inner; echo later-ignored.txt >> .git/info/exclude",
    );
    sh(
        &world,
        "rm -r proto; ln -s ../outside proto; ln ../outside/hook.proto hard; mkfifo pipe; echo c >> hidden.txt",
    );
    world.write("odd \"name\"\nü.txt", "\u{feff}a\r\n");
    let listed = world.run(&["work", "--json", "--diff"]).json();
    let expected = [
        ("modified endings.txt +0 -0", "line endings"),
        ("added hard +0 -0", "cannot be read"),
        ("modified hidden.txt +1 -0", ""),
        ("modified huge.log +0 -0", "larger than 4 MB"),
        ("modified link +1 -1", ""),
        ("modified logo.png +0 -0", "binary"),
        ("modified mode.sh +0 -0", "mode"),
        ("renamed moved.txt +0 -0", ""),
        ("added odd \\name\\\\nü.txt +1 -0", ""),
        ("modified part +0 -0", "submodule"),
        ("added proto +1 -0", ""),
        ("deleted proto/hook.proto +0 -10", ""),
        ("renamed src/like.txt +1 -0", ""),
    ];
    assert_eq!(rows(&listed), expected.map(|(row, _)| row));
    for (file, (_, note)) in listed["files"].as_array().unwrap().iter().zip(expected) {
        assert!(
            file["note"].as_str().map_or(note.is_empty(), |it| !note.is_empty() && it.contains(note)),
            "{file}"
        );
    }
    assert_eq!(listed["files"][7]["from"], "same.txt");
    assert!(!["OUTSIDE", "SECRET"].iter().any(|word| listed.to_string().contains(word)), "{listed}");
}

#[test]
fn what_git_stores_in_another_form_is_compared_as_it_was_on_disk() {
    let world = repository();
    sh(&world, "git config core.autocrlf true; git config filter.up.clean 'tr a-z A-Z'");
    sh(
        &world,
        "echo '*.up filter=up' > .gitattributes; printf 'a\\r\\nb\\r\\n' | tee one.txt two.txt one.up two.up",
    );
    sh(&world, "touch -t 202001010000 one.* two.*; git add . 2>&1; git commit -qm Forms");
    let _person = approved(&world);
    sh(&world, "touch one.txt one.up; printf 'c\\r\\n' | tee -a two.txt two.up");
    assert_eq!(rows(&work(&world)), ["modified two.txt +1 -0", "modified two.up +1 -0"]);
}

#[test]
fn a_repository_needs_no_commit_and_a_plain_folder_gets_a_clear_error() {
    let world = uncommitted();
    sh(&world, "git add src");
    let _person = approved(&world);
    sh(&world, "echo a | tee -a src/send.rs docs/hooks.md; git add .; git commit -qm First");
    assert_eq!(rows(&work(&world)), ["modified docs/hooks.md +1 -0", "modified src/send.rs +1 -0"]);

    let world = World::default();
    world.write("plan.md", PLAN);
    let _person = approved(&world);
    let error = world.run(&["work"]).refused("NOT_FOUND", 1);
    assert!(error["message"].as_str().unwrap().contains("not in a git repository"));
}

#[test]
fn five_thousand_files_are_all_listed() {
    let world = repository();
    let mut person = approved(&world);
    for file in 0..5_000 {
        world.write(&format!("migrations/{}/{file}.sql", file / 100), format!("{file}\n"));
    }
    assert_eq!(rows(&work(&world)).len(), 5_000);
    assert_eq!(rows(&ask(&mut person, json!({ "ask": "changes" }))).len(), 5_000);
}

#[test]
fn a_file_that_only_the_non_goals_name_is_not_planned() {
    let world = repository();
    let non_goals = "\n## 4. Non-goals\n\nNo retries in `src/send.rs`.\n\n### Files\n\n- `src/auth.rs`\n\n## Later\n\nSee `migrations/1.sql`. Don’t touch `proto/hook.proto`.\n";
    world.write("plan.md", format!("{PLAN}{non_goals}"));
    approved(&world);
    assert_eq!(
        work(&world)["untouched"],
        json!(["docs/hooks.md", "migrations/1.sql", "src/retry.rs", "src/send.rs"])
    );
    sh(&world, "echo a >> src/auth.rs; echo a >> src/send.rs");
    let files = work(&world)["files"].take();
    assert_eq!(
        [&files[0]["sections"], &files[0]["nonGoal"], &files[1]["nonGoal"]],
        [&json!(["Files"]), &json!(true), &Value::Null]
    );
    assert!(world.run(&["work"]).text().contains("\n\nNamed only as a non-goal:\n  modified  src/auth.rs"));
}
