//! Which paths may be read.
#![cfg(unix)]

use std::{fs, process::Command};

use planseat_repo::{Denied::*, Status, check, readable};

use crate::tree::Tree;

const SECRET: &str = "fn secret_name() {}\n";

fn with_every_kind_of_path(tree: Tree) -> Tree {
    tree.write(".gitignore", ".env*\nbuild/\n*.key.rs\n!public.key.rs\n");
    tree.write("src/.gitignore", "local.rs\n");
    for path in ["src/main.rs", "public.key.rs", ":(top)odd.rs"] {
        tree.write(path, "fn main() {}\n");
    }
    for path in
        [".env", ".env*", "build/out.rs", "a.key.rs", "src/local.rs", "../outside.rs", "../tree2/a.rs"]
    {
        tree.write(path, SECRET);
    }
    tree.write("../linked.rs", SECRET);
    fs::hard_link(tree.root.join("../linked.rs"), tree.root.join("hard.rs")).unwrap();
    fs::create_dir(tree.root.join("empty")).unwrap();
    for (link, target) in [
        ("alias.rs", "src/main.rs"),
        ("code", "src"),
        ("env.rs", ".env"),
        ("out.rs", "../outside.rs"),
        ("up", ".."),
        ("built", "build"),
        ("loop", "loop"),
    ] {
        tree.link(link, target);
    }
    assert!(Command::new("mkfifo").arg(tree.root.join("pipe.rs")).status().unwrap().success());
    tree
}

#[test]
fn only_what_is_inside_and_not_ignored_may_be_read() {
    for tree in [Tree::new(&[]), Tree::without_git(&[])].map(with_every_kind_of_path) {
        let absolute = |path: &str| tree.root.join(path).to_str().unwrap().to_owned();
        for (path, expected) in [
            ("src/main.rs", Ok("src/main.rs")),
            ("./src/../src//main.rs", Ok("src/main.rs")),
            (&absolute("src/main.rs"), Ok("src/main.rs")),
            ("alias.rs", Ok("src/main.rs")),
            ("code/main.rs", Ok("src/main.rs")),
            ("public.key.rs", Ok("public.key.rs")),
            (":(top)odd.rs", Ok(":(top)odd.rs")),
            ("src", Ok("src")),
            ("empty", Ok("empty")),
            ("", Ok("")),
            (".env", Err(Ignored)),
            (".env*", Err(Ignored)),
            ("src/../.env", Err(Ignored)),
            (&absolute(".env"), Err(Ignored)),
            ("up/tree/.env", Err(Ignored)),
            ("env.rs", Err(Ignored)),
            ("a.key.rs", Err(Ignored)),
            ("code/local.rs", Err(Ignored)),
            ("build", Err(Ignored)),
            ("built/out.rs", Err(Ignored)),
            ("../outside.rs", Err(Outside)),
            ("../nothing.rs", Err(Outside)),
            ("../tree2/a.rs", Err(Outside)),
            (&absolute("../outside.rs"), Err(Outside)),
            ("out.rs", Err(Outside)),
            ("up/outside.rs", Err(Outside)),
            ("up/nothing.rs", Err(Outside)),
            ("hard.rs", Err(HardLink)),
            ("pipe.rs", Err(Special)),
            ("src/nothing.rs", Err(NotFound)),
            ("loop", Err(NotFound)),
            ("src/main.rs\0", Err(NotFound)),
        ] {
            assert_eq!(readable(&tree.root, path), expected.map(|real| tree.root.join(real)), "{path}");
        }
    }
}

#[test]
fn git_decides_what_is_ignored_and_keeps_its_own_files() {
    let tree = Tree::new(&[(".gitignore", "build/\nvendor/\n"), ("build/kept.rs", ""), ("build/out.rs", "")]);
    tree.git("add --force build/kept.rs");
    tree.link("settings", ".git/config");
    for (path, text) in [("../ignores", "*.mine\n"), ("a.mine", ""), ("inner/.gitignore", "own.rs\n")] {
        tree.write(path, text);
    }
    tree.git(&format!("config core.excludesFile {}", tree.root.join("../ignores").display()));
    ["inner/own.rs", "inner/lib.rs", "vendor/lib.rs"].iter().for_each(|path| tree.write(path, ""));
    tree.git("init inner");
    tree.git("init vendor");
    for (path, expected) in [
        ("build/kept.rs", None),
        ("inner/lib.rs", None),
        ("build/out.rs", Some(Ignored)),
        ("a.mine", Some(Ignored)),
        ("inner/own.rs", Some(Ignored)),
        ("vendor/lib.rs", Some(Ignored)),
        (".git", Some(GitFolder)),
        (".git/config", Some(GitFolder)),
        ("settings", Some(GitFolder)),
        ("inner/.git/HEAD", Some(GitFolder)),
    ] {
        assert_eq!(readable(&tree.root, path).err(), expected, "{path}");
    }
}

#[test]
fn a_check_learns_nothing_from_a_file_that_may_not_be_read() {
    let tree = with_every_kind_of_path(Tree::new(&[]));
    let listing = tree.listing();
    for path in
        ["env.rs", "a.key.rs", "built/out.rs", "build/no.rs", "out.rs", "up/outside.rs", "hard.rs", "pipe.rs"]
    {
        let references = check(&format!("Modify `secret_name()` in `{path}:500`."), &listing, None);
        let [name, file] = references.as_slice() else { panic!("{references:?}") };
        assert_eq!((&name.path, name.status == Status::Found), (&None, false), "{path}");
        assert!(!file.status.is_wrong() && !name.status.is_wrong(), "{references:?}");
    }
}
