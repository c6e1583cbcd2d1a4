//! What a snapshot knows of each file.

use std::{
    collections::BTreeMap,
    fs::Metadata,
    time::{SystemTime, UNIX_EPOCH},
};

use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};

/// The lines of a larger file are neither kept nor compared.
pub const LARGEST_FILE: u64 = 4 << 20;
/// Begins the id of a file that was not read.
const UNREAD: char = '~';

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    File,
    Executable,
    Link,
    /// A submodule, or any other repository within this one.
    Repository,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Entry {
    /// As git names a blob, so a file that is as git has it needs no copy.
    pub id: Box<str>,
    pub kind: FileKind,
    pub size: u64,
    /// In nanoseconds. None for a file of a commit, whose size and mode on disk may have been others.
    pub modified: Option<u64>,
}

pub type Files = BTreeMap<String, Entry>;

/// How a state of the tree differs from the first snapshot. A file that it lacks has None.
pub type Delta = BTreeMap<String, Option<Entry>>;

impl Entry {
    pub fn of_bytes(bytes: &[u8], kind: FileKind, stat: Stat) -> Self {
        Self { id: blob_id(bytes), kind, size: bytes.len() as u64, modified: Some(stat.modified) }
    }

    /// It is known by its size and time alone.
    pub fn unread(kind: FileKind, Stat { size, modified, .. }: Stat) -> Self {
        Self { id: format!("{UNREAD}{size}-{modified}").into(), kind, size, modified: Some(modified) }
    }

    pub fn is_unread(&self) -> bool {
        self.id.starts_with(UNREAD)
    }

    pub fn has_same_bytes(&self, other: &Self) -> bool {
        let is_untouched = (self.size, self.modified) == (other.size, other.modified);
        self.id == other.id || (is_untouched && (self.is_unread() || other.is_unread()))
    }
}

pub fn blob_id(bytes: &[u8]) -> Box<str> {
    let header = format!("blob {}\0", bytes.len());
    hex::encode(Sha1::new().chain_update(header).chain_update(bytes).finalize()).into()
}

pub fn entry_in<'a>(first: &'a Files, delta: &'a Delta, path: &str) -> Option<&'a Entry> {
    delta.get(path).map_or_else(|| first.get(path), Option::as_ref)
}

/// Records what a path holds now. False if that is nothing new.
pub fn set(first: &Files, delta: &mut Delta, path: &str, entry: Option<Entry>) -> bool {
    let is_same =
        |one: Option<&Entry>| one.map(|it| (&it.id, it.kind)) == entry.as_ref().map(|it| (&it.id, it.kind));
    let is_new = !is_same(entry_in(first, delta, path));
    if is_same(first.get(path)) {
        delta.remove(path);
    } else if is_new {
        delta.insert(path.into(), entry);
    }
    is_new
}

pub fn delta_of(first: &Files, files: Files) -> Delta {
    // Both are in order, so no path is looked up.
    let (mut earlier, mut delta) = (first.iter().peekable(), Delta::new());
    for (path, entry) in files {
        while let Some((gone, _)) = earlier.next_if(|(other, _)| **other < path) {
            delta.insert(gone.clone(), None);
        }
        let before = earlier.next_if(|(other, _)| **other == path);
        if before.is_none_or(|(_, it)| (&it.id, it.kind) != (&entry.id, entry.kind)) {
            delta.insert(path, Some(entry));
        }
    }
    delta.extend(earlier.map(|(gone, _)| (gone.clone(), None)));
    delta
}

/// What tells that a file has not been written to. Times are in nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stat {
    pub size: u64,
    pub modified: u64,
    /// When anything about it last changed. A program cannot set this back.
    pub changed: u64,
}

pub fn nanoseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as u64)
}

impl Stat {
    pub fn of(found: &Metadata) -> Self {
        let modified = found.modified().map_or(0, nanoseconds);
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            (found.ctime() as u64).wrapping_mul(1_000_000_000).wrapping_add(found.ctime_nsec() as u64)
        };
        #[cfg(not(unix))]
        let changed = modified;
        Self { size: found.len(), modified, changed }
    }
}

impl FileKind {
    /// None for a folder, a pipe or a device.
    pub fn of(found: &Metadata) -> Option<Self> {
        #[cfg(unix)]
        let is_executable = std::os::unix::fs::MetadataExt::mode(found) & 0o100 != 0;
        #[cfg(not(unix))]
        let is_executable = false;
        match () {
            () if found.is_symlink() => Some(Self::Link),
            () if !found.is_file() => None,
            () => Some(if is_executable { Self::Executable } else { Self::File }),
        }
    }

    pub fn of_git_mode(mode: &str) -> Self {
        match mode {
            "100755" => Self::Executable,
            "120000" => Self::Link,
            "160000" => Self::Repository,
            _ => Self::File,
        }
    }
}
