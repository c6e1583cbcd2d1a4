//! The paths that a plan makes, wherever in it that is said.

use std::collections::{HashMap, HashSet};

use super::spelling;
use crate::tree::folders_of;

#[derive(Default)]
pub struct Made<'a> {
    /// From each ending of a path to the longest path that has it.
    endings: HashMap<&'a str, &'a str>,
    paths: HashSet<&'a str>,
    folders: HashSet<&'a str>,
}

impl<'a> Made<'a> {
    pub fn add(&mut self, path: &'a str, is_outright: bool) {
        self.paths.insert(path);
        if is_outright && !spelling::has_known_extension(path) {
            self.folders.insert(path.trim_end_matches('/'));
        }
        for ending in endings(path).chain(folders_of(path)) {
            let longest = self.endings.entry(ending).or_insert(ending);
            if path.ends_with(ending) && path.len() > longest.len() {
                *longest = path;
            }
        }
    }

    /// A drawn tree or a command can say so too: `├── queue.rs  # NEW`, or `touch src/queue.rs`.
    pub fn add_marked(&mut self, code_blocks: &[&'a str]) {
        const MARKS: [&str; 9] =
            ["NEW", "(new", "# New", "# new", "CREATE", "← new", "touch ", "cat >", "git mv "];
        let lines = code_blocks.iter().flat_map(|block| block.lines()).filter(|line| line.len() < 200);
        for line in lines.filter(|line| line.contains('.') && MARKS.iter().any(|mark| line.contains(mark))) {
            self.paths.extend(line.split_whitespace().filter(|word| spelling::has_known_extension(word)));
        }
    }

    pub fn ending(&self, ending: &str) -> Option<&'a str> {
        self.endings.get(ending).copied()
    }

    /// The path that it will have.
    pub fn get(&self, path: &'a str) -> Option<&'a str> {
        let is_inside = || folders_of(path).any(|folder| self.folders.contains(folder.trim_end_matches('/')));
        let is_named = || endings(path).any(|ending| self.paths.contains(ending));
        self.ending(path).or_else(|| (is_named() || is_inside()).then_some(path))
    }
}

fn endings(path: &str) -> impl Iterator<Item = &str> {
    folders_of(path).map(|folder| &path[folder.len()..]).chain([path])
}
