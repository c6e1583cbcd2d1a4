//! Finding the files of a tree, with git or without it.

use std::{collections::VecDeque, fs::FileType, path::Path};

use super::{Ignores, is_git_folder, tracked};
use crate::Repository;

/// Without git, so many names are looked at. The nearest folders come first.
const MOST_WALKED: usize = 50_000;
const DEEPEST_REPOSITORY: usize = 4;

#[derive(Default)]
pub struct Scan {
    pub files: Vec<String>,
    /// Folders whose files are not known, such as a submodule that is not checked out.
    pub unexplored: Vec<String>,
}

impl Scan {
    /// `top` is empty, or a folder with its slash.
    pub fn add_tree(&mut self, root: &Path, top: &str, depth: usize) {
        let repository = Repository { root: root.join(top) };
        match repository.root.join(".git").exists().then(|| tracked::files(&repository)).flatten() {
            Some(names) if top.is_empty() && !names.iter().any(|name| name.ends_with('/')) => {
                self.files = names
            }
            Some(names) => names.into_iter().for_each(|name| self.add(root, format!("{top}{name}"), depth)),
            None => self.walk(root, top),
        }
    }

    fn add(&mut self, root: &Path, path: String, depth: usize) {
        if !path.ends_with('/') {
            self.files.push(path);
        } else if depth < DEEPEST_REPOSITORY && root.join(&path).join(".git").exists() {
            self.add_tree(root, &path, depth + 1);
        } else {
            self.unexplored.push(path);
        }
    }

    fn walk(&mut self, root: &Path, top: &str) {
        let (mut ignores, mut left) = (Ignores::new(root), MOST_WALKED);
        let mut folders = VecDeque::from([top.to_owned()]);
        while let Some(folder) = folders.pop_front() {
            let mut repositories = 0;
            let mut found = Vec::new();
            for (name, kind) in entries(&root.join(&folder)).take(left) {
                left -= 1;
                let path = format!("{folder}{name}{}", if kind.is_dir() { "/" } else { "" });
                if is_git_folder(&name) {
                    repositories += 1;
                } else if (kind.is_dir() || is_file(kind)) && !ignores.name(&path) {
                    found.push(path);
                }
            }
            // What another repository ignores, only git can say.
            if repositories > 0 && folder != top {
                self.unexplored.push(folder);
                continue;
            }
            let (inner, files): (Vec<_>, Vec<_>) = found.into_iter().partition(|path| path.ends_with('/'));
            self.files.extend(files);
            folders.extend(inner);
            if left == 0 {
                self.unexplored.extend(folders.drain(..).chain([folder]));
            }
        }
    }
}

pub fn is_file(kind: FileType) -> bool {
    kind.is_file() || kind.is_symlink()
}

pub fn entries(folder: &Path) -> impl Iterator<Item = (String, FileType)> + use<> {
    let entries = folder.read_dir().into_iter().flatten().map_while(Result::ok);
    entries.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.file_type().ok()?)))
}
