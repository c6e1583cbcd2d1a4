//! Ignore files, for where git cannot be asked, and for paths that do not exist.

use std::{collections::HashMap, fs, path::Path};

use gix_glob::{Pattern, pattern::Case, wildmatch::Mode};

use super::{folders_of, split_name};

const LARGEST_FILE: u64 = 1 << 20;

pub struct Ignores<'a> {
    root: &'a Path,
    by_folder: HashMap<String, Vec<Pattern>>,
}

impl<'a> Ignores<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, by_folder: HashMap::new() }
    }

    /// Whether a path, or a folder above it, is ignored. A folder ends with a slash.
    pub fn cover(&mut self, path: &str) -> bool {
        folders_of(path).chain([path]).any(|part| self.name(part))
    }

    /// Whether the last rule that matches the path itself ignores it.
    pub fn name(&mut self, path: &str) -> bool {
        let verdict = folders_of(path).rev().chain([""]).find_map(|folder| {
            let within = &path[folder.len()..];
            let (name_at, bare) = (split_name(within).0.len(), within.trim_end_matches('/'));
            let matches = |rule: &&Pattern| {
                rule.matches_repo_relative_path(
                    bare.into(),
                    (name_at > 0).then_some(name_at),
                    Some(path.ends_with('/')),
                    Case::Sensitive,
                    Mode::NO_MATCH_SLASH_LITERAL,
                )
            };
            self.rules(folder).iter().rev().find(matches).map(|rule| !rule.is_negative())
        });
        verdict.unwrap_or(false)
    }

    fn rules(&mut self, folder: &str) -> &[Pattern] {
        if !self.by_folder.contains_key(folder) {
            let files = [".git/info/exclude", ".gitignore"].map(|name| self.root.join(folder).join(name));
            self.by_folder.insert(folder.into(), files.iter().flat_map(|file| read_rules(file)).collect());
        }
        &self.by_folder[folder]
    }
}

fn read_rules(file: &Path) -> Vec<Pattern> {
    let is_plain = file.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() < LARGEST_FILE);
    let bytes = is_plain.then(|| fs::read(file).ok()).flatten().unwrap_or_default();
    gix_ignore::parse(&bytes, false).map(|(rule, ..)| rule).collect()
}
