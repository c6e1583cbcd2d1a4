//! A working tree to test on.

use std::{fs, path::PathBuf, process::Command};

use planseat_repo::Listing;
use tempfile::TempDir;

pub struct Tree {
    /// Its parent is the test's own too.
    pub root: PathBuf,
    _folder: TempDir,
}

impl Tree {
    pub fn without_git(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let tree = Self { root: folder.path().canonicalize().unwrap().join("tree"), _folder: folder };
        fs::create_dir(&tree.root).unwrap();
        files.iter().for_each(|(path, text)| tree.write(path, text));
        tree
    }

    /// The files are tracked, unless they are ignored.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let tree = Self::without_git(files);
        tree.git("init");
        tree.git("add .");
        tree
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    #[cfg(unix)]
    pub fn link(&self, path: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.root.join(path)).unwrap();
    }

    pub fn git(&self, line: &str) {
        let output = Command::new("git").current_dir(&self.root).args(line.split(' ')).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    pub fn listing(&self) -> Listing {
        Listing::read(&self.root).unwrap()
    }

    pub fn paths(&self) -> Vec<String> {
        self.listing().paths().map(String::from).collect()
    }
}
