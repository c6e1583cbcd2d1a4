//! The files of a working tree at one moment.

use std::{
    io, iter,
    path::{Path, PathBuf},
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, SystemTime},
};

use super::{folders_of, guard, scan::Scan, split_name};
use crate::references::NameCache;

/// How far the times of files can lag behind the clock.
const CLOCK_TICK: Duration = Duration::from_millis(20);

#[derive(Debug, thiserror::Error)]
#[error("cannot list {}: {cause}", root.display())]
pub struct Unlisted {
    root: PathBuf,
    cause: io::Error,
}

/// The files that git does not ignore. It remembers where names were found, so read a new one when the tree changes.
pub struct Listing {
    root: PathBuf,
    /// Sorted. Folders are among them, and end with a slash.
    entries: Vec<String>,
    unexplored: Vec<String>,
    by_name: OnceLock<ByName>,
    read_at: SystemTime,
    is_outdated: AtomicBool,
    pub(crate) names: NameCache,
}

/// The entries' indexes, chained in order by the hash of their names. A map of lists takes far longer to build.
struct ByName {
    first: Vec<Option<u32>>,
    next: Vec<Option<u32>>,
}

impl ByName {
    fn new(entries: &[String]) -> Self {
        let mut chains =
            Self { first: vec![None; entries.len().next_power_of_two()], next: vec![None; entries.len()] };
        for (at, path) in entries.iter().enumerate().rev() {
            let chain = chains.chain_of(split_name(path).1);
            chains.next[at] = chains.first[chain].replace(at as u32);
        }
        chains
    }

    fn chain_of(&self, name: &str) -> usize {
        let hash = name.bytes().fold(0, |hash: usize, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
        hash & (self.first.len() - 1)
    }

    fn alike(&self, name: &str) -> impl Iterator<Item = usize> + use<'_> {
        iter::successors(self.first[self.chain_of(name)], |at| self.next[*at as usize]).map(|at| at as usize)
    }
}

impl Listing {
    pub fn read(root: &Path) -> Result<Self, Unlisted> {
        let real = root.read_dir().and_then(|_| root.canonicalize());
        let root = real.map_err(|cause| Unlisted { root: root.into(), cause })?;
        let (mut scan, read_at) = (Scan::default(), SystemTime::now() - CLOCK_TICK);
        scan.add_tree(&root, "", 0);
        let Scan { mut files, mut unexplored } = scan;
        unexplored.sort();
        files.extend(unexplored.iter().cloned());
        files.sort();
        files.dedup();
        let mut entries: Vec<String> = Vec::with_capacity(files.len() + files.len() / 4);
        for file in files {
            let last = entries.last().map_or("", String::as_str);
            if last.starts_with(split_name(&file).0) {
                entries.push(file);
                continue;
            }
            let entered = folders_of(&file).rev().take_while(|folder| !last.starts_with(folder));
            let entered: Vec<String> = entered.map(String::from).collect();
            entries.extend(entered.into_iter().rev());
            entries.push(file);
        }
        Ok(Self {
            root,
            entries,
            unexplored,
            by_name: OnceLock::new(),
            read_at,
            is_outdated: false.into(),
            names: NameCache::default(),
        })
    }

    /// With links resolved.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether a check has met a file that may have come since this was read.
    pub fn is_outdated(&self) -> bool {
        self.is_outdated.load(Ordering::Relaxed)
    }

    /// For a path that is on disk and not listed: it is ignored, unless its folder has changed since.
    pub(crate) fn note_unlisted(&self, path: &str) {
        let changed = self.root.join(split_name(path).0).metadata().and_then(|folder| folder.modified());
        self.is_outdated.fetch_or(changed.is_ok_and(|at| at >= self.read_at), Ordering::Relaxed);
    }

    /// The files, in order, from the root and with `/`.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.under("").iter().map(String::as_str).filter(|path| !path.ends_with('/'))
    }

    /// The file, or with a slash the folder, of just this path.
    pub(crate) fn get(&self, path: &str) -> Option<&str> {
        let index = self.entries.binary_search_by(|entry| entry.as_str().cmp(path)).ok()?;
        Some(&self.entries[index])
    }

    /// The files and folders that begin so.
    pub(crate) fn under(&self, prefix: &str) -> &[String] {
        let rest = &self.entries[self.entries.partition_point(|entry| entry.as_str() < prefix)..];
        &rest[..rest.partition_point(|entry| entry.starts_with(prefix))]
    }

    /// The files, or with a slash the folders, of this name.
    pub(crate) fn named(&self, name: &str) -> impl Iterator<Item = &str> {
        let by_name = self.by_name.get_or_init(|| ByName::new(&self.entries));
        let alike = by_name.alike(name).map(|at| self.entries[at].as_str());
        alike.filter(move |path| split_name(path).1 == name)
    }

    pub(crate) fn is_unexplored(&self, path: &str) -> bool {
        let is_listed = |folder: &str| self.unexplored.binary_search_by(|it| it.as_str().cmp(folder)).is_ok();
        folders_of(path).chain([""]).any(is_listed)
    }

    /// The entry that a path leads to, if it may be read. This is `readable`, with the listing in place of git.
    pub(crate) fn follow(&self, path: &str) -> Option<&str> {
        self.get(&guard::resolve(&self.root, path).ok()?.1)
    }

    pub(crate) fn read_file(&self, path: &str, largest: u64) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        guard::read_regular(&self.root.join(self.follow(path)?), largest, &mut bytes)?;
        Some(bytes)
    }

    /// Reads many files, until `visit` gives false. Links are left out, since their targets are listed too.
    pub(crate) fn read_each<'a>(
        &self,
        paths: impl Iterator<Item = &'a str>,
        largest: u64,
        mut visit: impl FnMut(&'a str, &[u8]) -> bool,
    ) {
        let (mut bytes, mut last) = (Vec::new(), ("", true));
        for path in paths {
            let folder = split_name(path).0;
            if folder != last.0 {
                last = (folder, folder.is_empty() || self.follow(folder) == Some(folder));
            }
            let is_read = last.1 && guard::read_regular(&self.root.join(path), largest, &mut bytes).is_some();
            if is_read && !visit(path, &bytes) {
                return;
            }
        }
    }
}
