//! Finding the files of a tree, with git or without it.

use std::{
    collections::{HashMap, VecDeque},
    fs::FileType,
    path::Path,
    thread,
};

use super::{Ignores, is_git_folder, split_name};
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
        match repository.root.join(".git").exists().then(|| ask_git(&repository)).flatten() {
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

/// A repository within this one is given as a folder.
fn ask_git(repository: &Repository) -> Option<Vec<String>> {
    thread::scope(|scope| {
        let others = scope.spawn(|| repository.list_files(&["--others", "--exclude-standard"]));
        let mut found = on_disk(&repository.root, &repository.list_files(&["--cached"])?);
        found.extend(names(&others.join().ok()??).map(String::from));
        Some(found)
    })
}

fn names(listed: &[u8]) -> impl Iterator<Item = &str> {
    listed
        .split(|&byte| byte == 0)
        .filter_map(|name| str::from_utf8(name).ok())
        .filter(|name| !name.is_empty())
}

/// Reading each folder once is several times faster than asking after each file, as `--deleted` does.
fn on_disk(root: &Path, tracked: &[u8]) -> Vec<String> {
    let mut open: Vec<(&str, HashMap<String, FileType>)> = Vec::new();
    let mut found = Vec::new();
    for path in names(tracked) {
        let (folder, name) = split_name(path);
        while open.pop_if(|(above, _)| !folder.starts_with(*above)).is_some() {}
        if open.last().is_none_or(|(last, _)| *last != folder) {
            open.push((folder, entries(&root.join(folder)).collect()));
        }
        // The disk may spell a name in another case or normal form.
        let kind = open.last().and_then(|(_, held)| held.get(name).copied());
        match kind.or_else(|| Some(root.join(path).symlink_metadata().ok()?.file_type())) {
            Some(kind) if kind.is_dir() => found.push(format!("{path}/")),
            Some(kind) if is_file(kind) => found.push(path.into()),
            _ => {}
        }
    }
    found
}

fn is_file(kind: FileType) -> bool {
    kind.is_file() || kind.is_symlink()
}

fn entries(folder: &Path) -> impl Iterator<Item = (String, FileType)> + use<> {
    let entries = folder.read_dir().into_iter().flatten().map_while(Result::ok);
    entries.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.file_type().ok()?)))
}
