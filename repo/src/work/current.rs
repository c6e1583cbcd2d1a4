//! The working tree as it is now, kept up to date.

use std::{collections::HashSet, path::Path, sync::Arc};

use super::{
    WorkError,
    entry::{Delta, FileKind, Files, delta_of, entry_in, set},
    scan::Scanner,
    watch::{Touched, TreeWatch},
};
use crate::{
    Repository,
    tree::{Ignores, folders_of, split_name},
};

pub type Wake = Arc<dyn Fn() + Send + Sync>;

pub struct Current {
    pub scanner: Scanner,
    pub delta: Delta,
    watch: Option<TreeWatch>,
    /// Git has said so since the last look at the whole tree. A log that grows must not run git at each line.
    ignored: HashSet<String>,
    /// The last look failed, and what it had heard of is lost.
    is_behind: bool,
}

/// What a look has found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Found {
    Nothing,
    Files,
    /// The commits may have changed too.
    Anything,
}

impl Current {
    pub fn new(repository: Repository, private: &Path, wake: Option<Wake>) -> Self {
        let watch = wake.and_then(|wake| TreeWatch::new(&repository, wake));
        let scanner = Scanner::new(repository, private);
        Self { scanner, delta: Delta::new(), watch, ignored: HashSet::new(), is_behind: true }
    }

    pub fn is_live(&self) -> bool {
        self.watch.as_ref().is_some_and(|watch| !watch.is_partial)
    }

    /// Unless `is_thorough`, it looks only at what it has heard of.
    pub fn update(&mut self, first: &Files, is_thorough: bool) -> Result<Found, WorkError> {
        let Touched { paths, is_all, is_git } = self.watch.as_mut().map(TreeWatch::take).unwrap_or_default();
        let was_behind = std::mem::replace(&mut self.is_behind, true);
        let found = match is_thorough || is_all || is_git || was_behind || !self.is_live() {
            true => self.look_at_all(first).map(|()| Found::Anything)?,
            false if self.look_at(first, paths.iter().map(String::as_str))? => Found::Files,
            false => Found::Nothing,
        };
        self.is_behind = false;
        Ok(found)
    }

    fn look_at_all(&mut self, first: &Files) -> Result<(), WorkError> {
        let files = self.scanner.scan(&[])?.files;
        self.watch_folders_of(&files);
        self.ignored.clear();
        self.delta = delta_of(first, files);
        Ok(())
    }

    fn watch_folders_of(&mut self, files: &Files) {
        let Some(watch) = &mut self.watch else { return };
        let mut last = "";
        for path in files.keys().filter(|path| std::mem::replace(&mut last, split_name(path).0) != last) {
            folders_of(path).for_each(|folder| watch.add(folder));
        }
    }

    fn look_at<'a>(
        &mut self,
        first: &Files,
        paths: impl Iterator<Item = &'a str>,
    ) -> Result<bool, WorkError> {
        let (mut has_changed, mut unknown, mut asked) = (false, Vec::new(), Vec::new());
        for path in paths.filter(|path| !self.ignored.contains(*path)) {
            let kind = |path: &str| entry_in(first, &self.delta, path).map(|entry| entry.kind);
            let mut above = folders_of(path).map(|folder| folder.trim_end_matches('/'));
            let path = above.find(|folder| kind(folder) == Some(FileKind::Repository)).unwrap_or(path);
            let is_file = kind(path).is_some_and(|kind| kind != FileKind::Repository);
            if let Some(entry) = is_file.then(|| self.scanner.look_again(path)).flatten() {
                has_changed |= set(first, &mut self.delta, path, Some(entry));
                continue;
            }
            unknown.push(path);
            asked.extend(self.scanner.repository.root.join(path).symlink_metadata().is_ok().then_some(path));
        }
        let files = if asked.is_empty() { Files::new() } else { self.scanner.scan(&asked)?.files };
        let root = self.scanner.repository.root.clone();
        let mut ignores = Ignores::new(&root);
        for path in unknown {
            let folder = format!("{path}/");
            let is_under = |other: &&String| other.starts_with(&folder);
            let known = first.range(folder.clone()..).map(|(path, _)| path).take_while(is_under);
            let known =
                known.chain(self.delta.range(folder.clone()..).map(|(path, _)| path).take_while(is_under));
            for gone in
                known.cloned().chain([path.into()]).filter(|it| !files.contains_key(it)).collect::<Vec<_>>()
            {
                has_changed |= set(first, &mut self.delta, &gone, None);
            }
            // A file that git did not list may also have been away for that moment.
            if !files.contains_key(path)
                && ignores.cover(path)
                && !first.contains_key(path)
                && root.join(path).is_file()
            {
                self.ignored.insert(path.into());
            }
        }
        self.watch_folders_of(&files);
        for (path, entry) in files {
            has_changed |= set(first, &mut self.delta, &path, Some(entry));
        }
        Ok(has_changed)
    }
}
