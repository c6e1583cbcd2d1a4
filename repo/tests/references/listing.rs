//! The files of a tree, and completions.

use std::fs;

use planseat_repo::{Listing, Status, check};

use crate::tree::Tree;

#[test]
fn it_lists_what_is_on_disk_and_not_ignored() {
    let files =
        [(".gitignore", "*.log\n"), ("a/gone.rs", ""), ("a/é x.rs", ""), ("b/c.rs", ""), ("kept.log", "")];
    let tree = Tree::new(&files);
    tree.git("add --force kept.log");
    fs::remove_file(tree.root.join("a/gone.rs")).unwrap();
    fs::remove_dir_all(tree.root.join("b")).unwrap();
    ["new/file.rs", "new/run.log", "inner/lib.rs"].iter().for_each(|path| tree.write(path, ""));
    tree.git("init inner");
    assert_eq!(tree.paths(), [".gitignore", "a/é x.rs", "inner/lib.rs", "kept.log", "new/file.rs"]);
    assert!(Listing::read(&tree.root.join("nothing")).is_err());
}

#[test]
fn it_agrees_with_git_whatever_form_the_index_has() {
    let many = (0..250).map(|number| format!("many/{number}/a.rs"));
    let paths: Vec<_> =
        many.chain(["a.b", "a/b/c/d.rs", "a/e.rs", "a-f/g.rs", "z.rs"].map(String::from)).collect();
    for (init, form) in [
        ("init", "update-index --index-version 2"),
        ("init", "add --intent-to-add a/new.rs"),
        ("init", "update-index --index-version 4"),
        ("init", "update-index --split-index"),
        ("init --object-format=sha256", "status"),
    ] {
        let tree = Tree::without_git(&paths.iter().map(|path| (path.as_str(), "")).collect::<Vec<_>>());
        tree.git(init);
        tree.git("add .");
        tree.write("../ignore", "*.own\n");
        tree.git(&format!("config core.excludesFile {}", tree.root.join("../ignore").display()));
        let mut new = vec!["a/new.rs".to_owned(), "a/b/new/[x].rs".into(), "many/249/b.rs".into()];
        new.iter().map(String::as_str).chain(["a/b/key.own"]).for_each(|path| tree.write(path, ""));
        tree.git(form);
        // Git is asked about a few untracked files by name, and about many at once.
        for more in [0, 150] {
            new.extend((0..more).map(|number| format!("a/{number}.rs")));
            new.iter().for_each(|path| tree.write(path, ""));
            let mut expected = [paths.clone(), new.clone()].concat();
            expected.sort();
            assert_eq!(tree.paths(), expected, "{form}");
        }
    }
}

#[test]
fn a_damaged_index_lists_nothing_that_is_not_on_disk() {
    let tree = Tree::new(&[("a.rs", ""), ("b/c.rs", "")]);
    let index = fs::read(tree.root.join(".git/index")).unwrap();
    for length in (0..index.len()).step_by(13) {
        fs::write(tree.root.join(".git/index"), &index[..length]).unwrap();
        let paths = tree.paths();
        assert!(paths.iter().all(|path| path == "a.rs" || path == "b/c.rs"), "{length}: {paths:?}");
    }
}

#[test]
fn without_git_it_honours_ignore_files_and_stays_out_of_repositories() {
    let files =
        [("a/.gitignore", "/out\n"), ("a/out/x.rs", ""), ("a/b/out/x.rs", ""), ("project/src/a.rs", "")];
    let tree = Tree::without_git(&files);
    tree.git("init project");
    assert_eq!(tree.paths(), ["a/.gitignore", "a/b/out/x.rs"]);
    assert_eq!(check("Modify `project/src/b.rs`.", &tree.listing(), None)[0].status, Status::Unknown);
}

#[test]
#[cfg(unix)]
fn listing_runs_no_configured_program_and_changes_nothing() {
    let tree = Tree::new(&[("a.rs", "one"), (".gitattributes", "* filter=spy\n")]);
    tree.write("../spy", "#!/bin/sh\ntouch \"$0.ran\"\n");
    let spy = tree.root.join("../spy");
    fs::set_permissions(&spy, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    for setting in ["core.fsmonitor", "filter.spy.clean", "core.pager"] {
        tree.git(&format!("config {setting} {}", spy.display()));
    }
    tree.git("config core.worktree ../..");
    tree.write("a.rs", "two");
    let index = || fs::read(tree.root.join(".git/index")).unwrap();
    let before = index();
    assert_eq!(tree.paths(), [".gitattributes", "a.rs"]);
    assert!(planseat_repo::readable(&tree.root, "a.rs").is_ok());
    assert!(!spy.with_extension("ran").exists());
    assert_eq!(index(), before);
}

#[test]
fn completions_begin_with_the_best_fit() {
    let paths =
        ["main.rs", "src/Mailer.rs", "src/mail/queue.rs", "src/email.rs", "my/api/lib.rs", "other.rs"];
    let listing = Tree::new(&paths.map(|path| (path, ""))).listing();
    assert_eq!(listing.complete("mai", 9), paths[..5]);
    assert_eq!(listing.complete("./src\\ma", 2), ["src/Mailer.rs", "src/mail/queue.rs"]);
    assert!(listing.complete("zebra", 9).is_empty());
}
