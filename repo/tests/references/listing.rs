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
