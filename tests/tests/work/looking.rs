//! Looking changes nothing in the repository, and runs nothing that it names.

use std::{collections::BTreeMap, fs, path::Path, time::SystemTime};

use super::*;

fn contents(folder: &Path, found: &mut BTreeMap<String, (SystemTime, Vec<u8>)>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let modified = path.metadata().unwrap().modified().unwrap();
        found.insert(path.display().to_string(), (modified, fs::read(&path).unwrap_or_default()));
        if path.is_dir() {
            contents(&path, found);
        }
    }
}

/// Every way of looking: at the approval, at a tick, by the command, and by each of a page's questions.
fn look_in_every_way(world: &World, person: &mut Person) {
    approve(world, person);
    sh(world, "echo a | tee -a src/send.rs src/retry.rs part/inner; mv docs/hooks.md docs/moved.md");
    world.write("plan.md", PLAN.replacen("[ ]", "[x]", 1));
    assert_eq!(rows(&world.run(&["work", "--json", "--diff"]).json()).len(), 4);
    let diff = ask(person, json!({ "ask": "diff", "path": "src/send.rs" }));
    assert!(diff["diff"].as_str().unwrap().ends_with("+a\n"), "{diff}");
    assert_eq!(ask(person, json!({ "ask": "trees" }))["what"], "trees");
    let base = json!({ "ask": "compare", "tree": world.folder, "base": { "commit": "HEAD~1" } });
    assert_eq!(ask(person, base)["what"], "work");
}

fn busy_repository() -> World {
    let world = repository();
    sh(&world, "git clone -q . ../part; git -c protocol.file.allow=always submodule -q add ../part part");
    sh(
        &world,
        "git commit -qm Second; echo a >> src/auth.rs; git stash -q; echo b >> src/auth.rs; git add src",
    );
    sh(&world, "echo c >> src/auth.rs; echo d > untracked; git checkout -qb side; touch src/send.rs");
    world
}

#[test]
fn no_file_of_git_changes_by_a_byte_or_in_its_time() {
    let world = busy_repository();
    let mut person = start(&world);
    let (mut before, mut after) = Default::default();
    contents(&world.folder.join(".git"), &mut before);
    look_in_every_way(&world, &mut person);
    contents(&world.folder.join(".git"), &mut after);
    let differing = after.iter().filter(|(path, now)| before.get(*path) != Some(now)).map(|(path, _)| path);
    assert_eq!((differing.collect::<Vec<_>>(), before.len()), (vec![], after.len()));
    let status = " D docs/hooks.md\n ? part\n M plan.md\nMM src/auth.rs\n M src/send.rs\n\
        ?? docs/moved.md\n?? src/retry.rs\n?? untracked\n";
    assert_eq!(sh(&world, "git status --short"), status);
}

#[test]
fn no_program_that_the_repository_names_is_run() {
    let world = busy_repository();
    let (program, ran) = (world.folder.with_file_name("program"), world.folder.with_file_name("ran"));
    fs::write(&program, format!("#!/bin/sh\necho \"$0 $*\" >> {}\nexit 1\n", ran.display())).unwrap();
    // A commit with a signature, for git to check.
    sh(
        &world,
        "git cat-file commit HEAD | awk '/^$/ && !s { print \"gpgsig -----BEGIN PGP SIGNATURE-----\"; s = 1 } 1' > ../c",
    );
    sh(&world, "git update-ref -m pull HEAD $(git hash-object -t commit -w ../c); chmod +x ../program");
    let settings = [
        "core.fsmonitor",
        "core.pager",
        "core.editor",
        "core.askPass",
        "core.sshCommand",
        "core.alternateRefsCommand",
        "pager.log",
        "pager.ls-files",
        "filter.x.clean",
        "filter.x.smudge",
        "filter.x.process",
        "diff.external",
        "diff.x.command",
        "diff.x.textconv",
        "merge.x.driver",
        "gpg.program",
        "credential.helper",
    ];
    let hooks =
        ["post-index-change", "reference-transaction", "post-checkout", "pre-auto-gc", "fsmonitor-watchman"];
    for (tree, git) in [(".", ".git"), ("part", ".git/modules/part")] {
        for setting in settings {
            sh(&world, &format!("git config --file {git}/config {setting} {}", program.display()));
        }
        sh(&world, &format!("git config --file {git}/config log.showSignature true; mkdir -p {git}/hooks"));
        world.write(&format!("{tree}/.gitattributes"), "* filter=x diff=x merge=x\n");
        hooks.iter().for_each(|hook| drop(sh(&world, &format!("cp ../program {git}/hooks/{hook}"))));
    }
    look_in_every_way(&world, &mut start(&world));
    assert_eq!(fs::read_to_string(&ran).ok(), None);
    world.shell("git status", "");
    assert!(ran.exists(), "the program is one that git does run");
}
